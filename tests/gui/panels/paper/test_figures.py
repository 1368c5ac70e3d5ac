"""Plots collected into figures, which follow the results."""

import re
import shutil

import numpy as np
import pytest
from brain_making import two_epoch_study
from driving import WindowHands
from making import ICO3, write_map
from PySide6.QtWidgets import QApplication
from seeing import assert_can_be_collected

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.reference import Reference
from syntrace.analysis.study.figures import FigurePanel, PaperFigure
from syntrace.analysis.study.rebuilding import rebuild_panel
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.gui.export_dialog import ExportDialog
from syntrace.gui.plot_commands import Enlarged

EFFECT = {"measure": "size", "epoch": "MV"}
CLUSTERS = Reference(kind="clusters", options={**EFFECT, "numbers": []})


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = StudyFolder(tmp_path_factory.mktemp("finished"))
    folder.save(two_epoch_study(folder.path))
    run_study(folder, folder.load(), 1, Progress(), RunLog())
    return folder


@pytest.fixture
def hands(window, qtbot, choose, finished, tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTRACE_NO_OPENGL", "1")
    hands = WindowHands(window, qtbot)
    choose(shutil.copytree(finished.path, tmp_path / "copy"))
    hands.click(window.start.open)
    hands.settle()
    hands.session.selection.epoch.set("MV")
    hands.settle()
    yield hands
    window.close()


def visit(hands, name):
    hands.session.panel_wanted.emit(name)
    hands.settle()
    return hands.root.panels[name]


def listed(panel):
    return [panel.parts.item(at).text() for at in range(panel.parts.count())]


def test_from_a_cluster_to_a_two_panel_pdf_of_one_column(hands, choose, tmp_path):
    cortex = visit(hands, "Cortex")
    hands.select(cortex.angle, "Lateral")
    hands.add_to_figure(cortex.export)
    hands.add_to_figure(visit(hands, "Time course").plot.export_button, "Figure 1")
    hands.tool("Paper")
    panel = hands.root.panels["Figures"]
    first, second = listed(panel)
    assert re.fullmatch(r"A +size \(MV epoch\): significant clusters, \d+ ms", first)
    hands.click(panel.down)
    hands.settle()
    assert listed(panel) == [f"A{second[1:]}", f"B{first[1:]}"]

    hands.click(panel.export)
    dialog = hands.dialog(ExportDialog)
    hands.select(dialog.form.preset, "One column (85 mm)")
    hands.wait(lambda: dialog.preview.caption.startswith("85 ×"))
    choose(tmp_path / "figure.pdf")
    hands.save_figure(".pdf")
    hands.settle()
    width = re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", (tmp_path / "figure.pdf").read_bytes())[1]
    assert float(width) / 72 * 25.4 == pytest.approx(85)
    [saved] = StudyFolder(hands.session.folder.path).load().figures
    assert (saved.page.width_mm, saved.panels[1].plot.camera.view) == (85, "Lateral")

    hands.click(panel.remove)
    hands.settle()
    assert listed(panel) == [f"A{second[1:]}"]
    hands.click(panel.rename)
    hands.name("<b>Main</b> & more")
    hands.settle()
    assert panel.names.currentText() == "<b>Main</b> & more"
    hands.click(panel.delete)
    hands.settle()
    assert "Add to figure" in panel.empty_text.text()


def test_a_figure_is_withheld_while_stale_and_then_shows_the_new_result(hands, choose, tmp_path):
    def drawing():
        choose(tmp_path / "figure.svg")
        hands.click(panel.export)
        hands.save_figure(".svg")
        hands.settle()
        return (tmp_path / "figure.svg").read_text("utf-8")

    session = hands.session
    hands.add_to_figure(visit(hands, "Time course").plot.export_button)
    panel = visit(hands, "Figures")
    before = drawing()
    session.edit("Drop one", recordings=session.study.recordings[1:-1])
    panel.catch_up()
    assert not panel.export.isEnabled()
    assert panel.preview.image.isNull()
    hands.settle()
    assert re.match("Panel A: .*stale", panel.faults.text())
    assert not panel.export.isEnabled()
    session.run()
    hands.settle()
    assert not panel.faults.text()
    assert drawing() != before


def test_each_plot_is_made_again_with_the_numbers_that_it_shows(hands):
    for name in ("Cluster figure", "Regions", "Time course", "Two effects"):
        assert_can_be_collected(hands.session, visit(hands, name))
    rdms = visit(hands, "RDMs")
    for who in (rdms.participant.itemText(1), "Mean of all"):
        hands.select(rdms.participant, who)
        hands.settle()
        assert rdms.data.plot.parts
        assert_can_be_collected(hands.session, rdms)
    cortex = visit(hands, "Cortex")
    hands.select(cortex.source, cortex.source.itemText(cortex.source.count() - 1))
    assert_can_be_collected(hands.session, course := visit(hands, "Time course"))
    assert course.plot.plot.reference.options["shows"] == "fit"

    menu = visit(hands, "Recordings").grid.export_button.menu()
    menu.aboutToShow.emit()
    [entry] = [each for each in menu.actions() if each.text() == "Add to figure"]
    assert not entry.isEnabled()
    assert "Use Export" in entry.toolTip()


def test_a_map_in_a_figure_has_the_colours_of_the_screen(hands, choose, tmp_path):
    def added(button):
        hands.add_to_figure(button)
        hands.settle()
        snapshot = Snapshot(session.folder, session.study)
        plot, fault = rebuild_panel(snapshot, session.study.figures[-1].panels[0])
        assert not fault
        return plot.maps[0].overlay

    session, cortex = hands.session, visit(hands, "Cortex")
    assert added(cortex.export).limits == cortex.display.limits != session.results.shown.limits

    visit(hands, "Clusters")
    panel = visit(hands, "Cluster figure")
    hands.click(panel.display)
    hands.enter(panel.display.high, 7)
    hands.select(panel.display.colours, "Viridis")
    panel.display.choices.hide()
    hands.settle()
    for overlay in (added(panel.chart.export_button), panel.chart.plot.maps[0].overlay):
        assert (overlay.limits, overlay.colours) == ((0, 7), "Viridis")
    assert (panel.chart.plot.shape, panel.chart.for_paper().shape) == ((2, 3), (3, 2))

    for folder, level in (("one", 1), ("two", 2)):  # files of one name
        (tmp_path / folder).mkdir()
        choose(write_map(tmp_path / folder / "map", np.full((2 * len(ICO3), 2), level)))
        hands.menu("Open a source estimate…")
        hands.settle()
    assert set(added(visit(hands, "Cortex").export).values) == {2}
    assert str(tmp_path) not in session.study.figures[-1].model_dump_json()


def test_a_plot_is_enlarged_and_its_numbers_are_copied(hands):
    chart = visit(hands, "Time course").plot
    hands.command(chart.export_button, "Enlarge")
    large = hands.dialog(Enlarged)
    assert large.chart.height() > chart.height()
    hands.command(large.chart.export_button, "Copy numbers")
    large.reject()
    hands.settle()
    columns, rows = chart.plot.table()
    head, *lines = QApplication.clipboard().text().splitlines()
    assert (head.split("\t"), len(lines)) == (columns, len(rows))


@pytest.mark.parametrize(
    ("kind", "options", "said"),
    [
        ("os.system", {}, "cannot draw"),
        ("clusters", {**EFFECT, "numbers": "all"}, "cannot draw"),
        ("clusters", {**EFFECT, "numbers": [99]}, "Cluster 99 is no longer"),
        ("clusters", {"measure": "gone", "epoch": "MV", "numbers": []}, "no longer tests gone"),
        (
            "place",
            {**EFFECT, "space": "other", "vertex": 0, "as_t": True},
            "no longer has a source",
        ),
        ("power", {}, "no longer has"),
    ],
)
def test_a_panel_that_cannot_be_drawn_says_why_and_has_no_numbers(finished, kind, options, said):
    panel = FigurePanel(title="", plot=Reference(kind=kind, options=options))
    plot, fault = rebuild_panel(Snapshot(finished, finished.load()), panel)
    assert said in fault
    assert not plot.table()[1]


def test_a_figure_follows_a_renamed_column(finished):
    figure = PaperFigure(name="One", panels=[FigurePanel(title="", plot=CLUSTERS)])
    [renamed] = finished.load().edited(figures=[figure]).renaming_of("size", "bulk")["figures"]
    assert renamed.panels[0].plot.options["measure"] == "bulk"
