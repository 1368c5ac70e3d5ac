"""A table of numbers as colours, with a colour bar."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsItem

from syntrace.analysis.plots.cortex.borders import borders
from syntrace.gui.views.axes import pen
from syntrace.gui.views.colours import DIVERGING, INK
from syntrace.gui.views.figure import Figure, Rows, in_view, new_plot
from syntrace.gui.views.ticks import Axis, round_step

_MOST_NUMBERS = 400


@dataclass(frozen=True)
class Side:
    name: str
    labels: Sequence[str]


class HeatMap(Figure):
    picked = Signal(int, int)  # row and column
    scrolled = Signal(int)  # by that many rows

    def __init__(self) -> None:
        super().__init__()
        self.plot = new_plot(self.small_font)
        self.grid.addItem(self.plot, 0, 0)
        self.plot.invertY()
        self.image = pg.ImageItem()
        self.plot.addItem(self.image)
        self._bar = new_plot(self.small_font)
        self._bar.setAxisItems({"right": Axis("right", self.small_font)})
        self._bar.showAxes((False, False, True, False), showValues=(False, False, True, False))
        self._bar.vb.setFixedWidth(11)
        self._shades = pg.ImageItem(np.linspace(0, 1, 256)[:, None], levels=(0, 1))
        self._bar.addItem(self._shades)
        self._bar.getAxis("right").setWidth(52)
        self._bar.layout.setContentsMargins(7, 1, 0, 1)
        self._bar.setFixedWidth(72)
        self.plot.layout.addItem(self._bar, 2, 3)
        self.values = np.empty((0, 0))
        self._across = self._down = Side("", ())
        self._quantity = self._format = ""
        self.note = ""  # goes into every exported row
        self._first, self._count = 0, 0
        self._stars: np.ndarray | None = None
        self._outlines: list[QGraphicsItem] = []
        self._numbers: list[QGraphicsItem] = []

    def show_values(
        self,
        title: str,
        values: np.ndarray,
        across: Side,
        down: Side,
        quantity: str,
        limits: tuple[float, float],
        *,
        diverging: bool = False,
        numbers: str = "",
        stars: np.ndarray | None = None,
    ) -> None:
        """`numbers` is a format for writing values in their cells; `stars` marks some cells."""
        self.set_title(title)
        self.values, self._across, self._down = values, across, down
        self._quantity, self._format, self._stars = quantity, numbers, stars
        low, high = limits[0], max(limits[1], limits[0] + 1e-9)
        self._colours = pg.ColorMap(None, DIVERGING) if diverging else pg.colormap.get("viridis")
        self._limits = low, high
        for image in (self.image, self._shades):
            image.setColorMap(self._colours)
        self.image.setImage(values, levels=(low, high), rect=(-0.5, -0.5, *values.shape[::-1]))
        self._shades.setRect(0, low, 1, high - low)
        self._bar.setRange(QRectF(0, low, 1, high - low), padding=0)
        self._bar.getAxis("right").setLabel(html.escape(quantity))
        self.plot.getAxis("bottom").name(across.name)
        self.plot.getAxis("left").name(down.name)
        self.outline([])
        self.show_rows(0, len(values))

    def show_rows(self, first: int, count: int) -> None:
        self._first, self._count = first, min(count, len(self.values) - first)
        area = QRectF(-0.5, first - 0.5, self.values.shape[1], self._count)
        self.plot.setRange(area, padding=0)
        self._label()

    def outline(self, boxes: Sequence[tuple[int, int, int, int]], colour: str = INK) -> None:
        """Each box is a first row and column, then a height and a width."""
        while self._outlines:
            self.plot.removeItem(self._outlines.pop())
        for row, column, height, width in boxes:
            x = column - 0.5 + width * np.array([0, 1, 1, 0, 0, 1])
            y = row - 0.5 + height * np.array([0, 0, 1, 1, 0, 0])
            self._mark(pg.PlotCurveItem(x, y, pen=pen(colour, 2)))

    def contour(self, inside: np.ndarray) -> None:
        """Outline the marked cells, whatever their shape."""
        self.outline([])
        lines = borders(inside).reshape(-1, 2)
        self._mark(pg.PlotCurveItem(*lines.T, pen=pen(INK, 1.2), connect="pairs"))

    def point_at(self, column: int) -> None:
        """Mark a column that may be too narrow to outline."""
        self.outline([])
        self._mark(pg.ScatterPlotItem([column], [-0.5], symbol="t", size=16, brush=INK))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.scrolled.emit(round(-event.angleDelta().y() / 40))

    def table(self) -> tuple[Sequence[str], Rows]:
        names = [self._down.name, "position", self._across.name, self._quantity]
        note = [self.note] * bool(self.note)
        return names + ["note"] * len(note), [
            [self._down.labels[row], column + 1, self._across.labels[column], value, *note]
            for row, values in enumerate(self.values.tolist())
            for column, value in enumerate(values)
        ]

    def hover(self, position: QPointF) -> str:
        if (cell := self._cell(position)) is None or np.isnan(self.values[cell]):
            return ""
        down, across = self._down, self._across
        place = f"{down.name}: {down.labels[cell[0]]}\n{across.name}: {across.labels[cell[1]]}"
        return f"{place}\n{self._quantity}: {self.values[cell]:.3g}"

    def click(self, position: QPointF) -> None:
        if cell := self._cell(position):
            self.picked.emit(*cell)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.__dict__.get("_count"):
            self._label()

    def _mark(self, mark: QGraphicsItem) -> None:
        mark.setZValue(2)
        self.plot.addItem(mark, ignoreBounds=True)
        self._outlines.append(mark)

    def _cell(self, position: QPointF) -> tuple[int, int] | None:
        if (point := in_view(self.plot, position)) is None:
            return None
        row, column = round(point.y()), round(point.x())
        inside = 0 <= row < self.values.shape[0] and 0 <= column < self.values.shape[1]
        return (row, column) if inside else None

    def _label(self) -> None:
        """As many labels and numbers as there is room for."""
        line = self.fontMetrics().height() - 4
        height = max(self.height() - 85, 20) / self._count
        width = max(self.width() - 140, 20) / self.values.shape[1]
        shown = range(self._first, self._first + self._count)
        down = set(shown[:: int(line / height) + 1])
        names = self._across.labels
        across = set(range(0, len(names), int(1.5 * line / width) + 1))
        if len(names) > 1 and all(name.removeprefix("-").isdecimal() for name in names):
            gap = max(1, int(names[1]) - int(names[0]))
            step = max(1, round_step(gap * line * len(names[-1]) / width))
            across = {at for at, name in enumerate(names) if int(name) % step == 0} or across
        for side, labels, kept in (("left", self._down, down), ("bottom", self._across, across)):
            words = [text * (index in kept) for index, text in enumerate(labels.labels)]
            self.plot.getAxis(side).set_words(words)
        while self._numbers:
            self.plot.removeItem(self._numbers.pop())
        fits = height >= line and width >= 2.2 * line and self.values.size <= _MOST_NUMBERS
        cells = np.isfinite(self.values) & bool(self._format and fits)
        stars = np.zeros_like(cells) if self._stars is None else self._stars
        for row, column in np.argwhere(cells | stars).tolist():
            text = format(self.values[row, column], self._format) if cells[row, column] else ""
            self._write(text.replace("-", "−") + "•" * int(stars[row, column]), row, column)

    def _write(self, text: str, row: int, column: int) -> None:
        share = np.interp(self.values[row, column], self._limits, (0, 1))
        red, green, blue, _ = self._colours.map(share, "float")
        light = 0.3 * red + 0.59 * green + 0.11 * blue > 0.5
        item = pg.TextItem(text, "k" if light else "w", anchor=(0.5, 0.5))
        item.setFont(self.small_font)
        item.setPos(column, row)
        self.plot.addItem(item, ignoreBounds=True)
        self._numbers.append(item)
