"""A description's axes, drawn by pyqtgraph."""

import html
import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QFont

from syntrace.analysis.plots.axes import Axes
from syntrace.analysis.plots.colours import BAND_OPACITY, INK
from syntrace.analysis.plots.marks import Guide, Label, Mark, Picture, Rule, Series, Shade, Style
from syntrace.gui.views.painter import pen_of
from syntrace.gui.views.ticks import Axis

_REACH = 14  # pixels, from the pointer to a mark

pg.setConfigOptions(background="w", foreground=INK, antialias=True, imageAxisOrder="row-major")


def new_plot(font: QFont) -> pg.PlotItem:
    plot = pg.PlotItem(
        axisItems={side: Axis(side, font) for side in ("bottom", "left")}, enableMenu=False
    )
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    return plot


class AxesView:
    """It is slow to make, so one shows many descriptions in turn."""

    def __init__(self, font: QFont) -> None:
        self.item, self.font = new_plot(font), font
        self.axes = Axes()
        self.cursors: list[pg.InfiniteLine] = []

    def show(self, axes: Axes) -> None:
        self.axes, self.cursors, item = axes, [], self.item
        item.clear()
        item.invertY(axes.inverted or axes.sideways)
        item.setAspectLocked(axes.equal and axes.frame == "none")
        item.setRange(xRange=(0, 1), yRange=(0, 1))  # or empty axes would keep the last plot's
        item.enableAutoRange()
        for side, name in zip(("bottom", "left"), axes.placed("x", "y"), strict=True):
            item.showAxis(side, axes.frame in ("both", name))
            axis = item.getAxis(side)
            axis.whole = axes.counted and name == "x"
            axis.set_words(axes.words if name == "x" else ())
            if name in axes.named_ticks:
                axis.setTicks([list(axes.named_ticks[name].items())])
        self._name_parts()
        for mark in axes.drawn:
            self.draw(mark)
        across, up = axes.placed(axes.view("x"), axes.view("y"))
        if across or up:
            item.setRange(xRange=across, yRange=up, padding=0)

    def _name_parts(self) -> None:
        axes, item = self.axes, self.item
        title = html.escape(axes.heading) if axes.shows_heading else ""
        item.setTitle(title or None, size=f"{self.font.pointSizeF()}pt")
        item.layout.setRowFixedHeight(0, 18 if title else 0)
        bottom, left = axes.placed(axes.x_name, axes.y_name)
        item.getAxis("bottom").setStyle(showValues=axes.shows_bottom or axes.scrolls)
        item.getAxis("bottom").name(bottom if axes.shows_bottom or axes.scrolls else "")
        stacked_width = 54 if axes.shows_left_name else 28
        if axes.stacked and 0 < (highest := max(map(abs, axes.extent("y") or [0]))) < 0.05:
            stacked_width += 26 if highest < 0.002 else 10  # source currents have long numbers
        item.getAxis("left").least_width = stacked_width if axes.stacked else 0
        item.getAxis("left").name(left if axes.shows_left_name else "")

    def draw(self, mark: Mark) -> None:
        style, across = mark.style, self.axes.placed("x", "y")[0]
        match mark:
            case Series():
                self._draw_series(mark)
            case Guide():
                self._stroke(mark.x, mark.y, style, bounded=not mark.screen_only)
            case Rule():
                rule = pg.InfiniteLine(mark.at, 90 if mark.axis == across else 0, pen_of(style))
                self._add_unbounded(rule, 2 if mark.cursor else -1)
                if mark.cursor:
                    self.cursors.append(rule)
            case Shade():
                lie = "vertical" if across == "x" else "horizontal"
                shade = pg.LinearRegionItem(
                    mark.span, lie, style.colour, pg.mkPen(None), movable=False
                )
                self._add_unbounded(shade, -2)
            case Label():
                self.write(mark)
            case Picture():
                (left, right), (bottom, top) = mark.x, mark.y
                image = pg.ImageItem(mark.pixels, levels=(0, 255), autoDownsample=True)
                image.setRect(left, top, right - left, bottom - top)
                self.item.addItem(image)

    def write(self, label: Label) -> pg.TextItem:
        fill = "w" if label.boxed else None
        text = pg.TextItem(label.text, label.style.colour, anchor=label.anchor, fill=fill)
        text.textItem.document().setDocumentMargin(0 if label.boxed else 4)
        text.setFont(self.font)
        text.setPos(*self.axes.placed(label.x, label.y))
        self._add_unbounded(text, 3)
        return text

    def nearest(self, point: QPointF, pickable: bool = False) -> tuple[Series, int] | None:
        per_x, per_y = self.item.vb.viewPixelSize()
        best, found = float(_REACH), None
        for series in self.axes.marks:
            if len(series.x) and (series.keys or not pickable):
                x, y = self.axes.placed(series.x, series.y)
                away = np.hypot((x - point.x()) / per_x, (y - point.y()) / per_y)
                index = int(np.nan_to_num(away, nan=np.inf).argmin())
                if away[index] <= best:
                    best, found = away[index], (series, index)
        return found

    def read_out(self, point: QPointF) -> str:
        found = self.nearest(point)
        return self.axes.describe(*found) if found else ""

    def _draw_series(self, series: Series) -> None:
        colour, placed = series.style.colour, self.axes.placed
        if series.kind == "bars":
            if (shown := np.isfinite(series.y)).any():
                x, y, thick = series.x[shown], series.y[shown], series.bar_width
                lying = {"x0": 0, "y": x, "width": y, "height": thick}
                shape = lying if self.axes.sideways else {"x": x, "height": y, "width": thick}
                self.item.addItem(pg.BarGraphItem(**shape, brush=colour, pen=pg.mkPen(None)))
            return
        if series.interval is not None and series.banded:
            whole = np.isfinite(series.interval).all(axis=0)
            edges = [pg.PlotCurveItem(*placed(series.x[whole], e[whole])) for e in series.interval]
            brush = pg.mkBrush(colour[:7] + BAND_OPACITY)
            self.item.addItem(pg.FillBetweenItem(*edges, brush=brush))
        elif series.interval is not None:
            self._stroke(*series.error_bars(), Style(colour, 1.5))
        self._stroke(*series.path(), series.style)
        if series.kind == "arrow":
            x, y = placed(series.x, series.y)
            rise = y[-2] - y[-1] if self.item.vb.yInverted() else y[-1] - y[-2]
            angle = 180 - math.degrees(math.atan2(rise, x[-1] - x[-2]))
            size = 8 + 2 * series.style.width
            head = pg.ArrowItem(angle=angle, headLen=size, tipAngle=45, brush=colour, pen=None)
            head.setPos(x[-1], y[-1])
            self._add_unbounded(head, 0)

    def _stroke(self, x: np.ndarray, y: np.ndarray, style: Style, bounded: bool = True) -> None:
        x, y = self.axes.placed(x, y)
        shown = np.isfinite(x + y)
        if style.width and shown.any():
            curve = pg.PlotCurveItem(x, y, pen=pen_of(style), connect="finite")
            self.item.addItem(curve, ignoreBounds=not bounded)
        if style.symbol and shown.any():
            look = {"brush": style.colour, "pen": pg.mkPen(None)}
            if style.hollow:
                # Cached symbols are drawn by a painter of their own, too thin on a dense screen.
                look = {"brush": None, "pen": pen_of(Style(style.colour, 1.5)), "useCache": False}
            dots = pg.ScatterPlotItem(
                x[shown], y[shown], symbol=style.symbol, size=style.size, **look
            )
            self.item.addItem(dots, ignoreBounds=not bounded)

    def _add_unbounded(self, item: Any, layer: int) -> None:
        item.setZValue(layer)
        self.item.addItem(item, ignoreBounds=True)
