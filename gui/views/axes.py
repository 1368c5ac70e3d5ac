"""One pair of axes in a chart. It remembers what it drew, for the read-out, clicks and export."""

import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFont

from syntrace.gui.views.colours import BLUE, GREY, INK
from syntrace.gui.views.figure import new_plot
from syntrace.gui.views.legend import Key, Legend

_REACH = 14  # pixels, from the pointer to a mark
_DASHES = ((), (4, 2.5), (1, 2), (5, 2, 1, 2))

Interval = tuple[ArrayLike, ArrayLike]


@dataclass(frozen=True, eq=False)
class Marks:
    name: str
    x: np.ndarray
    y: np.ndarray
    interval: np.ndarray | None  # (2, marks)
    labels: Sequence[str]  # what each mark is, such as an item's id; empty if that says nothing
    keys: Sequence[object]  # what a click on each picks; empty if nothing


def pen(colour: str, width: float = 1.5, dash: int = 0) -> Any:
    pattern = _DASHES[dash % len(_DASHES)]
    made = pg.mkPen(colour, width=width, dash=pattern or None)
    made.setCapStyle(Qt.PenCapStyle.FlatCap)
    return made


class Axes:
    def __init__(self, font: QFont, legend: Legend) -> None:
        self.plot = new_plot(font)
        self._font, self._legend = font, legend
        self.marks: list[Marks] = []
        self.heading = self.x_name = self.y_name = ""
        self.words: Sequence[str] = ()

    def reset(self, x: str, y: str, heading: str, words: Sequence[str], counted: bool) -> None:
        self.marks, self.heading, self.x_name, self.y_name, self.words = [], heading, x, y, words
        plot = self.plot
        plot.clear()
        plot.getAxis("left").least_width = 0
        self._name_parts(True, True, True)
        plot.getAxis("bottom").whole = counted
        plot.getAxis("bottom").set_words(words)
        plot.getAxis("left").set_words(())
        plot.invertY(False)
        plot.enableAutoRange()
        if words:
            self.limits(x=(-0.5, len(words) - 0.5))

    def in_stack(self, heading: bool = True, bottom: bool = True, left_name: bool = True) -> None:
        """Only the outer plots of a grid name their axes, and all line up."""
        self.plot.getAxis("left").least_width = 28 + 26 * left_name
        self._name_parts(heading, bottom, left_name)

    def _name_parts(self, heading: bool, bottom: bool, left_name: bool) -> None:
        title = html.escape(self.heading) * heading
        self.plot.setTitle(title or None, size=f"{self._font.pointSizeF()}pt")
        self.plot.layout.setRowFixedHeight(0, 18 * bool(title))
        self.plot.getAxis("bottom").setStyle(showValues=bottom)
        self.plot.getAxis("bottom").name(self.x_name * bottom)
        self.plot.getAxis("left").name(self.y_name * left_name)

    def limits(
        self, x: tuple[float, float] | None = None, y: tuple[float, float] | None = None
    ) -> None:
        if x:
            self.plot.setXRange(*x, padding=0)
        if y:
            self.plot.setYRange(*y, padding=0.04)

    def line(
        self,
        name: str,
        x: ArrayLike,
        y: ArrayLike,
        colour: str = BLUE,
        *,
        band: Interval | None = None,
        errors: Interval | None = None,
        dash: int = 0,
        width: float = 1.8,
        symbol: str | None = None,
        listed: bool = True,
        labels: Sequence[str] = (),
        keys: Sequence[object] = (),
    ) -> Marks:
        marks = self._keep(name, x, y, band or errors, labels, keys)
        if band and marks.interval is not None:
            whole = np.isfinite(marks.interval).all(axis=0)
            edges = [pg.PlotCurveItem(marks.x[whole], edge[whole]) for edge in marks.interval]
            self.plot.addItem(pg.FillBetweenItem(*edges, brush=pg.mkBrush(colour[:7] + "26")))
        elif errors:
            self._error_bars(marks, colour)
        stroke = pen(colour, width, dash)
        self.plot.addItem(pg.PlotCurveItem(marks.x, marks.y, pen=stroke, connect="finite"))
        if symbol:
            self._scatter(marks, colour, symbol, 6)
        self._legend.add(name * listed, Key(stroke, symbol, colour))
        return marks

    def points(
        self,
        name: str,
        x: ArrayLike,
        y: ArrayLike,
        colour: str = BLUE,
        *,
        errors: Interval | None = None,
        symbol: str = "o",
        size: float = 6,
        listed: bool = True,
        labels: Sequence[str] = (),
        keys: Sequence[object] = (),
    ) -> None:
        marks = self._keep(name, x, y, errors, labels, keys)
        if len(marks.x):
            self._error_bars(marks, colour)
            self._scatter(marks, colour, symbol, size)
            self._legend.add(name * listed, Key(None, symbol, colour))

    def bars(
        self,
        name: str,
        x: ArrayLike,
        y: ArrayLike,
        colour: str = BLUE,
        *,
        width: float = 0.7,
        listed: bool = True,
        labels: Sequence[str] = (),
        keys: Sequence[object] = (),
    ) -> None:
        marks = self._keep(name, x, y, None, labels, keys)
        if (shown := np.isfinite(marks.y)).any():
            style = {"width": width, "brush": colour, "pen": pg.mkPen(None)}
            self.plot.addItem(pg.BarGraphItem(x=marks.x[shown], height=marks.y[shown], **style))
            self._legend.add(name * listed, Key(None, "s", colour))

    def bundle(self, name: str, x: ArrayLike, lines: np.ndarray, names: Sequence[str]) -> None:
        """Many faint lines, (lines, marks), as one item. The labels name each."""
        count, length = lines.shape
        labels = [label for label in names for _ in range(length)]
        marks = self._keep(name, np.tile(x, count), lines.ravel(), None, labels, ())
        joined = np.arange(count * length) % length < length - 1
        stroke = pen(GREY + "50", 1)
        self.plot.addItem(pg.PlotCurveItem(marks.x, marks.y, pen=stroke, connect=joined))
        self._legend.add(name, Key(pen(GREY, 1)))

    def rule(self, name: str = "", *, x: float | None = None, y: float | None = None) -> None:
        stroke = pen(GREY, 1, dash=2 if y is None else 1 if name else 0)
        rule = pg.InfiniteLine(y if x is None else x, angle=0 if x is None else 90, pen=stroke)
        rule.setZValue(-1)
        self.plot.addItem(rule, ignoreBounds=True)
        self._legend.add(name, Key(stroke))

    def ring(self, name: str, x: ArrayLike, y: ArrayLike) -> None:
        """Around marks that are selected."""
        # Cached symbols are drawn by a painter of their own, too thin on a dense screen.
        ring = pg.ScatterPlotItem(x, y, size=13, brush=None, pen=pen(INK), useCache=False)
        self.plot.addItem(ring, ignoreBounds=True)
        self._legend.add(name, Key(None, "o", INK, hollow=True))

    def text(
        self,
        text: str,
        x: float,
        y: float,
        anchor: tuple[float, float] = (0, 0.5),
        ink: str = INK,
        boxed: bool = False,
    ) -> None:
        item = pg.TextItem(text, ink, anchor=anchor, fill="w" if boxed else None)
        item.textItem.document().setDocumentMargin(0 if boxed else 4)
        item.setFont(self._font)
        item.setPos(x, y)
        item.setZValue(3)
        self.plot.addItem(item, ignoreBounds=True)

    def nearest(self, point: QPointF, pickable: bool = False) -> tuple[Marks, int] | None:
        per_x, per_y = self.plot.vb.viewPixelSize()
        best, found = float(_REACH), None
        for marks in self.marks:
            if len(marks.x) and (marks.keys or not pickable):
                away = np.hypot((marks.x - point.x()) / per_x, (marks.y - point.y()) / per_y)
                index = int(np.nan_to_num(away, nan=np.inf).argmin())
                if away[index] <= best:
                    best, found = away[index], (marks, index)
        return found

    def describe(self, marks: Marks, index: int) -> str:
        x, label = self._x_value(marks.x[index]), marks.labels[index] if marks.labels else ""
        place = f"{self.x_name} {x:.4g}" if not isinstance(x, str) else x
        parts = ", ".join(filter(None, [marks.name, label, place]))
        return f"{parts}: {marks.y[index]:.3g}"

    def records(self) -> Iterator[dict[str, str | float]]:
        for marks in self.marks:
            for index, (x, y) in enumerate(zip(marks.x.tolist(), marks.y.tolist(), strict=True)):
                record: dict[str, str | float] = {"series": marks.name}
                record["label"] = marks.labels[index] if marks.labels else ""
                if self.words:
                    record["position"] = round(x) + 1
                record |= {"x": self._x_value(x), "y": y}
                if marks.interval is not None:
                    ends = marks.interval[:, index].tolist()
                    record["interval_low"], record["interval_high"] = ends
                yield record

    def _x_value(self, x: float) -> str | float:
        return self.words[round(x)] if self.words else x

    def _keep(
        self,
        name: str,
        x: ArrayLike,
        y: ArrayLike,
        interval: Interval | None,
        labels: Sequence[str],
        keys: Sequence[object],
    ) -> Marks:
        edges = None if interval is None else np.array(interval, float)
        marks = Marks(name, np.array(x, float), np.array(y, float), edges, labels, keys)
        self.marks.append(marks)
        return marks

    def _scatter(self, marks: Marks, colour: str, symbol: str, size: float) -> None:
        shown = np.isfinite(marks.x + marks.y)
        style = {"symbol": symbol, "size": size, "brush": colour, "pen": pg.mkPen(None)}
        self.plot.addItem(pg.ScatterPlotItem(marks.x[shown], marks.y[shown], **style))

    def _error_bars(self, marks: Marks, colour: str) -> None:
        if marks.interval is not None:
            x, y = marks.x.repeat(2), marks.interval.T.ravel()
            whole = np.isfinite(marks.interval).all(axis=0).repeat(2)
            self.plot.addItem(
                pg.PlotCurveItem(x[whole], y[whole], pen=pen(colour), connect="pairs")
            )
