"""A transformer with a head and a neuron wired in, and what is refused."""

from dataclasses import replace

import numpy as np
import pytest
from circuit_making import (
    LAST_WORD,
    SUBJECT_WORD,
    WIRED_HEAD,
    WIRED_NEURON,
    circuit_items,
    random_model,
    wired_model,
)
from transformers.models.gpt2.modeling_gpt2 import GPT2Block

from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.ablation import against_random_groups, cumulative_curve, sweep
from syntrace.analysis.models.agreement import AgreementScorer
from syntrace.analysis.models.language_model import numbered_units, unit_list
from syntrace.analysis.models.units import model as model_module
from syntrace.analysis.models.units.layout import HEAD
from syntrace.analysis.models.units.patching import patch
from syntrace.analysis.models.units.screening import screen_neurons
from syntrace.analysis.models.units.source import TransformerSource
from syntrace.analysis.stimuli.sets import AgreementSet

ITEMS = AgreementSet(tuple(circuit_items()))
FIRST = ITEMS.items[0]


def opened(folder):
    return TransformerSource(WordModel(folder=folder, label="Theirs")).open(Progress())


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return opened(wired_model(tmp_path_factory.mktemp("wired")))


@pytest.fixture(scope="module")
def scorer(model):
    return AgreementScorer(model, ITEMS.items)


@pytest.fixture(scope="module")
def random(tmp_path_factory):
    folders = {kind: tmp_path_factory.mktemp(kind) for kind in ("gpt2", "bert")}
    return {kind: (random_model(own, kind).tokenizer, opened(own)) for kind, own in folders.items()}


def test_the_sweep_finds_the_head_and_the_curve_confirms_it(scorer):
    swept = sweep(scorer, None, 1, Progress())
    assert (swept.kinds, len(swept.units), scorer.warnings()) == ((HEAD,), 12, [])
    assert unit_list(numbered_units(scorer.model, swept.ranking[:1])) == WIRED_HEAD
    assert swept.number_units == swept.ranking[:1]
    curve = cumulative_curve(scorer, swept, 1, 0, 1, Progress())
    assert curve.accuracy.tolist() == [[1, 1, 1, 1], [1, 0, 0, 1]]
    # Accuracy lost in one condition does not outrank margin lost in all.
    other = replace(swept, accuracy=swept.accuracy[::-1])
    assert other.ranking == swept.ranking != replace(other, by_margin=False).ranking


def test_random_groups_have_the_kinds_of_the_group(scorer):
    group = scorer.model.read_units(f"{WIRED_HEAD}, L1N1, L1N2", "It")
    test = against_random_groups(scorer, group, 20, 0, 1, Progress())
    drawn = [numbered_units(scorer.model, own) for own in test.random_units]
    assert {tuple(unit.kind for unit in own) for own in drawn} == {("head", "neuron", "neuron")}
    assert test.p[1] == (1 + sum(group[0] in own for own in drawn)) / 21


def test_a_condition_with_no_held_out_item_gets_no_p(scorer):
    group, among = scorer.model.read_units(WIRED_HEAD, "It"), scorer.condition_of != 1
    test = against_random_groups(scorer, group, 3, 0, 1, Progress(), among)
    assert test.conditions == scorer.conditions[:1] + scorer.conditions[2:]
    assert test.accuracy.tolist() == [1, 0, 1]


def test_a_group_that_only_lowers_the_margin_is_found(scorer):
    group = scorer.model.read_units(WIRED_NEURON, "It")
    test = against_random_groups(scorer, group, 19, 0, 1, Progress())
    margin = test.scores["margin"]
    lesions = [(), group, *(numbered_units(scorer.model, own) for own in test.random_units)]
    plain = [[score.margin for score in scorer.scores(scorer.margins(own))] for own in lesions]
    np.testing.assert_allclose([margin.intact, margin.own, *margin.random], plain, atol=1e-4)
    only_margin = (test.accuracy == test.intact_accuracy) & (margin.own < margin.intact - 0.1)
    assert only_margin.any()
    assert (test.p[only_margin] == 1).all()
    assert (margin.p[only_margin] <= 0.15).all()


def test_the_screen_finds_the_neuron_on_items_that_the_curve_does_not_score(scorer):
    swept = screen_neurons(scorer, 3, 0, 1, Progress())
    assert unit_list(numbered_units(scorer.model, swept.ranking[:1])) == WIRED_NEURON
    assert swept.attribution[2, 4] == pytest.approx(swept.margin_loss[0], rel=0.2)
    held_out = scorer.by_condition(swept.item_margins[0], ~swept.screened_on)
    curve = cumulative_curve(scorer, swept, 1, 7, 1, Progress())
    np.testing.assert_array_equal(curve.margin[0], held_out)


def test_patching_follows_number_from_the_subject_through_the_head(model):
    stream = patch(model, ITEMS.items, (), 100, 0, 1, Progress())
    wanted = np.zeros((4, 5))
    wanted[:2, SUBJECT_WORD] = wanted[2:, LAST_WORD] = 1
    np.testing.assert_allclose(stream.restored(), wanted, atol=0.05)
    assert (len(stream.own), stream.notes, stream.flipped_words[1]) == (72, (), "boys")
    heads = patch(model, ITEMS.items, model.units.of_kind(HEAD), 20, 0, 1, Progress())
    [(row, word)] = np.argwhere(heads.restored() > 0.05)
    assert (str(model.units[row]), word, len(heads.own)) == (WIRED_HEAD, LAST_WORD, 20)


