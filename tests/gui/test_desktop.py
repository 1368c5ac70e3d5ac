"""The window as a desktop program: themes, dense screens, menus, the keyboard and dropped files."""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from driving import WindowHands, pixels
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QPalette
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QCheckBox,
    QComboBox,
    QFormLayout,
    QGroupBox,
    QLabel,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QTabBar,
    QWidget,
)
from saved_studies import brain_only, unpacked

from syntrace.analysis.machine.preferences import read_preferences
from syntrace.analysis.stimuli.editing import SENTENCE
from syntrace.gui.look import apply_look
from syntrace.gui.row_table import RowTable
from syntrace.gui.settings_dialog import SettingsDialog
from syntrace.gui.widgets import Notice, column

Key, Modifier = Qt.Key, Qt.KeyboardModifier


@pytest.fixture
def use_theme(qapp):
    def use(name):
        apply_look(qapp, dark=name == "dark")
        qapp.processEvents()

    yield use
    qapp.setStyleSheet("")
    qapp.setPalette(QPalette())


def contrast(picture):
    """WCAG's ratio between the commonest colour and the one that stands out most from it."""
    shares = picture.reshape(-1, 3) / 255
    linear = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
    light = linear @ [0.2126, 0.7152, 0.0722] + 0.05
    ground = Counter(light).most_common(1)[0][0]
    return max(light.max() / ground, ground / light.min())


def cell(view, *place):
    box = view.visualRect(view.model().index(*place))
    return pixels(view.viewport())[box.top() + 2 : box.bottom() - 2, box.left() + 2 : box.right()]


def drop(window, *paths):
    """The action that the sender is told of."""
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(
            QPointF(600, 400), actions, data, Qt.MouseButton.LeftButton, Modifier.ShiftModifier
        )
        QApplication.sendEvent(window.windowHandle(), event)
    assert event.isAccepted()
    return event.dropAction()


def activate(qtbot, window):
    with qtbot.waitActive(window):
        window.activateWindow()


