"""The colours of text and cells, for light and dark desktops alike. Plots have their own."""

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication

# As #AARRGGBB. What lies behind shows through, so the theme's own text is readable on each.
INFO, GOOD, WARNING, PROBLEM = "#243f87dc", "#382fa84f", "#3cf0b400", "#3cf04438"
CHOSEN, PLAIN = "#483f87dc", "#30808080"

# Of results. The most pressing is first: what stands for several shows the first among them.
STATES = {
    "running": "#1787c9",
    "failed": "#dc3c3c",
    "cannot run": "#dc3c3c",
    "stale": "#c98300",
    "not run": "#8c8c8c",
    "current": "#009e73",
}


def faint_text() -> QColor:
    colour = QApplication.palette().text().color()
    colour.setAlphaF(0.65)
    return colour
