"""Averages and intervals against MNE, SciPy and pandas."""

import mne
import numpy as np
import pandas as pd
import pytest
from erp_making import erp_people
from numpy.testing import assert_allclose
from people_making import saved
from scipy import stats

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.erp.levels import bin_ends
from syntrace.analysis.analyses.erp.live import erp_figure
from syntrace.analysis.analyses.erp.state import ErpChoices
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.example.real import REAL_EXAMPLES
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.trial_tables import participants_of
from syntrace.analysis.report.page import gather
from syntrace.analysis.scripting.results import parts_of
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.snapshot import Snapshot

ENDS = ["interval_low", "interval_high"]


@pytest.fixture(scope="module")
def group(tmp_path_factory):
    return erp_people(tmp_path_factory.mktemp("erps"))


def shot(folder, recordings, **settings):
    (home := StudyFolder(folder / "study")).save(study := Study(recordings=recordings, **settings))
    return Snapshot(home, study)


def result(snapshot, name="erps", **choices):
    return parts_of(snapshot, Address(name, choices=choices or None))


def wave(found, name):
    return found["waves"].set_index("wave").loc[name]


def at_cz(epochs):
    return 1e6 * epochs.get_data("Cz")[:, 0]


def assert_interval(rows, test):
    assert_allclose(rows[ENDS].astype(float).T, test.confidence_interval(), atol=1e-4)


def test_by_default_it_is_mnes_grand_average_with_a_paired_interval_at_cz(group, tmp_path):
    found, channels = result(shot(tmp_path, group[0])), group[1][0].ch_names
    table, each = found["channels"].set_index(["wave", "channel"]).sort_index(), {}
    for kind in ("odd", "even"):
        averages = [own[f"kind == '{kind}'"].average() for own in group[1]]
        ours = [table.loc[kind, name]["mean"] for name in channels]
        assert_allclose(ours, 1e6 * mne.grand_average(averages).data, atol=1e-5)
        each[kind] = 1e6 * np.array([own.get_data("Cz")[0] for own in averages])
    assert_interval(wave(found, "odd − even"), stats.ttest_rel(each["odd"], each["even"]))
    mean = (each["odd"] - each["even"])[:, 20:31].mean()
    assert found["means"]["mean"].iloc[-1] == pytest.approx(mean, abs=1e-5)
    assert found["summary"].startswith("odd − even at Cz, 300 to 500 ms: −")


def test_one_unticked_person_has_an_interval_over_their_trials(group, tmp_path):
    found = result(shot(tmp_path, group[0], excluded=("p2",)), participant="p2")
    odd, even = (at_cz(group[1][2][f"kind == '{kind}'"]) for kind in ("odd", "even"))
    assert_interval(wave(found, "odd − even"), stats.ttest_ind(odd, even, equal_var=False))
    assert "over the trials of p2" in found["summary"]


def test_groups_are_not_paired_and_channels_are_averaged_first(group, tmp_path):
    covariates = {"age": {"p0": "old", "p1": "young", "p2": "old", "p3": "young"}}
    snapshot = shot(tmp_path, group[0], covariates=covariates)
    found = result(snapshot, by="age", difference=["old", "young"], channels=["Fz", "Pz"])
    each = 1e6 * np.array([own.get_data(["Fz", "Pz"]).mean((0, 1)) for own in group[1]])
    test = stats.ttest_ind(each[::2], each[1::2], equal_var=False)
    assert_interval(wave(found, "old − young"), test)


def test_someone_who_lacks_a_condition_is_named_and_not_in_the_difference(group, tmp_path):
    lacking = saved(tmp_path, "p3", group[1][3]["kind == 'even'"])
    found = result(shot(tmp_path, (*group[0][:3], lacking)))
    three = result(shot(tmp_path / "less", group[0], excluded=("p3",)))
    pd.testing.assert_frame_equal(wave(found, "odd − even"), wave(three, "odd − even"))
    assert found["means"]["participants"].tolist() == [4, 3, 3]
    assert "p3: no trial of odd." in found["notes"]


def test_a_table_of_one_value_gets_means_in_the_bins_that_pandas_makes(tmp_path):
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"who": np.repeat(["a", "b", "c"], 40), "size": random.random(120)})
    rows = rows.assign(n400=random.normal(size=120)).round(5)
    rows.to_csv(path := tmp_path / "trials.csv", index=False)
    layout = {"participant_column": "who", "value_columns": ["n400"]}
    people = participants_of([Recording(participant="", path=path, table=layout)], Progress())
    snapshot = shot(tmp_path, tuple(people))
    true = rows.groupby([pd.qcut(rows["size"], 4, labels=False), "who"])["n400"].mean().unstack()
    means = result(snapshot, by="size", bins=4)["means"]
    assert_allclose(means["mean"][:4], true.mean(axis=1), atol=1e-5)
    assert_interval(means.iloc[4], stats.ttest_rel(true.loc[3], true.loc[0]))
    plot = erp_figure(snapshot, view="waves", choices=ErpChoices(by="size", bins=4))
    assert_allclose(plot.all_axes[0].marks[-1].y, true.mean(axis=1), atol=1e-5)


