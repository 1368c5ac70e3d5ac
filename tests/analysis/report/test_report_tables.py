"""The report's tables hold the stored results, or what follows from them."""

import numpy as np
import pytest
from brain_making import SOURCES
from influence_making import PEOPLE, trials
from lstm_making import (
    NUMBER_UNIT,
    RECENT_UNIT,
    SUBJECT_UNIT,
    nounpp_items,
    torch_run,
    wired_network,
)
from making import IDS, SIZES
from report_making import CONDITIONS, MEASURE, Page, stored, table
from scipy.stats import binomtest, spearmanr

from syntrace.analysis.analyses.bert.constraints import plain_measure
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.report import page
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.study.status import study_status


def test_the_brain_tables_equal_the_stored_results(folder, out):
    group = stored(folder, "group", MEASURE)
    clusters = table(out, "bad-b-x-clusters")
    assert clusters.p.tolist() == group.p.tolist()
    assert clusters.mass.tolist() == group.masses.tolist()
    assert clusters.p_items.tolist() == group.p_items.tolist()
    assert clusters.p_participants.tolist() == group.p_participants.tolist()
    assert clusters.significant.tolist() == (group.p < 0.05).tolist()
    whole = group.masses[group.p < 0.05].sum()
    for part in ("mass-over-time", "vertex-mass"):
        assert table(out, f"bad-b-x-{part}").t_mass.sum() == pytest.approx(whole, rel=1e-5)
    tests = table(out, "all-group-tests-tests")
    assert tests.p.tolist() == [group.p[0], stored(folder, "group", "weight").p[0]]
    assert tests.corrected_p.min() == 2 * tests.p.min()
    influence = stored(folder, "influence")
    for link in table(out, "calibrated-links").to_dict("records"):
        ends = tuple(influence.names.index(link[end]) for end in ("from", "to"))
        assert link["q"] == influence.under("calibrated").q[ends]


def test_the_lstm_tables_equal_the_stored_results(folder, out):
    for step, name, field in (
        ("sweep", "sweep", "accuracy"),
        ("cumulative", "top-units-curve", "accuracy"),
        ("random groups", "random-groups-tests", "p"),
        ("tree depth", "folds", "r2"),
    ):
        wanted = getattr(stored(folder, step), field).ravel()
        np.testing.assert_array_equal(table(out, name)[field], wanted)


def test_the_bert_tables_follow_from_the_stored_measure(folder, out):
    measure = stored(folder, "depth", "V1 depth at MV, layer 3")
    points = table(out, "trajectories-layer-3-items").query("heard == 'MV'").set_index("id")
    assert points.loc[measure.ids, "V1 depth"].tolist() == measure.values.tolist()
    assert table(out, "layer-3-values").value.tolist() == measure.values.tolist()
    first = points[points.condition == CONDITIONS[0]].iloc[:, -3:].to_numpy()
    cosines = first @ [2, 1, 2] / 3 / np.linalg.norm(first, axis=1)
    means = table(out, "means").query("landmark == 'Passive' and heard == 'MV'")
    assert means["mean"].iloc[0] == pytest.approx(1 - cosines.mean())
    variable = "Transitivity (counts)"
    counts = plain_measure(folder.load(), variable)
    rho = spearmanr(measure.values, [counts[i] for i in measure.ids], nan_policy="omit").statistic
    found = table(out, "layer-3-all").set_index(["measure", "heard", "layer", "variable"])
    assert found.rho["V1 depth", "MV", 3, variable] == pytest.approx(rho)


def test_the_traces_are_torchs_with_and_without_the_units_switched_off(folder, out):
    warm_up, traces = folder.load().lstm.source.warm_up, table(out, "units-22-27-traces")
    items = [item for item in nounpp_items() if item.condition == "singular_plural"]
    for off in ((), (NUMBER_UNIT,)):
        runs = [torch_run(wired_network(), [*warm_up, *i.context, i.correct], off) for i in items]
        cells = np.array([cell[len(warm_up) :, RECENT_UNIT - 1] for _, _, cell in runs])
        own = traces[traces.switched_off.notna() == bool(off)].query(
            f"unit == {RECENT_UNIT} and signal == 'cell' and condition == 'singular_plural'"
        )
        np.testing.assert_allclose(own["mean"], cells.mean(axis=0), atol=1e-5)
        np.testing.assert_allclose(own.sd, cells.std(axis=0, ddof=1), atol=1e-4)