def test_the_head_attends_to_the_subject_and_number_is_decoded_after_it(model, monkeypatch):
    found = model.attention(ITEMS.sentences, model.read_units(WIRED_HEAD, "It"), Progress())
    assert found[:, 0, LAST_WORD, SUBJECT_WORD].min() > 0.99
    monkeypatch.setattr(model_module, "_VALUES_AT_ONCE", 3 * 72 * 6 * 16)
    auc = model.decode_layers(ITEMS.sentences, ITEMS.plural, 1, Progress())
    assert auc[:, 0, 0].tolist() == [0.5] * 4
    assert (auc[0, LAST_WORD, LAST_WORD], auc[2, LAST_WORD, LAST_WORD]) == (0.5, 1)


def test_a_masked_model_is_not_shown_the_verb_that_would_give_number_away(random):
    same = [(*sentence[:1], "x", *sentence[2:]) for sentence in ITEMS.sentences]
    model, verbs = random["bert"][1], [(*FIRST.context, form) for form in ("knows", "zig")]
    seen, hidden = (model.activity(verbs, model.units, "", Progress(), h) for h in (False, True))
    assert np.array_equal(*hidden.values) and not np.allclose(*seen.values[:, 0])
    assert np.allclose(model.decode_layers(same, ITEMS.plural, 1, Progress()), 0.5, atol=0.03)
    auc = model.decode_layers(ITEMS.sentences, ITEMS.plural, 1, Progress())
    assert auc[0, 0, 0] == 0.5 != auc[-1, 0, 0]  # the first word has heard of the later ones


def test_pairs_that_do_not_line_up_are_counted_out(random):
    def pair(own, flipped):
        return replace(FIRST, context=(*own.split(),), wrong_context=(*flipped.split(),))

    good = [pair("The boy", "The boys"), pair("The girl", "The girls")]
    # As many pieces in all, but not in each word.
    bad = [pair("ox boy", "a oxy"), pair("The boy", "The ox"), pair("The boy", "boys")]
    items = [*good, *bad, pair("The boy near", "The boys near"), FIRST]
    found = patch(random["gpt2"][1], items, (), 100, 0, 1, Progress())
    assert len(found.own) == 2
    assert [note[:6] for note in found.notes[:3]] == ["1 item", "3 item", "1 item"]
    with pytest.raises(InputError, match=r"no pair to patch\. 1 item left out for no minimal pair"):
        patch(random["gpt2"][1], [FIRST], (), 100, 0, 1, Progress())


def test_the_model_reads_the_sentence_as_it_was_written(random):
    tokenizer, model = random["gpt2"]
    words = ("The", "boy", "'s", "car", ",", '"', "Zoë", '"', ",", "does")
    [[correct, wrong]] = model.reader.speller.forms([(words, ("n't", "know"))])
    for form, end in ((correct, "n't"), (wrong, " know")):
        ids = [*form[-1].sentence.pieces, form[-1].piece]
        assert ids == tokenizer.encode('The boy\'s car, "Zoë", does' + end)


def test_items_that_would_mislead_are_named(model, random):
    singular = [item for item in ITEMS.items if item.subject_number == "singular"]
    assert "100% of the subjects are singular" in AgreementScorer(model, singular).warnings()[0]
    assert not AgreementScorer(replace(model, ablation="zero"), singular).warnings()
    odd = [replace(FIRST, correct="zigs", wrong="zig"), ITEMS.items[-1]]
    assert "1 item left out" in AgreementScorer(model, odd).warnings()[0]
    assert "always wins: zig/zigs" in AgreementScorer(random["gpt2"][1], odd).warnings()[0]
    with pytest.raises(InputError, match=r'"The The.* 65 word pieces, and Theirs reads 1 to 64'):
        AgreementScorer(model, [replace(FIRST, context=("The",) * 64)])
    with pytest.raises(InputError, match="reads both sentences of item id0 alike"):
        AgreementScorer(random["gpt2"][1], [replace(FIRST, correct="it's", wrong="it’s")])


def test_a_sweep_can_be_cancelled(scorer):
    progress = Progress(lambda own: own.fraction > 0.3 and own.cancel())
    with pytest.raises(Cancelled):
        sweep(scorer, None, 1, progress)
    assert progress.fraction < 0.6


def test_another_architecture_is_refused_by_name(tmp_path):
    random_model(tmp_path, "opt", ffn_dim=4, word_embed_proj_dim=8)
    with pytest.raises(InputError, match='units of Theirs, since its architecture is "opt"'):
        opened(tmp_path)


def test_a_model_that_computes_otherwise_is_refused(tmp_path, monkeypatch):
    random_model(tmp_path, "gpt2")
    usual = GPT2Block.forward
    monkeypatch.setattr(
        GPT2Block, "forward", lambda *given, **more: usual(*given, **more) + 0.9 * given[1]
    )
    with pytest.raises(InputError, match="Theirs, since it does not compute as others"):
        opened(tmp_path)
