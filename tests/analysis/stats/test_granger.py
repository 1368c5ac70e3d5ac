import math

import numpy as np
import pytest
from scipy import ndimage, stats

from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.granger import Sender, highest_order, information_criteria
from syntrace.analysis.stats.links import (
    find_links,
    fluctuations,
    p_value,
    pareto_tail,
    shuffled_blocks,
)


def chain(seed, participants=12, times=60):
    """0 drives 1 two samples later, and 1 drives 2 one sample later."""
    series = np.random.default_rng(seed).standard_normal((3, participants, times))
    for now in range(2, times):
        series[:, :, now] += 0.4 * series[:, :, now - 1]
        series[1, :, now] += 0.7 * series[0, :, now - 2]
        series[2, :, now] += 0.7 * series[1, :, now - 1]
    return series + 5


def smooth(random, *shape):
    """As a searchlight's window leaves noise, with unit variance."""
    return 7**0.5 * ndimage.uniform_filter1d(random.standard_normal((*shape, 81)), 7)[..., 10:71]


def links(series, test="calibrated", **changes):
    options = {"most_order": min(10, highest_order(*series.shape)), "surrogates": 200, "seed": 0}
    return find_links(series, test, **options | {"threads": 1, "progress": Progress()} | changes)


def significant(found):
    return {(a, b) for a, b in np.argwhere(found.q < 0.05).tolist()}


def test_order_and_causality_equal_statsmodels():
    from statsmodels.tsa.api import VAR

    series = chain(0, participants=1, times=400)
    model = VAR(series[:, 0].T)
    reference = model.select_order(6)
    found = links(series, "published", most_order=6)
    assert found.criteria == pytest.approx(reference.ics["aic"][1:], abs=1e-10)
    assert found.order == reference.aic == 2
    fitted = model.fit(2)
    for sender, receiver in np.argwhere(~np.eye(3, dtype=bool)).tolist():
        f = np.expm1(found.causality[sender, receiver]) * fitted.df_resid / 2
        assert f == pytest.approx(fitted.test_causality(receiver, sender).test_statistic)


def test_participants_are_trials_with_no_lag_across_two():
    from statsmodels.api import OLS, add_constant

    series, order = chain(1, participants=4, times=30), 3
    points = [(person, now) for person in range(4) for now in range(order, 30)]

    def squares(variables):
        past = [series[variables, person, now - order : now].ravel() for person, now in points]
        fit = OLS([series[1, person, now] for person, now in points], add_constant(past)).fit()
        return np.square(fit.resid).reshape(4, -1).sum(axis=1)

    without, full, sender = squares([1, 2]), squares([0, 1, 2]), Sender(series, 0, order)
    assert sender.causality(series[:1])[0, 1] == pytest.approx(np.log(without.sum() / full.sum()))
    assert sender.by_participant()[:, 1] == pytest.approx(np.log(without / full))

    stand_in = series[0, ::-1].copy()
    series[0] = stand_in
    expected = np.log(without.sum() / squares([0, 1, 2]).sum())
    assert sender.causality(stand_in[None])[0, 1] == pytest.approx(expected)


@pytest.mark.parametrize("test", ["calibrated", "published"])
def test_a_chain_gives_its_two_links_and_no_shortcut(test):
    one, two = (links(chain(2), test, threads=threads) for threads in (1, 2))
    assert significant(one) == {(0, 1), (1, 2)}
    assert np.array_equal(one.p, two.p, equal_nan=True)
    assert not np.array_equal(one.p, links(chain(2), test, seed=1).p, equal_nan=True)


def test_false_discovery_rate_is_over_all_links():
    from statsmodels.stats.multitest import multipletests

    found, between = links(chain(3), "published"), ~np.eye(3, dtype=bool)
    assert found.q[between] == pytest.approx(multipletests(found.p[between], method="fdr_bh")[1])


def test_an_early_and_a_late_effect_fool_only_the_published_test():
    found, p = {"calibrated": 0, "published": 0}, []
    for seed in range(30):
        random, times = np.random.default_rng(seed), np.arange(61)
        bumps = np.exp(-np.square((times - np.array([20, 26])[:, None, None]) / 6))
        series = smooth(random, 2, 12) + 8 * random.uniform(0.5, 1.5, (12, 1)) * bumps
        results = {test: links(series, test, seed=seed) for test in found}
        found = {test: found[test] + bool(significant(results[test])) for test in found}
        p += results["calibrated"].p[[0, 1], [1, 0]].tolist()
    assert found["published"] >= 25
    assert found["calibrated"] <= 3
    assert stats.kstest(p, "uniform").pvalue > 0.01


def test_the_echo_of_a_true_link_is_not_counted():
    random = np.random.default_rng(0)
    shared = ndimage.gaussian_filter1d(smooth(random, 24), 1)
    found = links(5 * np.array([shared[:, 6:], shared[:, :-6]]) + smooth(random, 2, 24)[..., 6:])
    assert found.p[1, 0] < 0.01
    assert significant(found) == {(0, 1)}


def test_a_shape_that_everyone_shares_is_removed_at_any_gain():
    shape, own = np.sin(np.arange(40) / 5), np.arange(1.0, 6)[:, None]
    assert fluctuations((own * shape + own**2)[None]) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("participants", [4, 7])
def test_p_is_never_finer_than_the_pairings_of_participants(participants):
    series = np.random.default_rng(0).standard_normal((2, participants, 200))
    series[1, :, 1:] += 3 * series[0, :, :-1]
    least = 1 / math.factorial(participants)
    assert links(series).p[0, 1] >= least
    assert participants > 4 or links(series).p[0, 1] == least


def test_blocks_stay_whole_and_within_their_participant():
    course = np.arange(22).reshape(2, 11)
    versions = shuffled_blocks(course, 4, 999, np.random.default_rng(0))
    assert (np.sort(versions, axis=2) == course).all()
    assert len({tuple(version.ravel()) for version in versions}) == 6 * 6
    following = versions[:, 0, 1:] % 4 != 0
    assert (np.diff(versions[:, 0])[following] == 1).all()


def test_the_tail_equals_scipys():
    heavy = stats.genpareto.rvs(0.3, scale=0.02, size=100, random_state=0)
    shape, _, scale = stats.genpareto.fit(heavy, floc=0)
    assert pareto_tail(heavy) == pytest.approx((shape, scale), rel=5e-3)
    ending = np.linspace(0.01, 1, 100)
    assert pareto_tail(ending) == pytest.approx((0, stats.expon.fit(ending, floc=0)[1]))

    null = stats.f.ppf((np.arange(1000) + 0.5) / 1000, 3, 12)
    assert p_value(stats.f.isf(1e-4, 3, 12), null, refine=True) == pytest.approx(1e-4, rel=0.5)
    assert p_value(null[-50], null, refine=True) == 51 / 1001
    assert p_value(1e3, null, refine=False) == 1 / 1001


@pytest.mark.parametrize("size", [(4, 12, 61), (16, 16, 121), (100, 16, 121), (100, 12, 61)])
def test_the_order_keeps_ten_observations_per_coefficient(size):
    variables, participants, times = size
    enough = [p for p in range(99) if participants * (times - p) >= 10 * (1 + variables * p)]
    assert highest_order(*size) == max(enough)


def test_copies_are_refused_and_cancel_is_heard():
    series = chain(0)
    with pytest.raises(InputError, match="measures that differ"):
        information_criteria(series[[0, 1, 0]], 2)
    with pytest.raises(Cancelled):
        links(series, progress=Progress(lambda bar: bar.cancel()))
