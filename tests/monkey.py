"""Seeded random clicks and keys at the window, which reach nothing outside one folder."""

import random
import re
import socket
import sys
import traceback
from collections import Counter

import huggingface_hub
from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMenuBar,
    QScrollBar,
    QTabBar,
    QWidget,
)

from syntrace.analysis.example import public_data
from syntrace.analysis.io import downloads
from syntrace.analysis.models.lstm import published
from syntrace.analysis.models.transformer import hub
from syntrace.analysis.plots.cortex.layout import VOLUME_VIEWS
from syntrace.gui import studies
from syntrace.gui.panels.brain.kinds import KINDS
from syntrace.gui.panels.recordings.story_dialog import StoryDialog

Key, Modifier, Button = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton
CONTROLS = (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QMenuBar,
    QTabBar,
)
KEYS = [Key.Key_Return, Key.Key_Escape, Key.Key_Tab, Key.Key_Space, Key.Key_Delete, Key.Key_F2]
KEYS += [Key.Key_Backspace, Key.Key_Up, Key.Key_Down, Key.Key_Left, Key.Key_Right, Key.Key_End]
SHORTCUTS = [getattr(Key, f"Key_{name}") for name in "ZZZYACVXSID1234"]
CHARACTERS = '0011223457-.,  adeMV<>="{(&'
LONGEST_JOB = 25  # in steps
STAY = 10  # steps in one place, on a tour


def fence(patch, folder, chance):
    """No network, no models, no browser, and file dialogs that answer only inside the folder."""

    def offline(*_, **__):
        raise OSError("no network in this test")

    def answer(dialog):
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            return [str(folder / f"saved-{chance.randrange(5)}")]
        wants_folder = dialog.fileMode() == QFileDialog.FileMode.Directory
        there = sorted(path for path in folder.glob("*") if path.is_dir() == wants_folder)
        deeper = sorted(path for path in folder.glob("*/*") if path.is_dir() == wants_folder)
        data = sorted(path for path in folder.glob("*/data/*") if path.is_dir() == wants_folder)
        patterns = re.findall(r"\*\.[\w.]+", " ".join(dialog.nameFilters()))
        fitting = [path for path in data if any(map(path.match, patterns))]
        likely = fitting if fitting and chance.random() < 0.7 else [*there, *deeper, *data]
        return [str(chance.choice(likely))]

    patch.chdir(folder)
    patch.setenv("SYNTRACE_PREFERENCES", str(folder.parent / "user" / "preferences.json"))
    patch.setattr(QFileDialog, "exec", lambda _: chance.random() < 0.8)
    patch.setattr(QFileDialog, "selectedFiles", answer)
    patch.setattr(QDesktopServices, "openUrl", lambda _: True)
    patch.setattr(socket, "getaddrinfo", offline)
    patch.setattr(socket.socket, "connect", offline)
    patch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_: None)
    patch.setattr(hub, "_download", offline)
    patch.setattr(downloads, "urlopen", offline)
    patch.setattr(public_data, "cache_folder", lambda: folder / "example data")
    patch.setattr(published, "cache_folder", lambda: folder / "downloads")
    patch.setattr(studies, "example_place", lambda title="example": folder / title)


