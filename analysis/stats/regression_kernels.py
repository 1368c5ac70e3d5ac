"""The regression's inner loops: each set's share of a slope, and the t of flipped sums."""

from typing import NamedTuple

import numpy as np

from syntrace.analysis.stats.cluster_kernels import Runs, join_runs
from syntrace.analysis.stats.least_squares import (
    NotEstimable,
    basis_of,
    residual,
    separable,
    unit_residuals,
)
from syntrace.analysis.stats.simd import kernel

# Flipped sums are in single precision, so a smaller share of their squares cannot be told from 0.
_LEAST_VARIANCE = np.float32(1e-6)
MARKS_AT_ONCE = 8


class Cells(NamedTuple):
    """One participant's trials by set. An array by place has one row where all places agree."""

    order: np.ndarray  # (trials,): by set
    starts: np.ndarray  # (cells + 1,): where in that order each set begins
    sets: np.ndarray  # (cells,)
    basis: np.ndarray  # (columns, trials): of the model's other columns
    extra: np.ndarray  # (0 or places, trials): what each place's baseline adds to the basis
    shares: np.ndarray  # (1 or places, trials): the slope is their product with the data
    weights: np.ndarray  # (1 or places, cells): each one's part of the predictor's squares
    has_intercept: bool
    shrinkage: float  # the share of the cells' variance that removing the other columns takes

    @classmethod
    def of(
        cls,
        predictor: np.ndarray,
        others: np.ndarray,
        sets: np.ndarray | None,
        baseline: np.ndarray | None,
    ) -> "Cells":
        count, basis = len(predictor), basis_of(others)
        if not separable(predictor, basis):
            raise NotEstimable
        own = residual(predictor.astype(float), basis)
        extra, left = np.empty((0, count)), own[None]
        if baseline is not None:
            extra = unit_residuals(baseline, basis).T
            left = own - extra * (extra @ own)[:, None]
        squares = np.square(left).sum(axis=1, keepdims=True)
        squares[~(squares > 1e-12 * (own @ own))] = np.nan
        if np.isnan(squares).all():
            raise NotEstimable
        sets = np.zeros(count, np.int64) if sets is None else sets.astype(np.int64)
        order = np.argsort(sets, kind="stable")
        numbers, starts = np.unique(sets[order], return_index=True)
        return cls(
            order,
            np.append(starts, count),
            numbers,
            np.ascontiguousarray(basis.T),
            np.ascontiguousarray(extra),
            np.ascontiguousarray(left / squares),
            np.ascontiguousarray(np.add.reduceat((left**2 / squares)[:, order], starts, axis=1)),
            not separable(np.ones(count), basis),
            _shrinkage(own[order], basis[order], starts) + (baseline is not None) / count,
        )


def _shrinkage(own: np.ndarray, basis: np.ndarray, starts: np.ndarray) -> float:
    """The larger of that for independent trials, and that for trials that are alike in each set.

    A control that belongs to whole sets takes much more in the second case. Any correlation within
    sets gives a share between the two.
    """
    reach, spans, totals = (
        np.add.reduceat(each, starts) for each in (basis * own[:, None], basis, own)
    )
    apart = float(np.square(reach).sum() / (own @ own))
    if totals @ totals < 1e-9 * (own @ own):  # it sums to zero in every set, so they cancel
        return apart
    taken = 2 * totals @ (reach * spans).sum(axis=1) - np.sum(reach.T @ reach * (spans.T @ spans))
    return max(apart, float(taken / (totals @ totals)))


class Sums(NamedTuple):
    slopes: np.ndarray  # (places, times): this participant's
    sets: np.ndarray  # (sets, places, times); there are none for averages
    squares: np.ndarray  # (places, times)
    products: np.ndarray  # (columns between participants, places, times)


