"""What a lesioned model gives, against plain hooks and torch; and the random lesions."""

import numpy as np
import pytest
from circuit_making import random_model
from hook_making import Hooked
from hypothesis import given, settings
from hypothesis import strategies as st
from lesion_making import NETWORK, SENTENCES
from lstm_making import WARM_UP, torch_run
from pydantic import ValidationError
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr, zscore
from trial_making import ITEMS as TRIAL_ITEMS
from trial_making import SENTENCES as TRIAL_SENTENCES
from trial_making import WORDS, trials_with

from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.lesion.layer import layer_task
from syntrace.analysis.analyses.lesion.lesioning import Lesioning, matched_units
from syntrace.analysis.analyses.lesion.settings import Lesion
from syntrace.analysis.analyses.lesion.surprisal import planned_surprisal
from syntrace.analysis.analyses.words.scoring import score_texts
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.results import load_effect
from syntrace.analysis.models.units.labels import label_ranges, read_labels
from syntrace.analysis.models.units.layout import UnitLayout
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.status import study_status

TEXTS = ["The boy near the cars greets", "The boy near trees", "The pilots know"]
ITEMS = ItemTable(tuple(Item(f"s{n}", sentence=t, roles={"MV": 2}) for n, t in enumerate(TEXTS)))
GPT2 = UnitLayout(12, 12, 40, 768, "gpt2")


def computed(task):
    [result] = task.step.run(task.settings, [task.request()], 1, Progress())
    return result


@pytest.mark.parametrize(
    ("kind", "ablation"),
    [("gpt2", "mean"), ("gpt_neox", "zero"), ("llama", "mean"), ("bert", "mean")],
)
def test_lesioned_surprisal_equals_plain_hooks(tmp_path, kind, ablation):
    hooked = Hooked(plain := random_model(tmp_path / "tiny", kind))
    asked = Lesioning(model=tmp_path / "tiny", units="L3N2 L2H1", ablation=ablation, random=2)
    plan = Plan(Study(items=ITEMS), [], StudyFolder(tmp_path).results)
    found = computed(task := planned_surprisal(plan, asked))
    assert plan.tasks == [task] == [planned_surprisal(plan, asked)]
    assert str(tmp_path) not in task.settings.model_dump_json() + found.run_methods

    def surprisal(name):
        with hooked.without(name and read_labels(name, ""), TEXTS * (ablation == "mean")):
            return np.hstack(
                [(plain.masked if kind == "bert" else plain.causal)(t)[0] for t in TEXTS]
            )

    assert (found.names[0], len(found.names)) == ("L2H1, L3N2", 3)
    assert found.lesioned[0] == pytest.approx(surprisal(found.names[0]), abs=1e-3)
    assert found.lesioned[2] == pytest.approx(surprisal(found.names[2]), abs=1e-3)
    assert abs(found.lesioned - found.intact).max(axis=1).min() > 0.01
    after = score_texts(asked.model, TEXTS, plan.study.word_settings, 1, Progress())
    assert found.intact == pytest.approx(np.hstack([each.surprisal for each in after]), abs=1e-5)


def test_the_lstms_lesioned_surprisal_equals_torch(made):
    plan = Plan(made[1], [], made[0].results)
    found = computed(planned_surprisal(plan, Lesioning(units=(2, 9), random=1)))
    for units, values in zip([(), *found.units], [found.intact, *found.lesioned], strict=True):
        scores = torch_run(NETWORK, [*WARM_UP, *SENTENCES[0]], tuple(units))[0]
        expected = -scores[range(-4, -1), NETWORK.ids(SENTENCES[0])]
        assert values[:3] == pytest.approx(expected, abs=1e-4)


@settings(max_examples=15)
@given(st.sets(st.integers(1, 300), min_size=1, max_size=5), st.integers(0, 30))
def test_random_lesions_are_matched_in_kind_and_as_near_in_layer_as_a_test_allows(units, count):
    groups, reach = matched_units(GPT2, sorted(units), count, 0, 12)
    chosen = sorted((GPT2[n - 1].kind, GPT2[n - 1].layer) for n in units)
    assert len(set(groups)) == len(groups) <= count
    assert len(groups) >= min(count, 20) or reach == 11
    for group in groups:
        assert not units & set(group)
        own = sorted((GPT2[n - 1].kind, GPT2[n - 1].layer) for n in set(group))
        for (kind, layer), (its_kind, its_layer) in zip(chosen, own, strict=True):
            assert kind == its_kind
            assert abs(layer - its_layer) <= reach


