"""What every plot shares: a title, a legend, a hover read-out, and export fit for a paper."""

import html
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QImage, QPainter, QPen, QResizeEvent
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsSimpleTextItem

from syntrace.analysis.files import replacing
from syntrace.gui.views.colours import INK
from syntrace.gui.views.legend import Legend
from syntrace.gui.widgets import tool_button, tooltip

_EXPORT_SCALE = 3
_DOTS_PER_METRE = 11811  # 300 dpi
COPY_SCRIPT = "Copy as Python"
_ROOMY = 560  # pixels; in a narrower plot the title needs the room
_KEPT = 11  # letters at each end of a long label

pg.setConfigOptions(background="w", foreground=INK, antialias=True, imageAxisOrder="row-major")

Rows = Sequence[Sequence[str | float]]


class _PrintPainter(QPainter):
    """Plots' pens are so many pixels wide, which in an enlarged picture would be hairlines."""

    def setPen(self, pen: Any) -> None:
        if isinstance(pen, QPen) and pen.isCosmetic():
            pen = QPen(pen)
            pen.setWidthF(pen.widthF() * self.device().devicePixelRatio())
        super().setPen(pen)


class Axis(pg.AxisItem):
    """Numbers, or a word at each whole number, slanted where words would collide."""

    def __init__(self, orientation: str, font: QFont) -> None:
        super().__init__(orientation)
        self._font, self.words = font, list[str]()
        self._longest = 0
        self.least_width = 0
        self.whole = False  # counts have no ticks between whole numbers
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=1, maxTextLevel=1, tickLength=3, tickFont=font, tickAlpha=255)
        self.label.setFont(font)
        self._crowding = self.style["textFillLimits"]

    def name(self, text: str) -> None:
        self.setLabel(html.escape(text))
        self.showLabel(bool(text))
        self._fit()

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
        self._fit()

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        """One level of round numbers, as far apart as their labels need."""
        share = (45 if self.orientation == "bottom" else 24) / max(size, 1)
        wanted = abs(high - low) * min(share, 0.24)  # never fewer than two ticks
        if not wanted:
            return []
        step = round_step(wanted)
        return [(max(step, 1) if self.whole else step, 0)]

    def resizeEvent(self, event: object = None) -> None:
        super().resizeEvent(event)
        if getattr(self, "words", None):
            self._fit()

    def paint(self, painter: QPainter, *options: Any) -> None:
        if not isinstance(painter, _PrintPainter):
            super().paint(painter, *options)  # from a recording, which keeps its own pens
            return
        painter.setFont(self._font)
        if specs := self.generateDrawSpecs(painter):
            self.drawPicture(painter, *specs)

    def drawPicture(self, painter: QPainter, axis: Any, ticks: Any, texts: Any) -> None:
        if not self._slanted:
            super().drawPicture(painter, axis, ticks, texts)
            return
        super().drawPicture(painter, axis, ticks, [])
        painter.setClipping(False)
        for box, _, text in texts:
            painter.save()
            painter.translate(box.center().x(), box.top() + 2)
            painter.rotate(-40)
            painter.drawText(QRectF(-300, -8, 300, 20), Qt.AlignmentFlag.AlignRight, text)
            painter.restore()

    @property
    def _slanted(self) -> bool:
        crowded = (self._longest + 4) * sum(map(bool, self.words)) > self.width()
        return self.orientation == "bottom" and crowded

    def _fit(self) -> None:
        line = QFontMetrics(self._font).height()
        named = (line + 2) * self.label.isVisible()
        if self.orientation == "bottom":
            slant = 0.65 * self._longest + 4 if self._slanted else 4
            shown = self.style["showValues"]
            self.setHeight(slant + line + named if self.words and shown else None)
        elif self.orientation == "left":
            self.setWidth(self._longest + named + 12 if self.words else self.least_width or None)


def round_step(least: float) -> float:
    power = 10 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def new_plot(font: QFont) -> pg.PlotItem:
    plot = pg.PlotItem(
        axisItems={side: Axis(side, font) for side in ("bottom", "left")}, enableMenu=False
    )
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    return plot


