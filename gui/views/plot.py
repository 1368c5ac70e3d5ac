"""A pyqtgraph plot fit for a paper, with a hover read-out and export."""

import html
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QResizeEvent
from PySide6.QtSvg import QSvgGenerator

from syntrace.analysis.files import replacing
from syntrace.gui.widgets import tool_button, tooltip

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#8c8c8c"
_INK = "#202020"
_EXPORT_SCALE = 3
_DOTS_PER_METRE = 11811  # 300 dpi

pg.setConfigOptions(background="w", foreground=_INK, antialias=True, imageAxisOrder="row-major")

Rows = Sequence[Sequence[str | float]]


class WordAxis(pg.AxisItem):
    """A word at each whole number, slanted along the bottom so that long ones do not collide."""

    def __init__(self, orientation: str) -> None:
        super().__init__(orientation)
        self.setStyle(hideOverlappingLabels=False, textFillLimits=[(0, math.inf)])

    def set_words(self, words: Sequence[str]) -> None:
        words = [word if len(word) <= 18 else word[:17] + "…" for word in words]
        self.setTicks([list(enumerate(words))])
        metrics = self.getViewWidget().fontMetrics()
        longest = max(map(metrics.horizontalAdvance, words), default=0)
        if self.orientation == "bottom":
            self.setHeight(0.58 * longest + 2 * metrics.height() + 8)
        else:
            self.setWidth(longest + metrics.height() + 16)

    def drawPicture(self, painter: QPainter, axis: Any, ticks: Any, texts: Any) -> None:
        if self.orientation != "bottom":
            super().drawPicture(painter, axis, ticks, texts)
            return
        super().drawPicture(painter, axis, ticks, [])
        painter.setClipping(False)
        for box, _, text in texts:
            painter.save()
            painter.translate(box.center().x(), box.top() + 2)
            painter.rotate(-35)
            painter.drawText(QRectF(-300, -8, 300, 20), Qt.AlignmentFlag.AlignRight, text)
            painter.restore()


class Plot(pg.PlotWidget):
    """Subclasses draw on `plotItem`, and set `columns` and `rows` to the numbers drawn."""

    export_wanted = Signal()
    clicked = Signal(float, float)

    def __init__(self, x: str, y: str, words: Sequence[str] = ()) -> None:
        super().__init__(axisItems={side: WordAxis(side) for side in words})
        self.columns: Sequence[str] = ()
        self.rows: Rows = ()
        self.read_out: Callable[[float, float], str] = lambda x, y: ""
        self.setMinimumSize(200, 120)
        # Partial updates leave traces of axes that have moved.
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.plotItem.setMenuEnabled(False)
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.hideButtons()
        self.plotItem.layout.setContentsMargins(4, 2, 10, 4)
        self.plotItem.titleLabel.setAttr("justify", "left")
        for side in ("bottom", "left"):
            self.plotItem.getAxis(side).enableAutoSIPrefix(False)
            self.plotItem.getAxis(side).setStyle(maxTickLevel=0, tickLength=4)
        self.name_axes(x, y)
        self.export_button = tool_button("Export…", self)
        self.export_button.setToolTip("Save this plot as PNG or SVG, or its numbers as a table")
        self.export_button.clicked.connect(self.export_wanted)
        self._title = ""
        self.scene().sigMouseMoved.connect(self._hover)
        self.scene().sigMouseClicked.connect(self._click)

    def name_axes(self, x: str, y: str) -> None:
        self.plotItem.setLabel("bottom", html.escape(x))
        self.plotItem.setLabel("left", html.escape(y))

    def set_title(self, text: str) -> None:
        self._title = text
        room = max(60, self.width() - self.export_button.sizeHint().width() - 90)
        fitted = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room)
        self.plotItem.setTitle(html.escape(fitted), size=f"{self.font().pointSize()}pt")

    def show_nothing(self, nothing: bool) -> None:
        """Blank the plot, so that an old result is never taken for the new one."""
        self.plotItem.setVisible(not nothing)
        self.export_button.setVisible(not nothing)

    def add_legend(self) -> Any:
        """In a row beneath the plot, where it hides no data."""
        legend = pg.LegendItem(colCount=4, labelTextSize=f"{self.font().pointSize() - 1}pt")
        legend.layout.setContentsMargins(0, 0, 0, 0)
        legend.setMaximumHeight(22)
        self.plotItem.layout.addItem(legend, 4, 0, 1, 2, Qt.AlignmentFlag.AlignHCenter)
        self.plotItem.legend = legend
        return legend

    def save_picture(self, path: Path) -> None:
        with replacing(path) as temporary:
            if path.suffix.lower() == ".svg":
                svg = QSvgGenerator()
                svg.setFileName(str(temporary))
                svg.setSize(self.size())
                svg.setViewBox(self.rect())
                svg.setResolution(self.logicalDpiX())
                self._paint(svg, 1)
            else:
                image = QImage(self.size() * _EXPORT_SCALE, QImage.Format.Format_RGB32)
                self._paint(image, _EXPORT_SCALE)
                image.setDotsPerMeterX(_DOTS_PER_METRE)
                image.setDotsPerMeterY(_DOTS_PER_METRE)
                if not image.save(str(temporary)):
                    raise OSError("the picture could not be saved")

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if "_title" in self.__dict__:  # pyqtgraph resizes once before __init__ is through
            self.export_button.adjustSize()
            self.export_button.move(self.width() - self.export_button.width() - 3, 3)
            self.set_title(self._title)

    def _paint(self, device: QImage | QSvgGenerator, scale: int) -> None:
        # pyqtgraph's own SVG exporter fails on plain line plots.
        items = [item for item in self.scene().items() if hasattr(item, "setExportMode")]
        target = QRectF(0, 0, scale * self.width(), scale * self.height())
        with QPainter(device) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(target, Qt.GlobalColor.white)
            for item in items:
                item.setExportMode(True, {"antialias": True, "resolutionScale": scale})
            self.scene().render(painter, target, QRectF(self.rect()))
            for item in items:
                item.setExportMode(False)

    def _hover(self, position: QPointF) -> None:
        point = self._in_view(position)
        self.setToolTip(tooltip(self.read_out(point.x(), point.y())) if point is not None else "")

    def _click(self, event: Any) -> None:
        if (point := self._in_view(event.scenePos())) is not None:
            self.clicked.emit(point.x(), point.y())

    def _in_view(self, position: QPointF) -> QPointF | None:
        view = self.plotItem.vb
        inside = view.sceneBoundingRect().contains(position)
        return view.mapSceneToView(position) if inside else None
