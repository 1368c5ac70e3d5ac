"""What lesions, comparisons and regions share: their settings, and everyone's common points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.brain.maps import SourceMap
from syntrace.analysis.brain.mesh import Mesh
from syntrace.analysis.settings import Settings, setting
from syntrace.analysis.steps.group import GROUP, GroupRequest, GroupSettings, common_points
from syntrace.analysis.steps.measure import Measure
from syntrace.analysis.steps.participant import Participant
from syntrace.analysis.steps.recorded import Recorded, samples_to_read
from syntrace.analysis.steps.rsa import RSA, checked_rdm
from syntrace.analysis.steps.searchlight_settings import SearchlightSettings


class BrainSettings(Settings, frozen=True):
    """The study's own, gathered so that they enter a result's key and methods."""

    searchlight: SearchlightSettings = setting(SearchlightSettings(), "Searchlight", "")
    group: GroupSettings = setting(GroupSettings(), "Group test", "")

    @property
    def shared_methods(self) -> str:
        return f"{RSA.methods(self.searchlight)} {GROUP.methods(self.group)}"


@dataclass(frozen=True, eq=False)
class Cohort:
    """One epoch's participants, on one mesh and sorted by name, with the study's controls."""

    people: Sequence[Participant]
    controls: Sequence[Measure]

    @property
    def mesh(self) -> Mesh:
        return self.people[0].mesh

    @property
    def simulated(self) -> bool:
        return any(person.contents.simulated for person in self.people)

    def control_rdms(self, recorded: Recorded) -> np.ndarray | None:
        name = recorded.participant.name
        rdms = [checked_rdm(control, recorded.ids, name) for control in self.controls]
        return np.array(rdms) if rdms else None

    def frame(self, settings: SearchlightSettings) -> tuple[SourceMap, list[str]]:
        """A blank map of the sources and times that everyone will have a fit at, with notes."""
        maps = {person.name: _blank_map(settings, person) for person in self.people}
        vertices, times, values, notes = common_points(GroupRequest(maps, self.mesh))
        left, right = self.mesh.split(vertices)
        frame = SourceMap(
            left=left,
            right=right,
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
    radius, (left, right) = (
        settings.radius_samples(contents.step_ms),
        person.mesh.split(person.vertices),
    )
    return SourceMap(
        left=left,
        right=right,
        start_ms=contents.start_ms + contents.step_ms * (samples.start + radius),
        step_ms=contents.step_ms,
        values=np.zeros((len(person.vertices), samples.stop - samples.start - 2 * radius), bool),
    )
