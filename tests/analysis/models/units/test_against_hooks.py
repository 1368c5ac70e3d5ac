"""Each family's fast passes, beside plain hooks on the model as transformers loads it."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from circuit_making import FAMILIES, random_model
from plain_hooks import Hooked

from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.units import rows
from syntrace.analysis.models.units.layout import HEAD, NEURON
from syntrace.analysis.models.units.patching import patch
from syntrace.analysis.models.units.source import TransformerSource
from syntrace.analysis.models.words import fast_layers
from syntrace.analysis.stimuli.agreement_items import AgreementItem


def item(context, correct, wrong, wrong_context=""):
    contexts = tuple(context.split()), tuple(wrong_context.split())
    return AgreementItem(context, "set", "all", contexts[0], correct, wrong, contexts[1])


ITEMS = [
    item("The boy near the cars", "greets", "greet"),
    item("The boy near the cars", "jumps", "know"),  # several pieces against one
    item("The boy", "zigs", "zig"),
    item("The oxen near the desk", "know", "know", "The ox near the desk"),
]
PAIRS = [
    item("The boy by cars", "knows", "jump", "The boys by cars"),
    item("The ax by trees", "knows", "knows", "The ox by trees"),
    item("The boy by trees", "knows", "know", "The girl by trees"),
]
MAIN = ("gpt2", "gpt_neox", "llama", "bert")
VARIANTS = {"gpt_neox in turn": ("gpt_neox", {"use_parallel_residual": False})}
# Layers are swapped only on some processors, and GPT-2's weights then lie the other way round.
OTHER_LAYERS = "gpt2 with the other linear layers"
VARIANTS[OTHER_LAYERS] = "gpt2", {}
every_family = pytest.mark.parametrize("family", [*FAMILIES, *VARIANTS])
main_families = pytest.mark.parametrize("family", [*MAIN, OTHER_LAYERS])


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    @cache
    def make(family):
        folder, (kind, settings) = tmp_path_factory.mktemp("m"), VARIANTS.get(family, (family, {}))
        hooked = Hooked(random_model(folder, kind, **settings))
        return TransformerSource(WordModel(folder=folder)).open(Progress()), hooked

    return make


@pytest.fixture(autouse=True)
def small_batches(monkeypatch, family):
    if family == OTHER_LAYERS and torch.backends.mkldnn.is_available():
        monkeypatch.setattr(fast_layers, "_BY_ONEDNN", not fast_layers._BY_ONEDNN)
    monkeypatch.setattr(rows, "ROWS_PER_BATCH", 12)
    monkeypatch.setattr(rows, "_QUERIES", 4)


@every_family
def test_ablated_log_probabilities(made, family):
    model, hooked = made(family)
    intact = hooked.log_probabilities(ITEMS).numpy()
    lesions = {"mean": ["L1H2, L2N3, L3H1", "L3N2", "L2attn"], "zero": ["L3H2", "L1ffn, L1H1"]}
    for ablation, labels in lesions.items() if family in MAIN else [("mean", lesions["mean"][:1])]:
        prepared = replace(model, ablation=ablation).prepare(ITEMS, Progress())
        groups = [model.read_units(text, "It") for text in labels]
        margins = prepared.margins([(), *groups], 1, Progress())
        np.testing.assert_allclose(margins[0], intact @ [1, -1], atol=1e-3)
        for group, own in zip(groups, margins[1:], strict=True):
            means = [hooked.mean(ITEMS, unit) if ablation == "mean" else None for unit in group]
            wanted = hooked.log_probabilities(ITEMS, [*map(hooked.ablating, group, means)]).numpy()
            assert np.abs(wanted - intact).max() > 0.01
            found = prepared.log_probabilities(group, 1, Progress())
            np.testing.assert_allclose(found, wanted, atol=1e-3)
            np.testing.assert_allclose(own, wanted @ [1, -1], atol=1e-3)


@pytest.mark.parametrize("family", MAIN)
def test_patched_log_probabilities(made, family):
    model, hooked = made(family)
    units = model.read_units("L1H2, L2ffn, L3attn", "It")
    stream, parts = (patch(model, PAIRS, own, 9, 0, 1, Progress()) for own in ((), units))
    last = len(stream.words) - 1
    assert (len(stream.own), last) == (3, 4 if model.masked else 3)
    cells = [(stream, 0, 1), (stream, 1, 1), (stream, 3, last)]
    cells += [(parts, 0, last), (parts, 1, 2), (parts, 2, last)]
    for found, row, word in cells:
        what = {"unit": units[row]} if found is parts else {"layer": row}
        for at, pair in enumerate(PAIRS):
            forms = dict.fromkeys((pair.correct, pair.wrong))
            each = [
                hooked.patched(pair.context, pair.wrong_context, f, word, **what) for f in forms
            ]
            assert found.patched[row, word, at] == pytest.approx(each[0] - sum(each[1:]), abs=1e-3)
    assert np.abs(stream.patched[1, 1] - stream.flipped).min() > 0.002
    np.testing.assert_allclose(stream.restored()[0], np.eye(last + 1)[1], atol=1e-3)


@main_families
def test_attribution_is_the_gradient_times_the_change(made, family):
    (model, hooked), weights = made(family), np.array([0.5, 0.2, 0, 1])
    found = model.prepare(ITEMS, Progress()).attribution(weights, 1, Progress())
    shares, hooks = torch.zeros(found.shape, requires_grad=True), []
    for layer in range(3):
        unit = model.units.unit(NEURON, layer + 1)
        mean = hooked.mean(ITEMS, unit)

        def moved(values, layer=layer, mean=mean):
            return values + shares[layer] * (values - mean(values.shape[1]))

        hooks.append((hooked.module(unit), moved))
    correct, wrong = hooked.log_probabilities(ITEMS, hooks).T
    ((correct - wrong) @ torch.from_numpy(weights)).backward()
    assert np.abs(found).max() > 0.05
    np.testing.assert_allclose(found, shares.grad, atol=1e-3)


@main_families
def test_activity_and_attention_at_each_word(made, family):
    (model, hooked), texts = made(family), ["The boy zigs", "The boy near oxen jumps", "The boy"]
    sentences, units = [tuple(t.split()) for t in texts], model.read_units("L3N2, L2H2", "It")
    activity = model.activity(sentences, units, "", Progress())
    heads = model.units.of_kind(HEAD)
    attention = model.attention(sentences, heads, Progress())
    hooked.model.set_attn_implementation("eager")
    for at, text in enumerate(texts):
        words = hooked.plain.pieces(text)
        ids = [0, *(piece for word in words for piece in word), *([2] if model.masked else [])]
        ends = np.cumsum([*map(len, words)])
        neurons, given = (hooked.given(ids, hooked.module(unit))[ends] for unit in units)
        project, without = hooked.ablating(units[1], None)
        written = (project(given) - project(without(given))).norm(dim=1)
        wanted = np.full((5, 2), np.nan)
        wanted[: len(words)] = np.column_stack([neurons[:, 1], written])
        np.testing.assert_allclose(activity.values[at], wanted, atol=1e-3)
        real = torch.cat(hooked.run(ids, output_attentions=True).attentions).flatten(0, 1)[:, ends]
        wanted = np.full((len(heads), 5, 6), np.nan)
        to_words = np.add.reduceat(real[..., : ends[-1] + 1].numpy(), [1, *ends[:-1] + 1], axis=2)
        wanted[:, : len(words), : len(words)] = to_words
        wanted[:, : len(words), -1] = 1 - to_words.sum(axis=2)
        np.testing.assert_allclose(attention[at], wanted, atol=1e-4)
