"""The bar above a workspace: the model or data that it works on, and its closed panels."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QToolBar, QWidget

from syntrace.gui import icons
from syntrace.gui.layouts import LAYOUTS, PURPOSES
from syntrace.gui.session import Session
from syntrace.gui.widgets import menu_text
from syntrace.gui.workspaces import Workspaces


def gap() -> QWidget:
    """It takes up a tool bar's spare width."""
    widget = QWidget()
    widget.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    return widget


class WorkspaceBar(QToolBar):
    def __init__(
        self,
        window: QMainWindow,
        session: Session,
        workspaces: Workspaces,
        menus: Mapping[str, QWidget],
        banners: Mapping[str, QWidget],
    ) -> None:
        """By workspace, `menus` choose its model, and `banners` hold for all its panels."""
        super().__init__("Panels", window, movable=False)
        self.setObjectName("Panels")
        self._session, self._workspaces = session, workspaces
        self.toggleViewAction().setVisible(False)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setIconSize(QSize(14, 14))
        self._own = [(name, self.addWidget(menu)) for name, menu in menus.items()]
        chosen_in = dict.fromkeys(name for layout in LAYOUTS.values() for name in layout.pickers)
        self.pickers = {n: self._add(n, "change", f"Change it in {n}") for n in chosen_in}
        self._own += [(name, self.addWidget(banner)) for name, banner in banners.items()]
        self._gap = self.addWidget(gap())
        self.openers = {
            name: self._add(name, "add", PURPOSES.get(name, f"Open {name}"))
            for name in workspaces.docks
        }
        window.addToolBarBreak()
        window.addToolBar(self)
        workspaces.rearranged.connect(self._refresh)
        session.changed.connect(self._refresh)
        self._refresh()

    def _add(self, panel: str, icon: str, tip: str) -> QAction:
        action = self.addAction(icons.drawn(icon), panel)
        action.setToolTip(tip)
        action.triggered.connect(lambda: self._session.panel_wanted.emit(panel))
        return action

    def _refresh(self) -> None:
        current = self._workspaces.current
        layout, closed = LAYOUTS.get(current), self._workspaces.closed
        pickers = layout.pickers if layout else {}
        for name, action in self.pickers.items():
            offered = name in self._workspaces.available or self._workspaces.homes[name] != current
            action.setVisible(name in pickers and offered)
            if name in pickers:
                # The icon's text, since Qt would strip "..." and "&" from the action's own.
                action.setIconText(menu_text(pickers[name](self._session.study)))
        for name, action in self.openers.items():
            action.setVisible(name in closed and name not in pickers)
            action.setText(self._workspaces.docks[name].windowTitle())
        for name, action in self._own:
            action.setVisible(name == current)
        self._gap.setVisible(bool(pickers))
        self.setVisible(bool(pickers or closed))
