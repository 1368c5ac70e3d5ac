"""Means and t-tests of conditions, over sets of items: each set counts once in a condition."""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

_FLAT = 1e-12
# By the name that tables give each test, its wording in methods.
TEST_WORDING = {
    "paired": "paired t-tests over the sets that hold both",
    "two-sample": "two-sample t-tests with pooled variance",
    "Welch": "Welch's t-tests",
    "partly paired": "t-tests for partly paired samples, with Satterthwaite's degrees of freedom",
}


class Summary(NamedTuple):
    n: int  # sets
    mean: float
    sem: float


class TTest(NamedTuple):
    difference: float
    t: float
    df: float
    p: float  # two-tailed
    test: str
    n: int  # sets


def summarise(values: np.ndarray, sets: np.ndarray) -> Summary:
    """Of (items,) values, NaN where blank. `sets` numbers each one's set."""
    means = _set_means(values, sets)[1]
    sem = means.std(ddof=1) / np.sqrt(len(means)) if len(means) > 1 else np.nan
    return Summary(len(means), float(means.mean()) if len(means) else np.nan, float(sem))


def condition_tests(
    values: np.ndarray, changes: np.ndarray, conditions: Mapping[str, np.ndarray], sets: np.ndarray
) -> dict[str, TTest]:
    """Each pair of conditions, then each one's change against zero; those that are defined.

    `values`, `changes` and `sets` are (items,), and `conditions` gives each condition's rows.
    """
    means = {name: _set_means(values[rows], sets[rows]) for name, rows in conditions.items()}
    tests = {
        f"{one} − {other}": _between(*means[one], *means[other])
        for one, other in combinations(conditions, 2)
    }
    for name, rows in conditions.items():
        tests[f"{name}: change"] = _of_mean(_set_means(changes[rows], sets[rows])[1], "one-sample")
    return {name: test for name, test in tests.items() if test}


def _set_means(values: np.ndarray, sets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sets that have a value, rising, and their means."""
    known = np.isfinite(values)
    numbers, places, sizes = np.unique(sets[known], return_inverse=True, return_counts=True)
    return numbers, np.bincount(places, values[known]) / sizes


def _of_mean(values: np.ndarray, name: str) -> TTest | None:
    from scipy.stats import ttest_1samp

    if len(values) < 2 or values.var(ddof=1) < _FLAT:
        return None
    t, p = ttest_1samp(values, 0)
    return TTest(float(values.mean()), float(t), len(values) - 1, float(p), name, len(values))


def _between(a_sets: np.ndarray, a: np.ndarray, b_sets: np.ndarray, b: np.ndarray) -> TTest | None:
    from scipy import stats

    if min(len(a), len(b)) < 2:
        return None
    a_paired, b_paired = np.isin(a_sets, b_sets), np.isin(b_sets, a_sets)
    pairs = int(a_paired.sum())
    count = len(a) + len(b) - pairs
    # A few lone sets would add all the variance between sets, which pairing is there to remove.
    if 2 * pairs >= count:
        return _of_mean(a[a_paired] - b[b_paired], "paired")
    # Each set's part in the difference. With no pairs, their squares sum to Welch's variance.
    a_parts, b_parts = ((own - own.mean()) / np.sqrt(len(own) * (len(own) - 1)) for own in (a, b))
    kinds = [a_parts[a_paired] - b_parts[b_paired], a_parts[~a_paired], b_parts[~b_paired]]
    variances = np.array([parts @ parts for parts in kinds])
    difference, variance = float(a.mean() - b.mean()), variances.sum()
    if variance * count < _FLAT:
        return None
    degrees = np.maximum([len(parts) - 1 for parts in kinds], 1)
    df = variance**2 / (variances**2 / degrees).sum()
    if pairs:  # SciPy has no such test
        t = float(difference / np.sqrt(variance))
        return TTest(difference, t, df, float(2 * stats.t.sf(abs(t), df)), "partly paired", count)
    pooled = len(a) == len(b)  # which is safe only with equal numbers
    samples = (part for own in (a, b) for part in (own.mean(), own.std(ddof=1), len(own)))
    t, p = map(float, stats.ttest_ind_from_stats(*samples, equal_var=pooled))
    if pooled:
        return TTest(difference, t, count - 2, p, "two-sample", count)
    return TTest(difference, t, df, p, "Welch", count)
