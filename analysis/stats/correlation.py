"""Rank correlations with permutation tests that keep sets together, and medians for plots."""

from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings, seed_setting, setting
from syntrace.analysis.stats.fitting import numbered
from syntrace.analysis.stats.shuffles import shuffles_of

FEWEST_PAIRS = 4
_CELLS_AT_ONCE = 2_000_000
_TIED = 1e-12
_SEED_STEP = 2**32  # so that no batch repeats the shuffles of another seed


class CorrelationSettings(Settings, frozen=True):
    permutations: int = setting(
        10_000,
        "Permutations",
        "Shuffles of the items, which keep sets together. Published: 10,000.",
        ge=99,
        le=1_000_000,
    )
    rate: float = setting(
        0.05, "FDR", "The false discovery rate across layers. Published: 0.05.", gt=0, le=0.5
    )
    seed: int = seed_setting("the shuffles", rare=False)


class Correlations(NamedTuple):
    """One value per row that was correlated. NaN where a side is constant or pairs are too few."""

    rho: np.ndarray
    p: np.ndarray  # two-sided; the observed order counts as one of the permutations
    q: np.ndarray  # p adjusted across the rows, after Benjamini and Hochberg
    n: int
    sets: int

    @property
    def sample(self) -> str:
        return f"n = {self.n}" if self.sets == self.n else f"n = {self.n} in {self.sets} sets"


def unit_ranks(values: np.ndarray) -> np.ndarray:
    """Along the last axis, centred and of length 1, so that a dot product is Spearman's rho."""
    from scipy.stats import rankdata

    ranks = rankdata(values, axis=-1) - (values.shape[-1] + 1) / 2
    lengths = np.linalg.norm(ranks, axis=-1, keepdims=True)
    return ranks / np.where(lengths > 0, lengths, np.nan)


def correlate(
    rows: np.ndarray,
    other: np.ndarray,
    sets: np.ndarray,
    settings: CorrelationSettings,
    progress: Progress,
) -> Correlations:
    """Each of (rows, items) with (items,), over the items that have both. `sets` numbers them."""
    from scipy.stats import false_discovery_control

    filled = np.isfinite(rows).any(axis=1)
    both = np.isfinite(rows[filled]).all(axis=0) & np.isfinite(other) & filled.any()
    rho, p, q = np.full((3, len(rows)), np.nan)
    if both.sum() >= FEWEST_PAIRS:
        ranks, others = unit_ranks(rows[:, both]), unit_ranks(other[both])
        rho = ranks @ others
        defined = np.isfinite(rho)
        p[defined] = _shuffled_p(ranks[defined], others, sets[both], settings, progress)
        q[defined] = false_discovery_control(p[defined])
    return Correlations(rho, p, q, int(both.sum()), len(np.unique(sets[both])))


def _shuffled_p(
    ranks: np.ndarray,
    others: np.ndarray,
    sets: np.ndarray,
    settings: CorrelationSettings,
    progress: Progress,
) -> np.ndarray:
    # No value leaves the sets of its size, so the null is centred on zero only without their mean.
    blocks = [
        (ranks[:, rows].T, others[rows] - others[rows].mean(), labels)
        for rows, labels in _equal_sets(tuple(map(str, sets)), settings.seed)
    ]
    observed = np.abs(sum(values @ own for own, values, _ in blocks))
    extreme, seeds = np.zeros(len(ranks)), count(settings.seed, _SEED_STEP)
    at_once = max(1, _CELLS_AT_ONCE // len(others))
    for done in range(0, settings.permutations, at_once):
        progress.check()
        number = min(at_once, settings.permutations - done)
        shuffled = sum(
            values[_orders(labels, number, next(seeds))] @ own for own, values, labels in blocks
        )
        extreme += (np.abs(shuffled) >= observed - _TIED).sum(axis=0)
    return (1 + extreme) / (1 + settings.permutations)


@lru_cache(maxsize=4)
def _equal_sets(sets: tuple[str, ...], seed: int) -> list[tuple[np.ndarray, tuple[str, ...]]]:
    """For each size, the rows that take part and their sets.

    Sets of one size are never cut again, so they can be shuffled a batch at a time.
    """
    kept = shuffles_of(sets, 1, seed).kept
    numbers = numbered(sets)[kept]
    sizes = np.bincount(numbers)[numbers]
    every = (kept[sizes == size] for size in np.unique(sizes))
    return [(rows, tuple(sets[row] for row in rows)) for rows in every]


@lru_cache(maxsize=8)  # every variable at every word asks for the same
def _orders(sets: tuple[str, ...], number: int, seed: int) -> np.ndarray:
    return shuffles_of(sets, number + 1, seed).orders[1:]


def median(values: np.ndarray) -> np.ndarray:
    """(...) of the known values among (items, ...); NaN where there are none."""
    return np.ma.median(np.ma.masked_invalid(values), axis=0).filled(np.nan)
