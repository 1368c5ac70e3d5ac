"""Ridge regression from word vectors to activity, in which nothing is fitted on held-out trials.

The controls are in the model with no penalty, so a wide vector neither drowns nor shrinks them.
That equals ridge on what the controls leave of the vectors and of the data (Frisch and Waugh 1933).
Participants share the costly decomposition, in `reduced`. What follows it is small, so each
participant has an exact fit to their own trials, from one product with the data for each fold.
"""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy import sparse

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.fitting import standardised

PENALTIES = np.logspace(0, 7, 15)  # for components whose mean variance is 1
FEWEST_FOLDS = 3  # one is held out, and the penalty takes two more
_NOTHING = 1e-9  # of the largest variance: what is left of a direction that does not vary


def reduced(
    vectors: np.ndarray, fold_of: np.ndarray, components: int, progress: Progress
) -> np.ndarray:
    """(folds, words, components) float32, from (words, width). A word with NaN gets the mean.

    For each fold, the leading principal components of the other folds' standardised words. They
    are scaled together to a mean variance of 1, and any that the words cannot fill are zero.
    """
    known = np.isfinite(vectors).all(axis=1)
    found = np.zeros((fold_of.max() + 1, len(vectors), components), np.float32)
    for fold, _ in progress.each(range(len(found))):
        if not len(train := vectors[known & (fold_of != fold)]):
            continue
        standard, scale = standardised(train)
        strengths, axes = _leading(standard, components)
        if len(strengths):
            axes *= scale[:, None] * np.sqrt(len(train) / strengths.mean())
            found[fold, :, : len(strengths)] = (vectors - train.mean(axis=0, dtype=float)) @ axes
    found[:, ~known] = 0
    return found


