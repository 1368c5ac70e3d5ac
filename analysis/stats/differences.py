"""How far apart two conditions are on a measure, in its own units and in standard deviations."""

import math
from typing import NamedTuple

import numpy as np

from syntrace.analysis.stats.condition_tests import TTest, condition_tests

IDENTICAL, UNTESTED = "no difference at all", "none"
_ROUNDING = 1e-9


class Spread(NamedTuple):
    n: int  # items with a value
    mean: float
    sd: float


class Difference(NamedTuple):
    difference: float
    standardised: float
    low: float  # the 95% interval of the standardised difference
    high: float
    test: str
    t: float
    df: float
    p: float


def spread_of(values: np.ndarray) -> Spread:
    """Of (items,) values, NaN where blank."""
    known = values[np.isfinite(values)]
    mean = float(known.mean()) if len(known) else math.nan
    return Spread(len(known), mean, float(known.std(ddof=1)) if len(known) > 1 else math.nan)


def difference_of(
    values: np.ndarray, one: np.ndarray, other: np.ndarray, sets: np.ndarray
) -> Difference:
    """`values` and `sets` are (items,); `one` and `other` are the two conditions' rows.

    The unit is the root mean square of the two SDs, also for pairs: the SD of differences would
    make closely matched pairs look far apart.
    """
    from scipy.stats import t

    a, b = spread_of(values[one]), spread_of(values[other])
    unit, gap, blank = math.sqrt((a.sd**2 + b.sd**2) / 2), a.mean - b.mean, math.nan
    varies = unit > _ROUNDING * abs(a.mean)
    if not (varies and (test := _test(values / unit, one, other, sets))):
        if min(a.n, b.n) > 1 and abs(gap) <= _ROUNDING * max(unit, abs(a.mean)):
            return Difference(0, 0, blank, blank, IDENTICAL, blank, blank, blank)
        size = gap / unit if varies else blank
        return Difference(gap, size, blank, blank, UNTESTED, blank, blank, blank)
    # Difference / t fails where the match is perfect. Moved to a difference of 1, it is 1 / t.
    moved = values / unit
    moved[one] += 1 - test.difference
    at_one = _test(moved, one, other, sets)
    assert at_one
    size, reach = test.difference, float(t.ppf(0.975, test.df)) / at_one.t
    return Difference(size * unit, size, size - reach, size + reach, test.test, *test[1:4])


def _test(values: np.ndarray, one: np.ndarray, other: np.ndarray, sets: np.ndarray) -> TTest | None:
    unchanged = np.full(len(values), np.nan)
    return next(
        iter(condition_tests(values, unchanged, {"a": one, "b": other}, sets).values()), None
    )
