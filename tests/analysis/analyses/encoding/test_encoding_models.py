"""Encoding models of whole studies, whose truth is planted."""

import numpy as np
import pandas as pd
import pytest
from encoding_making import BACK, SENTENCES, study_of
from story_making import onsets_of, plan_of, saved, story_raw, story_recording, story_study
from trial_making import planned, trials_with
from word_making import saved_model, tokenizer_of

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.encoding import trials, vectors
from syntrace.analysis.analyses.encoding.folds import split_of
from syntrace.analysis.analyses.encoding.model import Encoding
from syntrace.analysis.analyses.encoding.report import encoding_section, lesion_section
from syntrace.analysis.analyses.encoding.tasks import forewarnings, tasks_of
from syntrace.analysis.analyses.trials.source import trial_source
from syntrace.analysis.analyses.words.settings import WordModel, WordSettings
from syntrace.analysis.analyses.words.vectors import word_states
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.remote.serialising import Parcel, unpack
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.report_parts import Section
from syntrace.analysis.study.snapshot import Snapshot

TEXTS = [*SENTENCES.values()]


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """The response follows layer 2 of a tiny GPT-2, and some words are read twice."""
    folder = tmp_path_factory.mktemp("encoding")
    saved_model(folder / "tiny", tokenizer_of("bytes", TEXTS), seed=1, num_hidden_layers=3)
    model = WordModel(folder=folder / "tiny")
    [states] = word_states(model, TEXTS, [2], WordSettings(), 1, Progress()).values()
    study = study_of(folder, states / states.std(axis=0), repeats=30)
    asked = {"model": str(model.folder), "controls": ["Position"], "folds": 3, "step_ms": 40}
    asked["components"] = 8
    study.change(encodings=[asked, asked | {"layer": 2}], reporting={"correction": "none"})
    study.run(threads=1)
    return folder, study, asked


def test_the_planted_layer_place_and_time_are_found_and_reported(planted):
    folder, study, _ = planted
    best, named = (
        study.result("encoding", measure=f"{n} of tiny") for n in ("Best layer", "Layer 2")
    )
    assert best["chosen"].query("network == 'trained'")["layer"].tolist() == [2, 2, 2]
    [cluster] = best["clusters"].query("significant").itertuples()
    assert (cluster.start_ms, cluster.end_ms) == (50, 50)
    gains = best["gains"].query("partial_r > 0.3")
    assert (sorted(gains["place"]), {*gains["time_ms"]}) == (sorted(BACK), {50})
    assert named["clusters"]["p"][0] == pytest.approx(4 * cluster.p)
    late = best["tested"].query("time_ms == 50").groupby("network")["r"].mean()
    # Three of five channels have a signal of variance 1, and two samples' mean has noise of 1/2.
    assert (best["ceiling"]["r"] ** 2).tolist() == pytest.approx([0, 3 / 5.5], abs=0.12)
    assert late["untrained"] + 0.05 < late["trained"] == pytest.approx((3 / 5.5) ** 0.5, abs=0.08)
    assert "multiplied by the 4 layers" in named["methods"] and str(folder) not in named["methods"]
    study.save()
    home, section = StudyFolder(folder / "study"), Section("Brain")
    encoding_section(section, home.results, Snapshot(home, home.load()).standing, Progress())
    claim = "predicts held-out trials beyond Position, over 6 participants and 24 sets"
    assert claim in section.findings[0].text and "noise ceiling" in section.exhibits[0].caption


def test_small_shares_and_a_worker_give_the_same_numbers(planted, monkeypatch, tmp_path):
    folder, study, _ = planted
    study.save()
    home = StudyFolder(folder / "study")
    standing = Snapshot(home, home.load()).standing
    [whole] = standing.tasks("encoding", "Best layer of tiny")
    for module, name in ((trials, "BYTES_AT_ONCE"), (vectors, "_WHOLE_BYTES")):
        monkeypatch.setattr(module, name, 1)
    monkeypatch.setattr(vectors, "_STORED_BYTES", 100_000)
    plan = Plan(standing.study, standing.enrolments, StudyFolder(tmp_path).results)
    tasks = tasks_of(plan, standing.study.encodings[0])
    for task in tasks:
        request = unpack([*Parcel(task.request()).pieces()]) if task.step.remote else task.request()
        [found] = task.step.run(task.settings, [request], 1, Progress())
        plan.store.write(task, found)
    expected = home.results.read(whole.key, whole.step.result)
    assert len(tasks) == 6
    for name in ("layer_r", "layer_partial_r", "each", "explainable", "chosen"):
        assert getattr(found, name) == pytest.approx(getattr(expected, name), abs=1e-4)


