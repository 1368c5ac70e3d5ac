"""Workspaces: named arrangements of the docks, which remember how the user left them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from PySide6.QtCore import QByteArray, QEventLoop, QObject, QSettings, Qt, Signal
from PySide6.QtWidgets import QApplication, QDockWidget, QMainWindow, QWidget

START = "Start"

Tabs = tuple[str, ...]  # docks that share one place
Column = tuple[int, dict[Tabs, int]]  # its width, and its rows with their heights

_OTHERS: Tabs = ()  # each panel of the workspace that no other row names
_SIDE: Column = (230, {("Study",): 500, ("Jobs",): 200})
DEFAULTS: dict[str, tuple[Column, ...]] = {
    "Stimuli": (_SIDE, (1130, {("Stimuli",): 700})),
    "LSTM": (_SIDE, (750, {_OTHERS: 700}), (380, {("Traces",): 700})),
    "BERT": (_SIDE, (900, {("Layer and word",): 50, _OTHERS: 650}), (230, {("Measures",): 700})),
    "Brain": (
        _SIDE,
        (690, {_OTHERS: 480, ("Clusters", "Time course"): 220}),
        (440, {("Analysis", "Cluster figure", "Regions", "RDMs"): 700}),
    ),
    "Paper": (_SIDE, (1130, {("Figures",): 700})),
}
_LAYOUT_VERSION = 2  # raise it when the docks change, and saved layouts are dropped


class Workspaces(QObject):
    switched = Signal(str)

    def __init__(
        self, window: QMainWindow, start: QWidget, panels: Mapping[str, Mapping[str, QWidget]]
    ) -> None:
        """`panels` holds each workspace's, by name."""
        super().__init__(window)
        self._window, self._start = window, start
        window.setCentralWidget(start)
        self.current = START
        self._columns = {name: _filled(DEFAULTS[name], panels[name]) for name in DEFAULTS}
        self.docks: dict[str, QDockWidget] = {}
        window.setDockNestingEnabled(True)
        window.setAnimated(False)
        for name, panel in (each for own in panels.values() for each in own.items()):
            dock = self.docks[name] = QDockWidget(name, window)
            dock.setObjectName(name)
            dock.setWidget(panel)
            window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
            dock.hide()

    @property
    def _own_docks(self) -> list[str]:
        return _docks_in(self._columns.get(self.current, ()))

    def switch(self, name: str) -> None:
        if name != self.current:
            self.remember()
            self.current = name
            for widget in (self._start, *self.docks.values()):
                widget.hide()  # old and new together would widen the window
            self._start.setVisible(name == START)
            saved = QSettings().value(f"layouts/{name}")
            if not (
                isinstance(saved, QByteArray) and self._window.restoreState(saved, _LAYOUT_VERSION)
            ):
                self.reset()
        self.switched.emit(name)

    def remember(self) -> None:
        if self.current != START:
            QSettings().setValue(f"layouts/{self.current}", self._window.saveState(_LAYOUT_VERSION))

    def show_panel(self, name: str) -> None:
        dock = self.docks[name]
        if dock.isHidden() and name not in self._own_docks:
            self.switch(next(own for own in DEFAULTS if name in _docks_in(self._columns[own])))
        dock.show()
        dock.raise_()

    def step_focus(self, step: int) -> None:
        """Give the keys to the next open dock, or the one before, and bring it to the front."""
        names = dict.fromkeys([*self._own_docks, *self.docks])
        docks = [self.docks[name] for name in names if not self.docks[name].isHidden()]
        if not docks:
            return
        focus = QApplication.focusWidget()
        holding = (n for n, dock in enumerate(docks) if focus and dock.isAncestorOf(focus))
        dock = docks[(next(holding, -1 if step > 0 else 0) + step) % len(docks)]
        dock.raise_()
        dock.activateWindow()
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)  # it fills
        _first_control(dock).setFocus(Qt.FocusReason.TabFocusReason)

    def show_jobs_on_start_page(self) -> None:
        if self.current == START and self.docks["Jobs"].isHidden():
            self._window.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, self.docks["Jobs"])
            self.docks["Jobs"].show()
            self._window.resizeDocks([self.docks["Jobs"]], [120], Qt.Orientation.Vertical)

    def reset(self) -> None:
        window, docks = self._window, self.docks
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        for dock in docks.values():
            dock.setFloating(False)
            dock.hide()  # or a saved layout would bring it back
            window.removeDockWidget(dock)
        columns = self._columns.get(self.current, ())
        leaders = [[docks[tabs[0]] for tabs in rows] for _, rows in columns]
        for column in leaders:
            window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, column[0], across)
        for column, (_, rows) in zip(leaders, columns, strict=True):
            for upper, lower in pairwise(column):
                window.splitDockWidget(upper, lower, down)
            for front, *behind in rows:
                for name in behind:
                    window.tabifyDockWidget(docks[front], docks[name])
        for name in self._own_docks:
            docks[name].show()
        QApplication.sendPostedEvents()  # sizes only take once the docks have been laid out
        for column, (_, rows) in zip(leaders, columns, strict=True):
            window.resizeDocks(column, list(rows.values()), down)
            for leader in column:
                leader.raise_()
        window.resizeDocks([c[0] for c in leaders], [width for width, _ in columns], across)


def _first_control(dock: QDockWidget) -> QWidget:
    """Or the dock itself, if it has none."""
    widget = dock.nextInFocusChain()
    while widget and widget is not dock:
        tabbed_to = widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        if tabbed_to and dock.isAncestorOf(widget) and widget.isVisible() and widget.isEnabled():
            return widget
        widget = widget.nextInFocusChain()
    return dock


def _filled(columns: Sequence[Column], panels: Iterable[str]) -> list[Column]:
    others = tuple(name for name in panels if name not in _docks_in(columns))
    return [(width, {tabs or others: rows[tabs] for tabs in rows}) for width, rows in columns]


def _docks_in(columns: Sequence[Column]) -> list[str]:
    return [name for _, rows in columns for tabs in rows for name in tabs]
