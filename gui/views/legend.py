"""A legend beneath a figure, where it hides no data. It wraps to the figure's width."""

import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from syntrace.analysis.plots.colours import INK
from syntrace.analysis.plots.marks import Style
from syntrace.gui.views.painter import pen_of

_SAMPLE, _GAP = 22, 12


class Legend(pg.GraphicsWidget):
    def __init__(self, font: QFont) -> None:
        super().__init__()
        self.keys: dict[str, Style] = {}
        self._font, self._metrics = font, QFontMetricsF(font)
        self._lines: list[list[str]] = []
        self._room = 100.0
        self.setFixedHeight(0)

    def show_keys(self, keys: dict[str, Style]) -> None:
        self.keys = keys
        self.wrap(self._room)

    def wrap(self, room: float) -> None:
        self._room, self._lines = room, []
        for name in self.keys:
            if not self._lines or sum(map(self._width, [*self._lines[-1], name])) > room + _GAP:
                self._lines.append([])
            self._lines[-1].append(name)
        self.setFixedHeight(len(self._lines) * self._metrics.height())
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setFont(self._font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        height = self._metrics.height()
        for row, names in enumerate(self._lines):
            x = max(0, (self.width() + _GAP - sum(map(self._width, names))) / 2)
            for name in names:
                self._paint_key(painter, self.keys[name], QPointF(x, (row + 0.5) * height))
                painter.setPen(pg.mkPen(INK))
                box = QRectF(x + _SAMPLE + 4, row * height, self._room, height)
                painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, name)
                x += self._width(name)

    def _paint_key(self, painter: QPainter, key: Style, left: QPointF) -> None:
        if key.width:
            painter.setPen(pen_of(key))
            painter.drawLine(left, left + QPointF(_SAMPLE, 0))
        if key.symbol:
            painter.save()
            painter.translate(left + QPointF(_SAMPLE / 2 if key.width else _SAMPLE - 6, 0))
            brush = pg.mkBrush("w" if key.hollow else key.colour)
            drawSymbol(painter, key.symbol, 8, pg.mkPen(key.colour), brush)
            painter.restore()

    def _width(self, name: str) -> float:
        return _SAMPLE + 4 + self._metrics.horizontalAdvance(name) + _GAP
