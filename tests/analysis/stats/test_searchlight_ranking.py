"""The ranking kernel alone, on values chosen to defeat its buckets."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numba import njit
from scipy.stats import rankdata

from syntrace.analysis.stats.ranking import rank, ranking_space


@njit
def call_rank(values, low, high, space, ranks):
    return rank(values, low, high, space, ranks)


def assert_exact(values):
    ranks, space = np.empty(len(values)), ranking_space(len(values))
    for some in (values, -values):  # the second call meets what the first left behind
        squares = call_rank(some, some.min(), some.max(), space, ranks)
        assert np.array_equal(ranks, 2 * rankdata(some) - len(some) - 1)
        assert squares == pytest.approx(ranks @ ranks, rel=1e-12)


SHAPES = {
    "bell": lambda z: z,
    "long tails": lambda z: z**9,
    "two values": np.sign,
    "many ties": lambda z: z.round(2),
    "one clump and an outlier": lambda z: np.r_[-1, 0.5 + 1e-13 * z],
    "clumps at every scale": lambda z: np.exp(-60 * abs(z)),
    "two clumps": lambda z: np.sign(z) + 1e-7 * z,
    "all but one tied": lambda z: np.r_[0 * z, 1],
    "neighbouring floats": lambda z: 1 + np.finfo(float).eps * (3 * abs(z)).round(),
    "clumps of rising size": lambda z: np.arange(len(z)) ** 0.75 // 20 + 1e-9 * z,
    "already sorted": np.sort,
}


@pytest.mark.parametrize("count", [100, 7140, 150_000])
@pytest.mark.parametrize("shape", SHAPES)
def test_equals_scipy(shape, count):
    assert_exact(SHAPES[shape](np.random.default_rng(0).normal(size=count)))


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.lists(st.floats(-1, 1), min_size=3, max_size=60))
def test_any_correlations_equal_scipy(values):
    assume(min(values) < max(values))
    assert_exact(np.array(values))