def test_text_and_icons_stay_readable_when_the_theme_changes(hands, qtbot, use_theme):
    window, sheet = hands.root, hands.root.stimuli.sheet
    for row, sentence in enumerate(["The dog found here was hurt", "The cat sat", "It ran"]):
        assert sheet.model().setData(sheet.model().index(row, SENTENCE + 1), sentence)
    sheet.selectRow(1)
    sheet.tick_commands()[-1][1]()
    sheet.setCurrentIndex(sheet.model().index(0, 1))
    table, notice = RowTable(["Word"]), Notice()
    table.show_rows(1, lambda _: ["blicket"], lambda _: "It is not in the vocabulary")
    notice.fail("Nothing was imported")
    for widget in (table, holder := column(notice)):
        qtbot.addWidget(widget)
        widget.show()
    hands.settle()
    tools, named = window.commands.tools, window.commands.named

    def tool(name):  # on its bar, since it has no background of its own
        left, top, right, bottom = tools.actionGeometry(named[name]).getCoords()
        return pixels(tools)[top:bottom, left:right]

    for theme in ("dark", "light"):
        use_theme(theme)
        texts = {
            "an unticked item": cell(sheet, 1, SENTENCE + 1),
            "the row to type in": cell(sheet, 3, SENTENCE + 1),
            "a word and its role": cell(window.stimuli.strip.words, 1, 0),
            "a marked row": cell(table, 0, 0),
            "a notice": pixels(holder)[3:-3, 3:-3],
            "a workspace's button": tool("BERT"),
        }
        assert [name for name, seen in texts.items() if not seen.size] == []
        assert {name: r for name, seen in texts.items() if (r := contrast(seen)) < 4.5} == {}
        run = tool("Run")
        assert contrast(run[:, : run.shape[1] // 3]) >= 2.8
        assert (run.mean() < 100) == (theme == "dark")


def test_the_look_is_readable_in_light_and_dark(qapp, qtbot, use_theme):
    qtbot.addWidget(box := QCheckBox())
    qtbot.addWidget(tabs := QTabBar())
    for name in ("Cortex", "Regions"):
        tabs.addTab(name)
    try:
        for dark in (False, True):
            apply_look(qapp, dark=dark)
            tabs.adjustSize()
            behind = pixels(tabs)[:, tabs.tabRect(1).left() :]
            assert contrast(behind) > 4.5
            assert (behind.mean() < 100) == dark
        unticked = pixels(box)
        assert contrast(unticked) > 3
        box.setChecked(True)
        frame = unticked.min(axis=-1) > 150
        assert frame.any()
        assert (pixels(box) == unticked)[frame].all()
        assert (pixels(box).min(axis=-1) > 200).any()  # the tick
    finally:
        qapp.setStyleSheet("")


def test_settings_chooses_the_theme_and_remembers_it(session, qapp, qtbot, use_theme):
    qtbot.addWidget(parent := QWidget())
    try:
        for before, theme in (("As the system", "Dark"), ("Dark", "Light")):
            dialog = SettingsDialog(parent, session.jobs)
            assert dialog.theme.currentText() == before
            dialog.theme.setCurrentText(theme)
            dialog.ok_button.click()
            assert (qapp.palette().window().color().lightness() < 128) == (theme == "Dark")
    finally:
        qapp.styleHints().unsetColorScheme()
        qapp.setStyleSheet("")


def on_a_dense_screen(script):
    environment = {**os.environ, "QT_SCALE_FACTOR": "2", "QT_QPA_PLATFORM": "offscreen"}
    command, folder = [sys.executable, "-c", script], Path(__file__).parents[1]
    return subprocess.check_output(command, env=environment, text=True, cwd=folder).splitlines()


_DENSE_PLOT = """
import os
from driving import coloured, pixels
from PySide6.QtWidgets import QApplication
from syntrace.analysis.plots.description import Plot
from syntrace.gui.views.chart import Chart

application, chart = QApplication([]), Chart()
chart.resize(300, 200)
chart.show()
plot = Plot()
plot.axes("x", "y").line("", [0, 1], [1, 1], width=3)
chart.show_plot(plot)
application.processEvents()
print(coloured(pixels(chart))[:, 300].sum())
for points in (20, 1000):
    plot = Plot()
    plot.axes("x", "y").line("", range(points), [1] * points, width=1)
    chart.show_plot(plot)
    application.processEvents()
    print(round((255 - pixels(chart)[80:280, 300, 0]).sum() / 255), flush=True)
os._exit(0)  # a plot outside any window does not survive Python's shutting down
"""


def test_on_a_dense_screen_a_line_keeps_its_width_unless_that_would_be_slow():
    bold, thin, tangled = map(int, on_a_dense_screen(_DENSE_PLOT))
    assert bold in (6, 7)
    assert (thin, tangled) == (2, 1)


_DENSE = """
import numpy as np
from driving import pixels
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.gui.views.cortex import CortexView

application, view, mesh = QApplication([]), CortexView(False), fsaverage()
view.set_space(mesh)
view.set_view("Lateral")
view.resize(600, 340)
view.picked.connect(print)
plain = pixels(view)
assert plain.shape == (680, 1200, 3)
places = mesh.surfaces["inflated"]
centre = int(places[:10242, 0].argmin())
spot = np.flatnonzero(np.linalg.norm(places - places[centre], axis=1) < 5)
every = np.arange(len(places))
view.set_overlay(Overlay(every, np.where(np.isin(every, spot), 0.5, np.nan), 0, 1))
marked = pixels(view)
changed = np.abs(marked - plain)[80:560, :1000].max(axis=2) > 60
y, x = np.median(np.argwhere(changed), axis=0) + (80, 0)
QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=QPoint(int(x / 2), int(y / 2)))
print(*spot)
"""


def test_on_a_dense_screen_a_click_picks_the_spot_that_is_drawn_there():
    picked, spot = on_a_dense_screen(_DENSE)
    assert picked in spot.split()
    assert len(spot.split()) < 60


def test_every_command_has_a_letter_of_its_own_and_no_shortcut_is_shared(window):
    bar = window.menuBar()
    for menu in (bar, *(title.menu() for title in bar.actions())):
        texts = [action.text() for action in menu.actions() if action.text()]
        letters = [letter.lower() for text in texts for letter in re.findall(r"&(\w)", text)]
        assert len(set(letters)) == len(texts), texts
    keys = [key.toString() for each in window.findChildren(QAction) for key in each.shortcuts()]
    assert len(set(keys)) == len(keys) > 15


def tab_stops(holder):
    """But for the parts of a control, such as the list of a combo box."""

    def is_stop(widget):
        return widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.isWindow()

    stops = list(filter(is_stop, holder.findChildren(QWidget)))
    wholes = [each for each in stops if isinstance(each, QComboBox | QAbstractItemView)]
    parts = {part for whole in wholes for part in whole.findChildren(QWidget)}
    return [each for each in stops if each not in parts]


def is_named(control):
    parent = control.parentWidget()
    if control.accessibleName() or isinstance(control, QTabBar | QGroupBox) or control.focusProxy():
        return True
    if isinstance(control, QAbstractButton):
        return not control.text() or bool(re.search(r"\w", control.text()))  # blank until shown
    if isinstance(control, QLineEdit) and control.placeholderText():
        return True
    forms = parent.findChildren(QFormLayout)
    return any(isinstance(form.labelForField(control), QLabel) for form in forms)


def test_every_control_has_a_name_and_only_the_sheet_keeps_the_tab_key(window):
    holders = {**window.panels, "Start": window.start}
    holders["Settings"] = SettingsDialog(window, window.session.jobs)
    controls = [(name, each) for name, holder in holders.items() for each in tab_stops(holder)]
    assert len(controls) > 200
    assert [(name, type(each).__name__) for name, each in controls if not is_named(each)] == []
    keeping = [each for _, each in controls if each.property("tabKeyNavigation")]
    assert keeping == [window.stimuli.sheet]


def test_the_keyboard_reaches_every_dock_and_leaves_the_sheet(hands, qtbot):
    window, docks = hands.root, hands.root.workspaces.docks
    activate(qtbot, window)
    window.stimuli.sheet.setFocus()
    QTest.keyClick(window.stimuli.sheet, Key.Key_Backtab, Modifier.ControlModifier)
    assert window.focusWidget() is window.stimuli.filter_column

    def step(modifier=Modifier.NoModifier):
        QTest.keyClick(window.focusWidget(), Key.Key_F6, modifier)
        [name] = [name for name, dock in docks.items() if dock.isAncestorOf(window.focusWidget())]
        assert not docks[name].visibleRegion().isEmpty()
        return name

    for workspace in ("BERT", "Brain"):
        hands.tool(workspace)
        shown = [name for name, dock in docks.items() if dock.isVisible()]
        visited = [step() for _ in shown]
        assert sorted(visited) == sorted(shown)
        assert step(Modifier.ShiftModifier) == visited[-2]


def test_enter_saves_a_dialog_unless_it_is_on_cancel_and_escape_never_does(hands):
    for key, on_cancel, threads in (
        (Key.Key_Escape, False, 0),
        (Key.Key_Return, True, 0),
        (Key.Key_Return, False, 1),
    ):
        hands.menu("Settings…")
        dialog = hands.dialog(SettingsDialog)
        dialog.threads.setValue(1)
        [cancel] = [each for each in dialog.findChildren(QPushButton) if each.text() == "Cancel"]
        QTest.keyClick(cancel if on_cancel else dialog.threads, key)
        assert not dialog.isVisible()
        assert read_preferences().threads == threads


def test_a_table_dropped_on_the_start_page_starts_a_study(
    window, qtbot, choose, tmp_path, monkeypatch
):
    hands = WindowHands(window, qtbot)
    (table := tmp_path / "items.csv").write_text("id,sentence\nnew,The dog was hurt\n")
    monkeypatch.setattr("syntrace.gui.dialogs.confirm", lambda _, text, __: table.name in text)
    choose(tmp_path / "study")
    drop(window, table)
    hands.accept(hands.dialog())
    assert [item.id for item in window.session.items.items] == ["new"]
    window.close()


def test_only_columns_of_numbers_stand_to_the_right(qtbot):
    rows = [["1", "−0.50 [−1.20, 0.20]", "7 dogs", "< 0.001"], ["a", "", "3", "0.346"]]
    qtbot.addWidget(table := RowTable(["Id", "Estimate", "Sentence", "p"]))
    table.show_rows(2, rows.__getitem__)
    sides = [table.model().index(1, at).data(Qt.ItemDataRole.TextAlignmentRole) for at in range(4)]
    assert [side is not None for side in sides] == [False, True, False, True]
    assert not table.horizontalHeader().stretchLastSection()


def test_what_is_dropped_goes_where_it_belongs(window, qtbot, tmp_path):
    hands, session = WindowHands(window, qtbot), window.session
    folder = unpacked(tmp_path / "study é")
    study = brain_only(folder.load())
    folder.save(study.edited(recordings=()))
    (table := tmp_path / "items.CSV").write_text("id,sentence\nnew,The dog found here was hurt\n")

    def refusal(*paths):
        drop(window, *paths)
        text = (box := hands.dialog(QMessageBox)).text()
        box.close()
        return text

    assert "paper.pdf is not a study" in refusal(tmp_path / "paper.pdf")
    assert drop(window, folder.path) == Qt.DropAction.CopyAction
    hands.wait(lambda: session.is_open)
    assert "Drop one of these" in refusal(tmp_path / "paper.pdf")
    drop(window, folder.path / "recordings")
    hands.settle()
    assert {r.path for r in session.study.recordings} == {r.path for r in study.recordings}

    import mne

    estimate = mne.SourceEstimate(np.ones((20, 2)), [np.arange(10)] * 2, 0, 0.01)
    estimate.save(tmp_path / "map", verbose=False)
    drop(window, tmp_path / "map-rh.stc", tmp_path / "map-lh.stc")
    hands.wait(lambda: tmp_path / "map-lh.stc" in session.study.maps)
    drop(window, table)
    hands.accept(hands.dialog())
    assert session.items.items[-1].id == "new"
    window.close()
