"""Each participant's trials as ridge regression takes them, a few times at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from syntrace.analysis.analyses.encoding.folds import Split
from syntrace.analysis.analyses.encoding.model import Fit
from syntrace.analysis.analyses.regression.coding import Coding, usable
from syntrace.analysis.analyses.regression.frame import Frame, frame_of
from syntrace.analysis.analyses.regression.model import Regression
from syntrace.analysis.analyses.trials.observed import Observed
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.recordings.participant import Participant, Trial
from syntrace.analysis.stats.encoding import FEWEST_FOLDS, HeldOut, trends
from syntrace.analysis.stats.encoding_scores import compact
from syntrace.analysis.stats.fitting import numbered

BYTES_AT_ONCE = 2**27  # of one participant's data, of which a fit holds about five copies
_SPARE_TRIALS = 4  # beyond the controls' columns, in the smallest training set


@dataclass(frozen=True, eq=False)
class Bins:
    """The places and the times that are predicted."""

    frame: Frame
    samples: int  # in each
    step_ms: float

    @classmethod
    def of(cls, asked: Fit, people: Sequence[Participant]) -> "Bins":
        frame = frame_of(Regression(start_ms=asked.start_ms, end_ms=asked.end_ms), people)
        own = people[0].contents.step_ms
        samples = min(max(1, round(asked.step_ms / own)), len(frame.times_ms))
        return cls(frame, samples, own * samples)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.frame.vertices), len(self.frame.times_ms) // self.samples

    @property
    def start_ms(self) -> float:
        """The middle of the first."""
        return float(self.frame.times_ms[: self.samples].mean())


class Person(NamedTuple):
    """Each array has a row for each of the trials that count."""

    observed: Observed
    rows: np.ndarray  # their places in the arrays of `observed`
    words: np.ndarray  # their places in the split
    controls: np.ndarray  # (trials, columns)


class Part(NamedTuple):
    """Some times of one participant."""

    times: slice
    held: HeldOut
    words: np.ndarray  # of the trials that were sound
    dead: np.ndarray  # (places,): those with no values, which are zero in `held`
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Cohort:
    split: Split
    bins: Bins
    people: list[Person]
    notes: list[str]

    @classmethod
    def of(
        cls, asked: Fit, split: Split, everyone: Sequence[Observed], notes: Sequence[str]
    ) -> "Cohort":
        """No signal is read. It leaves out anyone with too few trials."""
        bins = Bins.of(asked, [each.participant for each in everyone])
        notes, kept = [*notes, *bins.frame.notes, *split.notes], [w >= 0 for w in split.word_of]
        for name in asked.controls:
            before = sum(own.sum() for own in kept)
            for each, own in zip(everyone, kept, strict=True):
                own &= usable(each.values[name], ())
            if lost := int(before - sum(own.sum() for own in kept)):
                notes.append(f"Left out {counted(lost, 'trial')} with no value of {name}.")
        people, few = [], []
        for each, own, words in zip(everyone, kept, split.word_of, strict=True):
            rows = np.flatnonzero(own)
            values = (each.values[name][rows] for name in asked.controls if len(rows))
            columns = [Coding.of("", column, ()).columns(column) for column in values]
            person = Person(
                each, rows, words[rows], np.hstack([np.empty((len(rows), 0)), *columns])
            )
            if _are_enough(split.fold_of[person.words], person.controls):
                people.append(person)
            else:
                few.append(each.name)
        if not people:
            raise InputError(
                f"Nobody has enough trials in {FEWEST_FOLDS} folds with a value of each control. "
                "Remove a control, or add trials."
            )
        if few:
            notes.append(f"Left out {listed(few, 50)}, for too few trials in the folds.")
        return cls(split, bins, people, notes)

    @property
    def participants(self) -> list[Participant]:
        return [each.observed.participant for each in self.people]

    @cached_property
    def items(self) -> int:
        return len(np.unique(np.concatenate([each.words for each in self.people])))

    def parts(
        self, person: Person, progress: Progress, *, pooled: bool = False
    ) -> Iterator[tuple[Part, Progress]]:
        """With what is left of the bar. Where only `pooled` scores matter, places may be mixed."""
        places, count = self.bins.shape
        step = max(1, BYTES_AT_ONCE // (4 * len(person.rows) * places))
        for first, bar in progress.each(range(0, count, step)):
            times = slice(first, min(first + step, count))
            yield self._part(person, times, pooled, bar.part(0, 0.3)), bar.part(0.3, 1)

    def _part(self, person: Person, times: slice, pooled: bool, progress: Progress) -> Part:
        participant, each = person.observed.participant, self.bins.samples
        start = self.bins.frame.samples(participant).start
        samples = slice(start + times.start * each, start + times.stop * each)
        gather = partial(self._binned, person, times.stop - times.start)
        (rows, data), notes = participant.read_trials(samples, gather, progress)
        words, controls = person.words[rows], person.controls[rows]
        if not _are_enough(fold_of := self.split.fold_of[words], controls):
            raise InputError(
                f"Too few trials of {participant.name} hold a signal. Untick that participant."
            )
        dead = ~np.isfinite(data.sum(axis=(0, 1)))
        data[:, :, dead] = 0
        data /= max(data.max(), -data.min()) or 1  # squares of teslas would underflow
        drift = None
        if self.split.is_story:
            own, segments = person.rows[rows], self.split.set_of[words].tolist()
            heard = numbered(zip(person.observed.numbers[own].tolist(), segments, strict=True))
            onsets = [participant.onsets[word] for word in person.observed.items[own].tolist()]
            drift = trends(heard, np.array(onsets))
        held = HeldOut(compact(data) if pooled else data, controls, fold_of, drift)
        return Part(times, held, words, dead, [f"{participant.name}: {note}" for note in notes])

    def _binned(
        self, person: Person, count: int, trials: Iterator[Trial]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The sound trials' places in `person`, and their (trials, times, places) means."""
        observed, frame, each = person.observed, self.bins.frame, self.bins.samples
        keys = zip(observed.items[person.rows], observed.numbers[person.rows], strict=True)
        row_of, rows = {key: row for row, key in enumerate(keys)}, list[int]()
        shared = np.flatnonzero(np.isin(observed.participant.vertices, frame.vertices))
        data = np.empty((len(row_of), count, len(shared)), np.float32)
        means = np.repeat(np.eye(count, dtype=np.float32), each, axis=1) / each
        for trial in trials:
            if (row := row_of.get((trial.item, trial.number))) is not None:
                data[len(rows)] = (means @ trial.data.T)[:, shared]
                rows.append(row)
        return np.array(rows, int), data[: len(rows)]


def _are_enough(fold_of: np.ndarray, controls: np.ndarray) -> bool:
    counts = np.sort(np.unique(fold_of, return_counts=True)[1])
    return len(counts) >= FEWEST_FOLDS and counts[:-2].sum() >= controls.shape[1] + _SPARE_TRIALS
