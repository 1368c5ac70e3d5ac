"""One small study with something in every workspace, and with text that could pass for code."""

import re
import shutil
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from bert_making import ITEMS, ROLES
from brain_making import SOURCES, sensor_study
from influence_making import PEOPLE, influence_study, trials
from lstm_making import (
    NUMBER_UNIT,
    RECENT_UNIT,
    SUBJECT_UNIT,
    nounpp_items,
    torch_run,
    wired_network,
)
from making import IDS, SIZES, command, refusal
from PIL import Image
from scipy.stats import binomtest, spearmanr

from syntrace.analysis.analyses.agreement.steps import CURVE, RANDOM_GROUPS, SWEEP
from syntrace.analysis.analyses.bert.constraints import plain_measure
from syntrace.analysis.analyses.bert.state import BertState
from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.lstm.state import LstmState, RandomGroupSettings
from syntrace.analysis.analyses.measures.control import ControlMeasure
from syntrace.analysis.analyses.measures.depth import DepthMeasure
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.analyses.power.settings import PowerSettings
from syntrace.analysis.analyses.tree_depth.step import SYNTAX
from syntrace.analysis.core.errors import Cancelled
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.group_settings import GroupSettings, ItemSettings
from syntrace.analysis.effects.searchlight_settings import SearchlightSettings
from syntrace.analysis.models.lstm.network import write_network
from syntrace.analysis.models.transformer.depth_table import every_stop, prefixes_at
from syntrace.analysis.models.transformer.prefix_cache import PrefixCache
from syntrace.analysis.models.transformer.source import BertSource
from syntrace.analysis.plots import drawing
from syntrace.analysis.recordings.choices import Cut
from syntrace.analysis.report import page
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.stats.correlation import CorrelationSettings
from syntrace.analysis.stimuli.constraints.continuations import Shares
from syntrace.analysis.stimuli.grammar import default_grammar, generate_trees
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.sets import AgreementSet, TreeSet
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.status import study_status

MEASURE = r"=1+$\bad{$ <b>/../x"
CONDITIONS = (r"_<i>$\oops$", "=A1")
SENTENCE = "=SUM(A1) <script>alert(1)</script> found in the park was $5 or $6."
PINNED = (NUMBER_UNIT, RECENT_UNIT)
SMALL_PLAN = {"start_ms": 0, "end_ms": 10, "epoch_ms": 10, "fit": 0, "items": 8}
SMALL_PLAN |= {"fewest": 5, "most": 6, "studies": 3}


