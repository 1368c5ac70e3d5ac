"""Tests of a chosen window and comparisons of models, against statsmodels and known answers."""

from html import unescape

import mne
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from lab_making import cap_info
from making import write_trials
from regression_making import LATE, TIMES, trial_rows, write_epochs
from scipy import stats

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.cli import main
from syntrace.analysis.example.real import REAL_EXAMPLES
from syntrace.analysis.spaces.anatomy import fsaverage

WINDOW = {"predictors": ["x"], "places": ["Cz", "Pz"], "start_ms": 70, "end_ms": 110}


@pytest.fixture
def study(tmp_path):
    return api.Study(tmp_path / "study", create=True)


def with_table(study, folder, rows):
    rows.to_csv(path := folder / "trials.csv", index=False)
    study.add_trial_table(path, participant_column="subject", value_column="value", unit="µV")


def slopes(rows, formula, name, by="subject"):
    return np.array([smf.ols(formula, own).fit().params[name] for _, own in rows.groupby(by)])


def test_a_window_of_sensors_its_trials_and_its_place_in_the_correction(study, tmp_path):
    means, before, channels = [], [], np.isin(cap_info().ch_names, WINDOW["places"])
    for n in range(7):
        data, _ = write_epochs(path := tmp_path / f"p{n}-epo.fif", n, drift=1)
        study.add_recording(f"p{n}", path, space="sensors")
        means.append(data[:, channels][:, :, LATE].mean(axis=(1, 2)))
        before.append(data[:, channels][:, :, TIMES <= 0].mean(axis=(1, 2)))
    study.change(
        windows=[WINDOW | {"baseline_ms": [-40, 0]}],
        regressions=[{"predictors": ["x"]}],
        reporting={"correction": "Bonferroni"},
    )
    study.run()
    found = study.result("window test")
    trials, [test] = found["trials"], found["test"].itertuples()
    assert {"participant", "item", "set", "x", "condition"} <= {*trials}
    assert trials["amplitude"].tolist() == pytest.approx(np.concatenate(means), abs=1e-5)
    assert trials["baseline"].tolist() == pytest.approx(np.concatenate(before), abs=1e-5)
    own = slopes(trials, "amplitude ~ x + baseline", "x", "participant")
    assert test.estimate == pytest.approx(own.mean(), rel=1e-5)
    assert test.effect_size == pytest.approx(own.mean() / own.std(ddof=1), rel=1e-4)
    assert "The same places' mean from -40 to 0 ms was a further covariate" in found["methods"]
    assert test.corrected_p == 2 * test.p == 2 / 64
    clusters = study.result("regression")["clusters"]
    assert clusters["corrected_p"].min() == 2 * clusters["p"].min()
    assert study.result("overview")["tests"]["corrected_p"].tolist() == [2 / 64] * 2
    for change, fault in (
        ({"end_ms": 300}, "is not within the trials"),
        ({"places": ["Zz"]}, 'No channel or region is named "Zz"'),
        ({"places": []}, "Choose the channels"),
        ({"start_ms": None}, "needs a start and an end"),
        ({"predictors": ["x", "condition"]}, "A window gets one test"),
    ):
        study.change(windows=[WINDOW | change])
        with pytest.raises(api.InputError, match=fault):
            study.result("window test")


def test_a_window_in_regions_of_the_atlas_is_the_mean_of_their_vertices(study, tmp_path):
    regions, random = ["left middle temporal", "right insula"], np.random.default_rng(0)
    atlas, x, sides = fsaverage(), random.normal(size=12), (np.arange(200), np.arange(40, 300))
    places = [*sides[0], *(10242 + sides[1])]
    inside = [row for row, place in enumerate(places) if atlas.region(place) in regions]
    assert {atlas.region(places[row]) for row in inside} == {*regions}
    ids, means = [f"i{n:02}" for n in range(12)], np.zeros((5, 12))
    study.change(stimuli=pd.DataFrame({"id": ids, "x": x}))
    for n in range(5):
        data = random.normal(size=(12, len(places), 6))
        data[:, inside, 2:5] += 2 * x[:, None, None]
        folder = write_trials(tmp_path / f"p{n}", data, ids, vertices=sides)
        study.add_recording(f"p{n}", folder)
        for trial in range(12):
            means[n, trial] = np.mean([data[trial, row, at] for row in inside for at in (2, 3, 4)])
    study.change(windows=[{"predictors": ["x"], "places": regions, "start_ms": 20, "end_ms": 40}])
    study.run()
    found, own = study.result("window test"), [stats.linregress(x, y).slope for y in means]
    assert found["trials"]["amplitude"].tolist() == pytest.approx(means.ravel(), abs=1e-5)
    assert found["participants"]["coefficient"].tolist() == pytest.approx(own, rel=1e-5)
    assert found["test"]["estimate"].item() == pytest.approx(np.mean(own), rel=1e-5)
    assert np.mean(own) == pytest.approx(2, abs=0.1)
    assert f"{len(inside)} sources and 3 samples" in found["methods"]


