"""Simulated power, against the real test and the noncentral t."""

import numpy as np
import pytest
from scipy import stats

from syntrace.analysis.analyses.regression_power.step import SLOPE_POWER, SlopePowerSettings
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.regression import Trials, two_way
from syntrace.analysis.stats.regression_clusters import Flipping, two_way_test
from syntrace.analysis.stats.regression_power import (
    Population,
    lone_p,
    predictor_values,
    spreads_of,
)


def power(people, **plan):
    plan |= {"fewest": people, "most": people}
    settings = SlopePowerSettings(
        plan=plan, group={"permutations": 400}, item_test={"shuffles": 400}
    )
    [result] = SLOPE_POWER.run(settings, [None], 1, Progress())
    return result.found.mean(axis=0)[:, 0]


def study(random, people, x, slope, participant_sd, item_sd, noise_sd):
    items, sets = random.normal(0, item_sd, len(x)), np.arange(len(x))
    responses = (
        random.normal(slope, participant_sd) * x + items + random.normal(0, noise_sd, len(x))
        for _ in range(people)
    )
    return two_way([Trials(y[:, None, None], x, np.ones((len(x), 1)), sets) for y in responses])


def test_it_is_the_share_of_studies_that_pass_the_real_test():
    population, x = Population(0.6, 0.4, 1, 2), predictor_values(24, 1, False)
    random, passed = np.random.default_rng(0), []
    for _ in range(100):
        found = study(random, 10, x, *population)
        test = two_way_test(found, None, Flipping(0.01, 400, 400), Progress())
        p = [lone_p(found.t[0], own, 400, 0).item() for own in (found.participants, found.sets)]
        assert p == pytest.approx([test.p_participants.item(), test.p_sets.item()], abs=0.003)
        passed.append(max(test.p_participants, test.p_sets) < 0.05)
    assert 0.2 < np.mean(passed) < 0.8
    assert power(10, **population._asdict(), items=24)[1] == pytest.approx(
        np.mean(passed), abs=0.11
    )


@pytest.mark.parametrize(("predictor", "sd"), [("a number", 2), ("two conditions", 0.5)])
def test_with_no_item_variance_it_is_that_of_a_t_test(predictor, sd):
    """Given many items. With few, the test over items takes power of its own."""
    plan = {"slope": 0.7, "participant_sd": 1, "item_sd": 0, "noise_sd": 2, "predictor_sd": 2}
    shift = 0.7 * np.sqrt(16 / (1 + 4 / (np.array([120, 240, 480]) * sd**2)))
    expected = stats.nct.sf(stats.t.isf(0.025, 15), 15, shift)
    found = power(16, **plan, predictor=predictor, items=240, studies=1000)
    assert found == pytest.approx(expected, abs=0.05)


def test_no_effect_and_too_few_people_are_seldom_or_never_found():
    assert (power(12, slope=0, items=40) < 0.07).all()
    assert not power(5, slope=100, items=40, studies=20).any()


def test_the_spreads_of_a_result_are_those_that_made_it():
    random, x = np.random.default_rng(1), predictor_values(80, 2, False)
    found = [spreads_of(study(random, 20, x, 1, 0.5, 1.5, 3), 2) for _ in range(40)]
    means = [np.mean([each[name] for each in found]) for name in Population._fields]
    assert means == pytest.approx([1, 0.5, 1.5, 3], rel=0.1)
