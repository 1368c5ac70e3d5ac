"""The window as a whole: start-up, layouts, studies and closing."""

import subprocess
import sys
import threading

from PySide6.QtWidgets import QMessageBox, QTextBrowser

from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.gui.layouts import LAYOUTS


def test_the_window_opens_without_the_heavy_libraries():
    code = "import sys, syntrace.analysis.cli, syntrace.gui.window; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True)
    assert "syntrace.gui.window" in loaded.stdout.split()
    heavy = {"torch", "transformers", "mne", "numba", "pyvista", "pandas", "sklearn"}
    heavy |= {"scipy.stats", "scipy.linalg", "scipy.spatial"}
    assert not heavy & set(loaded.stdout.split())


def test_a_panel_is_made_when_first_shown_and_knows_the_study_as_it_then_is(hands):
    docks, power = hands.root.workspaces.docks, hands.session.study.power
    assert docks["Units"].widget() is docks["Plan a study"].widget() is None
    hands.session.edit("Seed", power=power.model_copy(update={"seed": 7}))
    assert hands.tab("Plan a study").form.editors["seed"].value() == 7
    assert docks["Units"].widget() is None


def test_every_workspace_fits_the_smallest_screen(hands):
    for name in LAYOUTS:
        hands.tool(name)
        assert hands.root.size().toTuple() == (1366, 768)
        assert hands.root.minimumSizeHint().height() <= 680  # leaves room for a title and task bar


def test_a_layout_is_remembered_until_it_is_reset(hands):
    dock = hands.root.workspaces.docks["Analysis"]
    hands.tool("Brain")
    dock.close()
    hands.tool("Stimuli")
    hands.tool("Brain")
    assert dock.isHidden()
    hands.menu("Reset layout")
    assert dock.isVisible()


def test_a_workspace_comes_back_as_it_was_left(hands):
    def seen():
        docks = hands.root.workspaces.docks
        return {name for name, dock in docks.items() if dock.isVisible()}, hands.root.width()

    first = {name: (hands.tool(name), seen()) for name in LAYOUTS}
    assert {name: (hands.tool(name), seen()) for name in LAYOUTS} == first
    hands.tool("Start")
    assert seen() == (set(), 1366)


def test_a_closed_study_reopens_from_the_start_page(hands):
    hands.session.edit("Describe", description="<i>kept</i>")
    hands.menu("Close study")
    hands.settle()
    assert hands.root.start.isVisible()
    hands.click_row(hands.root.start.recent, 0)
    hands.settle()
    assert "<i>kept</i>" in hands.study_lines()


def test_a_folder_that_is_no_study_leaves_the_open_one(hands, choose, tmp_path):
    folder = hands.session.folder
    choose(tmp_path)
    hands.menu("Open a study…")
    assert "has no study.json" in hands.dialog(QMessageBox).text()
    assert hands.session.folder is folder


def test_closing_stops_a_running_job(hands):
    started = threading.Event()

    def endless(progress):
        started.set()
        while True:
            progress.update(0.5)

    job = hands.session.jobs.start("Endless", endless)
    hands.wait(started.is_set)
    hands.root.close()
    assert job.future.done()


def test_the_credits_name_the_treebank_and_its_licence(hands):
    hands.menu("Credits")
    assert "CC BY-SA 4.0" in hands.dialog(QTextBrowser).toPlainText()


def test_an_empty_panel_leads_to_what_it_lacks(hands):
    for name, lacking in (("Lesions", "Recordings"), ("Influence", "Analysis")):
        hands.click(hands.tab(name).empty_button)
        hands.settle()
        assert not hands.root.panels[lacking].visibleRegion().isEmpty()


def test_the_study_dock_does_not_call_stimuli_sound_while_two_share_an_id(hands):
    for ids, line in (("aa", "Stimuli: an id to mend"), ("ab", "Stimuli: 2 items")):
        hands.session.edit("Add items", items=ItemTable(tuple(map(Item, ids))))
        hands.settle()
        assert line in hands.study_lines()
