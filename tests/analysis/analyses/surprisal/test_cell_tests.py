"""The tests of differences and correlations, against SciPy and statsmodels, and on null data."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats import multivariate
from statsmodels.stats.anova import AnovaRM

from syntrace.analysis.analyses.surprisal.contrasts import contrast, mean_intervals
from syntrace.analysis.analyses.surprisal.correlations import correlate

STEP = np.array([[-1.0, 1.0]])
THREE = np.array([[-1.0, 1, 0], [-1, 0, 1]])


def apart(*groups):
    """Each group of units in cells of its own."""
    from scipy.linalg import block_diag

    filled = block_diag(*(np.ones_like(group) for group in groups))
    return np.where(filled, block_diag(*groups), np.nan)


def test_within_units_it_is_the_paired_test_of_the_complete_ones():
    means = np.random.default_rng(0).normal([0, 0.5], 1, (15, 2))
    means[3, 0] = np.nan
    found, (a, b) = contrast(means, STEP), np.delete(means, 3, axis=0).T
    known = stats.ttest_rel(b, a)
    assert (found.test, found.n, found.df) == ("paired t", 14, 13)
    assert [found.t, found.p, found.low, found.high] == pytest.approx(
        [known.statistic, known.pvalue, *known.confidence_interval()]
    )
    assert found.d == pytest.approx((b - a).mean() / (b - a).std(ddof=1))
    centres, margins, counts, paired = mean_intervals(means)
    assert paired and list(counts) == [14, 14] and centres == pytest.approx([a.mean(), b.mean()])
    assert margins == pytest.approx([(found.high - found.estimate) / np.sqrt(2)] * 2)


def test_between_units_it_is_welchs_test():
    rng = np.random.default_rng(1)
    a, b = rng.normal(0, 1, (9, 2)), rng.normal([0, 1], 3, (14, 2))
    simple = contrast(apart(a[:, :1], b[:, :1]), STEP)
    mixed = contrast(apart(a, b), np.kron(STEP, STEP))
    for found, one, other in ((simple, b[:, 0], a[:, 0]), (mixed, np.diff(b), np.diff(a))):
        known = stats.ttest_ind(one.ravel(), other.ravel(), equal_var=False)
        assert [found.t, found.df, found.p, found.low, found.high] == pytest.approx(
            [known.statistic, known.df, known.pvalue, *known.confidence_interval()]
        )
    _, margins, _, paired = mean_intervals(apart(a[:, :1], b[:, :1]))
    assert not paired and margins[0] == pytest.approx(stats.t.isf(0.025, 8) * stats.sem(a[:, 0]))


def test_interactions_within_units_are_those_of_statsmodels():
    means = np.random.default_rng(2).normal([0, 0, 0, 1, 0, 0.5], 1, (12, 6))
    weights = np.kron(THREE, STEP)
    found, known = contrast(means, weights), multivariate.test_mvmean(means @ weights.T)
    assert [found.f, found.p, found.df] == pytest.approx([known.statistic, known.pvalue, 10])
    rows = [(u, c // 2, c % 2, value) for (u, c), value in np.ndenumerate(means[:, :4])]
    table = (
        AnovaRM(pd.DataFrame(rows, columns=["unit", *"aby"]), "y", "unit", ["a", "b"])
        .fit()
        .anova_table
    )
    found = contrast(means[:, :4], np.kron(STEP, STEP))
    assert [found.f, found.p] == pytest.approx(list(table.loc["a:b", ["F Value", "Pr > F"]]))


def test_nothing_is_tested_without_spread_or_with_an_empty_cell():
    same = np.repeat(np.arange(8.0)[:, None], 2, axis=1)
    assert not contrast(same + np.random.default_rng(0).normal(0, 1e-6, same.shape), STEP).test
    assert not contrast(np.c_[same[:, 0], np.full(8, np.nan)], STEP).test
    assert contrast(np.array([[1.0, 3.0]]), STEP)[:3] == (1, "", 2.0)


def test_null_data_are_rejected_one_time_in_twenty():
    rng, found = np.random.default_rng(3), []
    for _ in range(300):
        sizes = ((8, 3), (14, 1), (20, 0.5))
        groups = [rng.normal(0, 5, (n, 1)) + rng.normal([0, 2], sd, (n, 2)) for n, sd in sizes]
        partly = rng.normal(0, 2, (30, 1)) + rng.normal(size=(30, 2))
        partly[:10, 0] = partly[10:20, 1] = np.nan
        units = np.repeat(np.arange(24), 3)
        x, y = rng.normal(size=(2, 24))[:, units] + rng.normal(0, 0.3, (2, 72))
        mixed = contrast(apart(*groups), np.kron(THREE, STEP))
        found.append([mixed.p, contrast(partly, STEP).p, correlate(x, y, units).p])
    rates = (np.array(found) < 0.05).mean(axis=0)
    assert ((rates > 0.02) & (rates < 0.085)).all(), rates


def test_a_difference_between_groups_is_no_fit_within_them():
    rng = np.random.default_rng(4)
    groups, units = np.tile([0, 1, 2], 20), np.repeat(np.arange(20), 3)
    x, y = 5 * groups + rng.normal(size=(2, 60))
    alone, known = correlate(x, y, np.arange(60)), stats.pearsonr(x, y)
    assert alone.p == pytest.approx(known.pvalue, rel=1e-6, abs=0)
    assert [alone.r, alone.low, alone.high, alone.slope] == pytest.approx(
        [known.statistic, *known.confidence_interval(), stats.linregress(x, y).slope]
    )

    def plain(rows):
        table = pd.DataFrame({"x": x, "y": y})[rows]
        return (table - table.groupby(groups[rows]).transform("mean")).corr().x.y

    within, rest = (
        correlate(x, y, units, groups),
        np.arctanh([plain(units != u) for u in range(20)]),
    )
    t = np.arctanh(plain(units >= 0)) / np.sqrt(19 * rest.var())
    assert [within.r, within.p] == pytest.approx([plain(units >= 0), 2 * stats.t.sf(abs(t), 19)])
    assert alone.r > 0.9 > 0.3 > abs(within.r)