def test_a_table_of_one_channel_over_time_keeps_its_unit_and_values(tmp_path):
    times = ["-0.1", "0", "0.1", "0.2", "0.3", "0.4", "0.5"]
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(24, 7)).round(4), columns=times)
    rows["who"], rows["kind"] = np.repeat([*"abc"], [6, 8, 10]), ["odd", "even", "even"] * 8
    rows.to_csv(path := tmp_path / "trials.csv", index=False)
    study = api.Study(tmp_path / "study", create=True)
    study.add_trial_table(path, participant_column="who", unit="mV")
    found, each = study.result("erps"), rows.groupby(["kind", "who"]).mean()
    for kind in ("odd", "even"):
        assert_allclose(wave(found, kind)["mean"], each.loc[kind].mean(), atol=1e-6)
    assert_allclose(wave(found, "odd")["time_ms"], np.arange(-100, 501, 100), atol=1e-6)
    assert_interval(wave(found, "odd − even"), stats.ttest_rel(each.loc["odd"], each.loc["even"]))
    late = (each.loc["odd"] - each.loc["even"])[times[4:]].mean(axis=None)
    assert found["means"]["mean"].iloc[-1] == pytest.approx(late, abs=1e-6)
    assert {*found["channels"]["unit"]} == {"mV"} and " mV" in found["summary"]
    trials = study.result("single trials", choices={"sort_by": ""})["trials"]
    assert_allclose(
        trials.sort_values(["participant", "trial"]).iloc[:, -7:], rows[times], atol=1e-6
    )


def test_gradiometers_are_averaged_in_ft_per_cm_apart_from_magnetometers(tmp_path):
    info, study = mne.channels.read_meg_canonical_info("neuromag"), api.Study(tmp_path, create=True)
    info, random, each = mne.pick_info(info, range(30)), np.random.default_rng(0), []
    grads, odd = mne.pick_types(info, meg="grad"), np.arange(9) % 3 == 0
    for name in "abc":
        data = random.normal(size=(9, len(info.ch_names), 5))  # in fT/cm, which is 1e-13 T/m
        data[:, grads[7]] += 5
        metadata = pd.DataFrame({"kind": np.where(odd, "odd", "even")})
        epochs = mne.EpochsArray(1e-13 * data, info, metadata=metadata)
        study.add_recording(
            name, saved(tmp_path, name, epochs).path, space="sensors", channels="grad"
        )
        each.append([data[own][:, grads].mean(axis=0) for own in (odd, ~odd)])
    found, names = study.result("erps"), [info.ch_names[row] for row in grads]
    table, each = found["channels"].set_index(["wave", "channel"]).sort_index(), np.array(each)
    assert {*found["channels"]["channel"]} == {*names} and {*table["unit"]} == {"fT/cm"}
    for at, kind in enumerate(("odd", "even")):
        ours = [table.loc[kind, name]["mean"] for name in names]
        assert_allclose(ours, each[:, at].mean(axis=0), atol=1e-5)
    assert_interval(wave(found, "odd − even"), stats.ttest_rel(each[:, 0, 7], each[:, 1, 7]))
    assert f"at {names[7]}," in found["summary"] and " fT/cm" in found["summary"]


def test_bins_hold_every_value_once_whatever_the_ties():
    random = np.random.default_rng(0)
    for _ in range(200):
        values = np.minimum(random.integers(0, 30, 40), random.integers(8, 30))
        lows, highs = bin_ends(values, count := random.integers(2, 9))
        inside = (values[:, None] >= lows) & (values[:, None] <= highs)
        assert 2 <= len(lows) <= count
        assert (inside.sum(axis=1) == 1).all()
        assert inside.any(axis=0).all()


def test_single_trials_keep_their_own_values_when_sorted(group, tmp_path):
    snapshot = shot(tmp_path, group[0])
    trials = result(snapshot, "single trials", sort_by="cloze")["trials"]
    cloze = np.concatenate([own.metadata["cloze"] for own in group[1]])
    true = np.concatenate([*map(at_cz, group[1])])[cloze.argsort(kind="stable")]
    assert_allclose(trials["sorted_by"], np.sort(cloze))
    assert_allclose(trials.iloc[:, 4:], true, atol=1e-5)
    [image] = erp_figure(snapshot, view="trials", choices=ErpChoices(trials_per_row=1000)).parts
    odd = np.concatenate([at_cz(own["kind == 'odd'"]) for own in group[1]])
    assert image.down.labels == ["even", "odd"]
    assert_allclose(image.values[1], odd.mean(axis=0), atol=1e-5)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"channels": ["Xz"]}, 'Not everyone has "Xz"'),
        ({"by": "colour"}, "No predictor is named"),
        ({"difference": ["odd", "rare"]}, 'no level "rare"'),
        ({"period_ms": [900, 950]}, "holds no sample"),
        ({"participant": "nobody"}, "No participant"),
    ],
)
def test_a_script_is_refused_what_a_saved_choice_falls_back_from(group, tmp_path, choices, message):
    snapshot = shot(tmp_path, group[0], erp=choices)
    with pytest.raises(InputError, match=message):
        result(snapshot, **choices)
    assert result(snapshot)["summary"].startswith("odd − even at Cz, 300 to 500 ms")


def test_the_report_shows_the_group_whoever_was_last_looked_at(group, tmp_path):
    snapshot = shot(tmp_path, group[0], erp={"participant": "p1"})
    sections = gather(snapshot.folder.results, snapshot.standing, Progress())
    [brain] = (each for each in sections if each.name == "Brain")
    assert [each.title for each in brain.exhibits] == ["Grand averages by kind: 4 participants"]
    assert any("paired t" in text for text in brain.methods)


def test_the_textbooks_n400(shared_data, tmp_path):
    study = REAL_EXAMPLES[1].study_of(sorted((shared_data / "n400-averages").glob("*.fif")))
    found = result(shot(tmp_path, study.recordings), period_ms=[400, 600])
    assert found["summary"].startswith("Violation − Control at Cz, 400 to 600 ms: −1.96 µV")
