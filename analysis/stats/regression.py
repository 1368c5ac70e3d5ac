"""A predictor's mean slope, with its variance over both participants and sets of items.

Each participant's slope is a sum of shares, one for each set. Their sums by participant and by set
give the two-way variance (Cameron, Gelbach and Miller 2011). Participants arrive one at a time,
so the table of participants, sets and points is never held.
"""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import single_threaded_blas, spread
from syntrace.analysis.stats.fitting import numbered
from syntrace.analysis.stats.least_squares import NotEstimable, basis_of, residual, separable

_VALUES_AT_ONCE, _ROW = 2**22, 700
_LEAST_LEFT = 0.05  # of the sets' variance, where a model has nearly as many columns as trials


class Trials(NamedTuple):
    """One participant's."""

    data: np.ndarray  # (trials, places, times)
    predictor: np.ndarray  # (trials,)
    others: np.ndarray  # (trials, columns): the rest of the model, its intercept included
    sets: np.ndarray | None  # (trials,): each one's set, from 0. None for averages
    baseline: np.ndarray | None = None  # (trials, places): a further column, each place's own


@dataclass(frozen=True, eq=False)
class Sample:
    """Participants or sets, each with a value, and how those give an estimate and its variance.

    The coefficients are `solver @ values`, and the first is the estimate. Its variance is the sum
    of `weights * (values - design @ coefficients) ** 2`. With no effect, each value's sign is
    arbitrary.
    """

    values: np.ndarray  # (units, places, times)
    solver: np.ndarray  # (coefficients, units)
    design: np.ndarray  # (1 or places, units, coefficients)
    weights: np.ndarray  # (units,)


@dataclass(frozen=True, eq=False)
class Estimate:
    values: np.ndarray  # (places, times), in the data's unit for each unit of the predictor
    se: np.ndarray  # NaN where the data are missing or never vary
    df: float
    margin: np.ndarray  # so much to each side gives the 95% interval
    slopes: np.ndarray  # (participants, places, times)
    participants: Sample | None  # None for one participant
    sets: Sample | None  # None for averages
    _: KW_ONLY
    variances: Sequence[np.ndarray] = ()  # over participants, over sets and two-way, as they apply

    @property
    def t(self) -> np.ndarray:
        return np.asarray(self.values / self.se)

    @property
    def p(self) -> np.ndarray:
        """Two-tailed, and not corrected for the number of points."""
        return two_tailed_p(self.t, self.df)


def two_tailed_p(t: np.ndarray, df: float) -> np.ndarray:
    from scipy.special import stdtr

    return np.asarray(2 * stdtr(df, -abs(t)))


def critical_t(df: float, p: float = 0.05) -> float:
    """Two-tailed: so many standard errors to each side give the interval."""
    from scipy.special import stdtrit

    return abs(float(stdtrit(df, p / 2)))


def two_way(people: Sequence[Trials], between: np.ndarray | None = None) -> Estimate:
    """Of trials that are all at hand, such as each one's mean in a window. Any labels name sets."""
    labels = [np.empty(0) if each.sets is None else each.sets for each in people]
    numbers = numbered(label for own in labels for label in own.tolist())
    between = np.ones((len(people), 1)) if between is None else between
    sums = TwoWay(between, int(numbers.max(initial=-1)) + 1, people[0].data.shape[1:])
    theirs = np.split(numbers, np.cumsum([*map(len, labels)]))
    with single_threaded_blas():  # once, since setting the limit takes longer than a small sum
        for each, own in zip(people, theirs, strict=False):
            sums.add(each if each.sets is None else each._replace(sets=own), 1, Progress())
    return sums.estimate()


def two_way_memory(participants: int, sets: int, points: int) -> int:
    """In bytes, without the trials."""
    return points * (4 * sets + 16 * participants + 120)


