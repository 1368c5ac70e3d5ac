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
from brain_making import sensor_study
from influence_making import influence_study
from lstm_making import NUMBER_UNIT, nounpp_items, wired_network
from making import command, refusal
from PIL import Image
from scipy.stats import spearmanr

from syntrace.analysis.bert.depth_table import every_stop, prefixes_at
from syntrace.analysis.bert.prefix_cache import PrefixCache
from syntrace.analysis.correlation import CorrelationSettings
from syntrace.analysis.errors import Cancelled
from syntrace.analysis.lstm.network import write_network
from syntrace.analysis.progress import Progress
from syntrace.analysis.report import drawing, page
from syntrace.analysis.steps.bert_source import BertSource
from syntrace.analysis.steps.control_measure import ControlMeasure
from syntrace.analysis.steps.depth import DepthMeasure
from syntrace.analysis.steps.group import GroupSettings
from syntrace.analysis.steps.item_test import ItemSettings
from syntrace.analysis.steps.lstm import RandomGroupSettings
from syntrace.analysis.stimuli.grammar import default_grammar, generate_trees
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.sets import AgreementSet, TreeSet
from syntrace.analysis.study.bert_state import BertState
from syntrace.analysis.study.constraints import plain_measure
from syntrace.analysis.study.folder import StudyFolder
from syntrace.analysis.study.lstm_plan import LSTM_STEPS
from syntrace.analysis.study.lstm_state import LstmState
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.survey import survey_study

MEASURE = r"=1+$\bad{$ <b>/../x"
CONDITIONS = (r"_<i>$\oops$", "=A1")
SENTENCE = "=SUM(A1) <script>alert(1)</script> found in the park was $5 or $6."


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
    [task] = survey_study(folder, folder.load(), Progress()).tasks(step, measure)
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
        item_tested=[(MEASURE, "")],
        item_test=ItemSettings(shuffles=21),
        depth_measures=[DepthMeasure(kind="word", word="V1", layer=3)],
        word_measures=[ControlMeasure(role="V1")],
        bert=BertState(correlation=CorrelationSettings(permutations=99)),
        lstm=LstmState(model=model, ablated=(NUMBER_UNIT,), random_groups=groups),
        agreement=AgreementSet(tuple(nounpp_items())),
        trees=TreeSet(trees.sentences),
        wanted=["influence", *(step.name for step in LSTM_STEPS)],
    )
    folder.save(study)
    probes, random = study.bert_source.probes(), np.random.default_rng(0)
    prefixes = prefixes_at(items, every_stop(ROLES))
    depths = {words: random.random((len(probes.maps), len(words))) for words in prefixes}
    PrefixCache(folder.results.cache, probes).write(depths)
    run_study(folder, study, 1, Progress(), RunLog())
    for path in folder.path.glob("results/*/result.json"):
        path.write_text(path.read_text().replace('"simulated": false', '"simulated": true'))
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
    assert {"#stimuli", "#lstm", "#bert", "#brain"} <= set(addresses)
    pictures = list(out.glob("figures/*.png"))
    assert len(pictures) == sum(address.startswith("data:") for address in addresses) == 17


def test_the_brain_tables_equal_the_stored_results(folder, out):
    group, shuffled = stored(folder, "group", MEASURE), stored(folder, "item test", MEASURE)
    clusters = table(out, "bad-b-x-clusters")
    assert clusters.p.tolist() == group.p.tolist()
    assert clusters.mass.tolist() == group.masses.tolist()
    assert clusters.item_p.tolist() == shuffled.p.tolist()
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
        ("cumulative", "curve", "accuracy"),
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
    assert ["Simulated data" in texts(out, f.stem) for f in figures] == [False] * 11 + [True] * 6
    for path in out.glob("tables/1[2-7]-*"):
        assert set(table(out, path.stem).data) == {"simulated"}


def test_stale_results_are_left_out_and_listed_and_their_files_go(folder, out, tmp_path, undrawn):
    again, study = shutil.copytree(out, tmp_path / "again"), folder.load()
    (again / "figures" / "mine.png").touch()
    items = [
        replace(i, values=(i.values[0], f"{i.values[1]}.{i.id[1:]}"))
        for i in study.items.items[:-1]
    ]
    study = study.edited(
        items=ItemTable(tuple(items), study.items.user_columns),
        item_test=ItemSettings(shuffles=22),
        lstm=study.lstm.edited(ablated=(1, 2)),
    )
    assert page.write_report(folder, study, again, Progress()).left_out == 5
    left = table(again, "left-out").set_index("result")
    assert set(left.state) == {"stale"}
    assert left.reason["Group test: weight"] == "the measure changed"
    assert "the units switched off changed" in Page(again).text
    assert not re.search(
        "[0-9]-(weight|item-test|directed|a-group)", " ".join(p.name for p in again.glob("*/*"))
    )
    assert (again / "figures" / "mine.png").exists()
    tests = table(again, "all-group-tests-tests")
    assert tests.loc[1, ["p", "corrected_p", "start_ms", "significant_clusters"]].isna().all()
    assert tests.corrected_p[0] == 2 * tests.p[0]
    assert tests.item_p.isna().all()
    assert "item_p" not in table(again, "bad-b-x-clusters")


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


def test_a_cancelled_report_leaves_the_earlier_one_whole(folder, out, undrawn):
    before = {path: path.stat().st_mtime_ns for path in out.rglob("*")}
    progress = Progress(lambda bar: bar.fraction > 0.5 and bar.cancel())
    with pytest.raises(Cancelled):
        page.write_report(folder, folder.load(), out, progress)
    assert {path: path.stat().st_mtime_ns for path in out.rglob("*")} == before


def test_sensors_get_a_scalp_map_fit_for_print(tmp_path):
    folder, study = StudyFolder(tmp_path), sensor_study(tmp_path)
    study = study.edited(searchlight=study.searchlight.model_copy(update={"radius_mm": 50.0}))
    run_study(folder, study, 1, Progress(), RunLog())
    page.write_report(folder, study, tmp_path / "out", Progress())
    assert "Sensor t-mass" in texts(tmp_path / "out", "size")
    assert (tmp_path / "out/figures/03-size.pdf").read_bytes().startswith(b"%PDF")
    with Image.open(tmp_path / "out/figures/03-size.png") as picture:
        assert round(picture.info["dpi"][0]) == 300


def test_a_place_that_cannot_be_written_is_refused(folder, tmp_path, capsys):
    (tmp_path / "file").touch()
    message = refusal(capsys, "report", folder.path, "--out", tmp_path / "file")
    assert "could not be written" in message


def test_a_measure_of_one_word_has_its_table(folder, out):
    lengths = table(out, "word-length-of-v1-values").set_index("id")["value"]
    item = folder.load().items.items[1]
    assert lengths[item.id] == len(item.words[2])