def test_decoding_agreement_and_weights_find_what_was_wired(out):
    auc = table(out, "across-time-maps").set_index(["units", "trained_at", "tested_at"]).auc
    assert (auc[f"Unit {NUMBER_UNIT}", 2, 5], auc[f"Unit {RECENT_UNIT}", 2, 5]) == (1, 0)
    assert table(out, "across-time-each-unit").unit[0] == NUMBER_UNIT
    assert table(out, "by-condition-accuracy").accuracy.tolist() == [1, 1, 1, 1, 1, 0, 0, 1]
    gates = table(out, "units-22-27-weights").set_index(["unit", "gate", "sender"]).weight
    assert [gates[NUMBER_UNIT, gate, SUBJECT_UNIT] for gate in ("input", "forget")] == [16, -16]
    network, verbs = wired_network(), table(out, "verbs-weights").set_index(["unit", "verb"])
    wanted = network.output_weights[network.words.index("greet"), NUMBER_UNIT - 17]
    assert verbs.loc[NUMBER_UNIT, "greet"].tolist() == ["plural", pytest.approx(wanted)]


def test_with_no_unit_pinned_the_sweeps_are_shown_and_said_to_be(folder, tmp_path, undrawn):
    study = folder.load().edited(tested=(), wanted=["sweep"], items=ItemTable())
    lstm = study.lstm.edited(pinned=(), ablated=())
    page.write_report(folder, study.edited(lstm=lstm), tmp_path, Progress())
    found = stored(folder, "sweep").number_units
    assert table(tmp_path, "gates-and-states*").unit.unique().tolist() == found
    assert "No unit is pinned, so the units are the sweep's" in Page(tmp_path).text
    page.write_report(folder, study.edited(lstm=lstm, wanted=[]), tmp_path, Progress())
    assert "LSTM traces: no unit is pinned" in Page(tmp_path).text
    assert set(table(tmp_path, "across-time-maps").units) == {"All units"}


def test_the_rdms_follow_from_the_trials(folder, out):
    clusters = [table(out, f"{name}-clusters").iloc[0] for name in ("bad-b-x", "weight")]
    peak = min(clusters, key=lambda cluster: (cluster.p, -cluster.mass))
    patch = fsaverage().within(np.array([peak.peak_vertex]), 20).toarray()[0, SOURCES] > 0
    [sample] = np.flatnonzero(stored(folder, "group", MEASURE).times_ms == peak.peak_ms)
    mean = np.mean([1 - np.corrcoef(trials(n)[:, patch, sample]) for n in range(PEOPLE)], axis=0)
    pairs = table(out, "rdms-at-the-peak*")
    one, other = ([IDS.index(item) for item in pairs[end]] for end in ("id", "other_id"))
    np.testing.assert_allclose(pairs.data_rdm, mean[one, other], atol=1e-5)
    models = table(out, "model-rdms-pairs")
    np.testing.assert_allclose(models.iloc[:, 2], abs(SIZES[one] - SIZES[other]), atol=1e-5)
    rho = spearmanr(models.iloc[:, 2], models.weight).statistic
    assert table(out, "model-rdms-correlations").rho[0] == pytest.approx(rho)


def test_the_region_the_overlap_and_the_power_follow_from_the_stored_results(folder, out):
    region = table(out, "-weight-regions").region[0]
    rows = [fsaverage().region(source) == region for source in SOURCES]
    tasks = study_status(folder, folder.load(), Progress()).tasks("rsa", "weight")
    fits = np.array([folder.results.read(t.key, t.step.result).values[rows].mean(0) for t in tasks])
    np.testing.assert_allclose(table(out, "region-weight-courses")["mean"], fits.mean(0), atol=1e-6)
    peak = fits[:, fits.mean(0).argmax()]
    assert f"Cohen's d is {peak.mean() / peak.std(ddof=1):.2f} at the peak" in Page(out).text
    groups = [stored(folder, "group", name) for name in (MEASURE, "weight")]
    one, other = (np.isin(group.labels, group.significant) for group in groups)
    counts = table(out, "overlap-counts").groupby("effect").sources.agg(list)
    assert counts.tolist() == [own.sum(axis=0).tolist() for own in (one, other, one & other)]
    power, curve = stored(folder, "simulated power"), table(out, "false-positives*curve")
    for hits, high in zip(power.anywhere.sum(axis=0), curve.any_cluster_high, strict=True):
        assert high == pytest.approx(binomtest(hits, 3).proportion_ci().high)
    assert Page(out).text.count("Power was estimated from 3 simulated studies") == 1


def test_a_measure_of_one_word_has_its_table(folder, out):
    lengths = table(out, "word-length-of-v1-values").set_index("id")["value"]
    item = folder.load().items.items[1]
    assert lengths[item.id] == len(item.words[2])