class TwoWay:
    """The sums behind one estimate.

    `between` is (participants, columns), on which their slopes are regressed, and the estimate is
    the first column's coefficient. One column of ones gives the mean slope. A group's mark or a
    covariate, beside ones and any controls, gives its effect on the slope. `sets` is 0 for
    averages, and `shape` is (places, times).
    """

    def __init__(self, between: np.ndarray, sets: int, shape: Sequence[int]) -> None:
        others = basis_of(between[:, 1:])
        if not separable(between[:, 0], others):
            raise NotEstimable
        # With the tested column apart from the others, their coefficients are also the null's.
        self._design = np.column_stack([residual(between[:, 0], others), others])
        self._solver = (self._design / np.square(self._design).sum(axis=0)).T
        count, columns = self._design.shape
        self._leverage = np.einsum("pk,kp->p", self._design, self._solver)
        if count > 1 and self._leverage.max() > 1 - 1e-9:
            raise InputError(
                "One participant alone decides a difference between participants, so its error "
                "cannot be told. Each group needs at least two people. Add some, or leave it out."
            )
        sizes = np.unique(between[:, 0], return_counts=True)[1]
        # Of two groups, the smaller one's size. Any others are marked between them.
        self._smaller = int(min(sizes[0], sizes[-1])) if len(sizes) <= 3 else 0
        if count < 2 and not sets:
            raise InputError(
                "One participant's averages cannot be tested, since nothing in them shows their "
                "error. Add more participants, or that person's single trials."
            )
        self._added, self._cells, self._shrinkage = 0, 0, 0.0
        self._seen = np.zeros(sets, bool)
        self._slopes = np.empty((count, *shape))
        self._set_sums = np.zeros((sets, *shape), np.float32)
        self._set_weights = np.zeros((1, sets, columns))  # by place, once a baseline comes
        # Over all cells: their squares, their products with their weights, and the weights' own.
        self._squares, self._products = np.zeros(shape), np.zeros((columns, *shape))
        self._weight_squares = np.zeros((1, columns, columns))

    def add(self, trials: Trials, threads: int, progress: Progress) -> None:
        """The next participant. Raises NotEstimable if the other columns leave no predictor."""
        from syntrace.analysis.stats.regression_kernels import Cells, Sums, add_cells

        cells = Cells.of(*trials[1:])
        own, share = self._design[self._added], self._solver[0, self._added]
        sums = Sums(self._slopes[self._added], self._set_sums, self._squares, self._products)
        data = np.ascontiguousarray(trials.data)
        if trials.baseline is None:  # all places are alike, and longer rows are read much faster
            places, times = data.shape[1:]
            joined = max(n for n in range(1, 2 + _ROW // times) if places % n == 0)
            shape = places // joined, joined * times
            data = data.reshape(len(data), *shape)
            sums = Sums(*(each.reshape(*each.shape[:-2], *shape) for each in sums))
        step = math.ceil(_VALUES_AT_ONCE / data[:, 0].size)

        def add_places(first: int) -> None:
            add_cells(data, cells, share, own, sums, first, min(first + step, data.shape[1]))

        spread(add_places, range(0, data.shape[1], step), threads, progress)
        self._added += 1
        if trials.sets is None:
            return
        weights = np.zeros((len(cells.weights), len(self._seen), 1))
        weights[:, cells.sets, 0] = share * cells.weights
        self._set_weights = self._set_weights + weights * own
        squares = np.square(weights).sum(axis=1, keepdims=True)
        self._weight_squares = self._weight_squares + squares * np.outer(own, own)
        self._seen[cells.sets] = True
        self._cells += len(cells.sets)
        self._shrinkage += cells.shrinkage / len(self._design)

    def estimate(self) -> Estimate:
        """Once everyone is added. It uses up the sums."""
        assert self._added == len(self._design)
        coefficients = np.tensordot(self._solver, self._slopes, 1)
        participants = sets = None
        variances, df, least_margin = [], math.inf, np.zeros(1)
        if self._added > 1:
            participants, df = self._participants(coefficients), self._participants_df()
            variances.append(_variance(participants, coefficients[0]))
            # Removing the other columns shrinks the values, and so what flipping them gives.
            shares = self._solver[0] * self._design[:, 0]
            participants.weights[:] *= 1 - shares @ (self._leverage - shares)
        if len(self._seen):
            sets = self._sets(coefficients)
            count = len(sets.values)
            df = min(df, count - 1)
            variances.append(_variance(sets, coefficients[0]))
            sets.weights[:] *= max(1 - self._shrinkage, _LEAST_LEFT)
            least_margin = _margin_over_sets(sets, variances[-1])
        if participants and sets:
            variances.append(sum(variances) - self._cell_variance(coefficients))
        variance = np.max(variances, axis=0)
        se = np.sqrt(np.where(variance > 0, variance, np.nan))
        margin = np.maximum(critical_t(df) * se, least_margin)
        samples = participants, sets
        return Estimate(
            coefficients[0], se, df, margin, self._slopes, *samples, variances=variances
        )

    def _participants(self, coefficients: np.ndarray) -> Sample:
        """For one mean, its variance is the t test's, and for two groups Welch's (both HC2).

        A covariate's few extreme participants can decide its effect, so there it is HC3.
        """
        values = self._slopes
        if len(coefficients) > 1:
            values = values - np.tensordot(self._design[:, 1:], coefficients[1:], 1)
        weights = self._solver[0] ** 2 / (1 - self._leverage) ** (1 if self._smaller else 2)
        return Sample(values, self._solver, self._design[None], weights)

    def _participants_df(self) -> float:
        """Bell and McCaffrey's (2002), which for one mean is the count less one.

        That assumes equal variances. The smaller group less one is safe whatever they are.
        """
        free = np.eye(self._added) - self._design @ self._solver
        weighted = (self._solver[0] ** 2 / (1 - self._leverage))[:, None] * free
        df = round(float(np.trace(weighted) ** 2 / np.trace(weighted @ weighted)), 6)
        return min(df, self._smaller - 1.0) if self._smaller > 1 else df

    def _sets(self, coefficients: np.ndarray) -> Sample:
        if (count := int(self._seen.sum())) < 2:
            raise InputError(
                "All the trials are in one set, so nothing can be tested over items. Choose "
                "another column for the sets, or none."
            )
        values, weights = self._set_sums, self._set_weights
        for row, number in enumerate(np.flatnonzero(self._seen)):  # in place, to spare memory
            if row != number:
                values[row] = values[number]
            for column, fitted in enumerate(coefficients[1:], 1):
                values[row] -= weights[:, number, column, None] * fitted
        design, each = weights[:, self._seen, :1], np.full(count, count / (count - 1))
        return Sample(values[:count], np.ones((1, count)), design, each)

    def _cell_variance(self, coefficients: np.ndarray) -> np.ndarray:
        fitted = np.einsum("vkl,lvt->kvt", self._weight_squares, coefficients)
        total = self._squares + (coefficients * (fitted - 2 * self._products)).sum(axis=0)
        return np.asarray(total * self._cells / (self._cells - 1))


def _margin_over_sets(sets: Sample, variance: np.ndarray) -> np.ndarray:
    """Where a few sets hold most of a predictor, they count as so many (Carter et al. 2017)."""
    df = 1 / np.nanmean(np.square(sets.design).sum(axis=1)) - 1
    df = max(1.0, float(df))
    return np.asarray(critical_t(df) * np.sqrt(variance * (df + 1) / df / sets.weights[0]))


def _variance(sample: Sample, estimate: np.ndarray) -> np.ndarray:
    """Of the signs as observed, under which only the first coefficient is not zero."""
    total, left = np.zeros(estimate.shape), np.empty(estimate.shape)
    for unit, weight in enumerate(sample.weights):
        np.multiply(sample.design[:, unit, :1], estimate, out=left)
        left -= sample.values[unit]
        left *= left
        left *= weight
        total += left
    return total