def _leading(standard: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """(components,) sums of squares, and their (width, components) axes."""
    from scipy.linalg import eigh

    is_wide = standard.shape[1] > len(standard)
    products = standard @ standard.T if is_wide else standard.T @ standard
    last = len(products) - 1
    strengths, axes = eigh(products, subset_by_index=(max(0, last + 1 - count), last))
    kept = np.flatnonzero(strengths > _NOTHING * strengths[-1])[::-1]
    strengths, axes = strengths[kept], axes[:, kept]
    return strengths, standard.T @ axes / np.sqrt(strengths) if is_wide else axes


def trends(stretches: np.ndarray, onsets: np.ndarray) -> sparse.csr_array:
    """(trials, 2 x stretches), orthonormal: the mean of each stretch, and its slope over time."""
    _, own, counts = np.unique(stretches, return_inverse=True, return_counts=True)
    centred = onsets - (np.bincount(own, onsets) / counts)[own]
    lengths = np.sqrt(np.bincount(own, centred**2))
    values = np.column_stack([counts[own] ** -0.5, centred / np.maximum(lengths, 1e-6)[own]])
    cells = np.repeat(np.arange(len(own)), 2), (2 * own[:, None] + [0, 1]).ravel()
    return sparse.csr_array((values.ravel(), cells), shape=(len(own), 2 * len(counts)))


class Fold(NamedTuple):
    """Its trials' data are their training mean, and `by_controls`, and `left`."""

    number: int
    rows: np.ndarray  # among the trials that were given
    by_controls: np.ndarray  # (rows, times, places)
    left: np.ndarray


class Added(NamedTuple):
    """What the vectors add to the controls' prediction of one fold."""

    predicted: np.ndarray  # (rows, times, places)
    penalties: np.ndarray  # (times,)
    merit: np.ndarray  # (times,): the share of variance that it saved within the training folds


class HeldOut:
    """One participant's (trials, times, places) data, and (trials, columns) controls.

    An intercept is added. Whatever `drift` spans is first taken from the data, the controls and
    the vectors; none of its columns may reach into two folds.
    """

    def __init__(
        self,
        data: np.ndarray,
        controls: np.ndarray,
        fold_of: np.ndarray,
        drift: sparse.csr_array | None = None,
    ) -> None:
        self._order = order = np.argsort(fold_of, kind="stable")
        numbers, counts = np.unique(fold_of, return_counts=True)
        assert len(numbers) >= FEWEST_FOLDS
        ends = np.cumsum(counts)
        self._slices = [*map(slice, ends - counts, ends)]
        self._drift = None if drift is None else drift[order]
        self._shape = data.shape[1:]
        # The intercept takes up any offset, and single precision is better off without it.
        flat = data.reshape(len(data), -1)[order]
        flat -= flat[0].copy()
        flat -= flat.mean(axis=0)
        self._data = self._steadied(flat.astype(np.float32, copy=False))
        spread = np.ptp(controls, axis=0)
        scaled = (controls - controls.mean(axis=0))[order] / np.where(spread > 0, spread, np.inf)
        scaled = self._steadied(scaled)
        scaled *= abs(scaled).max(axis=0) > _NOTHING
        self._controls = np.column_stack([np.ones(len(order)), scaled])
        self.folds = [self._fold(*each) for each in zip(numbers, self._slices, strict=True)]
        # By fold, of the controls' sums of squares: without each training fold, and with all.
        squares = np.array([self._controls[rows].T @ self._controls[rows] for rows in self._slices])
        training = (np.delete(squares, at, axis=0) for at in range(len(squares)))
        self._inverses = _inverse(np.array([[*own.sum(0) - own, own.sum(0)] for own in training]))
        variances = (self._data[rows].var(axis=0, dtype=float) for rows in self._slices)
        self._variances = np.reshape([*variances], (-1, *self._shape)).sum(axis=2)

    def added(self, features: np.ndarray, progress: Progress) -> Iterator[tuple[Fold, Added]]:
        """`features` is (folds, trials, components), as `reduced` gives them for those trials.

        Each time has one penalty for all places: the one with the least mean squared error when
        each of the training folds is held out in turn.
        """
        times = self._shape[0]
        for at, fold in enumerate(self.folds):
            progress.check()
            own = self._steadied(features[fold.number, self._order].astype(float))
            design = np.hstack([self._controls, own])
            single = design.astype(np.float32)
            training = [
                _Sums(design[rows].T @ design[rows], single[rows].T @ self._data[rows])
                for rows in self._slices[:at] + self._slices[at + 1 :]
            ]
            whole = _Sums(*(reduce(np.add, own) for own in zip(*training, strict=True)))
            *inner, outer = self._inverses[at]
            pairs = zip(training, inner, strict=True)
            saved = sum(_Fit(whole.less(one), inverse, times).saving(one) for one, inverse in pairs)
            fit, penalties = _Fit(whole, outer, times), PENALTIES[np.argmax(saved, axis=1)]
            predicted = fit.predict(design[self._slices[at]], penalties)
            variance = np.delete(self._variances, at, axis=0).sum(axis=0)
            merit = np.max(saved, axis=1) / np.where(variance > 0, variance, np.inf)
            yield fold, Added(predicted, penalties, merit)

    def _steadied(self, values: np.ndarray) -> np.ndarray:
        """In place."""
        if self._drift is not None:
            drift = self._drift.astype(values.dtype, copy=False)
            values -= drift @ (drift.T @ values)
        return values

    def _fold(self, number: int, rows: slice) -> Fold:
        training = np.ones(len(self._data), bool)
        training[rows] = False
        centred = self._controls[:, 1:] - self._controls[training, 1:].mean(axis=0)
        own = centred * training[:, None]
        solver = np.vstack([training / training.sum(), _inverse(own.T @ own) @ own.T])
        weights = solver.astype(np.float32) @ self._data
        by_controls = centred[rows].astype(np.float32) @ weights[1:]
        left, shape = self._data[rows] - weights[0] - by_controls, (-1, *self._shape)
        return Fold(int(number), self._order[rows], by_controls.reshape(shape), left.reshape(shape))


class _Sums(NamedTuple):
    """Over some trials. The columns are the controls' and then the components'."""

    squares: np.ndarray  # (columns, columns)
    products: np.ndarray  # (columns, times x places), with the data

    def less(self, other: "_Sums") -> "_Sums":
        return _Sums(self.squares - other.squares, self.products - other.products)


class _Fit:
    """For every penalty at once, along the axes of what the controls leave of the components."""

    def __init__(self, sums: _Sums, inverse: np.ndarray, times: int) -> None:
        """`inverse` is that of the controls' own squares."""
        controls = len(inverse)
        own, rest = sums.squares[:controls], sums.squares[controls:]
        through = inverse @ own[:, controls:]
        strengths, axes = np.linalg.eigh(rest[:, controls:] - rest[:, :controls] @ through)
        axes *= strengths > _NOTHING * max(np.trace(rest[:, controls:]), own[0, 0])
        self._strengths, self._turn = np.maximum(strengths, 0), np.vstack([-through @ axes, axes])
        self._shape = len(axes), times, -1
        self._along = (self._turn.T.astype(np.float32) @ sums.products).reshape(self._shape)
        self._of_controls = inverse.astype(np.float32) @ sums.products[:controls]

    def saving(self, held: _Sums) -> np.ndarray:
        """(times, penalties): by how much the mean squared error of those trials falls."""
        turned, along = self._turn.T @ held.squares, self._along
        met = self._turn.T.astype(np.float32) @ held.products
        met -= turned[:, : len(self._of_controls)].astype(np.float32) @ self._of_controls
        shrunk = 1 / (self._strengths + PENALTIES[:, None])
        agreeing = np.einsum("ktp,ktp->tk", along, met.reshape(self._shape)) @ shrunk.T
        pairs = along.transpose(1, 0, 2) @ along.transpose(1, 2, 0)
        weights = shrunk[:, :, None] * (turned @ self._turn) * shrunk[:, None]
        squares = pairs.reshape(len(pairs), -1) @ weights.reshape(len(weights), -1).T
        return np.asarray((2 * agreeing - squares) / held.squares[0, 0])

    def predict(self, design: np.ndarray, penalties: np.ndarray) -> np.ndarray:
        """(trials, times, places)."""
        shrunk = (1 / (self._strengths[:, None] + penalties)).astype(np.float32)
        weights = (self._along * shrunk[:, :, None]).reshape(len(shrunk), -1)
        predicted = (design @ self._turn).astype(np.float32) @ weights
        return np.asarray(predicted.reshape(len(design), len(penalties), -1))


def _inverse(squares: np.ndarray) -> np.ndarray:
    """A control may be constant in the training trials, or repeat another."""
    return np.linalg.pinv(squares, _NOTHING, hermitian=True) if squares.size else squares
