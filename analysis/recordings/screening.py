"""Who is to blame for values that are missing: a trial, or a channel or source.

It looks at the rows as the file holds them, since an inverse or a reference would spread a NaN.
"""

import math
from pathlib import Path

import numpy as np

from syntrace.analysis.core.errors import InputError

_MOST_SCATTERED = 0.25  # of the rows, where they are given up to save the trials


class Screen:
    """Judges each trial of one run, and remembers enough to find the dead rows afterwards."""

    def __init__(self, rows: np.ndarray, samples: slice) -> None:
        self._rows, self._samples = rows, samples
        self._gaps: list[np.ndarray] = []
        self._flat: list[np.ndarray] = []

    def passes(self, trial: np.ndarray) -> bool:
        """Whether the rows hold a signal, with no NaN or infinity in the samples."""
        if trial.size == 1:  # a trial's only value may be 0 like any other
            return math.isfinite(trial.item())
        gaps = ~np.isfinite(trial[:, self._samples]).all(axis=1)[self._rows]
        flat = _constant(trial)[self._rows] & ~gaps
        if (gaps | flat).all():  # one sample, or one mean for the whole period, never varies
            flat &= trial[self._rows, 0] == 0
        if (gaps | flat).all():  # rejected trials are often saved so, and say nothing of the rows
            return False
        self._gaps.append(gaps)
        self._flat.append(flat)
        return not gaps.any()

    def dead_rows(self, path: Path) -> tuple[np.ndarray, np.ndarray]:
        """Those that failed in most trials, and which of them were only ever flat."""
        if not self._gaps:
            return self._rows[:0], self._rows[:0]
        gaps, flat = np.array(self._gaps), np.array(self._flat)
        dead = (gaps | flat).mean(axis=0) > 0.5
        if gaps[:, ~dead].any(axis=1).mean() > 0.5:
            scattered = gaps.any(axis=0) & ~dead
            if scattered.sum() > _MOST_SCATTERED * (~dead).sum():
                raise InputError(
                    f"Most trials in {path} hold NaN or infinite values, each in other channels "
                    "or sources. Interpolate or reject them, and save the recording again."
                )
            dead |= scattered
        return self._rows[dead], self._rows[flat.all(axis=0)]


def _constant(trial: np.ndarray) -> np.ndarray:
    constant = trial[:, 0] == trial[:, -1]  # which nearly always settles it
    constant[constant] = (trial[constant] == trial[constant, :1]).all(axis=1)
    return constant
