import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from syntrace.analysis.stats.corrections import corrected_clusters
from syntrace.analysis.stats.verdict import (
    Tails,
    Verdict,
    least_within,
    share_reaching,
    t_threshold,
    too_few_flips,
    z_threshold,
)

P = st.floats(1e-4, 1)


def verdict(p_participants, p_items):
    return Verdict(
        participants=[*"abcdefgh"],
        items=40,
        sets=20,
        labels=np.arange(len(p_items) + 1)[None],
        p_participants=np.array(p_participants, float),
        p_items=np.array(p_items, float),
        cluster_p=0.05,
    )


def test_a_cluster_must_pass_both_tests():
    found = verdict([0.001, 0.02, 0.3, 0.06], [0.4, 0.01, 0.001, 0.07])
    assert found.p.tolist() == [0.4, 0.02, 0.3, 0.07]
    assert (found.significant.tolist(), found.leading, found.marginal(0.1).tolist()) == (
        [2],
        [2],
        [4],
    )
    assert found.inside.tolist() == [[False, False, True, False, False]]
    assert found.verdict() == (
        "1 significant cluster: p < 0.05 over 8 participants and 40 items in 20 sets. 1 other "
        "passed over participants only, which is not enough."
    )


def test_failing_a_further_test_is_not_called_failing_over_items(monkeypatch):
    monkeypatch.setattr(Verdict, "p", np.array([0.25]))
    assert verdict([0.001], [0.001]).verdict().endswith("over participants, which is not enough.")


def test_nothing_is_significant_without_a_test_over_items_or_without_a_cluster():
    assert not len(verdict([0.001], [np.nan]).significant)
    assert (verdict([], []).test_p, verdict([], []).leading) == (1, [])


def test_a_cluster_takes_the_least_p_that_it_overlaps():
    labels, p = np.array([[1, 1, 0, 2, 3]]), np.array([[0.5, 0.2, 0.01, 1, 0.2]])
    assert least_within(labels, p).tolist() == [0.2, 1, 0.2]


def test_thresholds_equal_scipys():
    assert t_threshold(0.01, 12) == pytest.approx(stats.t.isf(0.01, 11))
    assert z_threshold(0.01) == pytest.approx(stats.norm.isf(0.01))


def test_p_counts_the_observed_order_and_ties():
    p = share_reaching(np.array([9.0, 8.99999, 3, 0]), np.array([9.0, 2.0]), 1e-4)
    assert p.tolist() == [0.5, 0.75]


def test_more_permutations_are_advised_only_where_they_could_help():
    assert too_few_flips(8, 3, 0.05).endswith("can reach p < 0.05; that takes at least 6.")
    assert too_few_flips(20, 16, 0.05).endswith("that takes more permutations.")
    assert not too_few_flips(64, 6, 0.05)
    assert too_few_flips(64, 6, 0.05, tails=Tails.ONE_OF_TWO).endswith("at least 7.")


@given(st.lists(P, min_size=1, max_size=4), st.lists(P, max_size=5))
def test_corrected_clusters_equal_statsmodels_and_keep_their_order(p, others):
    p = np.sort(p)
    for ours, theirs in (("Holm", "holm"), ("false discovery rate", "fdr_bh")):
        found = corrected_clusters(p, others, ours)
        assert found[0] == pytest.approx(multipletests([p[0], *others], method=theirs)[1][0])
        assert (np.diff(found) >= 0).all() and (found >= p * (1 - 1e-12)).all()