class Monkey(QObject):
    def __init__(self, window, study, seed, patch):
        super().__init__()
        self.window, self.study, self.chance = window, study, random.Random(seed)
        self.errors, self.touched = {}, Counter()
        self.reached = Counter()  # the panels, dialogs, questions and views that it clicked in
        self._stops, self._stay, self._place = [], 0, None
        self._left, self._ages, self._loop = 0, Counter(), QEventLoop()
        fence(patch, study.parent, random.Random(seed))
        patch.setattr(sys, "excepthook", self._note)

    def play(self, steps, workspaces):
        """It tours those workspaces, and strays into any other."""
        homes, asking = self.window.workspaces.homes, {kind.panel_title for kind in KINDS}
        tour = {name: name for name in homes if name not in asking} | {StoryDialog: "Recordings"}
        tour |= {kind: kind.panel_title for kind in KINDS} | dict.fromkeys(VOLUME_VIEWS, "Cortex")
        self._tour = [(stop, panel) for stop, panel in tour.items() if homes[panel] in workspaces]
        self._left = steps
        self.window.installEventFilter(self)
        QTimer.singleShot(0, self._step)
        self._loop.exec()
        self.window.removeEventFilter(self)

    def eventFilter(self, _, event):
        """Quit would end the game."""
        if event.type() == QEvent.Type.Close:
            event.ignore()
        return event.type() == QEvent.Type.Close

    def _note(self, _, error, trace):
        place = traceback.extract_tb(trace)[-1][:2] if trace else repr(error)
        if place not in self.errors:
            self.errors[place] = "".join(traceback.format_exception(error))
            print(self.errors[place], file=sys.stderr)  # at once, in case the run is stopped

    def _step(self):
        top = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        if not (self._left or top):
            self._loop.quit()
            return
        QTimer.singleShot(1, self._step)  # first, since a click may not return until a box closes
        if not self._left:
            top.reject() if isinstance(top, QDialog) else top.close()
            return
        session = self.window.session
        for job in session.jobs.active:
            self._ages[job] += 1
            if self._ages[job] > LONGEST_JOB * (1 if job.lane is None else 20):
                job.progress.cancel()
        if not top and any(job.lane == "open" for job in session.jobs.active):
            return
        in_study = session.folder and session.folder.path == self.study
        if not (top or in_study) and self.chance.random() < 0.2:
            self.window.studies.open(self.study)
            return
        self._left -= 1
        self._stay -= 1
        if self._stay < 0 and in_study and not top:
            self._move_on()
        elif self._stay < -STAY and isinstance(top, QDialog):
            top.reject()
        else:
            self._act(top or self.window)

    def _move_on(self):
        """By chance alone it would seldom get to a closed panel, or to the controls in one."""
        window = self.window
        if not self._stops:
            self._stops = self.chance.sample(self._tour, len(self._tour))
        (stop, name), self._stay = self._stops.pop(), STAY
        if stop in KINDS:
            asked = [each for each in window.asking.questions if each.kind is stop]
            window.workspaces.switch("Brain")
            window.asking.choose(self.chance.choice(asked)) if asked else window.asking.draft(stop)
            self.reached[stop.title] += 1
        elif stop in VOLUME_VIEWS and (tests := window.session.study.tests):
            window.session.results.select(tests[0])
        window.session.panel_wanted.emit(name)
        self._place = window.workspaces.docks[name]
        if stop is StoryDialog:
            window.panels[name].story.click()
        elif stop in VOLUME_VIEWS:
            if (at := (views := window.panels[name].angle).findText(stop)) < 0:
                self._stay = 0
            else:
                views.setCurrentIndex(at)
                views.textActivated.emit(stop)
                self.reached[stop] += 1

    def _act(self, top):
        chance = self.chance
        if isinstance(top, QMenu) and not top.isEnabled():
            top.close()  # as Qt does at a real click
            return
        if isinstance(top, QMenu):
            entries = [top.actionGeometry(each) for each in top.actions() if each.isEnabled()]
            if entries and chance.random() < 0.8:
                self.touched["QMenu"] += 1
                QTest.mouseClick(top, Button.LeftButton, pos=chance.choice(entries).center())
            else:
                QTest.keyClick(top, Key.Key_Escape)
            return
        controls = [
            widget
            for widget in top.findChildren(QWidget)
            if isinstance(widget, CONTROLS)
            and widget.isVisible()
            and widget.isEnabled()
            and not widget.visibleRegion().isEmpty()
            and not isinstance(widget, QScrollBar)
            and not widget.objectName().startswith("qt_dockwidget")
        ]
        near = [each for each in controls if self._place and self._place.isAncestorOf(each)]
        if near and chance.random() < 0.85:
            controls = near
        focused = top.focusWidget() or top
        if not controls:
            self.touched[f"empty {type(top).__name__}"] += 1
            QTest.keyClick(top, Key.Key_Escape)
        elif chance.random() < 0.35:
            self._type(focused if focused.isVisible() else top)
        else:
            weights = [4 if isinstance(each, (QTabBar, QMenuBar)) else 1 for each in controls]
            self._click(chance.choices(controls, weights)[0])

    def _type(self, widget):
        self.touched["keys"] += 1
        if (kind := self.chance.random()) < 0.5:
            QTest.keyClick(widget, self.chance.choice(KEYS))
        elif kind < 0.7:
            QTest.keyClick(widget, self.chance.choice(SHORTCUTS), Modifier.ControlModifier)
        else:
            QTest.keyClick(widget, self.chance.choice(CHARACTERS))

    def _click(self, widget):
        chance = self.chance
        self.touched[type(widget).__name__] += 1
        docks = self.window.workspaces.docks.items()
        homes = (name for name, dock in docks if dock.isAncestorOf(widget))
        self.reached[next(homes, type(widget.window()).__name__)] += 1
        widget.setFocus()
        if isinstance(widget, QAbstractScrollArea):
            widget = widget.viewport()
        place = QPoint(*(chance.randrange(max(1, side)) for side in widget.size().toTuple()))
        if isinstance(widget, QMenuBar):
            place = widget.actionGeometry(chance.choice(widget.actions())).center()
        elif isinstance(widget, QTabBar) and widget.count():
            place = widget.tabRect(chance.randrange(widget.count())).center()
        elif isinstance(widget, QAbstractButton):
            place = QPoint(8, widget.height() // 2)
        click = QTest.mouseDClick if chance.random() < 0.1 else QTest.mouseClick
        click(
            widget, Button.RightButton if chance.random() < 0.05 else Button.LeftButton, pos=place
        )
