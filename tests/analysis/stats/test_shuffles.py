from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from syntrace.analysis.stats.control_products import BeyondControls
from syntrace.analysis.stats.residuals import VectorsGiven, orders_given
from syntrace.analysis.stats.shuffles import shuffles_of


def labels(sizes):
    return np.repeat(np.arange(len(sizes)), sizes)


@given(st.lists(st.integers(1, 9), min_size=1, max_size=14), st.integers(0, 99))
def test_every_order_moves_whole_sets_and_keeps_most_items(sizes, seed):
    sets = np.random.default_rng(seed).permutation(labels(sizes))
    shuffles = shuffles_of([*map(str, sets)], 12, seed)
    own = sets[shuffles.kept]
    assert len(own) >= 0.75 * len(sets)
    assert set(own) == set(sets)
    assert shuffles.orders[0].tolist() == [*range(len(own))]
    for order in shuffles.orders:
        assert sorted(order) == [*range(len(own))]
        assert np.array_equal(own[:, None] == own, own[order][:, None] == own[order])


def test_all_orders_that_keep_the_sets_are_equally_likely():
    orders = shuffles_of([*"aabbcc"], 9601, 0).orders[1:]
    counts = Counter(map(tuple, orders))
    assert len(counts) == 6 * 2**3
    assert stats.chisquare([*counts.values()]).pvalue > 0.01


def test_sets_are_cut_only_where_few_share_a_size():
    assert len(shuffles_of([*map(str, labels([2] * 20 + [1, 9]))], 2, 0).kept) == 50
    sets = labels(range(1, 11))
    shuffles = shuffles_of([*map(str, sets)], 200, 0)
    own = sets[shuffles.kept]
    assert (own[shuffles.orders] != own).mean() > 0.6


@pytest.mark.parametrize("shape", [np.positive, np.exp, np.sign])
def test_orders_given_a_control_keep_the_measures_tie_to_it(shape):
    control, own = np.random.default_rng(0).standard_normal((2, 80))
    values, sets = shape(control + own), np.arange(80)
    orders = orders_given(values, [control], sets, shuffles_of([*map(str, sets)], 300, 0).orders)
    assert np.array_equal(np.sort(orders), np.tile(sets, (300, 1)))
    ties = [stats.spearmanr(values[order], control).statistic for order in orders]
    assert np.mean(ties[1:]) == pytest.approx(ties[0], abs=0.04)
    assert abs(np.mean([stats.spearmanr(values[o], own).statistic for o in orders[1:]])) < 0.2


def test_a_measure_that_is_constant_in_sets_stays_so_beside_a_control_that_is_not():
    random, sets = np.random.default_rng(1), labels([2] * 20)
    values, control = random.standard_normal(20)[sets], random.standard_normal(40)
    orders = orders_given(values, [control], sets, shuffles_of([*map(str, sets)], 50, 0).orders)
    assert np.array_equal(values[orders][:, ::2], values[orders][:, 1::2])


def vectors_given(values, control):
    items = np.arange(len(values))
    return VectorsGiven(values, [control], items, shuffles_of([*map(str, items)], 20, 0).orders)


def test_a_shuffled_vector_keeps_each_columns_values_and_follows_the_control():
    random = np.random.default_rng(0)
    control = random.standard_normal(60)
    values = np.tanh(2 * (control[:, None] + random.standard_normal((60, 5))))
    given = vectors_given(values, control)
    np.testing.assert_array_equal(given.under(np.arange(60)), values)
    moved = given.under(random.permutation(60))
    assert (moved != values).mean() > 0.8
    np.testing.assert_array_equal(np.sort(moved, axis=0), np.sort(values, axis=0))
    ties = [np.corrcoef(control, each.T)[0, 1:].mean() for each in (values, moved)]
    assert abs(ties[0] - ties[1]) < 0.1


def test_what_is_beyond_the_controls_is_the_residual_on_products_of_their_terms():
    random = np.random.default_rng(2)
    terms = np.c_[np.ones(20), random.standard_normal((20, 3))].T
    (rdm, *controls), (one, other) = random.standard_normal((3, 190)), np.triu_indices(20, 1)
    products = [a[one] * b[other] + b[one] * a[other] for a in terms for b in terms]
    design = np.array([*products, *controls]).T
    left = rdm - design @ np.linalg.lstsq(design, rdm)[0]
    beyond = BeyondControls(np.linalg.qr(terms.T).Q, np.array([*controls, controls[0]]))
    np.testing.assert_allclose(beyond.direction(rdm), left / np.linalg.norm(left))
    assert not beyond.direction(products[5] + controls[1]).any()
