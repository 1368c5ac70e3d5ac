"""A dock says its name once: in its tab if it has one, which then closes it and lets it float."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu, QTabBar, QWidget

from syntrace.gui.layouts import PURPOSES, STRIPS
from syntrace.gui.widgets import column, label

_PULL = 40  # how far a tab is dragged from its bar before its panel comes loose
_UPRIGHT = QDockWidget.DockWidgetFeature.DockWidgetVerticalTitleBar


class DockTitles(QObject):
    updated = Signal()

    def __init__(self, window: QMainWindow, docks: Mapping[str, QDockWidget]) -> None:
        super().__init__(window)
        self._window, self._docks = window, docks
        self._stand_ins = {name: _grip() if name in STRIPS else column() for name in docks}
        self._held = ""  # the tab under the pressed mouse button
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self.update)
        for dock in docks.values():
            for signal in (dock.visibilityChanged, dock.topLevelChanged, dock.dockLocationChanged):
                signal.connect(self._update_soon)

    def _update_soon(self) -> None:
        self._timer.start()

    def update(self) -> None:
        for name, dock in self._docks.items():
            if not dock.isHidden():
                self._set_title(name, dock)
        direct = Qt.FindChildOption.FindDirectChildrenOnly
        for bar in self._window.findChildren(QTabBar, options=direct):
            if not bar.tabsClosable():  # Qt makes these bars as it needs them
                bar.setTabsClosable(True)
                bar.setElideMode(Qt.TextElideMode.ElideNone)
                bar.setUsesScrollButtons(True)
                bar.setDrawBase(False)
                bar.tabCloseRequested.connect(self._close_tab)
                bar.installEventFilter(self)
            for index in range(bar.count()):
                bar.setTabToolTip(index, PURPOSES.get(self._name(bar, index), ""))
        self.updated.emit()

    def _name(self, bar: QTabBar, index: int) -> str:
        """Of the dock in that tab. A dock may show another title than its name."""
        text = bar.tabText(index)
        return next((name for name, dock in self._docks.items() if dock.windowTitle() == text), "")

    def _set_title(self, name: str, dock: QDockWidget) -> None:
        tabbed = any(not other.isHidden() for other in self._window.tabifiedDockWidgets(dock))
        untitled = not dock.isFloating() and (tabbed or name in STRIPS)
        if untitled == (dock.titleBarWidget() is not None):
            return
        dock.setTitleBarWidget(self._stand_ins[name] if untitled else None)  # type: ignore[arg-type]
        self._stand_ins[name].setVisible(untitled)
        if name in STRIPS:
            features = dock.features()
            dock.setFeatures(features | _UPRIGHT if untitled else features & ~_UPRIGHT)

    def _close_tab(self, index: int) -> None:
        if isinstance(bar := self.sender(), QTabBar):
            self._docks[self._name(bar, index)].close()

    def eventFilter(self, bar: QObject, event: QEvent) -> bool:
        if not isinstance(bar, QTabBar):
            return False
        if isinstance(event, QContextMenuEvent) and (
            name := self._name(bar, bar.tabAt(event.pos()))
        ):
            self._offer_menu(name, event.globalPos())
            return True
        if isinstance(event, QMouseEvent) and event.button() == Qt.MouseButton.LeftButton:
            at = event.position().toPoint()
            if event.type() != QEvent.Type.MouseButtonRelease:
                self._held = self._name(bar, bar.tabAt(at))
            elif self._held and not -_PULL < at.y() < bar.height() + _PULL:
                name, place = self._held, event.globalPosition().toPoint()
                QTimer.singleShot(0, self, lambda: self._float(name, place))  # the bar may go
        return False

    def _offer_menu(self, name: str, at: QPoint) -> None:
        menu = QMenu(self._window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Undock").triggered.connect(lambda: self._float(name, at))
        menu.addAction("Close").triggered.connect(self._docks[name].close)
        menu.popup(at)

    def _float(self, name: str, at: QPoint) -> None:
        dock, room = self._docks[name], self._window.screen().availableGeometry()
        size = dock.size().boundedTo(room.size() * 0.7)
        dock.setFloating(True)
        self._set_title(name, dock)
        dock.resize(size)
        dock.move(
            max(room.left(), min(at.x(), room.right() - size.width())),
            max(room.top(), min(at.y(), room.bottom() - size.height())),
        )


def _grip() -> QWidget:
    grip = label("⋮")
    grip.setEnabled(False)  # which makes it faint
    holder = column(grip)
    holder.setCursor(Qt.CursorShape.SizeAllCursor)
    holder.setToolTip("Drag to move this panel")
    grip.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    return holder
