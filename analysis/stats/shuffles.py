"""Shuffles of items that keep their sets together (Winkler et al. 2015)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from syntrace.analysis.stats.fitting import numbered

# Sizes are pooled until each has about so many sets, or until that would cost too many items.
_SETS_PER_SIZE = 4
_MOST_LEFT_OUT = 0.25


@dataclass(frozen=True, eq=False)
class Shuffles:
    kept: np.ndarray  # (kept items,): the rows that take part, rising
    orders: np.ndarray  # (shuffles, kept items): whose value each takes, as a place in `kept`


def shuffles_of(sets: Sequence[str], count: int, seed: int) -> Shuffles:
    """Whole sets change places with others of their size, and items within each set.

    `sets` names each item's set. The observed order is the first of the `count`. Where few sets
    share a size, the larger are cut at random to the size of the next smaller, so that they can
    change places. The test stays exact, since it then leaves those items out of every order.
    """
    random = np.random.default_rng(seed)
    blocks = _equal_blocks(numbered(sets), random)
    kept = np.sort(np.concatenate([block.ravel() for block in blocks]))
    orders = np.empty((count, len(kept)), np.int32)
    for block in blocks:
        places = np.searchsorted(kept, block).astype(np.int32)
        moved = random.permuted(np.tile(np.arange(len(block)), (count, 1)), axis=1)
        orders[:, places] = random.permuted(places[moved], axis=2)
    orders[0] = np.arange(len(kept))
    return Shuffles(kept, orders)


def _equal_blocks(numbers: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """For each size, (sets, size) of rows."""
    sizes = np.bincount(numbers)
    members = np.split(np.argsort(numbers, kind="stable"), np.cumsum(sizes)[:-1])
    cut = _pooled_sizes(sizes)
    return [
        np.array([random.permutation(members[own])[:size] for own in np.flatnonzero(cut == size)])
        for size in np.unique(cut)
    ]


def _pooled_sizes(sizes: np.ndarray) -> np.ndarray:
    """Each set's size once it is cut. The cut that loses the fewest items is made first."""
    cut = sizes
    while 1 < len(kinds := np.unique(cut)) > len(sizes) / _SETS_PER_SIZE:
        pooled = max((np.where(cut == high, low, cut) for low, high in pairwise(kinds)), key=np.sum)
        if pooled.sum() < (1 - _MOST_LEFT_OUT) * sizes.sum():
            break
        cut = pooled
    return cut
