"""Each trial gets the values of its own row, its item and its participant."""

import pickle

import mne
import numpy as np
import pytest
from lab_making import write_rows
from trial_making import ITEMS, planned, trials_with

from syntrace.analysis.analyses.rsa.limits import rsa_problem
from syntrace.analysis.analyses.trials.predictors import predictors_of
from syntrace.analysis.analyses.trials.source import trial_source
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.stimuli.categories import holds_categories
from syntrace.analysis.stimuli.items import ItemTable

IDS = ["e", "b", "filler", "a", "d", "c", "b"]
RT = [510.5, 420, 1, np.nan, 630, 580, 470]


def offered(plan):
    found = predictors_of(plan.study, plan.enrolments, "")
    return {each.name: (each.level, each.levels) for each in found}


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pair")
    columns = {"id": IDS, "rt": RT, "size": range(7), "button": [1, 2, 9, 3, 1, 2, 3]}
    return folder, [trials_with(folder, n, **columns, lab=n * 2) for n in ("q", "p")]


def test_values_and_signals_stay_with_their_trials(pair):
    folder, recordings = pair
    plan = planned(folder, recordings, covariates={"age": {"p": "31", "q": "58"}})
    assert offered(plan) == {
        "condition": ("item", ("even", "odd")),
        "size (item)": ("item", ()),
        "age": ("participant", ()),
        "id": ("trial", tuple("abcde")),
        "rt": ("trial", ()),
        "size (trial)": ("trial", ()),
        "button": ("trial", ("1", "2", "3")),
        "lab": ("participant", ("pp", "qq")),
    }
    names = ["rt", "size (item)", "size (trial)", "condition", "age", "button"]
    first, second = pickle.loads(pickle.dumps(trial_source(plan, "", names).load()))
    assert (first.name, second.name, first.unit) == ("p", "q", "µV")
    assert first.numbers.tolist() == first.values["size (trial)"].tolist() == [3, 1, 6, 5, 4, 0]
    assert first.items.tolist() == list("abbcde")
    np.testing.assert_array_equal(first.values["rt"], np.take(RT, first.numbers))
    assert first.values["size (item)"].tolist() == [0, 1, 1, 4, 9, 16]
    assert first.values["condition"].tolist() == ["even", "odd", "odd", "even", "odd", "even"]
    assert set(second.values["age"]) == {58}
    rows, data, _ = first.read(slice(1, 4), Progress())
    names = [first.participant.space.channels[place] for place in first.participant.vertices]
    stored = mne.read_epochs(first.participant.recording.path).get_data(names, units="uV")
    np.testing.assert_allclose(data, stored[first.numbers[rows], :, 1:4])


def test_a_name_at_two_levels_is_refused_and_a_kind_can_be_changed(pair):
    plan = planned(*pair)
    assert '"size (item)" or "size (trial)"' in trial_source(plan, "", ["size"]).problem
    changed = planned(*pair, column_kinds={"button (trial)": "number"})
    before, after = (trial_source(each, "", ["button"]) for each in (plan, changed))
    assert after.load()[0].values["button"].tolist() == [3, 2, 3, 2, 1, 1]
    assert before.inputs["the predictors"] != after.inputs["the predictors"]


def test_an_unticked_participant_counts_nowhere_but_can_be_looked_at(pair):
    plan = planned(*pair, excluded=("p",))
    source = trial_source(plan, "", ["rt"])
    assert [each.name for each in source.load()] == ["q"]
    assert source.notes == ["p was left out by choice."]
    assert [each.name for each in trial_source(plan, "", ["rt"], only="p").load()] == ["p"]


def test_an_unticked_recording_that_cannot_be_read_holds_nobody_up(pair):
    folder, recordings = pair
    everyone = [*recordings, Recording(participant="x", path=folder / "gone-epo.fif")]
    assert "was not found" in trial_source(planned(folder, everyone), "", []).problem
    assert not trial_source(planned(folder, everyone, excluded=("x",)), "", []).problem


def test_a_missing_value_code_is_asked_about(tmp_path):
    recordings = [trials_with(tmp_path, "p", id=list("abcde"), rt=[5.5, -999, 6, 7, 4])]
    assert "-999 stands apart" in trial_source(planned(tmp_path, recordings), "", ["rt"]).problem
    for decision, value in (("missing_values", np.nan), ("real_values", -999)):
        plan = planned(tmp_path, recordings, **{decision: {"rt (trial)": (-999,)}})
        np.testing.assert_equal(trial_source(plan, "", ["rt"]).load()[0].values["rt"][1], value)


def test_a_log_gives_columns_and_sets_and_a_spoilt_trial_drops_its_row(tmp_path):
    data = np.random.default_rng(0).normal(size=(5, 32, 6))
    data[3, 4] = np.nan
    rows = zip("edcba", "xxyyz", ["1,5", "2,25", "3", "4", "5"], strict=True)
    log = write_rows(tmp_path / "log.tsv", ["id", "story", "rt"], *rows)
    recording = trials_with(tmp_path, "p", data, n=range(5)).changed(log=log, set_column="story")
    [own] = trial_source(planned(tmp_path, [recording]), "", ["rt", "n"]).load()
    assert own.values["rt"].tolist() == [5, 4, 3, 2.25, 1.5]
    assert own.sets.tolist() == ["set z", "set y", "set y", "set x", "set x"]
    assert own.items[own.read(slice(None), Progress()).rows].tolist() == list("acde")


def test_trials_need_no_stimuli_and_no_ids(tmp_path):
    recordings = [trials_with(tmp_path, name, kind=["x", "y"] * 6) for name in "pq"]
    plan = planned(tmp_path, [*recordings, trials_with(tmp_path, "r", kind=["x"] * 3)], ItemTable())
    source = trial_source(plan, "", ["kind"])
    first, second = source.load()
    assert first.values["kind"].tolist() == ["x", "y"] * 6
    assert len({*first.sets, *second.sets}) == 24 and not first.identified
    assert source.notes == ["r was left out for having only 3 trials, where others have 12."]
    assert "wait for the study's items" in rsa_problem(plan.enrolments[0])
    assert 'no column "id"' in planned(tmp_path, recordings, ITEMS).enrolments[0].problem


def test_real_epochs_offer_their_conditions_with_no_stimuli(tmp_path, shared_data):
    path = shared_data / "eeg-words" / "subject04-epo.fif"
    plan = planned(tmp_path, [Recording(participant="p", path=path, space="sensors")], ItemTable())
    found = offered(plan)
    assert found["event"] == ("trial", ("related", "unrelated"))
    assert (found["label"][1], found["FAS"][1]) == (("6", "7"), ())


@pytest.mark.parametrize(
    ("column", "level", "cells", "categorical"),
    [
        ("trigger code", "trial", range(40), True),
        ("sent_nr", "trial", range(40), True),
        ("Bedingung", "trial", [1, 2, 3] * 9, True),
        ("group", "participant", [1, 2, 3], True),
        ("ConditionCode", "item", [1, 2, 3], True),
        ("violation", "trial", [0, 1] * 9, False),
        ("nr_char", "trial", [1, 2, 3] * 9, False),
        ("word_pos", "trial", [1, 2, 3] * 9, False),
        ("age", "participant", [20, 21] * 9, False),
        ("item difficulty", "item", [1, 2, 3] * 9, False),
    ],
)
def test_a_code_is_no_quantity(column, level, cells, categorical):
    assert holds_categories(column, level, list(map(str, cells)), {}) == categorical
