"""The places and times that a regression covers, and each participant's signals on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from syntrace.analysis.analyses.regression.model import Regression
from syntrace.analysis.analyses.trials.observed import Observed
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.sign_flips import MapsRequest, common_points
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.spaces.maps import SourceMap

_SLACK = 1e-3  # of a sample, for times that files keep in single precision
_SUBTRACTED = 0.01  # a baseline that varies less than this share of the signal has been removed


class Signals(NamedTuple):
    rows: np.ndarray  # (trials,): their places in the arrays of `Observed`
    data: np.ndarray  # (trials, places, times)
    baseline: np.ndarray | None = None  # (trials, places)
    notes: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Frame:
    vertices: np.ndarray
    times_ms: np.ndarray
    baseline_ms: tuple[float, float] | None
    notes: list[str]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.vertices), len(self.times_ms)

    def samples(self, person: Participant) -> slice:
        """Those to read."""
        own = [_samples(person, self.times_ms[0], self.times_ms[-1], 0.5)]
        own += [_samples(person, *self.baseline_ms)] if self.baseline_ms else []
        return slice(min(each.start for each in own), max(each.stop for each in own))

    def read(self, observed: Observed, progress: Progress, threads: int = 1) -> Signals:
        person = as_read(observed.participant, self.baseline_ms)
        samples = self.samples(person)
        rows, data, notes = replace(observed, participant=person).read(samples, progress, threads)
        if len(person.vertices) > len(self.vertices):
            data = data[:, np.isin(person.vertices, self.vertices)]
        first = _samples(person, self.times_ms[0], self.times_ms[-1], 0.5).start - samples.start
        period = data[:, :, first : first + len(self.times_ms)]
        if not self.baseline_ms:
            return Signals(rows, period, None, notes)
        before = _samples(person, *self.baseline_ms)
        stretch = data[:, :, before.start - samples.start : before.stop - samples.start]
        baseline = np.nan_to_num(stretch.mean(axis=2, dtype=float))
        spreads = baseline.std(axis=0), np.nan_to_num(period[:, :, -1]).std(axis=0, dtype=float)
        if np.median(spreads[0]) < _SUBTRACTED * np.median(spreads[1]):
            raise InputError(
                f"The baseline has already been subtracted in {person.recording.path}, so it "
                "cannot be a covariate. Save the epochs without that correction, or do without "
                "the covariate."
            )
        return Signals(rows, period, baseline, notes)


def as_read(person: Participant, baseline_ms: tuple[float, float] | None) -> Participant:
    """A baseline that is a covariate is not also subtracted."""
    if not (baseline_ms and person.cutter):
        return person
    cut = person.cutter.cut.model_copy(update={"baseline_ms": 0.0})
    cutter = replace(person.cutter, cut=cut)
    return replace(person, recording=person.recording.changed(cut=cut), cutter=cutter)


def frame_of(model: Regression, people: Sequence[Participant]) -> Frame:
    """Of what everyone has."""
    maps = {person.name: _blank_map(model, person) for person in people}
    vertices, times, _, notes = common_points(MapsRequest(maps, people[0].space))
    for person in people if model.baseline_ms else ():
        assert model.baseline_ms
        (start, end), own = model.baseline_ms, person.contents
        inside = own.start_ms - own.step_ms < start and end < own.end_ms + own.step_ms
        if not (inside and (found := _samples(person, start, end)).stop > found.start):
            raise InputError(
                f"The baseline from {start:g} to {end:g} ms is not within the trials of "
                f"{person.name}, which run from {own.start_ms:g} to {own.end_ms:g} ms. Change it, "
                "or cut longer epochs. If it is a column of a table, make that a control."
            )
        if own.samples == found.stop - found.start:
            raise InputError("The baseline takes up the whole trial. Choose a shorter one.")
    return Frame(vertices, times, model.baseline_ms, notes)


def _samples(person: Participant, start_ms: float, end_ms: float, slack: float = _SLACK) -> slice:
    own = person.contents
    first, last = ((ms - own.start_ms) / own.step_ms for ms in (start_ms, end_ms))
    stop = min(own.samples, int(np.floor(last + slack)) + 1)
    return slice(max(0, int(np.ceil(first - slack))), max(0, stop))


def _blank_map(model: Regression, person: Participant) -> SourceMap:
    own = person.contents
    start = own.start_ms if model.start_ms is None else model.start_ms
    end = own.end_ms if model.end_ms is None else model.end_ms
    if (samples := _samples(person, start, end)).stop <= samples.start:
        raise InputError(
            f"The period from {start:g} to {end:g} ms holds no sample of {person.name}, whose "
            f"trials run from {own.start_ms:g} to {own.end_ms:g} ms. Choose another."
        )
    return SourceMap(
        **person.space.stored(person.vertices),
        start_ms=own.start_ms + own.step_ms * samples.start,
        step_ms=own.step_ms,
        values=np.broadcast_to(False, (len(person.vertices), samples.stop - samples.start)),
    )
