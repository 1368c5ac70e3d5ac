"""What the searchlight reads of a participant: a period of the trials, and the patches."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy import sparse

from syntrace.analysis.analyses.rsa.limits import check_for_rsa
from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.analyses.rsa.trial_counts import trial_counts
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.spaces.surface import PUBLISHED_RADIUS_MM
from syntrace.analysis.stimuli.measure import Measure

LARGEST_PATCH = 3000


def settled(settings: SearchlightSettings, people: Sequence[Participant]) -> SearchlightSettings:
    """With one patch radius for everyone. While there is nobody, it is the published one."""
    for each in sorted(people, key=lambda p: (-len(p.contents.left + p.contents.right), p.name)):
        with suppress(InputError):  # it lies on another mesh, which its own check says
            if len(each.vertices):
                return settings.on(each.space, each.vertices)
    if settings.radius_mm is None:
        return settings.model_copy(update={"radius_mm": PUBLISHED_RADIUS_MM})
    return settings


def samples_to_read(settings: SearchlightSettings, participant: Participant) -> slice:
    """The period to fit with a window's margin each side; refused if no full window remains."""
    contents = participant.contents
    if contents.samples == 1 and not participant.space.has_map:
        raise InputError(
            f"Each trial in {participant.recording.path} is one value at a channel with no "
            "neighbours, and RSA compares patterns. Ask for a regression or a contrast instead."
        )
    radius = settings.radius_samples(contents.step_ms)
    times = np.round(contents.start_ms + contents.step_ms * np.arange(contents.samples), 3)
    start = -np.inf if settings.start_ms is None else settings.start_ms
    end = np.inf if settings.end_ms is None else settings.end_ms
    centres = np.flatnonzero((times >= start) & (times <= end))
    centres = centres[(centres >= radius) & (centres < len(times) - radius)]
    if not len(centres):
        raise InputError(
            f"{participant.recording.path} runs from {times[0]:g} to {times[-1]:g} ms, which "
            f"leaves no full window of {2 * radius + 1} samples in the period to fit. "
            "Lower the time radius, or widen the period."
        )
    return slice(int(centres[0]) - radius, int(centres[-1]) + radius + 1)


def points_read(settings: SearchlightSettings, participant: Participant) -> int:
    """Sources times samples."""
    _, sources, samples = largest_extent(settings, [participant])
    return sources * samples


def largest_extent(
    settings: SearchlightSettings, people: Sequence[Participant]
) -> tuple[int, int, int]:
    """The most items, sources and samples that are read of anyone."""
    periods = [samples_to_read(settings, person) for person in people]
    return (
        max((len(person.match.trials) for person in people), default=1),
        max((len(p.contents.left) + len(p.contents.right) for p in people), default=1),
        max((period.stop - period.start for period in periods), default=1),
    )


@dataclass(frozen=True, eq=False)
class Recorded:
    """What the searchlight reads of a participant."""

    participant: Participant
    ids: Sequence[str]
    data: np.ndarray  # (items, sources, samples)
    vertices: np.ndarray
    patches: sparse.csr_array  # (centres, sources)
    radius: int  # in samples
    start_ms: float  # the middle of the first window
    notes: Sequence[str] = ()  # on the trials and channels that were found to lack values

    @property
    def centres(self) -> np.ndarray:
        """The places that get a fit."""
        return self.participant.space.centres(self.vertices)

    def shared_by(self, measures: Sequence[Measure]) -> tuple[str, ...]:
        filled = set.intersection(*(measure.filled() for measure in measures))
        return tuple(item for item in self.ids if item in filled)

    def counts(self, measures: Sequence[Measure]) -> list[int]:
        """The `Counts` of a fit to these, as a result's `analysed` holds them for the report."""
        filled = set.intersection(*(measure.filled() for measure in measures))
        items = len(self.shared_by(measures))
        return [*trial_counts(items, self.notes, self.participant.match, filled)]

    def only(self, ids: Sequence[str]) -> "Recorded":
        """Those items, less the sources that are flat over them or hold NaN."""
        rows = np.flatnonzero(np.isin(self.ids, ids))
        if not len(rows):
            raise InputError(
                f"No item of {self.participant.name} has both a signal and a value of the measure "
                "and its controls. Fill in the blanks, or leave that participant out."
            )
        highest, lowest = self.data[rows[0]].copy(), self.data[rows[0]].copy()
        for row in rows[1:]:
            np.maximum(highest, self.data[row], out=highest)
            np.minimum(lowest, self.data[row], out=lowest)
        good = (np.isfinite(highest) & np.isfinite(lowest)).all(axis=1)
        good &= (highest > lowest).any(axis=1)
        if not good.any():
            path = self.participant.recording.path
            raise InputError(f"Every source in {path} is flat or holds NaN.")
        if good.all() and len(rows) == len(self.ids):
            return replace(self, ids=ids)
        data = self.data[np.ix_(rows, good)]  # one copy for both
        vertices = self.vertices[good]
        kept = np.isin(self.centres, self.participant.space.centre_of(vertices))
        patches = self.patches[kept][:, good]
        return replace(self, ids=ids, data=data, vertices=vertices, patches=patches)


def read_recorded(
    settings: SearchlightSettings, participant: Participant, progress: Progress
) -> Recorded:
    check_for_rsa(participant)
    progress.update(0, f"Reading {participant.name}")
    samples, contents = samples_to_read(settings, participant), participant.contents
    patches = patches_of(participant.space, participant.vertices, settings.patch_mm)
    ids, data, notes = participant.read_items(samples, progress)
    radius = settings.radius_samples(contents.step_ms)
    start_ms = contents.start_ms + contents.step_ms * (samples.start + radius)
    return Recorded(participant, ids, data, participant.vertices, patches, radius, start_ms, notes)


def patches_of(space: Space, vertices: np.ndarray, radius_mm: float) -> sparse.csr_array:
    return _patches(space, vertices.tobytes(), radius_mm)


@lru_cache(maxsize=2)
def _patches(space: Space, packed_vertices: bytes, radius_mm: float) -> sparse.csr_array:
    """Cached, since participants mostly share their sources."""
    vertices = np.frombuffer(packed_vertices, np.int64)
    sample = space.within(vertices[:: max(1, len(vertices) // 20)], radius_mm)[:, vertices]
    if (largest := np.diff(sample.indptr).max()) > LARGEST_PATCH:
        raise InputError(
            f"A radius of {radius_mm:g} mm gives patches of {largest:,} sources, and the limit is "
            f"{LARGEST_PATCH:,}. The unit is millimetres; lower the radius."
        )
    return space.patches(vertices, radius_mm)
