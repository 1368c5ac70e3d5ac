"""An axis with round numbers or words for ticks, on the screen and in print."""

import html
import math
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QTextOption

from syntrace.analysis.plots.heat import round_step
from syntrace.gui.views.painter import DensePainter

_KEPT = 11  # letters at each end of a long label
_LEAST_SCALE = 0.75


class Axis(pg.AxisItem):
    """Numbers, or a word at each whole number, turned where words would collide."""

    def __init__(self, orientation: str, font: QFont) -> None:
        super().__init__(orientation)
        self._font, self.words = font, list[str]()
        self._longest = 0
        self.least_width = 0
        self.whole = False  # counts have no ticks between whole numbers
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=1, maxTextLevel=1, tickLength=3, tickFont=font, tickAlpha=255)
        self.label.setFont(font)
        centred = QTextOption(Qt.AlignmentFlag.AlignHCenter)
        self.label.document().setDefaultTextOption(centred)
        self._crowding = self.style["textFillLimits"]

    def name(self, text: str) -> None:
        self.setLabel(html.escape(text))
        self.showLabel(bool(text))
        self.resizeEvent()  # or the label stays where the last one was centred

    def set_words(self, words: Sequence[str]) -> None:
        """With none, back to numbers."""
        self.words = [w if len(w) <= 2 * _KEPT else f"{w[:_KEPT]}…{w[-_KEPT:]}" for w in words]
        self._longest = max(map(QFontMetrics(self._font).horizontalAdvance, self.words), default=0)
        self.setTicks([[(n, w) for n, w in enumerate(self.words) if w]] if words else None)
        limits = [(0, math.inf)] if words else self._crowding
        # A number here is how far labels may stick out before pyqtgraph drops them.
        self.setStyle(
            hideOverlappingLabels=120 if self.orientation == "bottom" else 15, textFillLimits=limits
        )
        self.resizeEvent()  # which also centres the name at its new width

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        """One level of round numbers, as far apart as their labels need."""
        share = (45 if self.orientation == "bottom" else 24) / max(size, 1)
        wanted = abs(high - low) * min(share, 0.24)  # never fewer than two ticks
        if not wanted:
            return []
        step = round_step(wanted)
        return [(max(step, 1) if self.whole else step, 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [text.replace("-", "−") for text in super().tickStrings(values, scale, spacing)]

    def resizeEvent(self, event: object = None) -> None:
        if hasattr(self, "least_width"):  # pyqtgraph resizes once before __init__ is through
            self._fit()
        super().resizeEvent(event)
        if self.orientation == "left" and self.label:  # a long name runs down, clear of the title
            self.label.setY(max(self.label.y(), self.label.textWidth() - 16))

    def paint(self, painter: QPainter, *options: Any) -> None:
        if not isinstance(painter, DensePainter):
            super().paint(painter, *options)  # from a recording, which keeps its own pens
            return
        painter.setFont(self._font)
        if specs := self.generateDrawSpecs(painter):
            self.drawPicture(painter, *specs)

    def drawPicture(self, painter: QPainter, axis: Any, ticks: Any, texts: Any) -> None:
        if not self._slant:
            super().drawPicture(painter, axis, ticks, texts)
            return
        super().drawPicture(painter, axis, ticks, [])
        painter.setClipping(False)
        for box, _, text in texts:
            painter.save()
            painter.translate(box.center().x(), box.top() + 2)
            painter.rotate(-self._slant)
            painter.drawText(QRectF(-300, -8, 300, 20), Qt.AlignmentFlag.AlignRight, text)
            painter.restore()

    @property
    def _slant(self) -> int:
        """Of the words, in degrees."""
        room = self.width() / max(sum(map(bool, self.words)), 1)
        if self.orientation != "bottom" or not self.words or room >= self._longest + 4:
            return 0
        return 40 if room > 1.2 * QFontMetrics(self._font).height() else 90

    def _fit(self) -> None:
        line = QFontMetrics(self._font).height()
        named = line + 2 if self.label.isVisible() else 0
        if self.orientation == "bottom":
            slant = math.sin(math.radians(self._slant)) * self._longest + 4
            shown = self.style["showValues"]
            self.setHeight(slant + line + named if self.words and shown else None)
        elif self.orientation == "left":
            width = self._longest + named + 12 if self.words else self.least_width or None
            # An axis that is free to widen wraps a name that is longer than itself.
            self.label.setTextWidth(-1 if width else max(self.height() + 2 * line, 6 * line))
            self.label.setFont(self._narrowed(self.height() + line) if width else self._font)
            self.setWidth(width)

    def _narrowed(self, room: float) -> QFont:
        """A name that cannot wrap gets smaller, or it would run into that of the next plot."""
        font = QFont(self._font)
        needed = QFontMetrics(font).horizontalAdvance(self.label.toPlainText())
        if needed > room:
            font.setPointSizeF(font.pointSizeF() * max(room / needed, _LEAST_SCALE))
        return font
