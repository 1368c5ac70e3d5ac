"""Choosing as many rows from each of several groups, so that their sum is nearest zero."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from syntrace.analysis.core.progress import Progress

_MOST_TRIED = 4_000_000  # subsets times numbers held for each
_RESTARTS = 2000
_MOST_SWAPPED = 200  # rows on either side of a swap that are compared at once
_ROUNDING = 1e-12


def can_try_all(groups: Sequence[np.ndarray], size: int) -> bool:
    subsets = math.prod(math.comb(len(rows), size) for rows in groups)
    return subsets * max(size, groups[0].shape[1]) <= _MOST_TRIED


def best_of_all(groups: Sequence[np.ndarray], size: int) -> list[np.ndarray]:
    """Each group is (rows, dimensions). Returns the indices of `size` rows of each."""
    options = [np.array([*combinations(range(len(rows)), size)]) for rows in groups]
    totals = np.zeros((1, groups[0].shape[1]))
    for rows, own in zip(groups, options, strict=True):
        sums = sum(rows[column] for column in own.T)
        totals = (totals[:, None] + sums).reshape(-1, totals.shape[1])
    best = np.unravel_index(np.square(totals).sum(axis=1).argmin(), [*map(len, options)])
    return [own[at] for own, at in zip(options, best, strict=True)]


def best_by_swapping(
    groups: Sequence[np.ndarray], size: int, random: np.random.Generator, progress: Progress
) -> list[np.ndarray]:
    """As `best_of_all`, by descents that each start with a few random swaps.

    Half start from the best so far, and half wander on, which leads out of a poor neighbourhood.
    """
    best = [random.permutation(len(rows)) for rows in groups]  # the first `size` are chosen
    least, wandering = math.inf, [own.copy() for own in best]
    for done in range(_RESTARTS):
        progress.update(done / _RESTARTS)
        orders = wandering if done % 2 else [own.copy() for own in best]
        for order in (own for own in orders if len(own) > size):
            for _ in range(random.integers(1, 5)):
                out, into = random.integers(size), random.integers(size, len(order))
                order[[out, into]] = order[[into, out]]
        if (cost := _descend(groups, orders, size, random, progress)) <= least:
            best, least = [own.copy() for own in orders], cost
        if least < _ROUNDING:
            break
    return [np.sort(order[:size]) for order in best]


def _descend(
    groups: Sequence[np.ndarray],
    orders: Sequence[np.ndarray],
    size: int,
    random: np.random.Generator,
    progress: Progress,
) -> float:
    """Makes the best swap in each group in turn until none helps. Returns the squared length."""
    pairs = list(zip(groups, orders, strict=True))
    total = np.sum([rows[order[:size]].sum(axis=0) for rows, order in pairs], axis=0)
    improving = True
    while improving:
        progress.check()
        improving = False
        for rows, order in (pair for pair in pairs if len(pair[1]) > size):
            outs, ins = (
                random.permutation(places)[:_MOST_SWAPPED]
                for places in (np.arange(size), np.arange(size, len(order)))
            )
            without, new = total - rows[order[outs]], rows[order[ins]]
            costs = np.square(without).sum(axis=1)[:, None] + np.square(new).sum(axis=1)
            out, into = divmod(int((costs + 2 * without @ new.T).argmin()), len(ins))
            if (after := without[out] + new[into]) @ after < total @ total - _ROUNDING:
                total, improving = after, True
                order[[outs[out], ins[into]]] = order[[ins[into], outs[out]]]
    return float(total @ total)
