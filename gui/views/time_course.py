"""One source's values over time."""

from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from syntrace.gui.views.plot import BLUE, GREY, ORANGE, Plot


class TimeCoursePlot(Plot):
    def __init__(self) -> None:
        super().__init__("Time (ms)", "")
        self.add_legend()
        self.cursor_line = pg.InfiniteLine(pen=pg.mkPen("k", style=Qt.PenStyle.DotLine))
        self.curve = pg.PlotDataItem()

    def show_curve(self, times: np.ndarray, values: np.ndarray, name: str, label: str) -> None:
        """Start afresh with one line; the `add_` methods draw on top of it."""
        self.plotItem.clear()
        self.plotItem.legend.clear()
        self.addItem(self.cursor_line, ignoreBounds=True)
        self.curve = self.plot(
            times,
            values,
            name=name,
            pen=pg.mkPen(BLUE, width=2),
            connect="finite",
            symbol="o" if len(times) < 12 else None,
            symbolSize=5,
            symbolBrush=BLUE,
        )
        self.name_axes("Time (ms)", label)
        self.enableAutoRange()
        self._times, self._values = times, values
        self.read_out = lambda x, _: "{:g} ms: {:.3g}".format(
            *np.column_stack([times, values])[np.abs(times - x).argmin()]
        )

    def add_spread(self, spread: np.ndarray) -> None:
        edges = [pg.PlotCurveItem(self._times, self._values + sign * spread) for sign in (-1, 1)]
        self.addItem(pg.FillBetweenItem(*edges, brush=pg.mkBrush(BLUE + "40")))

    def add_level(self, level: float, name: str | None = None) -> None:
        pen = pg.mkPen(GREY, style=Qt.PenStyle.DashLine if name else Qt.PenStyle.SolidLine)
        self.plot(self._times[[0, -1]], [level, level], pen=pen, name=name).setZValue(-1)

    def add_marks(self, where: np.ndarray, name: str) -> None:
        if where.any():
            style = {"symbol": "o", "symbolSize": 5, "symbolBrush": ORANGE, "symbolPen": ORANGE}
            self.plot(self._times[where], self._values[where], pen=None, name=name, **style)

    def set_numbers(self, columns: Mapping[str, np.ndarray], simulated: bool) -> None:
        self.columns = ["time_ms", *columns, *["data"] * simulated]
        numbers = np.column_stack([self._times, *columns.values()]).tolist()
        self.rows = [[*row, *["simulated"] * simulated] for row in numbers]