def test_a_lesion_is_set_against_a_random_one_that_is_fitted_alike(planted):
    """The only match for either layer's two blocks is the other layer's."""
    folder, study, asked = planted
    intact = study.result("encoding", measure="Layer 2 of tiny")["partial_r"][:, :, 1].mean(axis=0)
    usual = asked | {"layer": 2, "random": 3, "start_ms": 40}
    lesions = [usual | {"units": [f"L{n}attn", f"L{n}ffn"]} for n in (1, 2)]
    study.change(encoding_lesions=lesions, group={"vertex_p": 0.5})
    study.run("encoding lesion", threads=1)
    names = study.status().query("step == 'encoding lesion'")["measure"]
    found = [study.result("encoding lesion", measure=name) for name in names]
    for own, other in (found, found[::-1]):
        assert own["intact"].data[:, 0] == pytest.approx(intact, abs=1e-4)
        loss = own["intact"].copy().pick(BACK).data - own["lesioned"].copy().pick(BACK).data
        assert loss.min() > 0 and not own["clusters"]["significant"].any()
        assert own["clusters"]["loss"].max() == pytest.approx(
            other["null"]["largest_loss"][0], 1e-3
        )
    study.save()
    home, section = StudyFolder(folder / "study"), Section("Lesions")
    lesion_section(section, home.results, Snapshot(home, home.load()).standing, Progress())
    assert "with 1 of them none can" in section.exhibits[0].caption
    study.change(encoding_lesions=[], group={"vertex_p": 0.01})


def test_a_storys_folds_are_contiguous_with_gaps_as_long_as_the_epoch(tmp_path):
    raw = story_raw([("B", "two", 1.0), ("A", "one", 19.0)], rate=100.0)
    plan = plan_of(story_study(story_recording(saved(raw, tmp_path / "s1_raw.fif"))), tmp_path)
    asked = Encoding(model="lstm", epoch="story", folds=4, components=3, controls=["Length"])
    split = split_of(plan.study, trial_source(plan, "story", []), asked.folds)
    places = [word.split("#") for word in split.words]
    seconds = np.array(
        [onsets_of(part)[int(at) - 1] + 100 * (part == "two") for part, at in places]
    )
    steps = np.diff(split.fold_of)
    assert (np.diff(seconds) > 0).all() and steps.min() == 0 and steps.sum() == 3
    assert np.diff(seconds)[steps > 0].min() > 0.9
    for task in tasks_of(plan, asked):
        [found] = task.step.run(task.settings, [task.request()], 1, Progress())
        plan.store.write(task, found)
    assert found.scope == f"one participant's {split.set_of.max() + 1} segments"
    assert "mean and linear trend were removed" in found.run_methods
    assert found.values.shape == (6, 45) and not len(found.significant)


def test_item_trials_take_the_word_at_their_role_and_keep_their_order(tmp_path):
    recording = trials_with(tmp_path, "p", id=[*"ceadb"])
    asked = Encoding(model="lstm", controls=())
    with pytest.raises(InputError, match="needs the word that each trial is locked to"):
        forewarnings(planned(tmp_path, [recording]), asked)
    plan = planned(tmp_path, [recording.changed(word_region="critical")])
    split = split_of(plan.study, trial_source(plan, "", []), 3)
    assert pd.Series(split.fold_of, split.words).to_dict() == {
        "c#3": 0,
        "e#3": 0,
        "a#3": 1,
        "d#3": 1,
        "b#3": 2,
    }
    for changes, fault in [({}, "Nobody has enough trials"), ({"folds": 6}, "fall in 5 sets")]:
        with pytest.raises(InputError, match=fault):
            forewarnings(plan, asked.model_copy(update=changes))
