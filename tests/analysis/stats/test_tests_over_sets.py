from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.condition_tests import condition_tests, summarise
from syntrace.analysis.stats.correlation import CorrelationSettings, correlate

# Each set's numbers of items in the two conditions.
DESIGNS = {
    "pairs": ([(1, 1)] * 20, "paired"),
    "uneven sets": ([(1, 1), (3, 1), (2, 5), (1, 0)] * 5, "paired"),
    "independent": ([(1, 0), (0, 1)] * 10, "two-sample"),
    "nested": ([(4, 0), (0, 2), (2, 0), (0, 6)] * 5, "two-sample"),
    "nested unequally": ([(1, 0)] * 8 + [(0, 5)] * 24, "Welch"),
    "mixed": ([(1, 1), (2, 0), (0, 3), (0, 1)] * 6, "partly paired"),
    "one pair": ([(1, 1)] + [(1, 0), (0, 1)] * 10, "partly paired"),
}


def laid_out(design):
    cells = [(s, c) for s, own in enumerate(design) for c in (0, 1) for _ in range(own[c])]
    sets, labels = np.array(cells).T
    return sets, {"A": np.flatnonzero(labels == 0), "B": np.flatnonzero(labels == 1)}


def clustered(random, sets, *shape):
    own = random.normal(0, 0.5, (*shape, len(sets)))
    return random.normal(size=(*shape, sets.max() + 1))[..., sets] + own


@pytest.mark.parametrize("name", list(DESIGNS)[:5])
@given(seed=st.integers(0, 1000))
def test_t_tests_and_errors_equal_scipys_on_the_sets_means(name, seed):
    design, kind = DESIGNS[name]
    sets, conditions = laid_out(design)
    values = clustered(np.random.default_rng(seed), sets)
    a, b = (pd.Series(values[rows]).groupby(sets[rows]).mean() for rows in conditions.values())
    if kind == "paired":
        expected, count = stats.ttest_rel(a[b.index], b), len(b)
    else:
        expected, count = stats.ttest_ind(a, b, equal_var=kind == "two-sample"), len(design)
    # A blank item changes nothing, though it would make a pair of its set.
    values, sets = np.append(values, np.nan), np.append(sets, sets[-1])
    conditions["A"] = np.append(conditions["A"], len(sets) - 1)
    found = condition_tests(values, values, conditions, sets)
    for ours, theirs in ((found["A − B"], expected), (found["A: change"], stats.ttest_1samp(a, 0))):
        assert ours[1:4] == pytest.approx((theirs.statistic, theirs.df, theirs.pvalue))
    assert found["A − B"][4:] == (kind, count) and found["A: change"].n == len(a)
    rows = conditions["A"]
    assert summarise(values[rows], sets[rows]) == pytest.approx((len(a), a.mean(), stats.sem(a)))


@pytest.mark.parametrize("name", DESIGNS)
def test_conditions_that_do_not_differ_pass_at_the_stated_rate(name):
    design, kind = DESIGNS[name]
    sets, conditions = laid_out(design)
    studies = clustered(np.random.default_rng(0), sets, 1000)
    found = [condition_tests(values, values, conditions, sets) for values in studies]
    assert found[0]["A − B"].test == kind
    for comparison in ("A − B", "B: change"):
        assert 0.03 < np.mean([each[comparison].p < 0.05 for each in found]) < 0.07


def test_undefined_tests_are_left_out():
    sets, conditions = laid_out([(1, 1)] * 5)
    assert condition_tests(np.ones(10), np.full(10, np.nan), conditions, sets) == {}
    sets, conditions = laid_out([(1, 0), (0, 1)] * 2 + [(1, 0)])
    assert condition_tests(np.ones(5), np.ones(5), conditions, sets) == {}
    sets, conditions = laid_out([(5, 0), (0, 5)])
    assert condition_tests(np.arange(10.0), np.arange(10.0), conditions, sets) == {}


def run(rows, other, sets, **settings):
    return correlate(rows, other, sets, CorrelationSettings(**settings), Progress())


def test_p_approaches_that_of_every_order_that_keeps_the_sets():
    random, sets = np.random.default_rng(4), np.repeat(range(8), [2] * 4 + [1] * 4)
    x, y = (stats.rankdata(own + (sets < 4)) for own in clustered(random, sets, 2))
    orders = [
        [2 * s + (place ^ flip) for s, flip in zip(pairs, flips, strict=True) for place in (0, 1)]
        + list(singles)
        for pairs in permutations(range(4))
        for flips in product((0, 1), repeat=4)
        for singles in permutations(range(8, 12))
    ]
    null = y[np.array(orders)] @ x
    exact = np.mean(abs(null - null.mean()) >= abs(x @ y - null.mean()) - 1e-9)
    found = run(x[None], y, sets, permutations=400_000)  # several batches
    assert 0.02 < exact < 0.98 and found.p[0] == pytest.approx(exact, abs=0.003)
    assert found.rho[0] == pytest.approx(stats.spearmanr(x, y).statistic)
    assert found.sample == "n = 12 in 8 sets"


@pytest.mark.parametrize("sizes", [[2] * 30, [1, 2, 3, 6] * 6, list(range(2, 14))])
def test_unrelated_values_that_sets_share_pass_at_the_stated_rate(sizes):
    random, sets = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes)
    passed, freely = [], []
    for _ in range(40):
        rows, other = clustered(random, sets, 50), clustered(random, sets)
        rows[0] = other + 0.3 * rows[0]
        p = run(rows, other, sets, permutations=499).p
        assert p[0] < 0.05
        passed.append(p[1:] < 0.05)
        freely.append(run(rows, other, np.arange(len(sets)), permutations=499).p[1:] < 0.05)
    assert 0.03 < np.mean(passed) < 0.07 and np.mean(freely) > 0.1
