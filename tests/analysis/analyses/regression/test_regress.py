"""`syntrace regress`, and regressions in a study, against statsmodels and MNE."""

import pickle
from html import unescape

import mne
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from lab_making import cap_info
from regression_making import BACK, EARLY, LATE, trial_rows, write_epochs
from scipy import stats

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.regression import fitting
from syntrace.analysis.cli import main
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.remote.serialising import Parcel, unpack
from syntrace.analysis.study.snapshot import Snapshot

TABLE = "--participant-column subject --value-column value --set-column pair"


@pytest.fixture
def regress(tmp_path, capsys):
    """Gives the estimates, the clusters and what was printed; or just that, if it is refused."""

    def run(data, flags):
        if isinstance(data, pd.DataFrame):
            data.to_csv(path := tmp_path / "trials.csv", index=False)
            data, flags = [path], f"{TABLE} {flags}"
        out = tmp_path / "out"
        fixed = ["--out", out, "--threads", 1, "--permutations", 300, "--shuffles", 300]
        failed = main([*map(str, ["regress", *data, *fixed]), *flags.split()])
        said = "".join(capsys.readouterr())
        if failed:
            return said
        tables = (pd.read_csv(out / f"{name}.tsv", sep="\t") for name in ("estimates", "clusters"))
        return *(each.set_index("predictor") for each in tables), said

    return run


def test_terms_equal_statsmodels_with_centred_interactions_and_two_of_three_levels(regress):
    rows = trial_rows()
    flags = "--predictor x --predictor condition --levels B,A --control length"
    found, clusters, said = regress(
        rows, f"{flags} --interaction x:condition --interaction x:group"
    )
    kept = rows[rows["condition"] != "C"]
    kept = kept.assign(x=kept["x"] - kept["x"].mean(), c=(kept["condition"] == "B") - 0.5)
    fits = pd.DataFrame(
        smf.ols("value ~ x * c + length", own).fit().params for _, own in kept.groupby("subject")
    )
    welch = stats.ttest_ind(fits["x"][::2], fits["x"][1::2], equal_var=False)
    expected = [*fits[["x", "c", "x:c"]].mean(), fits["x"][::2].mean() - fits["x"][1::2].mean()]
    assert found.index.tolist() == ["x", "condition", "x:condition", "x:group"]
    assert found["estimate"].tolist() == pytest.approx(expected)
    assert 0.6 < found.loc["x:group", "t"] / welch.statistic <= 1 + 1e-6
    assert clusters["significant"].tolist() == [True, True, False, True]
    assert clusters["sign"].drop("x:condition").tolist() == [-1, 1, -1]
    assert f"Left out {len(rows) - len(kept)} trials with another level of condition" in said
    assert "x × (controls − patients)" in said


def test_collinear_predictors_are_named_or_refused_and_so_is_a_person_with_no_slope(regress):
    rows = trial_rows()
    rows["near"], rows["sum"] = rows["x"] + rows["pair"] % 3 / 10, rows["x"] + 2 * rows["length"]
    rows.loc[rows["subject"] == "s3", "length"] = 4
    *_, said = regress(rows, "--predictor x --predictor length --control near")
    assert '"x" is nearly collinear with "near":' in said
    assert "Slope of length is tested without s3," in said
    assert "over 8 participants" in said and "over 7 participants" in said
    said = regress(rows[rows["subject"] != "s3"], "--predictor x --control sum --control length")
    assert '"x" is exactly collinear with "sum" and "length"' in said
    assert "Choose two to contrast" in regress(rows, "--predictor condition")
    assert 'no level "D"' in regress(rows, "--predictor condition --levels A,D")
    assert "both a predictor and a control" in regress(rows, "--predictor x --control x")


def test_a_person_whose_sound_trials_hold_one_condition_is_left_out(regress):
    rows = trial_rows()
    rows.loc[(rows["subject"] == "s2") & (rows["condition"] == "A"), "value"] = np.nan
    found, _, said = regress(rows, "--predictor condition --levels B,A")
    means = rows.pivot_table("value", "subject", "condition")
    assert found["estimate"].item() == pytest.approx((means["B"] - means["A"]).mean())
    assert "tested without s2," in said


def test_one_participant_is_tested_over_sets_and_labelled(regress):
    rows = trial_rows(1)
    found, clusters, said = regress(rows, "--predictor x")
    fit = smf.ols("value ~ x", rows).fit()
    robust = fit.get_robustcov_results("cluster", groups=rows["pair"], use_correction=False)
    assert found["se"].item() == pytest.approx(robust.bse[1] * np.sqrt(24 / 23), rel=1e-5)
    assert clusters["significant"].item() and clusters["p_participants"].isna().all()
    assert found["data"].item() == "one participant"
    assert "over one participant's 48 trials in 24 sets" in said


def test_sets_that_nobody_shares_take_no_more_memory_than_one_participants(regress, monkeypatch):
    rows = trial_rows()
    rows["id"] = rows["pair"] = rows.index
    exact, *_ = regress(rows, "--predictor x")
    monkeypatch.setattr(fitting, "_POOLING_BYTES", 0)
    pooled, _, said = regress(rows, "--predictor x")
    assert "384 items in 48 sets" in said and "joined across people" in said
    assert pooled["estimate"].item() == exact["estimate"].item()


