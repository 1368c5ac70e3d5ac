from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lstm_making import (
    NUMBER_UNIT,
    SUBJECT_UNIT,
    WARM_UP,
    nounpp_items,
    random_network,
    torch_run,
    wired_network,
)
from scipy.stats import binomtest

from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.ablation import (
    against_random_groups,
    cumulative_curve,
    ranking_half,
    sweep,
)
from syntrace.analysis.models.agreement import AgreementScorer, wilson_interval
from syntrace.analysis.models.language_model import numbered_units
from syntrace.analysis.models.lstm import margins as lstm_margins
from syntrace.analysis.models.lstm import prefixes
from syntrace.analysis.models.lstm.model import Lstm


@pytest.fixture(scope="module")
def wired():
    return AgreementScorer(Lstm(wired_network(), WARM_UP), nounpp_items())


@pytest.mark.parametrize("cramped", [False, True])
def test_fast_margins_equal_zeroed_weights(monkeypatch, cramped):
    if cramped:
        monkeypatch.setattr(prefixes, "_MOST_NODES", 6)
        monkeypatch.setattr(lstm_margins, "_KEPT_BYTES", 1)
        monkeypatch.setattr(lstm_margins, "_LESIONS_WARMED_TOGETHER", 2)
    network = random_network(2, (4, 3, 5))
    items = [replace(i, context=i.context[:n]) for n, i in enumerate(nounpp_items()[::24])]
    lesions = [(12,), (), (1,), (6,), (8,), (4, 5, 9), (5, 6, 7)]
    scorer = AgreementScorer(Lstm(network, WARM_UP), items)
    found = scorer.prepared.margins(
        [numbered_units(scorer.model, own) for own in lesions], 2, Progress()
    )
    for lesion, margins in zip(lesions, found, strict=True):
        expected = np.array(
            [
                torch_run(network, WARM_UP + i.context, lesion)[0][
                    -1, network.ids([i.correct, i.wrong])
                ]
                for i in items
            ]
        )
        np.testing.assert_allclose(margins, expected[:, 0] - expected[:, 1], atol=1e-5)
        np.testing.assert_allclose(
            scorer.prepared.log_probabilities(numbered_units(scorer.model, lesion), 1, Progress()),
            expected,
            atol=1e-5,
        )


def test_unknown_words_and_ties():
    first, second, third = nounpp_items()[:3]
    items = [
        replace(first, wrong="gallop"),
        replace(second, context=("The", "zebra")),
        replace(third, wrong=third.correct, condition="tie"),
    ]
    scorer = AgreementScorer(Lstm(wired_network(), WARM_UP), items)
    assert (scorer.left_out, scorer.unknown_words) == ((items[0],), ("zebra",))
    assert "1 item left out" in scorer.warnings()[0]
    tie = scorer.scores(scorer.margins())[1]
    assert (tie.n, tie.accuracy, tie.margin) == (1, 0, 0)
    with pytest.raises(InputError, match="gallop"):
        AgreementScorer(Lstm(wired_network(), WARM_UP), items[:1])
    with pytest.raises(InputError, match="no unit 33"):
        scorer.margins(numbered_units(scorer.model, [33]))


@given(st.integers(1, 500), st.floats(0, 1))
def test_wilson_interval_equals_scipy(n, share):
    hits = round(n * share)
    expected = binomtest(hits, n).proportion_ci(method="wilson")
    assert wilson_interval(hits / n, n) == pytest.approx(tuple(expected), abs=1e-12)


def test_the_sweep_finds_the_wired_unit(wired):
    swept = sweep(wired, None, 1, Progress())
    assert swept.intact_accuracy.tolist() == [1, 1, 1, 1]
    assert swept.accuracy[NUMBER_UNIT - 1].tolist() == [1, 0, 0, 1]
    assert swept.ranking[0] == NUMBER_UNIT
    assert SUBJECT_UNIT in swept.number_units
    assert len(swept.number_units) == 3  # and the unit that announces the subject
    assert np.array_equal(swept.item_margins, sweep(wired, None, 3, Progress()).item_margins)


def test_the_curve_ranks_and_scores_on_different_items():
    items = nounpp_items() + [replace(i, correct="meets", wrong="meet") for i in nounpp_items()]
    scorer = AgreementScorer(Lstm(random_network(), WARM_UP), items)
    ranks = ranking_half(scorer, 5)
    assert np.array_equal(ranks[:144], ranks[144:])
    assert scorer.by_condition(ranks).tolist() == [0.5] * 4
    assert not np.array_equal(ranks, ranking_half(scorer, 6))
    swept = sweep(scorer, None, 1, Progress())
    swept.item_margins[:] = 1
    swept.item_margins[4, ranks] = swept.item_margins[7, ~ranks] = -1
    curve = cumulative_curve(scorer, swept, 2, 5, 1, Progress())
    assert curve.units.tolist() == [4, 1]
    held = AgreementScorer(scorer.model, [items[i] for i in np.flatnonzero(~ranks)])
    for k in range(3):
        top = numbered_units(held.model, [4, 1][:k])
        expected = [score.margin for score in held.scores(held.margins(top))]
        np.testing.assert_allclose(curve.margin[k], expected, atol=1e-5)


def test_a_group_against_random_groups(wired):
    def tested(units, threads=1):
        options = {"groups": 99, "seed": 1, "threads": threads, "progress": Progress()}
        return against_random_groups(wired, numbered_units(wired.model, units), **options)

    found = tested([NUMBER_UNIT, 1])
    assert found.random_units.shape == (99, 2)
    assert found.p[[0, 3]].tolist() == [1, 1]
    groups = [numbered_units(wired.model, group) for group in found.random_units]
    as_bad = [wired.scores(wired.margins(g))[1].accuracy == 0 for g in groups]
    assert found.p[1] == (1 + sum(as_bad)) / 100 < 0.3
    assert np.array_equal(found.random_accuracy, tested([NUMBER_UNIT, 1], 2).random_accuracy)
    assert tested([1, 2]).p.tolist() == [1, 1, 1, 1]


def test_cancel_stops_a_sweep(wired):
    progress = Progress(lambda bar: bar.cancel() if bar.fraction > 0.3 else None)
    with pytest.raises(Cancelled):
        sweep(wired, None, 2, progress)
    assert progress.fraction < 0.5