class Page(HTMLParser):
    def __init__(self, out):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed((out / "report.html").read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def table(out, pattern):
    [path] = (out / "tables").glob(f"*{pattern}.tsv")
    return pd.read_csv(path, sep="\t")


def texts(out, pattern):
    [path] = (out / "figures").glob(f"*{pattern}.svg")
    return [node.text for node in ElementTree.parse(path).findall(".//{*}text")]


def stored(folder, step, measure=""):
    [task] = study_status(folder, folder.load(), Progress()).tasks(step, measure)
    return folder.results.read(task.key, task.step.result)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = StudyFolder(tmp_path_factory.mktemp("study"))
    study, model = influence_study(folder.path), folder.path / "wired.safetensors"
    write_network(model, wired_network(), {})
    sentences = [SENTENCE, *(item.sentence for item in ITEMS), "The cat seen in the yard was ill."]
    items = [
        replace(item, sentence=sentence, roles=ITEMS[0].roles, condition=CONDITIONS[at % 2])
        for at, (item, sentence) in enumerate(zip(study.items.items, sentences, strict=True))
    ]
    trees = generate_trees(default_grammar(), count=12, per_cell=0, seed=0, progress=Progress())
    groups = RandomGroupSettings(groups=9)
    study = study.edited(
        description="<img src=x>",
        items=ItemTable(
            (*items, replace(items[1], id="spare", included=False)), (MEASURE, "weight")
        ),
        tested=(MEASURE, "weight"),
        group=GroupSettings(permutations=100),
        item_test=ItemSettings(shuffles=21),
        depth_measures=[DepthMeasure(kind="word", word="V1", layer=3)],
        word_measures=[ControlMeasure(role="V1"), LstmMeasure(kind="layer", layer=1, role="SN")],
        power=PowerSettings(measure=MEASURE, **SMALL_PLAN),
        bert=BertState(correlation=CorrelationSettings(permutations=99)),
        lstm=LstmState(model=model, ablated=(NUMBER_UNIT,), pinned=PINNED, random_groups=groups),
        agreement=AgreementSet(tuple(nounpp_items())),
        trees=TreeSet(trees.sentences),
        wanted=[
            "influence",
            "simulated power",
            *(step.name for step in (SWEEP, CURVE, RANDOM_GROUPS, SYNTAX)),
        ],
    )
    folder.save(study)
    probes, random = study.bert_source.probes(), np.random.default_rng(0)
    prefixes = prefixes_at(items, every_stop(ROLES))
    depths = {words: random.random((len(probes.maps), len(words))) for words in prefixes}
    PrefixCache(folder.results.cache, probes).write(depths)
    for trial in list(folder.path.rglob("*-lh.stc")):
        trial.with_name(trial.name.replace("lh.stc", "SIMULATED.txt")).touch()
    run_study(folder, study, 1, Progress(), RunLog())
    return StudyFolder(folder.path)


@pytest.fixture(scope="module")
def out(folder, tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    with pytest.MonkeyPatch.context() as patch:  # for speed; the test of sensors has all of it
        patch.setattr(drawing, "DPI", 40)
        for module in (drawing, page):
            patch.setattr(module, "FORMATS", ("png", "svg"))
        assert command("report", folder.path, "--out", out) == 0
    return out


@pytest.fixture
def undrawn(monkeypatch):
    """For speed, where only the page and the tables matter."""
    monkeypatch.setattr(page, "save_figure", lambda _, stem, __: stem.with_suffix(".png").touch())


def test_the_page_needs_no_other_file_and_its_links_all_lead_somewhere(out):
    addresses = Page(out).addresses
    files = {address for address in addresses if not address.startswith(("data:", "#"))}
    assert files == {path.relative_to(out).as_posix() for path in out.glob("*/*")}
    assert {"#stimuli", "#lstm", "#bert", "#brain", "#planning"} <= set(addresses)
    pictures = list(out.glob("figures/*.png"))
    assert len(pictures) == sum(address.startswith("data:") for address in addresses) == 36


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


def test_the_methods_give_departures_exclusions_and_digests(folder, out):
    departures = {what: rest for what, *rest in table(out, "departures").to_numpy().tolist()}
    assert departures["Searchlight: Patch radius"] == ["20 mm", "10 mm"]
    assert departures["Random groups: Random groups"] == ["9", "1000"]
    assert departures["Influence: Choice of factors"] == ["held-out", "published search"]
    assert "Group test: Vertex threshold p" not in departures
    text, records = Page(out).text, folder.results.records().values()
    assert "1 item unticked: spare." in text
    assert all(record.methods in text for record in records)
    assert all(digest in text for record in records for digest in record.inputs.values())


def test_users_text_stays_text(out):
    read = Page(out)
    assert not read.tags & {"script", "i"}
    assert all(text in read.text for text in (SENTENCE, MEASURE, *CONDITIONS, "<img src=x>"))
    assert set(CONDITIONS) <= set(texts(out, "the-items"))
    assert MEASURE in texts(out, "all-group-tests")
    assert all(re.fullmatch(r"[a-z0-9-]+\.[a-z]+", path.name) for path in out.glob("*/*"))
    assert table(out, "the-items-items").sentence[0] == f"'{SENTENCE}"
    for path in out.glob("tables/*"):
        assert not re.search(r'(^|\t)"?=', path.read_text("utf-8"), re.MULTILINE)


def test_just_the_figures_and_tables_of_simulated_data_are_marked(out):
    figures = sorted(out.glob("figures/*.svg"))
    marked = [f.stem[:2] for f in figures if "Simulated data" in texts(out, f.stem)]
    [first] = (at for at, f in enumerate(figures) if "all-group-tests" in f.stem)
    assert marked == [f.stem[:2] for f in figures[first:] if "model-rdms" not in f.stem]
    for path in out.glob("tables/[0-9]*"):
        mark = set(table(out, path.stem).get("data", ()))
        assert mark == ({"simulated"} if path.stem[:2] in marked else set())


def test_stale_results_are_left_out_and_listed_and_their_files_go(folder, out, tmp_path, undrawn):
    again, study = shutil.copytree(out, tmp_path / "again"), folder.load()
    (again / "figures" / "mine.png").touch()
    items = [
        replace(i, values=(i.values[0], f"{i.values[1]}.{i.id[1:]}"))
        for i in study.items.items[:-1]
    ]
    study = study.edited(
        items=ItemTable(tuple(items), study.items.user_columns),
        lstm=study.lstm.edited(ablated=(1, 2)),
    )
    assert page.write_report(folder, study, again, Progress()).left_out == 4
    left = table(again, "left-out").set_index("result")
    assert set(left.state) == {"stale"}
    assert left.reason["Group test: weight"] == "the measure changed"
    assert "the units switched off changed" in Page(again).text
    assert not re.search(
        "[0-9]-(weight[.-][^o]|region-weight|two-effects|directed|a-group)",
        " ".join(p.name for p in again.glob("*/*")),
    )
    assert (again / "figures" / "mine.png").exists()
    tests = table(again, "all-group-tests-tests")
    assert tests.loc[1, ["p", "corrected_p", "start_ms", "significant_clusters"]].isna().all()
    assert tests.corrected_p[0] == 2 * tests.p[0]
    assert table(again, "bad-b-x-clusters").corrected_p[0] == tests.corrected_p[0]


def test_bert_is_never_loaded_and_results_with_no_figure_are_listed(
    folder, tmp_path, undrawn, monkeypatch
):
    monkeypatch.setattr(BertSource, "reader", lambda *_: pytest.fail("BERT was loaded"))
    copy = StudyFolder(shutil.copytree(folder.path, tmp_path / "copy"))
    for path in copy.results.cache.glob("depths-*"):
        path.unlink()
    study = copy.load()
    page.write_report(copy, study.edited(recordings=study.recordings[:1]), tmp_path, Progress())
    text = Page(tmp_path).text
    assert "BERT has yet to read these sentences" in text
    assert "Searchlight: weight, 1 participant. Patterns of the sources within 20 mm" in text
    page.write_report(copy, study.edited(depth_measures=()), tmp_path, Progress())
    assert "Parse depths were read" in text
    assert "Parse depths were read" not in Page(tmp_path).text


def test_a_cancelled_report_leaves_the_earlier_one_whole(folder, out, undrawn):
    before = {path: path.stat().st_mtime_ns for path in out.rglob("*")}
    progress = Progress(lambda bar: bar.fraction > 0.5 and bar.cancel())
    with pytest.raises(Cancelled):
        page.write_report(folder, folder.load(), out, progress)
    assert {path: path.stat().st_mtime_ns for path in out.rglob("*")} == before


def test_sensors_get_a_scalp_map_fit_for_print(tmp_path, monkeypatch):
    def save(exhibit, stem, progress):  # for speed, just the one
        stem.with_suffix(".png").touch()
        if exhibit.title == "size":
            drawing.save_figure(exhibit, stem, progress)

    monkeypatch.setattr(page, "save_figure", save)
    folder, study = StudyFolder(tmp_path), sensor_study(tmp_path)
    study = study.edited(searchlight=study.searchlight.model_copy(update={"radius_mm": 50.0}))
    run_study(folder, study, 1, Progress(), RunLog())
    page.write_report(folder, study, tmp_path / "out", Progress())
    assert "Sensor t-mass" in texts(tmp_path / "out", "03-size")
    assert (tmp_path / "out/figures/03-size.pdf").read_bytes().startswith(b"%PDF")
    with Image.open(tmp_path / "out/figures/03-size.png") as picture:
        assert round(picture.info["dpi"][0]) == 300


def test_the_methods_say_only_what_was_done_to_the_recordings(tmp_path, undrawn):
    folder, study = StudyFolder(tmp_path), sensor_study(tmp_path)
    (unused := tmp_path / "p-inv.fif").touch()
    cut = Cut(start_ms=0, end_ms=100, baseline_ms=0)
    study = study.edited(
        recordings=[study.recordings[0].changed(cut=cut, inverse=unused)],
        searchlight=SearchlightSettings(radius_mm=50, radius_ms=10, start_ms=0, end_ms=600),
    )
    run_study(folder, study, 1, Progress(), RunLog())
    page.write_report(folder, study, tmp_path / "out", Progress())
    assert "with 32 sensors at 100 Hz, cut from longer trials (" in Page(tmp_path / "out").text
    assert "Period" not in table(tmp_path / "out", "departures").what.tolist()


def test_the_methods_say_which_constraints_came_from_continuations(folder, out, tmp_path, undrawn):
    study = folder.load().edited(tested=(), wanted=[], agreement=AgreementSet())
    shares = [Shares(id=item, direct_object=(1 + at) / 20) for at, item in enumerate(IDS)]
    study = study.edited(bert=study.bert.edited(shares=shares))
    page.write_report(folder, study, tmp_path, Progress())
    assert "Transitivity (continuations)" in table(tmp_path, "constraints-by-condition-items")
    assert "from continuations of the sentences" in Page(tmp_path).text
    assert "from continuations of the sentences" not in Page(out).text


def test_a_place_that_cannot_be_written_is_refused(folder, tmp_path, capsys):
    (tmp_path / "file").touch()
    message = refusal(capsys, "report", folder.path, "--out", tmp_path / "file")
    assert "could not be written" in message


def test_a_measure_of_one_word_has_its_table(folder, out):
    lengths = table(out, "word-length-of-v1-values").set_index("id")["value"]
    item = folder.load().items.items[1]
    assert lengths[item.id] == len(item.words[2])
