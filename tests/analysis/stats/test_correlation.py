import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.correlation import CorrelationSettings, correlate


def run(rows, other, **settings):
    alone = np.arange(len(other))
    return correlate(
        np.array(rows, float), other, alone, CorrelationSettings(**settings), Progress()
    )


@given(st.integers(0, 1000), st.integers(8, 30))
def test_rho_equals_scipy_with_ties_and_blanks(seed, count):
    random = np.random.default_rng(seed)
    rows, other = random.random((3, count)), random.permutation(np.arange(count) % 3.0)
    rows[:, 0] = other[1] = np.nan
    found = run(rows, other, permutations=99)
    assert found.n == count - 2
    np.testing.assert_allclose(
        found.rho, [stats.spearmanr(row[2:], other[2:]).statistic for row in rows], atol=1e-12
    )
    np.testing.assert_allclose(found.q, multipletests(found.p, method="fdr_bh")[1])


def test_p_approaches_scipys_exact_permutation_test():
    x, y = np.array([1.0, 2, 3, 4, 5, 6, 7]), np.array([2.0, 1, 4, 7, 3, 3, 6])

    def size(x, axis):
        return np.abs(stats.pearsonr(x, stats.rankdata(y), axis=axis).statistic)

    exact = stats.permutation_test((x,), size, permutation_type="pairings", alternative="greater")
    assert run([x], y, permutations=200_000).p[0] == pytest.approx(exact.pvalue, abs=0.003)


def test_a_planted_layer_stands_out_and_null_layers_pass_at_the_stated_rate():
    random = np.random.default_rng(0)
    other, rows = random.random(60), random.random((2000, 60))
    rows[0] = other + 0.1 * rows[0]
    found = run(rows, other, permutations=999)
    assert found.p[0] == 0.001
    assert 0.035 < (found.p[1:] < 0.05).mean() < 0.065


def test_what_is_undefined_is_blank():
    found = run([[1, 1, 1, 1, 1], [1, 2, 3, 5, 4]], np.arange(5.0))
    assert np.isnan([found.rho[0], found.p[0], found.q[0]]).all()
    assert found.q[1] == found.p[1]
    assert np.isnan(run([[1, 2, 3]], np.arange(3.0)).rho).all()
