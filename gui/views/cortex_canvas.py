"""The cortex figure's canvas, on a QPainter."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPen

from syntrace.analysis.plots.cortex.figure import Text
from syntrace.analysis.plots.cortex.layout import Box

_SMALLEST_TEXT = 8
_SMALLEST_BOLD_TEXT = 11


class PainterCanvas:
    def __init__(self, painter: QPainter) -> None:
        self._painter = painter
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)

    def image(self, pixels: np.ndarray, box: Box) -> None:
        pixels = np.ascontiguousarray(pixels)
        height, width, _ = pixels.shape
        image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
        self._painter.drawImage(QRectF(*box), image.convertToFormat(QImage.Format.Format_RGB32))

    def fill(self, box: Box, colour: str) -> None:
        self._painter.fillRect(QRectF(*box), QColor(colour))

    def lines(self, ends: np.ndarray, width: float, colour: str) -> None:
        if len(ends):
            self._painter.setPen(
                QPen(QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap)
            )
            self._painter.drawLines([QLineF(*line) for line in ends.reshape(-1, 4).tolist()])

    def dot(self, x: float, y: float, radius: float, colour: str) -> None:
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setBrush(QColor(colour))
        self._painter.drawEllipse(QPointF(x, y), radius, radius)

    def text(self, text: Text) -> None:
        painter, box = self._painter, QRectF(*text.box)
        painter.save()
        if text.upwards:
            painter.translate(box.bottomLeft())
            painter.rotate(-90)
            box = QRectF(0, 0, box.height(), box.width())
        font = QFont(painter.font())
        font.setBold(text.bold)
        smallest = _SMALLEST_BOLD_TEXT if text.bold else _SMALLEST_TEXT
        for size in range(round(text.size), smallest - 1, -1):
            font.setPixelSize(size)
            if QFontMetricsF(font).horizontalAdvance(text.text) <= box.width():
                break
        # From the middle: a title ends with its time, and a number with its exponent.
        shown = QFontMetricsF(font).elidedText(
            text.text, Qt.TextElideMode.ElideMiddle, box.width() + 2
        )
        flags = Qt.AlignmentFlag
        across = flags.AlignLeft if text.align == "left" else flags.AlignHCenter
        painter.setFont(font)
        painter.setPen(QColor(text.colour))
        painter.drawText(box, across | flags.AlignVCenter | Qt.TextFlag.TextDontClip, shown)
        painter.restore()