@kernel
def add_cells(
    data: np.ndarray, cells: Cells, share: float, own: np.ndarray, sums: Sums, first: int, stop: int
) -> None:
    """Of those places. `share` is the participant's in the estimate, and `own` their columns."""
    trials, _, times = data.shape
    shared = len(cells.basis)
    basis = np.empty((shared + min(1, len(cells.extra)), trials))
    for column in range(shared):
        for trial in range(trials):
            basis[column, trial] = cells.basis[column, trial]
    fitted, reach = np.empty((len(basis), times)), np.empty(len(basis))
    origin, cell, products = np.zeros(times), np.empty(times), np.empty(times)
    for place in range(first, stop):
        row = min(place, len(cells.shares) - 1)
        slopes, squares = sums.slopes[place], sums.squares[place]
        if len(cells.extra):
            for trial in range(trials):
                basis[shared, trial] = cells.extra[place, trial]
        for time in range(times):
            # So that data that never vary leave exactly nothing, and get no t from rounding.
            origin[time] = data[0, place, time] if cells.has_intercept else 0.0
            slopes[time] = products[time] = 0.0
        for column in range(len(basis)):
            total = fitted[column]
            for time in range(times):
                total[time] = 0.0
            for trial in range(trials):
                values, factor = data[trial, place], basis[column, trial]
                for time in range(times):
                    total[time] += factor * (values[time] - origin[time])
        for number in range(len(cells.sets)):
            for time in range(times):
                cell[time] = 0.0
            for column in range(len(basis)):
                reach[column] = 0.0
            for at in range(cells.starts[number], cells.starts[number + 1]):
                trial = cells.order[at]
                values, factor = data[trial, place], cells.shares[row, trial]
                for time in range(times):
                    cell[time] += factor * (values[time] - origin[time])
                for column in range(len(basis)):
                    reach[column] += factor * basis[column, trial]
            for column in range(len(basis)):
                total, factor = fitted[column], reach[column]
                for time in range(times):
                    cell[time] -= factor * total[time]
            weight = share * share * cells.weights[row, number]
            for time in range(times):
                slopes[time] += cell[time]
                squares[time] += share * share * cell[time] * cell[time]
                products[time] += weight * cell[time]
            if len(sums.sets):
                of_set = sums.sets[cells.sets[number], place]
                for time in range(times):
                    of_set[time] += share * cell[time]
        for column in range(len(own)):
            for time in range(times):
                sums.products[column, place, time] += own[column] * products[time]


@kernel
def weigh_values(
    values: np.ndarray, factors: np.ndarray, weights: np.ndarray, first: int, into: np.ndarray
) -> None:
    """Fill (units, sums, some places, times) with the values times (1 or places, units, sums).

    Each point is scaled so that its weighted squares sum to 1. One without a t becomes zeros.
    """
    units, count, places, times = into.shape
    scales = np.empty(times)
    for place in range(places):
        own = factors[min(first + place, len(factors) - 1)]
        for time in range(times):
            scales[time] = 0.0
        for unit in range(units):
            source = values[unit, first + place]
            for time in range(times):
                scales[time] += weights[unit] * source[time] * source[time]
        for time in range(times):
            scales[time] = 1 / np.sqrt(scales[time])
        for unit in range(units):
            source = values[unit, first + place]
            for number in range(count):
                target, factor = into[unit, number, place], own[unit, number]
                for time in range(times):
                    value = source[time] * scales[time] * factor
                    target[time] = value if value == value else 0.0


@kernel
def extend_runs(
    sums: np.ndarray, times: int, first: int, threshold: float, marks: np.ndarray, runs: Runs
) -> bool:
    """Add the runs of the places from `first` on; false if they need more room.

    `sums` is (labellings, sums, points): the coefficients, and then as many partners. The variance
    is 1 less their products. Labelling k has its runs above zero in row 2k, and the others next.
    `marks` is working memory, a byte for each point, in whole words.
    """
    labellings, count, points = sums.shape
    firsts, starts, stops, masses = runs
    variance, words = np.empty(points, np.float32), marks.view(np.uint64)
    cut, stop = np.float32(threshold * threshold), first + points // times
    found = np.empty(2, np.int64)
    for labelling in range(labellings):
        estimates = sums[labelling, 0]
        for point in range(points):
            variance[point] = 1
        for number in range(count // 2):
            one, partner = sums[labelling, number], sums[labelling, count // 2 + number]
            for point in range(points):
                variance[point] -= one[point] * partner[point]
        for point in range(points):
            variance[point] = max(variance[point], _LEAST_VARIANCE)
            marks[point] = estimates[point] * estimates[point] > cut * variance[point]
        for row in range(2 * labelling, 2 * labelling + 2):
            found[row % 2] = firsts[row, first]
            for place in range(first, stop):
                firsts[row, place + 1] = 0
        last, last_row = -2, -1
        for word in range((points + MARKS_AT_ONCE - 1) // MARKS_AT_ONCE):
            if not words[word]:
                continue
            for point in range(word * MARKS_AT_ONCE, min(points, (word + 1) * MARKS_AT_ONCE)):
                if not marks[point]:
                    continue
                side = int(estimates[point] < 0)
                row, (place, time) = 2 * labelling + side, divmod(point, times)
                if point != last + 1 or row != last_row or not time:
                    if found[side] >= starts.shape[1]:
                        return False
                    starts[row, found[side]], masses[row, found[side]] = time, 0.0
                    firsts[row, first + place + 1] += 1
                    found[side] += 1
                stops[row, found[side] - 1] = time + 1
                masses[row, found[side] - 1] += abs(estimates[point]) / np.sqrt(variance[point])
                last, last_row = point, row
        for row in range(2 * labelling, 2 * labelling + 2):
            for place in range(first, stop):
                firsts[row, place + 1] += firsts[row, place]
    return True


@kernel
def join_all(runs: Runs, edge_starts: np.ndarray, earlier: np.ndarray, largest: np.ndarray) -> None:
    """Fill `largest` with each row's largest cluster mass."""
    roots = np.empty(runs.starts.shape[1], np.uint32)
    for row in range(len(largest)):
        largest[row] = join_runs(runs, row, edge_starts, earlier, roots)
