"""Agreement, ablation and decoding on a model that is no LSTM."""

from typing import NamedTuple

import numpy as np
from lstm_making import NOUNS, PLACES, VERBS, nounpp_items

from syntrace.analysis.analyses.agreement.live import score_agreement
from syntrace.analysis.analyses.agreement.plots import agreement_plot
from syntrace.analysis.analyses.decoding.live import decode
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.ablation import against_random_groups, cumulative_curve, sweep
from syntrace.analysis.models.agreement import AgreementScorer
from syntrace.analysis.models.language_model import Unit, UnitActivity, numbered_units, unit_list
from syntrace.analysis.stimuli.sets import AgreementSet

PAIRS = (*NOUNS, *PLACES, *VERBS)
NUMBER = {word: sign for pair in PAIRS for word, sign in zip(pair, (-1, 1), strict=True)}
SUBJECT = Unit("head", 8, 5, "L8H5", 1)
LATEST = Unit("neuron", 9, 120, "L9N120", 2)
IDLE = Unit("neuron", 9, 121, "L9N121", 3)


class Voters:
    """A head holds the first noun's number and a neuron the latest's. The head has two votes."""

    name, units, warm_up = "Voters", (SUBJECT, LATEST, IDLE), ()
    ranks_by_margin = False

    def numbers(self, kind):
        return [unit.number for unit in self.units if unit.kind == kind]

    def unknown(self, words):
        return ()

    def activity(self, sentences, units, signal, progress):
        values = [
            [[held(u, words[: at + 1]) for u in units] for at in range(len(words))]
            for words in sentences
        ]
        return UnitActivity(sentences, units, np.array(values, float))

    def prepare(self, items, progress):
        return Ballots(items)


def held(unit, words):
    numbers = [NUMBER[word] for word in words if word in NUMBER] or [0]
    return {SUBJECT: 2 * numbers[0], LATEST: numbers[-1], IDLE: 0}[unit]


class Ballots(NamedTuple):
    items: list
    notes = ()

    def log_probabilities(self, ablated, threads, progress):
        voting = [unit for unit in Voters.units if unit not in ablated]
        plural = np.array([sum(held(unit, item.context) for unit in voting) for item in self.items])
        signs = np.array([[NUMBER[item.correct], NUMBER[item.wrong]] for item in self.items])
        return -np.log1p(np.exp(-signs * plural[:, None]))

    def margins(self, groups, threads, progress):
        return np.array(
            [self.log_probabilities(own, threads, progress) @ [1, -1] for own in groups]
        )


ITEMS = AgreementSet(tuple(nounpp_items()))


def test_agreement_is_scored_with_and_without_a_stored_unit():
    found = score_agreement(Voters(), ITEMS, [1], Progress())
    assert unit_list(found.off) == "L8H5"
    np.testing.assert_allclose([score.margin for score in found.intact], [3, 1, 1, 3])
    assert [score.accuracy for score in found.ablated] == [1, 0, 0, 1]
    assert "Without L8H5" in agreement_plot(found).legend()


def test_the_ablations_find_the_head():
    scorer = AgreementScorer(Voters(), ITEMS.items)
    swept = sweep(scorer, Voters.units, 1, Progress())
    assert numbered_units(scorer.model, swept.number_units) == [SUBJECT]
    curve = cumulative_curve(scorer, swept, 1, 0, 1, Progress())
    assert curve.accuracy.tolist() == [[1, 1, 1, 1], [1, 0, 0, 1]]
    test = against_random_groups(
        scorer, [SUBJECT, IDLE], groups=30, seed=0, threads=1, progress=Progress()
    )
    assert set(map(tuple, test.random_units)) == {(1, 2), (1, 3)}  # a head and a neuron each
    assert test.p[0] == 1
    np.testing.assert_array_equal(test.random_accuracy[:, 0], test.random_units[:, 1] == 3)


def test_only_the_head_keeps_the_number():
    found = decode(Voters(), ITEMS, "output", 1, Progress())
    assert found.subject_word == 1
    assert list(found.ranking(1).items()) == [(SUBJECT, 1), (IDLE, 0.5), (LATEST, 0)]
    maps = found.maps([SUBJECT], found.without([SUBJECT], 1, Progress()))
    assert [maps[name][1, 4] for name in ("Unit L8H5", "All but L8H5")] == [1, 0]
