"""Rank correlations with permutation tests, and the small statistics that go with plots."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from syntrace.analysis.progress import Progress
from syntrace.analysis.settings import Settings, seed_setting, setting

FEWEST_PAIRS = 4
_CELLS_AT_ONCE = 2_000_000
_TIED = 1e-12


class CorrelationSettings(Settings, frozen=True):
    permutations: int = setting(
        10_000, "Permutations", "Shuffles of the items. Published: 10,000.", ge=99, le=1_000_000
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


def unit_ranks(values: np.ndarray) -> np.ndarray:
    """Along the last axis, centred and of length 1, so that a dot product is Spearman's rho."""
    from scipy.stats import rankdata

    ranks = rankdata(values, axis=-1) - (values.shape[-1] + 1) / 2
    lengths = np.linalg.norm(ranks, axis=-1, keepdims=True)
    return ranks / np.where(lengths > 0, lengths, np.nan)


def correlate(
    rows: np.ndarray, other: np.ndarray, settings: CorrelationSettings, progress: Progress
) -> Correlations:
    """Each of (rows, items) with (items,), over the items that have both."""
    from scipy.stats import false_discovery_control

    filled = np.isfinite(rows).any(axis=1)
    both = np.isfinite(rows[filled]).all(axis=0) & np.isfinite(other) & filled.any()
    rho, p, q = np.full((3, len(rows)), np.nan)
    if both.sum() >= FEWEST_PAIRS:
        ranks, others = unit_ranks(rows[:, both]), unit_ranks(other[both])
        rho, extreme = ranks @ others, np.zeros(len(rows))
        for shuffled in _shuffles(others, settings):
            progress.check()
            extreme += (np.abs(shuffled @ ranks.T) >= np.abs(rho) - _TIED).sum(axis=0)
        defined = np.isfinite(rho)
        p[defined] = (1 + extreme[defined]) / (1 + settings.permutations)
        q[defined] = false_discovery_control(p[defined])
    return Correlations(rho, p, q, int(both.sum()))


def _shuffles(values: np.ndarray, settings: CorrelationSettings) -> Iterator[np.ndarray]:
    random, size = np.random.default_rng(settings.seed), max(1, _CELLS_AT_ONCE // len(values))
    for done in range(0, settings.permutations, size):
        count = min(size, settings.permutations - done)
        yield random.permuted(np.tile(values, (count, 1)), axis=1)


class Summary(NamedTuple):
    n: int
    mean: float
    sem: float


def summarise(values: np.ndarray) -> Summary:
    values = values[np.isfinite(values)]
    sem = values.std(ddof=1) / np.sqrt(len(values)) if len(values) > 1 else np.nan
    return Summary(len(values), float(values.mean()) if len(values) else np.nan, float(sem))


def median(values: np.ndarray, axis: int = 0) -> np.ndarray:
    """Of the known values along one axis of several; NaN where there are none."""
    return np.ma.median(np.ma.masked_invalid(values), axis=axis).filled(np.nan)


class TTest(NamedTuple):
    difference: float
    t: float
    df: int
    p: float  # two-tailed


def t_test(values: np.ndarray, others: np.ndarray | None = None) -> TTest | None:
    """Against zero, or against a second sample with pooled variance. None if it is undefined."""
    from scipy.special import stdtr

    samples = [s[np.isfinite(s)] for s in ([values] if others is None else [values, others])]
    if min(map(len, samples)) < 2:
        return None
    df = sum(len(sample) - 1 for sample in samples)
    variance = sum(sample.var() * len(sample) for sample in samples) / df
    if variance < _TIED:
        return None
    difference = float(samples[0].mean() - sum(sample.mean() for sample in samples[1:]))
    t = difference / np.sqrt(variance * sum(1 / len(sample) for sample in samples))
    return TTest(difference, float(t), df, float(2 * stdtr(df, -abs(t))))


def condition_tests(
    values: np.ndarray, changes: np.ndarray, conditions: Mapping[str, np.ndarray]
) -> dict[str, TTest]:
    """Each pair of conditions, then each one's change against zero; those that are defined."""
    tests = {
        f"{one} − {other}": t_test(values[conditions[one]], values[conditions[other]])
        for one, other in combinations(conditions, 2)
    }
    tests |= {f"{name}: change": t_test(changes[rows]) for name, rows in conditions.items()}
    return {name: test for name, test in tests.items() if test}