def test_layers_lend_units_only_where_a_test_needs_them_and_none_above_the_fitted_one():
    def drawn(text, top):
        groups, reach = matched_units(GPT2, [u.number for u in GPT2.read(text, "")], 100, 0, top)
        return len(groups), reach, {GPT2[n - 1].layer for group in groups for n in group}

    assert drawn("L8H5 L9H6", 12) == (100, 0, {8, 9})
    assert drawn("L8H5", 12) == (35, 1, {7, 8, 9})
    assert drawn("L8H5", 8) == (23, 1, {7, 8})
    assert drawn("L3ffn", 4) == (3, 3, {1, 2, 4})


def test_units_are_kept_in_one_order_and_never_taken_for_another_models():
    asked = Lesioning(model="gpt2", units=["l10n3", "L9H2-3", "L10N2", "L2attn", "L9H2"])
    assert label_ranges(asked.units) == "L2attn, L9H2-3, L10N2-3"
    assert Lesioning.model_validate_json(asked.model_dump_json()) == asked
    for wrong in ({"model": "gpt2"}, {"units": ["L1H1"]}, {"units": []}, {"ablation": "zero"}):
        with pytest.raises(ValidationError):
            Lesioning(**wrong)


@pytest.mark.parametrize(("kind", "role"), [("gpt2", "MV"), ("llama", ""), ("bert", "")])
def test_a_lesioned_layer_equals_plain_hooks_on_the_words_heard_so_far(tmp_path, kind, role):
    hooked = Hooked(random_model(tmp_path / "tiny", kind))
    asked = Lesion(model=tmp_path / "tiny", units="L2H1 L2ffn", layer=2, role=role, random=1)
    words = [text.split()[: 3 if role else None] for text in TEXTS]
    heard = [" ".join(own[:n]) for own in words for n in range(3 if role else 1, len(own) + 1)]
    raw = computed(layer_task(Study(items=ITEMS, standardise_states=False), asked, tmp_path))
    for name, states in zip(["", *raw.names], [raw.intact, *raw.lesioned], strict=True):
        with hooked.without(name and read_labels(name, ""), [*map(" ".join, words)]):
            expected = np.array([hooked.states(text, 2).mean(axis=0) for text in heard])
        assert states == pytest.approx(expected, abs=1e-3)
    usual = computed(layer_task(Study(items=ITEMS), asked, tmp_path))
    assert usual.lesioned == pytest.approx(zscore(raw.lesioned, axis=1), abs=1e-3)
    assert ("standardised" in usual.run_methods, "standardised" in raw.run_methods) == (True, False)
    for layer, fault in ((1, "L2H1 is in layer 2, which sends nothing"), (4, "layers 1 to 3")):
        wrong = asked.model_copy(update={"layer": layer})
        with pytest.raises(InputError, match=fault):
            computed(layer_task(Study(items=ITEMS), wrong, tmp_path))


def test_a_transformers_intact_layer_fits_word_trials_as_scipy_says(tmp_path):
    hooked = Hooked(random_model(tmp_path / "tiny", "gpt2"))
    ids, places, _ = zip(*WORDS, strict=True)
    data = np.random.default_rng(0).normal(size=(2, len(WORDS), 32, 1))
    files = (trials_with(tmp_path, f"p{n}", own, id=ids, at=places) for n, own in enumerate(data))
    asked = Lesion(model=tmp_path / "tiny", units="L1H2", layer=3, role="", random=1)
    study = Study(
        items=TRIAL_ITEMS,
        recordings=[each.changed(position_column="at") for each in files],
        lesions=[asked],
        searchlight={"radius_mm": 500, "radius_ms": 0, "noise": "none"},
        item_test={"shuffles": 20},
    )
    run_study(folder := StudyFolder(tmp_path), study, 1, Progress(), RunLog())
    loss = load_effect(folder.results, study_status(folder, study, Progress()), asked.name).group
    heard = [" ".join(TRIAL_SENTENCES[item].split()[:at]) for item, at, _ in WORDS]
    model = pdist(zscore([hooked.states(text, 3).mean(axis=0) for text in heard]), "cosine")
    fits = [spearmanr(pdist(own[..., 0], "correlation"), model).statistic for own in data]
    assert loss.intact[0, 0] == pytest.approx(np.mean(fits), abs=1e-3)
    assert (loss.scope, len(loss.random_labels)) == ("2 participants and 24 words in 5 sets", 1)
