"""Icons in colours that show on any theme. The style's own are black, whatever lies behind."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPixmap

_SIDE = 64  # enough for the densest screen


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
