"""The pens of plots, and painting with them on a dense screen, where a point is not one pixel.

The painter hears only calls from Python, so a plot's lines must not be Qt's own shapes.
"""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen

from syntrace.analysis.plots.marks import Style

_TANGLED = 100  # points in a path


def pen_of(style: Style) -> QPen:
    made = pg.mkPen(style.colour, width=style.width, dash=style.dashes or None)
    made.setCapStyle(Qt.PenCapStyle.FlatCap)
    return made


class DensePainter(QPainter):
    """Plots' pens are so many of the device's pixels wide, which would make hairlines."""

    def setPen(self, pen: Any) -> None:
        if isinstance(pen, QPen) and pen.isCosmetic():
            pen = QPen(pen)
            pen.setWidthF(pen.widthF() * self.device().devicePixelRatio())
        super().setPen(pen)

    def drawPath(self, path: QPainterPath) -> None:
        """A tangle of thin lines is darkened and not widened, which would take Qt seconds."""
        pen, ratio = self.pen(), self.device().devicePixelRatio()
        self.save()
        if path.elementCount() > _TANGLED and pen.isCosmetic() and pen.widthF() <= ratio:
            colour = pen.color()
            colour.setAlphaF(min(1, colour.alphaF() * ratio))
            pen.setColor(colour)
            pen.setWidth(1)
            QPainter.setPen(self, pen)
        super().drawPath(path)
        self.restore()
