"""Workspaces: named arrangements of the docks, which remember how the user left them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from PySide6.QtCore import QByteArray, QEventLoop, QObject, QSettings, Qt, Signal
from PySide6.QtWidgets import QApplication, QDockWidget, QMainWindow, QWidget

from syntrace.gui.dock_titles import DockTitles
from syntrace.gui.docks import Dock, PanelList
from syntrace.gui.layouts import LAYOUTS, START, Column, Tabs
from syntrace.gui.session import Session

_SAVED = "workspaces-5"  # raise it when the docks change, and saved layouts are never read
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Workspaces(QObject):
    switched = Signal(str)
    rearranged = Signal()  # a panel has opened or closed

    def __init__(
        self, window: QMainWindow, session: Session, start: QWidget, panels: Mapping[str, PanelList]
    ) -> None:
        """`panels` holds each workspace's, by name."""
        super().__init__(window)
        self._window, self._start = window, start
        window.setCentralWidget(start)
        self.current = START
        self.homes = {name: workspace for workspace, own in panels.items() for name in own}
        self._columns = {name: _filled(LAYOUTS[name].columns, panels[name]) for name in LAYOUTS}
        self._offers: dict[str, tuple[Tabs, Tabs]] = {}  # by workspace; see `offer`
        self._opened: dict[str, Tabs] = {}  # by the last offer that took effect there
        self.docks: dict[str, Dock] = {}
        window.setDockNestingEnabled(True)
        window.setAnimated(False)
        for name, panel in (each for own in panels.values() for each in own.items()):
            dock = self.docks[name] = Dock(name, window, session, panel)
            window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
            dock.hide()
        self.titles = DockTitles(window, self.docks)
        self.titles.updated.connect(self.rearranged)

    @property
    def _own_docks(self) -> list[str]:
        return _docks_in(self._columns.get(self.current, ()))

    @property
    def closed(self) -> list[str]:
        """The panels that could be opened here."""
        return [name for name in self.available if self.docks[name].isHidden()]

    @property
    def available(self) -> list[str]:
        if self.current not in self._offers:
            return self._own_docks
        opens, others = self._offers[self.current]
        return [*(LAYOUTS[self.current].opens or ()), *opens, *others]

    def switch(self, name: str) -> None:
        if name != self.current:
            self.remember()
            self.current = name
            for widget in (self._start, *self.docks.values()):
                widget.hide()  # old and new together would widen the window
            self._start.setVisible(name == START)
            saved = QSettings().value(f"{_SAVED}/{name}")
            if isinstance(saved, QByteArray) and self._window.restoreState(saved):
                self._follow_offer()
            else:
                self.reset()
        self.titles.update()
        self.switched.emit(name)

    def remember(self) -> None:
        if self.current != START:
            QSettings().setValue(f"{_SAVED}/{self.current}", self._window.saveState())

    def offer(self, workspace: str, opens: Tabs, others: Tabs) -> None:
        """Beside its fixed panels it now has just these. The first that opens comes in front."""
        if self._offers.get(workspace) != (opens, others):
            self._offers[workspace] = opens, others
            if workspace == self.current:
                self._follow_offer()
                self.titles.update()

    def show_panel(self, name: str) -> None:
        if self.docks[name].isHidden() and self.homes[name] != self.current:
            self.switch(self.homes[name])
        self._open([name])
        self._bring_forward(name)
        self.titles.update()

    def step_focus(self, step: int) -> None:
        """Give the keys to the next open dock, or the one before, and bring it to the front."""
        names = [name for name in self._own_docks if not self.docks[name].isHidden()]
        if not names:
            return
        focus = QApplication.focusWidget()
        holding = (
            n for n, own in enumerate(names) if focus and self.docks[own].isAncestorOf(focus)
        )
        name = names[(next(holding, -1 if step > 0 else 0) + step) % len(names)]
        self._bring_forward(name)
        self.docks[name].activateWindow()
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)  # it fills
        _first_control(self.docks[name]).setFocus(Qt.FocusReason.TabFocusReason)

    def reset(self) -> None:
        window, docks = self._window, self.docks
        for dock in docks.values():
            dock.setFloating(False)
            dock.hide()  # or a saved layout would bring it back
            window.removeDockWidget(dock)
        if not (columns := self._columns.get(self.current)):
            return
        leaders = [[docks[tabs[0]] for tabs in rows] for _, rows in columns]
        for column in leaders:
            window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, column[0], _ACROSS)
        for column, (_, rows) in zip(leaders, columns, strict=True):
            for upper, lower in pairwise(column):
                window.splitDockWidget(upper, lower, _DOWN)
            for front, *behind in rows:
                for name in behind:
                    window.tabifyDockWidget(docks[front], docks[name])
        opens = LAYOUTS[self.current].opens or self._own_docks
        self._open(opens)
        for name in reversed(opens):
            self._bring_forward(name)
        self._opened.pop(self.current, None)
        self._follow_offer()
        self.titles.update()
        QApplication.sendPostedEvents()  # sizes only take once the docks have been laid out
        for _, rows in columns:
            self._share_height(rows)
        widths = {
            shown[0]: width for width, rows in columns if (shown := self._shown(sum(rows, ())))
        }
        window.resizeDocks([*widths], [*widths.values()], _ACROSS)

    def _follow_offer(self) -> None:
        if self.current not in self._offers:
            return
        (opens, _), before = self._offers[self.current], self._opened.get(self.current, ())
        self._opened[self.current], available = opens, self.available
        in_front = [n for n in self._own_docks if not self.docks[n].visibleRegion().isEmpty()]
        closing = [
            n for n in self._own_docks if n not in available or (n in before and n not in opens)
        ]
        # New before old, or an emptied place would lose its size.
        self._open(new := [name for name in opens if name not in before], closing)
        successor = opens[:1] if set(in_front) & set(closing) else ()
        for name in [*reversed(new), *successor, *in_front]:
            if not self.docks[name].isHidden():
                self._bring_forward(name)

    def _open(self, names: Iterable[str], closing: Iterable[str] = ()) -> None:
        columns = self._columns[self.current]
        before = {tabs for _, rows in columns for tabs in rows if self._shown(tabs)}
        for name in names:
            self.docks[name].show()
        for name in closing:
            self.docks[name].hide()
        self._lay_out()
        for _, rows in columns:
            if any(self._shown(tabs) and tabs not in before for tabs in rows):
                self._share_height(rows)

    def _shown(self, names: Tabs) -> list[QDockWidget]:
        docks = (self.docks[name] for name in names)
        return [dock for dock in docks if not (dock.isHidden() or dock.isFloating())]

    def _share_height(self, rows: Mapping[Tabs, int]) -> None:
        heights = {
            shown[0]: height for tabs, height in rows.items() if (shown := self._shown(tabs))
        }
        self._window.resizeDocks([*heights], [*heights.values()], _DOWN)

    def _lay_out(self) -> None:
        """Until then a dock that has just opened has no tab to raise."""
        if (layout := self._window.layout()) is not None:
            layout.activate()

    def _bring_forward(self, name: str) -> None:
        self._start.raise_()  # Qt ignores the raising of the widget that was raised last
        self.docks[name].raise_()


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
