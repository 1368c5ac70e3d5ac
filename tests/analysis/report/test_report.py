"""The report's page, its files and its methods."""

import re
import shutil
from dataclasses import replace

import pytest
from brain_making import sensor_study
from making import IDS, refusal
from PIL import Image
from report_making import CONDITIONS, MEASURE, SENTENCE, Page, table, texts

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.core.errors import Cancelled
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.source import BertSource
from syntrace.analysis.plots.matplotlib_renderer import save_plot
from syntrace.analysis.recordings.choices import Cut
from syntrace.analysis.report import page
from syntrace.analysis.stimuli.constraints.continuations import Shares
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.study.runner import RunLog, run_study


def test_the_page_needs_no_other_file_and_its_links_all_lead_somewhere(out):
    addresses = Page(out).addresses
    files = {address for address in addresses if not address.startswith(("data:", "#"))}
    assert files == {path.relative_to(out).as_posix() for path in out.glob("*/*")}
    assert {"#stimuli", "#lstm", "#bert", "#brain", "#planning"} <= set(addresses)
    pictures = list(out.glob("figures/*.png"))
    assert len(pictures) == sum(address.startswith("data:") for address in addresses) == 36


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
    [first] = (at for at, f in enumerate(figures) if "the-items" in f.stem)
    [brain] = (at for at, f in enumerate(figures) if f.stem[3:] == "1-bad-b-x")
    of_models = ("model-rdms", "without-each-unit", "tree-depth", "distance")
    simulated = (*figures[:first], *figures[brain:])
    assert marked == [f.stem[:2] for f in simulated if not any(n in f.stem for n in of_models)]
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
    def save(plot, paths, *rest):  # for speed, just the one
        paths[0].touch()
        if paths[0].stem == "01-size":
            save_plot(plot, paths, *rest)

    monkeypatch.setattr(page, "save_plot", save)
    folder, study = StudyFolder(tmp_path), sensor_study(tmp_path)
    study = study.edited(searchlight=study.searchlight.model_copy(update={"radius_mm": 50.0}))
    run_study(folder, study, 1, Progress(), RunLog())
    page.write_report(folder, study, tmp_path / "out", Progress())
    assert "Sensor t-mass" in texts(tmp_path / "out", "01-size")
    assert (tmp_path / "out/figures/01-size.pdf").read_bytes().startswith(b"%PDF")
    with Image.open(tmp_path / "out/figures/01-size.png") as picture:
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
