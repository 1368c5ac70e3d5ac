"""A description's heat map and its colour bar, drawn by pyqtgraph."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QFontMetrics

from syntrace.analysis.plots.axes import Axes
from syntrace.analysis.plots.colours import ink_on
from syntrace.analysis.plots.heat import Heat
from syntrace.analysis.plots.marks import Label, Style
from syntrace.gui.views.axes_view import AxesView, new_plot
from syntrace.gui.views.ticks import Axis

_BAR_WIDTH, _NAME_WIDTH = 52, 20


class HeatView(AxesView):
    axes: Heat

    def __init__(self, font: QFont) -> None:
        super().__init__(font)
        self.image = pg.ImageItem()
        self.image.setZValue(-3)
        self._bar = new_plot(font)
        self._bar.setAxisItems({"right": Axis("right", font)})
        self._bar.showAxes((False, False, True, False), showValues=(False, False, True, False))
        self._bar.vb.setFixedWidth(11)
        self._shades = pg.ImageItem(np.linspace(0, 1, 256)[:, None], levels=(0, 1))
        self._bar.addItem(self._shades)
        self._bar.layout.setContentsMargins(7, 1, 0, 1)
        self.item.layout.addItem(self._bar, 2, 3)
        self._rows = range(0)
        self._texts: list[pg.TextItem] = []
        self.item.geometryChanged.connect(self._label)

    def show(self, axes: Axes) -> None:
        assert isinstance(axes, Heat)
        self._rows, self._texts = range(0), []
        super().show(axes)
        palette, (low, high) = axes.palette, axes.levels
        named = isinstance(palette, str)
        self._colours = pg.colormap.get(palette) if named else pg.ColorMap(None, palette)
        for image in (self.image, self._shades):
            image.setColorMap(self._colours)
        if axes.values.size:
            left, right, top, bottom = axes.edges()
            area = left, top, right - left, bottom - top
            self.image.setImage(axes.values, levels=(low, high), rect=area)
            self.item.addItem(self.image)
        self.item.vb.setBackgroundColor(axes.blank)
        self._shades.setRect(0, low, 1, high - low)
        self._bar.setRange(QRectF(0, low, 1, high - low), padding=0)
        width = _BAR_WIDTH + (_NAME_WIDTH if axes.bar_named else 0)
        self._bar.getAxis("right").name(axes.quantity if axes.bar_named else "")
        self._bar.getAxis("right").setWidth(width - 20)
        self._bar.setVisible(axes.bar)
        self.bar_width = width if axes.bar else 0
        self._bar.setFixedWidth(self.bar_width)
        self.show_rows(0, len(axes.values))

    def show_rows(self, first: int, count: int) -> None:
        self._rows = range(first, min(first + count, len(self.axes.values)))
        self.item.setYRange(first - 0.5, self._rows.stop - 0.5, padding=0)
        self._label()

    def read_out(self, point: QPointF) -> str:
        cell = self.axes.cell_at(point.x(), point.y())
        return self.axes.read_out(cell) if cell else ""

    def _label(self) -> None:
        """As many labels and numbers as there is room for."""
        if not self._rows:
            return
        heat, line = self.axes, QFontMetrics(self.font).height() - 3
        height = max(self.item.height() - 49, 20) / len(self._rows) / line
        width = max(self.item.width() - 126, 20) / max(heat.values.shape[1], 1) / line
        words = heat.tick_words(width, height, self._rows)
        for side, name, own in zip(("bottom", "left"), "xy", words, strict=True):
            if name not in heat.named_ticks:
                self.item.getAxis(side).set_words(own)
        while self._texts:
            self.item.removeItem(self._texts.pop())
        for text, x, row, share in heat.cell_texts(width, height):
            ink = Style(ink_on(*self._colours.map(np.nan_to_num(share), "float")[:3]))
            label = Label(text=text, x=x, y=row, anchor=(0.5, 0.5), boxed=False, style=ink)
            self._texts.append(self.write(label))
        if heat.equal:
            self._keep_square()

    def _keep_square(self) -> None:
        item = self.item
        width = item.width() - item.getAxis("left").maximumWidth() - self._bar.maximumWidth()
        height = item.height() - item.getAxis("bottom").maximumHeight()
        spare = width - height + item.layout.rowMaximumHeight(0)
        side = 1 + max(spare / 2, 0)
        item.layout.setContentsMargins(side, 1, side, 1 + max(-spare, 0))
