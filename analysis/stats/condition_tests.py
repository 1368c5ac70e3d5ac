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
    """`sets` numbers each value's set."""
    means = _set_means(values, sets)[1]
    sem = means.std(ddof=1) / np.sqrt(len(means)) if len(means) > 1 else np.nan
    return Summary(len(means), float(means.mean()) if len(means) else np.nan, float(sem))


def condition_tests(
    values: np.ndarray, changes: np.ndarray, conditions: Mapping[str, np.ndarray], sets: np.ndarray
) -> dict[str, TTest]:
    """Each pair of conditions, then each one's change against zero; those that are defined."""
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
    if (count := len(values)) < 2:
        return None
    return _test(values.mean(), values.var(ddof=1) / count, count - 1, name, count)


def _between(a_sets: np.ndarray, a: np.ndarray, b_sets: np.ndarray, b: np.ndarray) -> TTest | None:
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
    difference, variance = a.mean() - b.mean(), variances.sum()
    if not pairs and len(a) == len(b):  # pooling is safe only with equal numbers
        return _test(difference, variance, count - 2, "two-sample", count)
    degrees = np.maximum([len(parts) - 1 for parts in kinds], 1)
    df = variance**2 / ((variances**2 / degrees).sum() or 1)
    return _test(difference, variance, df, "partly paired" if pairs else "Welch", count)


def _test(difference: float, variance: float, df: float, name: str, count: int) -> TTest | None:
    from scipy.special import stdtr

    if variance * count < _FLAT:
        return None
    t = float(difference / np.sqrt(variance))
    return TTest(float(difference), t, df, float(2 * stdtr(df, -abs(t))), name, count)
