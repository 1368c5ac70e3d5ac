"""The colours of text and cells, for light and dark desktops alike. Plots have their own."""

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication

# Text on a tint must be ON_TINT, since a dark theme's own would vanish there.
ON_TINT = "#1c1c1c"
INFO, GOOD, WARNING, PROBLEM = "#e7f0fa", "#dff0dc", "#fff3d1", "#fcd9d5"
CHOSEN, PLAIN = "#cfe3f7", "#e0e0e0"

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
    colour.setAlphaF(0.58)
    return colour
