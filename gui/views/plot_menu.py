"""The one quiet menu in a plot's corner."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from syntrace.gui.widgets import caught_up

# Plots are white in every theme.
_LOOK = """
QToolButton { color: #444; background: white; border: 1px solid #d0d0d0; border-radius: 4px;
    font-weight: bold; padding: 0 5px; }
QToolButton:hover, QToolButton:focus { background: #ececec; border-color: #888; }
QToolButton:disabled { color: #bbb; }
QToolButton::menu-indicator { image: none; }
"""


class PlotMenu(QToolButton):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setText("⋯")
        self.setAccessibleName("Plot menu")
        self.setToolTip("Export this plot, copy its numbers, and more")
        self.setStyleSheet(_LOOK)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setMenu(QMenu(self))

    def add(self, text: str, act: Callable[[], object], menu: QMenu | None = None) -> QAction:
        """The plot may have gone while the menu was open, and then nothing happens."""

        def triggered() -> None:
            if caught_up(self) and self.isEnabled() and self.isVisible():
                act()

        action = (menu or self.menu()).addAction(text)
        action.triggered.connect(triggered)
        return action
