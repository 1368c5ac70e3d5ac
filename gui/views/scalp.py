"""A value per sensor, drawn on a head seen from above."""

import html
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Signal

from syntrace.analysis.plots.cortex.overlay import palette
from syntrace.analysis.plots.cortex.scalp import owners_of, reach_of
from syntrace.analysis.spaces.sensors import SensorLayout
from syntrace.analysis.spaces.space import Space
from syntrace.gui.views.axes import pen
from syntrace.gui.views.colours import INK
from syntrace.gui.views.figure import Figure, Rows, in_view, new_plot
from syntrace.gui.views.ticks import Axis

_PIXELS = 160


class _PatchRings(pg.ScatterPlotItem):
    """Left out of exported pictures, where they would pass for significant sensors."""

    def setExportMode(self, export: bool, opts: object = None) -> None:
        self.setOpacity(0 if export else 1)


class ScalpMap(Figure):
    picked = Signal(int)  # the sensor's vertex number

    def __init__(self) -> None:
        super().__init__()
        self.plot = new_plot(self.small_font)
        self.plot.showAxes(False)
        self.plot.setAspectLocked(True)
        self.grid.addItem(self.plot, 0, 0)
        self.image, self.dots = pg.ImageItem(), pg.ScatterPlotItem()
        self._head = pg.PlotCurveItem(*_head_outline().T, connect="finite", pen=pen(INK, 1.5))
        self._ring = _PatchRings(size=15, pen=pen(INK, 1.5), brush=None, useCache=False)
        for item in (self.image, self._head, self.dots, self._ring):
            self.plot.addItem(item)
        self._bar = new_plot(self.small_font)
        self._bar.setAxisItems({"right": Axis("right", self.small_font)})
        self._bar.showAxes((False, False, True, False), showValues=(False, False, True, False))
        self._bar.getAxis("right").setWidth(52)
        self._bar.setFixedWidth(66)
        self._bar.layout.setContentsMargins(1, 10, 1, 8)  # the end labels stick out by half a line
        self._shades = pg.ImageItem(np.linspace(0, 1, 256)[:, None], levels=(0, 1))
        self._bar.addItem(self._shades)
        self.grid.addItem(self._bar, 0, 1)
        self._layout: SensorLayout | None = None
        self._vertices, self._values = np.empty(0, int), np.empty(0)
        self._marked, self._label = np.empty(0, bool), ""

    def show_map(
        self,
        title: str,
        mesh: Space,
        vertices: np.ndarray,
        values: np.ndarray,
        limits: tuple[float, float],
        label: str,
        marked: np.ndarray | Sequence[int] | None = None,
    ) -> None:
        """NaN stays blank. `marked` is a flag for each of `vertices`, or some vertex numbers."""
        assert isinstance(mesh, SensorLayout)
        if mesh is not self._layout:
            self._lay_out(mesh)
        self.set_title(title)
        flags = np.asarray([] if marked is None else marked)
        self._marked = flags if flags.dtype == bool else np.isin(vertices, flags)
        self._vertices, self._values, self._label = vertices, values, label
        low, high = limits[0], max(limits[1], limits[0] + 1e-9)
        for image in (self.image, self._shades):
            image.setLookupTable(palette(low, high)[1])
        reach = self._reach
        area = (-reach, -reach, 2 * reach, 2 * reach)
        self.image.setImage(self._spread(mesh), levels=(low, high), rect=area)
        self.dots.setData(
            pos=mesh.flat[vertices],
            size=np.where(self._marked, 9, 4),
            brush=[pg.mkBrush("w" if flag else INK) for flag in self._marked],
            pen=pen(INK, 1),
        )
        self._shades.setRect(0, low, 1, high - low)
        self._bar.setRange(QRectF(0, low, 1, high - low), padding=0)
        self._bar.getAxis("right").setLabel(html.escape(label))
        self._bar.setVisible(bool(label))

    def show_patch(self, vertices: np.ndarray | Sequence[int]) -> None:
        """Ring these sensors."""
        if self._layout:
            self._ring.setData(pos=self._layout.flat[np.asarray(vertices, int)])

    def table(self) -> tuple[Sequence[str], Rows]:
        layout = self._layout
        rows = zip(self._vertices, self._values.tolist(), self._marked, strict=True)
        return ["channel", self._label, "marked"], [
            [layout.region(vertex), value, "yes" if flag else "no"]
            for vertex, value, flag in rows
            if layout
        ]

    def hover(self, position: QPointF) -> str:
        if self._layout is None or (index := self._nearest(position)) is None:
            return ""
        name, value = self._layout.region(self._vertices[index]), self._values[index]
        return name if np.isnan(value) else f"{name}\n{self._label}: {value:.3g}"

    def click(self, position: QPointF) -> None:
        if (index := self._nearest(position)) is not None:
            self.picked.emit(int(self._vertices[index]))

    def _lay_out(self, layout: SensorLayout) -> None:
        self._layout = layout
        self._ring.clear()
        reach = self._reach = reach_of(layout)
        line = (np.arange(_PIXELS) + 0.5) * 2 * reach / _PIXELS - reach
        pixels = np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2)
        squares = ((pixels[:, None] - layout.flat) ** 2).sum(axis=-1)
        # Inverse distance weights never overshoot, so no colour is beyond what a sensor shows.
        self._weights = (1 / (squares + 1e-6) ** 2).astype(np.float32)
        edge = max(reach, 1.14) + 0.02
        self.plot.setRange(QRectF(-edge, -edge, 2 * edge, 2 * edge), padding=0)

    def _spread(self, layout: SensorLayout) -> np.ndarray:
        values = np.full(layout.count, np.nan, np.float32)
        values[self._vertices] = self._values
        known = np.isfinite(values)
        places = np.unique(layout.flat, axis=0, return_inverse=True)[1].ravel()
        shown = np.append(np.isin(places, places[known]), False)[owners_of(layout)[::-1]]
        with np.errstate(invalid="ignore"):  # no sensor may have a value
            coarse = self._weights @ np.where(known, values, 0) / (self._weights @ known)
        # Colours change slowly, so only the edges need the finer grid.
        nearest = np.arange(len(shown)) * _PIXELS // len(shown)
        return np.where(shown, coarse.reshape(_PIXELS, _PIXELS)[nearest][:, nearest], np.nan)

    def _nearest(self, position: QPointF) -> int | None:
        point = in_view(self.plot, position)
        if point is None or self._layout is None or not len(self._vertices):
            return None
        if np.hypot(point.x(), point.y()) > self._reach:
            return None
        offsets = self._layout.flat[self._vertices] - (point.x(), point.y())
        return int(np.hypot(*offsets.T).argmin())


def _head_outline() -> np.ndarray:
    """A circle, a nose and two ears, with NaN between them."""
    turn, half = np.linspace(0, 2 * np.pi, 120), np.linspace(-1.7, 1.7, 20)
    ear = np.column_stack([1 + 0.07 * np.cos(half), 0.16 * np.sin(half)])
    nose, gap = [[-0.14, 0.99], [0, 1.13], [0.14, 0.99]], [[np.nan, np.nan]]
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    return np.concatenate([circle, gap, nose, gap, ear, gap, ear * (-1, 1)])
