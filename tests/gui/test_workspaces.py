"""The frame: what each workspace opens on, its tabs, its bar and the status bar."""

from unittest.mock import Mock

import numpy as np
from brain_making import two_epoch_study
from driving import LEFT
from PySide6.QtCore import QPoint, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QTabBar

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.source import BertSource
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.gui.layouts import LAYOUTS
from syntrace.gui.page_preview import PagePreview
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.cortex import CortexView


def open_docks(window):
    return {name: dock for name, dock in window.workspaces.docks.items() if dock.isVisible()}


def test_each_opens_on_five_panels_at_most_and_gives_one_half_of_the_window(hands):
    window = hands.root
    for name, layout in LAYOUTS.items():
        hands.tool(name)
        docks = open_docks(window)
        assert 0 < len(docks) <= 5
        assert max(dock.width() * dock.height() for dock in docks.values()) > 1366 * 768 / 2
        bar = window.workspace_bar
        for panel in layout.pickers:
            assert bar.widgetForAction(bar.pickers[panel]).isVisible()


def test_a_tab_closes_reopens_and_undocks_its_panel_which_says_its_name_once(hands):
    window, docks = hands.root, hands.root.workspaces.docks
    hands.tool("LSTM")
    assert docks["Units"].widget().y() == 0 < docks["Traces"].widget().y()
    [(tabs, index)] = hands.tabs_named("Units")
    hands.click(tabs.tabButton(index, QTabBar.ButtonPosition.RightSide))
    hands.settle()
    assert docks["Units"].isHidden()
    bar = window.workspace_bar
    hands.click(bar.widgetForAction(bar.openers["Units"]))
    hands.settle()
    assert not window.panels["Units"].visibleRegion().isEmpty()
    assert not bar.openers["Units"].isVisible()

    [(tabs, index)] = hands.tabs_named("Units")
    QTest.mousePress(tabs, LEFT, pos=(at := tabs.tabRect(index).center()))
    QTest.mouseRelease(tabs, LEFT, pos=at + QPoint(0, 200))
    hands.wait(docks["Units"].isFloating)
    assert docks["Units"].titleBarWidget() is None  # so the desktop's own can move it
    hands.menu("Reset layout")
    assert not docks["Units"].isFloating()


def test_what_the_first_release_saved_is_not_read_and_the_window_fits(hands):
    window = hands.root
    window.workspaces.docks["Stimuli"].close()
    window.resize(3000, 2000)
    QSettings().setValue("layouts/Brain", window.saveState(2))
    QSettings().setValue("geometry", window.saveGeometry())
    window.show_on_screen()
    room = window.screen().availableSize()
    assert window.isMaximized() or window.height() + 40 < room.height()
    window.setWindowState(Qt.WindowState.WindowNoState)
    hands.tool("Brain")
    assert {*open_docks(window)} == {"Questions", "Answer", "Analysis", "Cortex", "Cluster figure"}


def test_the_status_bar_is_quiet_until_a_job_runs_or_fails(hands):
    status, size = hands.root.status, hands.root.stimuli.size()
    assert (status.summary.text(), status.cancel.isVisible()) == ("Status", False)

    def endless(progress):
        while True:
            progress.update(0.5)

    def failing(_):
        raise InputError("The disk is full.")

    job = hands.session.jobs.start("Waiting", endless)
    hands.click(status.cancel)
    assert status.running.text().startswith("Waiting")
    assert hands.root.stimuli.size() == size
    hands.session.jobs.start("Writing", failing, on_failed=lambda _: None)
    hands.settle()
    assert (job.outcome, status.summary.text()) == ("Cancelled", "Writing failed")
    hands.click(status.summary)
    hands.settle()
    assert any("disk is full" in o.text() and o.isVisible() for o in hands.root.jobs.outcomes)
    assert status.summary.text() == "Status"


def test_a_click_beside_the_status_list_closes_it_and_still_counts(hands):
    window, details = hands.root, hands.root.status.details

    def click(widget):  # through the window, as the desktop sends it
        at = widget.mapTo(window, widget.rect().center())
        QTest.mouseClick(window.windowHandle(), LEFT, pos=at)
        hands.settle()
        return details.isVisible()

    summary, finder = window.status.summary, window.stimuli.finder
    assert [click(each) for each in (summary, window.jobs, summary, summary)] == [1, 1, 0, 1]
    assert not (finder.isVisible() or click(window.stimuli.find_button))
    assert finder.isVisible()
    assert click(summary)
    QTest.keyClick(window.panels["Study"].entries, Qt.Key.Key_Escape)
    assert not details.isVisible()


def test_each_main_plot_has_half_of_the_window(hands, monkeypatch, tmp_path):
    window, session = hands.root, hands.session
    reader = Mock(
        unfold=lambda named, _: {n: np.ones((25, len(w), len(w))) for n, w in named.items()}
    )
    monkeypatch.setattr(BertSource, "is_here", lambda source: True)
    monkeypatch.setattr(BertSource, "reader", lambda source, progress: reader)
    monkeypatch.setenv("SYNTRACE_NO_OPENGL", "1")
    folder = StudyFolder(tmp_path / "finished")
    folder.save(two_epoch_study(folder.path))
    run_study(folder, folder.load(), 1, Progress(), RunLog())
    window.studies.open(folder.path)
    hands.settle()
    hands.add_to_figure(window.cortex.export)
    window.cortex.notice.say("")  # as it does after a moment
    session.edit("Switch off", lstm=session.study.lstm.edited(ablated=(22,)))
    session.edit("Add a model", word_models=(WordModel(lstm=True),))
    shares = {}
    for name in LAYOUTS.keys() - {"Stimuli", "Recordings"}:  # which open on tables
        hands.tool(name)
        plots = [chart.viewport() for chart in window.findChildren(Chart)]
        plots += [*window.findChildren(CortexView), *window.findChildren(PagePreview)]
        seen = (plot.visibleRegion().boundingRect() for plot in plots)
        shares[name] = max(box.width() * box.height() for box in seen) / (1366 * 768)
    assert {name: share for name, share in shares.items() if share < 0.5} == {}


def test_saving_says_whether_it_saved(hands, monkeypatch):
    saved = hands.root.status.saved
    assert not saved.text()
    hands.menu("Save now")
    hands.settle()
    assert saved.text().startswith("Saved at ")

    def refuse(_):
        raise InputError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(hands.session.folder, "save", refuse)
        hands.session.edit("Describe", description="lost")
        assert saved.text() == "Saving…"
        hands.settle()
    assert saved.text() == "Not saved"
