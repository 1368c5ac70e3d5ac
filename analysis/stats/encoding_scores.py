"""How well held-out trials are predicted, as correlations whose mean is zero if nothing is.

A fold's mean is opposite to its training folds', so a correlation over all folds' predictions
falls below zero. Here each fold is scored on its own, about the means of its training folds.
The partial r is between what the controls leave of the data and what the vectors add.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.encoding import Fold, HeldOut

_FEWEST_REPEATS = 10  # trials beyond each item's first, for a noise ceiling


class Scores(NamedTuple):
    """Each is (folds, times), with all places pooled. Its sum over folds is the whole score."""

    r: np.ndarray  # of the controls and the vectors together
    partial_r: np.ndarray
    merit: np.ndarray  # as in `Added`, and not weighted by the fold's size


class Pooled:
    """Scores one set of vectors after another. Threads may share it."""

    def __init__(self, held: HeldOut) -> None:
        self._held, self._trials = held, sum(len(fold.rows) for fold in held.folds)
        self._sums = {
            fold.number: [_dot(*pair) for pair in ((own, own), (own, left), (left, left))]
            for fold in held.folds
            for own, left in [(fold.by_controls, fold.left)]
        }

    def of_controls(self) -> np.ndarray:
        """(times,) r of the controls alone."""
        return np.sum([self._r(fold, 0, 0, 0) for fold in self._held.folds], axis=0)

    def of(self, features: np.ndarray, progress: Progress) -> Scores:
        """`features` is as `HeldOut.added` takes it."""
        found = Scores(*np.zeros((3, len(features), self._held.folds[0].left.shape[1])))
        for fold, added in self._held.added(features, progress):
            new, share = added.predicted, len(fold.rows) / self._trials
            with_left, own = _dot(new, fold.left), _dot(new, new)
            found.r[fold.number] = self._r(fold, _dot(new, fold.by_controls), with_left, own)
            left = self._sums[fold.number][2]
            found.partial_r[fold.number] = share * _cosine(with_left, own, left)
            found.merit[fold.number] = added.merit
        return found

    def _r(self, fold: Fold, *added: np.ndarray | float) -> np.ndarray:
        (controls, mixed, left), (with_controls, with_left, own) = self._sums[fold.number], added
        agreeing = controls + mixed + with_controls + with_left
        r = _cosine(agreeing, controls + 2 * with_controls + own, controls + 2 * mixed + left)
        return r * len(fold.rows) / self._trials


def compact(data: np.ndarray) -> np.ndarray:
    """(trials, times, places) with no more places than trials, and the same pooled scores."""
    if data.shape[2] <= 2 * len(data):
        return data
    found = np.empty((len(data), data.shape[1], len(data)), np.float32)
    for time in range(data.shape[1]):
        centred = data[:, time] - data[:, time].mean(axis=0, dtype=float)
        strengths, axes = np.linalg.eigh(centred @ centred.T)
        found[:, time] = axes * np.sqrt(np.maximum(strengths, 0))
    return found


def explainable(held: HeldOut, items: np.ndarray) -> np.ndarray:
    """(times,): the share of variance that does not differ between repeats; NaN with too few.

    Its root is the r that the true model would reach. What the controls explain is no noise,
    even if it differs between repeats. `items` numbers the trials' items.
    """
    noise, total = np.zeros((2, held.folds[0].left.shape[1]))
    repeats = repeated = 0
    for fold in held.folds:
        _, item_of, counts = np.unique(items[fold.rows], return_inverse=True, return_counts=True)
        again = counts[item_of] > 1
        left, own = fold.left[again], item_of[again]
        sums = _summed(left, own, len(counts)) / np.sqrt(counts, dtype=np.float32)[:, None, None]
        whole = left + fold.by_controls[again]
        noise += _dot(left, left) - _dot(sums, sums)
        total += _dot(whole, whole)
        repeats, repeated = repeats + (counts - 1).sum(), repeated + again.sum()
    if repeats < _FEWEST_REPEATS:
        return noise * np.nan
    return np.asarray(1 - noise / repeats / np.where(total > 0, total / repeated, np.nan))


def set_shares(
    held: HeldOut, features: np.ndarray, set_of: np.ndarray, sets: int, progress: Progress
) -> np.ndarray:
    """(sets, places, times), whose sum over sets is the partial r. `set_of` is by trial."""
    times, places = held.folds[0].left.shape[1:]
    found = np.zeros((sets, places, times), np.float32)
    for fold, added in held.added(features, progress):
        new, (own, row_of) = added.predicted, np.unique(set_of[fold.rows], return_inverse=True)
        squares = (np.einsum("ntp,ntp->tp", x, x, dtype=float) for x in (new, fold.left))
        shares = _cosine(_summed(new * fold.left, row_of, len(own)), *squares)
        found[own] = (shares * len(fold.rows) / len(set_of)).transpose(0, 2, 1)
    return found


def _summed(values: np.ndarray, group_of: np.ndarray, groups: int) -> np.ndarray:
    rows = len(values)
    cells = np.ones(rows, np.float32), (group_of, np.arange(rows))
    flat = values.reshape(rows, values.shape[1] * values.shape[2])
    return np.reshape(sparse.csr_array(cells, (groups, rows)) @ flat, (groups, *values.shape[1:]))


def _dot(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """(times,), from two of (trials, times, places)."""
    return np.asarray(np.einsum("ntp,ntp->nt", one, other).sum(axis=0, dtype=float))


def _cosine(product: np.ndarray, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """From sums of products and of squares. What does not vary predicts nothing."""
    squares = one * other
    return np.asarray(product / np.sqrt(np.where(squares > 0, squares, np.inf)))