def test_models_are_compared_in_a_window_of_sensors(study, tmp_path):
    data, x = write_epochs(path := tmp_path / "p-epo.fif", 0)
    epochs, rough = mne.read_epochs(path), x + np.random.default_rng(1).normal(size=40)
    epochs.metadata = epochs.metadata.assign(rough=rough)
    epochs.save(path, overwrite=True)
    study.add_recording("p", path, space="sensors")
    study.change(model_comparisons=[WINDOW | {"predictors": ["rough", "x"]}])
    study.run()
    y = data[:, np.isin(epochs.ch_names, WINDOW["places"])][:, :, LATE].mean(axis=(1, 2))
    both = smf.ols("y ~ rough + x", epochs.metadata.assign(y=y)).fit().params
    added = study.result("language models")["tests"][2:]
    assert added["estimate"].tolist() == pytest.approx(both[1:].tolist(), rel=1e-4)
    assert added["significant"].tolist() == [False, True]


def test_groups_and_one_participant_have_effect_sizes(study, tmp_path):
    with_table(study, tmp_path, rows := trial_rows())
    groups = {"interactions": [["x", "group"]], "levels": {"group": ["patients", "controls"]}}
    study.change(windows=[{"predictors": ["x"], **groups}])
    study.run()
    own = slopes(rows, "value ~ x", "x").reshape(-1, 2)
    d = np.diff(own.mean(axis=0)).item() / np.sqrt(own.var(axis=0, ddof=1).mean())
    assert study.result("window test")["test"]["effect_size"].item() == pytest.approx(d, rel=1e-4)
    study.change(windows=[{"predictors": ["x"]}], excluded=[f"s{n}" for n in range(1, 8)])
    study.run()
    found, fit = study.result("window test"), smf.ols("value ~ x", rows[:48]).fit()
    d = fit.params["x"] * rows["x"][:48].std() / np.sqrt(fit.scale)
    assert found["test"]["effect_size"].item() == pytest.approx(d, rel=1e-4)
    assert "over one participant's 48 trials" in found["answer"]


def test_models_are_compared_on_the_same_trials(study, tmp_path):
    rows = trial_rows(10)
    rows["rough"] = rows["x"] + np.tile(np.random.default_rng(3).normal(size=48), 10)
    rows.loc[rows["pair"] < 3, "rough"] = np.nan
    with_table(study, tmp_path, rows)
    study.change(model_comparisons=[{"predictors": ["x", "rough"], "controls": ["length"]}])
    study.run()
    found, kept = study.result("language models"), rows.dropna()
    expected = [
        slopes(kept, f"value ~ length + {both}", both.split()[0]).mean()
        for both in ("x", "rough", "x + rough", "rough + x")
    ]
    assert found["tests"]["estimate"].tolist() == pytest.approx(expected, rel=1e-5)
    assert set(found["tests"]["rows"]) == {len(kept)} == {found["trials"]["in_test"].sum()}
    assert len(found["trials"]) == len(rows)
    assert "; x adds to rough; no other addition is significant (over 10 part" in found["answer"]
    study.change(windows=[{"predictors": ["x"]}], regression_power={"studies": 20, "most": 8})
    study.run("regression power")
    study.run()
    study.save()
    assert not main(["report", str(tmp_path / "study"), "--out", str(tmp_path / "report")])
    page = unescape(next((tmp_path / "report").glob("*.html")).read_text("utf-8"))
    for words in (
        "x adds to rough",
        "Every fit used the same",
        "Cohen's dz",
        "met every item once",
    ):
        assert words in page


def test_the_textbooks_n400(shared_data, tmp_path):
    example = REAL_EXAMPLES[1].study_of(sorted((shared_data / "n400-averages").glob("*.fif")))
    StudyFolder(tmp_path).save(example)
    (study := api.Study(tmp_path)).run("window test")
    found = study.result("window test")
    assert "Violation − Control at Cz, 400 to 600 ms is −1.96 µV" in found["answer"]
    assert "t(25) = −3.23" in found["answer"] and "averages have no items" in found["answer"]
    wide = pd.pivot(found["trials"], index="participant", columns="condition", values="amplitude")
    assert (wide["Violation"] - wide["Control"]).mean() == pytest.approx(-1.96, abs=0.005)
