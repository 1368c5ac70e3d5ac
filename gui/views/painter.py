"""Painting plots where a point is not one pixel: on a dense screen, and in a saved picture.

These painters hear only calls from Python, so a plot's lines must not be Qt's own shapes.
"""

from typing import Any

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPen

EXPORT_SCALE = 3
_TANGLED = 100  # points in a path


class DensePainter(QPainter):
    """Plots' pens are so many of the device's pixels wide, which would make hairlines."""

    def setPen(self, pen: Any) -> None:
        if isinstance(pen, QPen) and pen.isCosmetic():
            pen = QPen(pen)
            pen.setWidthF(pen.widthF() * self.device().devicePixelRatio())
        super().setPen(pen)


class ScreenPainter(DensePainter):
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


class SvgPainter(DensePainter):
    """Draws in the page's units. Many programs would stretch a line's width with the data."""

    def drawPath(self, path: QPainterPath) -> None:
        path, pen = self.transform().map(path), self.pen()
        if not pen.isCosmetic():
            pen.setWidthF(pen.widthF() * abs(self.transform().determinant()) ** 0.5)
        pen.setCosmetic(False)
        self.save()
        self.resetTransform()
        self.setPen(pen)
        super().drawPath(path)
        self.restore()

    def drawLine(self, *ends: Any) -> None:
        line = QLineF(*ends)
        path = QPainterPath(line.p1())
        path.lineTo(line.p2())
        self.drawPath(path)

    def drawImage(self, target: QRectF, image: QImage) -> None:  # type: ignore[override]
        """Cropped and enlarged here: Qt's SVG has no clipping, and viewers blur a map's cells."""
        if self.testRenderHint(QPainter.RenderHint.SmoothPixmapTransform):
            super().drawImage(target, image)
            return
        box = self.transform().mapRect(target & self.clipBoundingRect())
        if (size := (box.size() * EXPORT_SCALE).toSize()).isEmpty():
            return
        large = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
        large.fill(Qt.GlobalColor.transparent)
        with QPainter(large) as painter:
            painter.scale(size.width() / box.width(), size.height() / box.height())
            painter.translate(-box.topLeft())
            painter.setTransform(self.transform(), combine=True)
            painter.drawImage(target, image)
        self.save()
        self.resetTransform()
        super().drawImage(box, large)
        self.restore()
