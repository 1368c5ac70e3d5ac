"""The colours of text and cells, for light and dark desktops alike. Plots have their own."""

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication

# Text on a tint must be ON_TINT, since a dark theme's own would vanish there.
ON_TINT = "#1c1c1c"
INFO, GOOD, WARNING, PROBLEM = "#e7f0fa", "#dff0dc", "#fff3d1", "#fcd9d5"
CHOSEN, PLAIN = "#cfe3f7", "#e0e0e0"

# The style outlines a tick box in a shade darker than the window, which in the dark is lost.
_DARK_STYLE = """
QCheckBox::indicator:unchecked:enabled,
QGroupBox::indicator:unchecked:enabled,
QAbstractItemView::indicator:unchecked:enabled {
    width: 12px; height: 12px; border: 1px solid #a0a0a0; background: palette(base);
}"""


def faint_text() -> QColor:
    colour = QApplication.palette().text().color()
    colour.setAlphaF(0.58)
    return colour


def follow_theme(application: QApplication) -> None:
    def restyle() -> None:
        style = _DARK_STYLE if application.palette().window().color().lightness() < 128 else ""
        if style != application.styleSheet():
            application.setStyleSheet(style)

    application.paletteChanged.connect(restyle)
    restyle()