class Figure(pg.GraphicsLayoutWidget):
    """Subclasses put their plots in `grid`."""

    export_wanted = Signal()
    script_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.small_font = self.font()
        self.small_font.setPointSizeF(self.small_font.pointSizeF() - 1)
        self.setMinimumSize(160, 110)
        # Partial updates leave traces of axes that have moved.
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.export_button = tool_button("Export…", self)
        self.export_button.setToolTip("Save this plot as PNG or SVG, or its numbers as a table")
        self.export_button.clicked.connect(self.export_wanted)
        self.script_button = tool_button(COPY_SCRIPT, self)
        self.script_button.setAccessibleName(COPY_SCRIPT)
        self.script_button.setToolTip(f"{COPY_SCRIPT}: a script for the result behind this plot")
        self.script_button.clicked.connect(self.script_wanted)
        self.script_button.hide()
        self._scripted = False
        self._heading = QGraphicsSimpleTextItem()
        self._heading.setFont(self.font())
        self._heading.setPos(8, 6)
        self.scene().addItem(self._heading)
        self.ci.setContentsMargins(4, self.export_button.sizeHint().height() + 8, 10, 4)
        self.ci.setSpacing(2)
        self.grid = self.ci.addLayout(0, 0)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setSpacing(4)
        self.legend = Legend(self.small_font)
        self.ci.addItem(self.legend, 1, 0)
        self.title = ""
        self.scene().sigMouseMoved.connect(lambda at: self.setToolTip(tooltip(self.hover(at))))
        self.scene().sigMouseClicked.connect(lambda event: self.click(event.scenePos()))

    def table(self) -> tuple[Sequence[str], Rows]:
        """The numbers drawn: column names and rows."""
        raise NotImplementedError

    def hover(self, position: QPointF) -> str:
        return ""

    def click(self, position: QPointF) -> None:
        pass

    def offer_script(self) -> None:
        self._scripted = True
        self.script_button.setVisible(not self.export_button.isHidden())

    def set_title(self, text: str) -> None:
        self.title = text
        buttons = [self.export_button, *[self.script_button] * self._scripted]
        room = max(40, self.width() - sum(each.sizeHint().width() for each in buttons) - 16)
        self._heading.setText(
            self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room)
        )

    def show_nothing(self, nothing: bool) -> None:
        """Blank the plot, so that an old result is never taken for the new one."""
        for part in (self.ci, self._heading, self.export_button):
            part.setVisible(not nothing)
        self.script_button.setVisible(self._scripted and not nothing)

    def show_waiting(self, waiting: bool) -> None:
        """Faded, while what it shows is being computed anew."""
        self.ci.setOpacity(0.35 if waiting else 1)
        self.export_button.setEnabled(not waiting)
        self.script_button.setEnabled(not waiting)

    def save_picture(self, path: Path) -> None:
        with replacing(path) as temporary:
            if path.suffix.lower() == ".svg":
                svg = QSvgGenerator()
                svg.setFileName(str(temporary))
                svg.setTitle(self.title)
                svg.setDescription("")
                svg.setSize(self.size())
                svg.setViewBox(self.rect())
                svg.setResolution(self.logicalDpiX())
                self._paint(svg)
            else:
                image = QImage(self.size() * _EXPORT_SCALE, QImage.Format.Format_RGB32)
                image.setDevicePixelRatio(_EXPORT_SCALE)
                self._paint(image)
                image.setDotsPerMeterX(_DOTS_PER_METRE)
                image.setDotsPerMeterY(_DOTS_PER_METRE)
                if not image.save(str(temporary)):
                    raise OSError("the picture could not be saved")

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if "title" in self.__dict__:  # pyqtgraph resizes once before __init__ is through
            self.export_button.adjustSize()
            self.export_button.move(self.width() - self.export_button.width() - 3, 3)
            self.script_button.setText(COPY_SCRIPT if self.width() >= _ROOMY else "Py")
            self.script_button.adjustSize()
            self.script_button.move(self.export_button.x() - self.script_button.width() - 2, 3)
            self.legend.wrap(self.width() - 14)
            self.set_title(self.title)

    def _paint(self, device: QImage | QSvgGenerator) -> None:
        # pyqtgraph's own SVG exporter fails on plain line plots.
        items = [item for item in self.scene().items() if hasattr(item, "setExportMode")]
        target = QRectF(self.rect())
        self.ci.layout.activate()  # the legend may just have grown
        self._heading.setText(self.title)  # whole, and smaller if need be
        self._heading.setScale(
            min(1, (self.width() - 16) / (self._heading.boundingRect().width() + 1))
        )
        with _PrintPainter(device) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(target, Qt.GlobalColor.white)
            for item in items:
                item.setExportMode(True, {"antialias": True})
            self.scene().render(painter, target, target)
            for item in items:
                item.setExportMode(False)
        self._heading.setScale(1)
        self.set_title(self.title)


def in_view(plot: pg.PlotItem, position: QPointF) -> QPointF | None:
    """A point of the scene in the plot's own units, if it is inside."""
    inside = plot.isVisible() and plot.vb.sceneBoundingRect().contains(position)
    return plot.vb.mapSceneToView(position) if inside else None
