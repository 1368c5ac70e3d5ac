"""Tests of a chosen window and comparisons of models, against statsmodels and known answers."""

from html import unescape

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from lab_making import cap_info
from regression_making import LATE, TIMES, trial_rows, write_epochs

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.cli import main
from syntrace.analysis.example.real import REAL_EXAMPLES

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
