"""Icons in colours that show on any theme. The style's own are black, whatever lies behind."""

from functools import cache

from PySide6.QtCore import QDir, QPointF, Qt, QTemporaryFile
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPixmap
from PySide6.QtSvg import QSvgRenderer

_SIDE = 64  # enough for the densest screen
_LINE = "#3f87dc"
# SVG paths in a square of 24.
_PATHS = {
    "Start": "M3 11l9-8 9 8M5.5 9.5V21h13V9.5M10 21v-6h4v6",
    "Stimuli": "M3 4h18v16H3zM3 9.5h18M3 15h18M9 4v16",
    "Surprisal": "M4 21v-5M9.5 21V3M15 21v-9M20.5 21v-4",
    "LSTM": "M3 6a3 3 0 1 0 6 0 3 3 0 1 0-6 0M3 18a3 3 0 1 0 6 0 3 3 0 1 0-6 0"
    "M15 12a3 3 0 1 0 6 0 3 3 0 1 0-6 0M9 7.5l6 3M9 16.5l6-3",
    "BERT": "M12 3L3 21M12 3l9 18M16.5 12L12 21",
    "Recordings": "M2 12h4l3-8 5 16 3-8h5",
    "ERPs": "M4 3v18M2 12h4c2 0 2 6 4 6s2-13 5-13 2 7 7 7",
    "Brain": "M12 5a4 4 0 0 0-7 3 4.5 4.5 0 0 0-.5 7.5A4 4 0 0 0 12 19a4 4 0 0 0 7.5-3.5"
    "A4.5 4.5 0 0 0 19 8a4 4 0 0 0-7-3v14M8 11l4 2 4-2",
    "Paper": "M5 2.5h9l5 5v14H5zM9 17v-4M12 17v-7M15 17v-3",
    "undo": "M8 4L3 9l5 5M3 9h12a5.5 5.5 0 0 1 0 11h-4",
    "redo": "M16 4l5 5-5 5M21 9H9a5.5 5.5 0 0 0 0 11h4",
    "add": "M12 4v16M4 12h16",
    "change": "M4 20l1-5L16 4l4 4L9 19zM13 7l4 4",
    "tick": "M4 12.5l5.5 5.5L20 6",
    "list": "M5 15l7-7 7 7",
}


def _svg(name: str, colour: str, width: int) -> bytes:
    return (
        f'<svg viewBox="0 0 24 24"><path d="{_PATHS[name]}" fill="none" stroke="{colour}" '
        f'stroke-width="{width}" stroke-linecap="round" stroke-linejoin="round"/></svg>'
    ).encode()


@cache
def tick_file() -> QTemporaryFile:
    """A style sheet takes its pictures only from files."""
    file = QTemporaryFile(QDir.temp().filePath("syntrace-XXXXXX.svg"))
    if file.open():
        file.write(_svg("tick", "white", 4))
        file.close()
    return file


def drawn(name: str) -> QIcon:
    pixmap = QPixmap(_SIDE, _SIDE)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(_svg(name, _LINE, 2)).render(painter)
    return QIcon(pixmap)


def dot(colour: str) -> QIcon:
    shape = QPainterPath()
    shape.addEllipse(14, 14, 36, 36)
    return _filled(shape, colour)


def play(colour: str) -> QIcon:
    shape = QPainterPath()
    shape.addPolygon([QPointF(10, 6), QPointF(58, 32), QPointF(10, 58)])
    return _filled(shape, colour)


def _filled(shape: QPainterPath, colour: str) -> QIcon:
    pixmap = QPixmap(_SIDE, _SIDE)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillPath(shape, QColor(colour))
    return QIcon(pixmap)