def test_the_baseline_as_a_covariate_equals_statsmodels_and_replaces_subtraction(regress, tmp_path):
    data, x = write_epochs(path := tmp_path / "p-epo.fif", 0, drift=3)
    items = tmp_path / "items.tsv"
    pd.DataFrame({"id": [f"i{n:02}" for n in range(40)], "z": x}).to_csv(items, sep="\t")
    at = cap_info().ch_names.index("Pz")
    rows = pd.DataFrame({"y": data[:, at, 12], "x": x, "b": data[:, at, :5].mean(axis=1)})
    flags = f"--items {items} --predictor z --baseline-covariate -40 0 --start-ms 80 --end-ms 90"
    cut = "--cut-at-event --cut-start-ms -40 --cut-end-ms 110 --cut-baseline-ms 40"
    for more in ("", cut):
        found, *_ = regress([path], f"{flags} {more}")
        own = found.query("place == 'Pz' and time_ms == 80")["estimate"].item()
        assert own == pytest.approx(smf.ols("y ~ x + b", rows).fit().params["x"])
    epochs = mne.read_epochs(path, verbose="warning").apply_baseline(verbose="warning")
    epochs.save(path, overwrite=True, verbose="warning")
    assert "already been subtracted" in regress([path], flags)


def test_a_study_finds_both_signs_reports_them_and_can_run_elsewhere(tmp_path):
    study, slopes = api.Study(tmp_path / "study", create=True), []
    for person in range(7):
        _, x = write_epochs(path := tmp_path / f"p{person}-epo.fif", person)
        study.add_recording(f"p{person}", path, space="sensors")
        epochs, design = mne.read_epochs(path, verbose="warning"), np.column_stack([x, x * 0 + 1])
        slopes.append(mne.stats.linear_regression(epochs, design, ["x", "one"])["x"].beta)
    study.change(regressions=[{"predictors": ["x"]}], item_test={"shuffles": 200})
    study.save()
    study.run(threads=2)
    result, peer = study.result("regression"), mne.grand_average(slopes)
    found = result["estimates"].pivot(index="place", columns="time_ms", values="estimate")
    np.testing.assert_allclose(found.loc[peer.ch_names], 1e6 * peer.data, atol=1e-6)
    clusters = result["clusters"].query("significant")
    assert clusters[["sign", "vertices"]].to_numpy().tolist() == [[-1, 6], [1, 6]]
    assert clusters["effect_size"].tolist() == pytest.approx([-3, 2], abs=0.25)
    inside = result["labels"].copy().pick(BACK).data
    assert (inside[:, LATE] == 1).all() and (inside[:, EARLY] == 2).all()
    fitted = result["fitted"].query("place == 'Pz' and time_ms == 90")["value"]
    assert fitted.tolist() == pytest.approx(-3 * np.percentile(x, [90, 10]), abs=0.4)

    folder = StudyFolder(tmp_path / "study")
    [task] = Snapshot(folder, folder.load()).standing.tasks("regression", "Slope of x")
    run, settings, requests = unpack(
        [*Parcel((task.step.run, task.settings, [task.request()])).pieces()]
    )
    [away] = pickle.loads(pickle.dumps([*run(settings, requests, 1, Progress())]))
    assert away.p.tolist() == result["clusters"]["p"].tolist()

    assert not main(["report", str(folder.path), "--out", str(tmp_path / "report")])
    page = unescape(next((tmp_path / "report").glob("*.html")).read_text("utf-8"))
    assert "is positive in some clusters and negative in others, over 7 participants and 40" in page
    assert "two-way variance" in page and "µV per unit" in page
    assert not any(
        word in page for word in ("ρ", "Winkler", "There were no controls", "one-tailed")
    )


def test_real_n400s_give_statsmodels_slope(regress, shared_data, tmp_path):
    lines = (shared_data / "n400-words" / "data_EEG.csv").read_text("utf-8").splitlines(True)
    (path := tmp_path / "three readers.csv").write_text("".join(lines[:5000]), "utf-8")
    flags = (
        "--participant-column subj_nr --id-column item --set-column sent_nr --value-column N400 "
        "--keep reject_data=false --keep reject_word=false --predictor log_freq --control baseline"
    )
    found, clusters, _ = regress([path], flags)
    rows = pd.read_csv(path, sep="\t").query("not reject_data and not reject_word")
    fits = (smf.ols("N400 ~ log_freq + baseline", own).fit() for _, own in rows.groupby("subj_nr"))
    assert found["estimate"].item() == pytest.approx(np.mean([f.params["log_freq"] for f in fits]))
    assert clusters["tested_over"].item() == "participants and items"


def test_real_averages_give_mnes_cluster_at_cz(regress, shared_data):
    paths = sorted((shared_data / "n400-averages").glob("*-ave.fif"))
    differences = []
    for path in paths:
        own = {each.comment: each for each in mne.read_evokeds(path, verbose="warning")}
        differences.append(
            1e6 * (own["Violation"].get_data("Cz") - own["Control"].get_data("Cz"))[0]
        )
    differences, times = np.array(differences), 1000 * own["Control"].times
    found, clusters, said = regress(paths, "--predictor condition --levels Violation,Control")
    cz = found[found["place"] == "Cz"]
    assert cz["estimate"][(times >= 399.9) & (times <= 600.1)].mean() == pytest.approx(
        -1.96, abs=0.02
    )
    t, runs, p, _ = mne.stats.permutation_cluster_1samp_test(differences, seed=0, verbose="warning")
    np.testing.assert_allclose(cz["t"], t, atol=1e-4)
    theirs, best = times[runs[p.argmin()]], clusters.iloc[0]
    assert best["significant"] and best["sign"] == -1 and np.isnan(best["p_items"])
    assert best["start_ms"] < theirs.mean() < best["end_ms"]
    assert "over 26 participants (averages have no items)" in said
