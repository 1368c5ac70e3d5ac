"""An epoch's participants with their items, and the points that they have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.analyses.rsa.recorded import Recorded, samples_to_read
from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.analyses.rsa.step import checked_rdm
from syntrace.analysis.effects.sign_flips import MapsRequest, common_points
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.stimuli.measure import Measure

if TYPE_CHECKING:
    from syntrace.analysis.stats.item_models import ItemDesign


@dataclass(frozen=True, eq=False)
class Cohort:
    """One epoch's participants, on one mesh and sorted by name, with the study's controls."""

    people: Sequence[Participant]
    controls: Sequence[Measure]
    sets: Mapping[str, str]  # by id
    notes: Sequence[str] = ()  # on who was left out, and on declined sets

    @property
    def space(self) -> Space:
        return self.people[0].space

    @property
    def simulated(self) -> bool:
        return any(person.contents.simulated for person in self.people)

    def items_of(self, measures: Sequence[Measure]) -> tuple[str, ...]:
        """The sorted ids that someone has, and that have values of these and of the controls."""
        heard = {item for person in self.people for item in person.match.trials}
        return tuple(sorted(heard.intersection(*(m.filled() for m in (*measures, *self.controls)))))

    def count_sets(self, ids: Sequence[str]) -> int:
        return len({self.sets[item] for item in ids})

    def design(self, ids: Sequence[str]) -> "ItemDesign":
        from syntrace.analysis.stats.item_models import ItemDesign

        return ItemDesign([self.sets[item] for item in ids], [m.of(ids) for m in self.controls])

    def control_rdms(self, recorded: Recorded) -> np.ndarray | None:
        name = recorded.participant.name
        rdms = [checked_rdm(control, recorded.ids, name) for control in self.controls]
        return np.array(rdms) if rdms else None

    def frame(self, settings: SearchlightSettings) -> tuple[SourceMap, list[str]]:
        """A blank map of the sources and times that everyone will have a fit at, with notes."""
        maps = {person.name: _blank_map(settings, person) for person in self.people}
        vertices, times, values, notes = common_points(MapsRequest(maps, self.space))
        frame = SourceMap(
            **self.space.stored(vertices),
            start_ms=float(times[0]),
            step_ms=self.people[0].contents.step_ms,
            values=np.full(values.shape[1:], np.nan, np.float32),
            simulated=self.simulated,
        )
        return frame, notes


def windows_in(frame: SourceMap, recorded: Recorded) -> slice:
    """Which of a participant's windows are the frame's times."""
    first = round((frame.start_ms - recorded.start_ms) / frame.step_ms)
    return slice(first, first + frame.values.shape[1])


def _blank_map(settings: SearchlightSettings, person: Participant) -> SourceMap:
    samples, contents = samples_to_read(settings, person), person.contents
    radius = settings.radius_samples(contents.step_ms)
    centres = person.space.centres(person.vertices)
    return SourceMap(
        **person.space.stored(centres),
        start_ms=contents.start_ms + contents.step_ms * (samples.start + radius),
        step_ms=contents.step_ms,
        values=np.zeros((len(centres), samples.stop - samples.start - 2 * radius), bool),
    )
