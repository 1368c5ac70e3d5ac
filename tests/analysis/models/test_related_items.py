"""Items that share their words are no independent evidence, and nor are many conditions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntrace.analysis.analyses.lstm.state import LstmState
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.ablation import GroupTest, Sweep, ranking_half
from syntrace.analysis.models.agreement import AgreementScorer
from syntrace.analysis.models.decoding import across_time
from syntrace.analysis.models.lstm.model import Lstm
from syntrace.analysis.models.lstm.syntax import untrained
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.stimuli.templates import generate_agreement

LSTM = LstmState()


@pytest.fixture(scope="module")
def network():
    return LSTM.source.network(Progress())


def generated(task):
    return AgreementSet(generate_agreement(LSTM.templates, LSTM.lexicon, [task], 100, 0).items)


def test_number_is_decoded_from_a_trained_network_only(network):
    items = generated("nounpp").incongruent

    def auc(reader):
        """From the subject until the next noun."""
        model = Lstm(reader, ())
        activity = model.activity(items.sentences, model.units, "cell", Progress())
        return across_time(activity, items.plural, 1, Progress()).diagonal()[1:4]

    assert auc(network).min() > 0.95
    assert np.mean([auc(untrained(network, seed)) for seed in range(8)]) == pytest.approx(
        0.5, abs=0.1
    )


@pytest.mark.parametrize(("task", "conditions"), [("simple", 2), ("nounpp", 4)])
def test_the_curve_keeps_a_matched_set_in_one_half(network, task, conditions):
    ranks = ranking_half(AgreementScorer(Lstm(network, ()), generated(task).items), 0)
    sets = ranks.reshape(-1, conditions)  # they are generated set by set
    assert (sets == sets[:, :1]).all()
    assert 0.35 < ranks.mean() < 0.65


def group_test(accuracies):
    return GroupTest(np.array([1]), (), accuracies[0], accuracies[0], np.empty(0), accuracies[1:])


@given(st.integers(0, 999))
def test_corrected_p_equals_a_plain_loop(seed):
    groups = np.random.default_rng(seed).integers(0, 8, (20, 3)) / 8
    least = [group_test(np.roll(groups, -row, axis=0)).p.min() for row in range(len(groups))]
    test = group_test(groups)
    assert test.corrected_p.tolist() == [np.mean(least <= p) for p in test.p]


def test_a_random_group_is_rarely_significant_in_any_of_many_conditions():
    tests = [group_test(each) for each in np.random.default_rng(0).random((400, 1001, 30))]
    assert np.mean([test.p.min() < 0.05 for test in tests]) > 0.7
    assert np.mean([test.corrected_p.min() < 0.05 for test in tests]) < 0.07
    (harmful := np.random.default_rng(1).random((1001, 30)))[0, 4] = 0
    assert group_test(harmful).corrected_p[4] < 0.05


def test_a_loss_where_the_network_only_guesses_makes_no_number_unit():
    intact, ablated = np.array([0.9, 0.5]), np.array([[0.9, 0.1], [0.7, 0.5]])
    swept = Sweep(np.array([1, 2]), (), intact, intact, ablated, ablated, np.empty(0))
    assert swept.number_units == [2]
