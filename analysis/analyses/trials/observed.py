"""One participant's trials, each with the values of some predictors."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.participant import Participant, Trial

_LARGE_TRIAL = 10**5  # values


class Read(NamedTuple):
    rows: np.ndarray  # (sound trials,): their places in the arrays of `Observed`, rising
    data: np.ndarray  # (sound trials, places, times), in its unit
    notes: list[str]  # on the trials and channels that were found to lack values


@dataclass(frozen=True, eq=False)
class Observed:
    """Each array has a row for each usable trial. The places are `participant.vertices`."""

    participant: Participant
    numbers: np.ndarray  # in the recording, from 0. The words cut from one sentence share theirs
    items: np.ndarray  # item or word ids; for averages, the conditions
    sets: np.ndarray  # names that hold for all participants
    values: Mapping[str, np.ndarray]  # floats with NaN, or text with ""

    @property
    def name(self) -> str:
        return self.participant.name

    @property
    def averaged(self) -> bool:
        """Then `items` and `sets` mean nothing to a test."""
        return self.participant.contents.averaged

    @property
    def identified(self) -> bool:
        """Whether the items are known. Otherwise no trial shares its item or set with another."""
        return not self.averaged and any(self.participant.contents.trial_ids)

    @property
    def unit(self) -> str:
        return self.participant.unit[0]

    @property
    def times_ms(self) -> np.ndarray:
        contents = self.participant.contents
        return contents.start_ms + contents.step_ms * np.arange(contents.samples)

    def notes(self) -> list[str]:
        """How the data were read, cut and rejected."""
        return self.participant.notes(patches=False)

    def read(self, samples: slice, progress: Progress, threads: int = 1) -> Read:
        """A source that is NaN in most trials is NaN in all."""
        stacked = partial(self._stacked, aside=threads > 1)
        (rows, data), notes = self.participant.read_trials(samples, stacked, progress)
        if (size := self.participant.unit[1]) != 1:
            data /= size
        return Read(rows, data, notes)

    def _stacked(self, trials: Iterator[Trial], aside: bool) -> tuple[np.ndarray, np.ndarray]:
        """`aside`: a large trial is copied while the next is read, which takes about as long."""
        keys = zip(self.items.tolist(), self.numbers.tolist(), strict=True)
        row_of, rows, data = {key: row for row, key in enumerate(keys)}, list[int](), np.empty(0)
        with ThreadPoolExecutor(1) as pool:
            copying: Future[None] | None = None
            for trial in trials:
                if not rows:
                    kind = np.result_type(trial.data, np.float32)
                    data = np.empty((len(row_of), *trial.data.shape), kind)
                if copying:
                    copying.result()
                if aside and trial.data.size > _LARGE_TRIAL:
                    copying = pool.submit(np.copyto, data[len(rows)], trial.data)
                else:
                    data[len(rows)] = trial.data
                rows.append(row_of[trial.item, trial.number])
        return np.array(rows, int), data[: len(rows)]
