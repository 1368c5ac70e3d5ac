"""A cluster's figure: its cortex, its regions over time, and its t-mass over time."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Signal

from syntrace.analysis.plots.cortex.layout import VIEWS
from syntrace.gui.views.axes import Axes, pen
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.colours import GREY, INK, nth_colour
from syntrace.gui.views.cortex_item import CortexItem, Viewpoint
from syntrace.gui.views.figure import Rows, in_view
from syntrace.gui.views.legend import Key
from syntrace.gui.views.ticks import Axis
from syntrace.gui.views.time_cursor import TimeCursor

TIME = "Time (ms)"
_ONSET = "#00c878"
_MOST_REGIONS = 12
_SCALE_WIDTH, _BARS_WIDTH, _NUMBERS_WIDTH = 38, 60, 56
_TICKS_HEIGHT = 20
_LONGEST_NAME = 22
_ABBREVIATIONS = {
    "the superior temporal sulcus": "STS",
    "anterior ": "ant. ",
    "middle ": "mid. ",
    "lateral ": "lat. ",
    "medial ": "med. ",
    "rostral ": "ros. ",
    "caudal ": "caud. ",
}
_SHORT = {"onset": "Word\nonset", "point": "UP", "offset": "Word\noffset"}
_MEANINGS = {
    "cluster t-mass": "t summed over the cluster's sources",
    "region t-mass": "mean t over the region, summed over its time in the cluster",
    "region onset": "when the region first has a source in the cluster",
    "region peak t": "the highest t in the region",
    "vertex t-mass": "t summed over the source's time in the cluster",
    "sensor t-mass": "t summed over the sensor's time in the cluster",
    "word time and its SD": "mean and SD over the items, from the word's onset",
}


class RegionRow(NamedTuple):
    name: str
    peak_t: np.ndarray
    onset: int  # a sample
    mass: float


def draw_word_lines(
    axes: Axes, lines: Sequence[tuple[str, float, float]], span: tuple[float, float], top: float
) -> None:
    """Each line is a name, a time and the SD that is shaded around it. Labels hang from `top`."""
    for number, (name, time, spread) in enumerate(lines):
        if spread:
            shade = pg.LinearRegionItem(
                (time - spread, time + spread), brush=GREY + "30", pen=pg.mkPen(None), movable=False
            )
            shade.setZValue(-2)
            axes.plot.addItem(shade, ignoreBounds=True)
        axes.plot.addItem(pg.InfiniteLine(time, pen=pen(INK, 1)), ignoreBounds=True)
        if span[0] <= time <= span[1]:
            # The uniqueness point is often just before the offset, so their labels face apart.
            leftwards = number == 1 < len(lines) - 1 or time > span[0] + 0.85 * (span[1] - span[0])
            axes.text(_SHORT[name.split()[-1]], time, top, (int(leftwards), 0.1))


def time_span(
    times: np.ndarray, step: float, lines: Sequence[tuple[str, float, float]]
) -> tuple[float, float]:
    """All the samples, and the word's onset if the first full window only just misses it."""
    start = float(times[0] - step / 2)
    return min(start, -step / 2) if lines and start < 100 else start, float(times[-1] + step / 2)


class ClusterChart(Chart):
    time_picked = Signal(float)
    region_picked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(300, 420)
        self.viewpoint = Viewpoint(self, VIEWS[0])
        self.cortex = CortexItem(self.viewpoint)
        self.grid.addItem(self.cortex, 0, 0, 1, 3)
        self._cursors = [TimeCursor(), TimeCursor()]
        self._times = np.empty(0)
        self._regions: Sequence[RegionRow] = ()
        self.rows: Sequence[RegionRow] = ()  # those that are drawn, from the top
        self._courses: dict[str, np.ndarray] = {}
        self._lines: Sequence[tuple[str, float, float]] = ()

    def show_cluster(
        self,
        times: np.ndarray,
        step: float,
        regions: Sequence[RegionRow],
        courses: dict[str, np.ndarray],
        lines: Sequence[tuple[str, float, float]],
    ) -> None:
        """After `begin`. The first few regions are drawn, in the order of their onsets."""
        self._times, self._regions, self._courses, self._lines = times, regions, courses, lines
        self.rows = sorted(regions[:_MOST_REGIONS], key=lambda row: row.onset)
        span = time_span(times, step, lines)
        heat = self._draw_regions(step)
        curve = self.axes(TIME, "Cluster t-mass", at=(2, 0))
        for number, (name, course) in enumerate(courses.items()):
            name = name.partition(":")[0] if len(courses) > 2 else name  # a legend must stay short
            curve.line(name, times, course, nth_colour(number), listed=len(courses) > 1)
        top = 1.5 * max(course.max() for course in courses.values())
        curve.limits(y=(0, top))
        draw_word_lines(curve, lines, span, top)
        if lines:
            named = f"Word {lines[0][0].removesuffix(' onset')}, mean ± SD"
            named += " (UP: uniqueness point)" * any(n.endswith("point") for n, _, _ in lines)
            self.legend.add(named, Key(pen(INK, 1)))
        if self.rows:
            summed = "t" if self._part == "Sensor" else "mean t of the region"
            self.legend.add(
                f"{self._part} t-mass: {summed}, summed over time", Key(None, "s", GREY)
            )
        for _, time, _ in lines:
            heat.plot.addItem(pg.InfiniteLine(time, pen=pen("#ffffff", 1)), ignoreBounds=True)
        # The two share their time axis, and the curve's name stands right beside its numbers.
        curve.plot.getAxis("left").least_width = _NUMBERS_WIDTH
        curve.plot.getAxis("left").setWidth(_NUMBERS_WIDTH)
        wider = heat.plot.getAxis("left").maximumWidth() - _NUMBERS_WIDTH
        for axes, indent in ((heat, -wider), (curve, wider)):
            axes.plot.layout.setContentsMargins(1 + max(indent, 0), 1, 1, 1)
        for axes, cursor in zip((heat, curve), self._cursors, strict=True):
            axes.limits(x=span)
            cursor.add_to(axes)
        self.share_rows()
        for row, share in enumerate((36, 8 + 3 * len(self.rows), 22)):
            self.grid.layout.setRowStretchFactor(row, share)
        self.grid.layout.setColumnFixedWidth(1, _SCALE_WIDTH)
        self.grid.layout.setColumnFixedWidth(2, _BARS_WIDTH)

    def set_time(self, time_ms: float) -> None:
        for cursor in self._cursors:
            cursor.setValue(time_ms)

    def table(self) -> tuple[Sequence[str], Rows]:
        """With every region, and not only those drawn."""
        times, overlay = self._times.tolist(), self.cortex.overlay
        assert overlay
        rows: list[list[str | float]] = []
        for name, course in self._courses.items():
            rows += [
                ["cluster t-mass", name, *at] for at in zip(times, course.tolist(), strict=True)
            ]
        for name, peak_t, onset, mass in self._regions:
            rows += [["region t-mass", name, "", mass], ["region onset", name, times[onset], ""]]
            rows += [
                ["region peak t", name, *at] for at in zip(times, peak_t.tolist(), strict=True)
            ]
        rows += [[overlay.label.lower(), place, "", mass] for place, mass in self.cortex.lit()]
        rows += [["word time and its SD", *line] for line in self._lines]
        return ["quantity", "of", "time_ms", "value", "meaning", "note"], [
            [*row, _MEANINGS[str(row[0])], self.note] for row in rows
        ]

    def hover(self, position: QPointF) -> str:
        if cell := self._cell(position):
            row, sample = cell
            return (
                f"{row.name}\nPeak t at {self._times[sample]:g} ms: {row.peak_t[sample]:.3g}\n"
                f"In the cluster from {self._times[row.onset]:g} ms; t-mass {row.mass:.3g}"
            )
        return super().hover(position)

    def click(self, position: QPointF) -> None:
        if cell := self._cell(position):
            self.region_picked.emit(cell[0].name)
        for axes in self.shown[::3]:
            if (point := in_view(axes.plot, position)) is not None:
                self.time_picked.emit(self._times[np.abs(self._times - point.x()).argmin()])

    @property
    def _part(self) -> str:
        mesh = self.cortex.mesh
        return mesh.region_noun(self.rows[0].name).capitalize() if mesh and self.rows else "Region"

    def _cell(self, position: QPointF) -> tuple[RegionRow, int] | None:
        if (
            not self.shown
            or not self.rows
            or (point := in_view(self.shown[0].plot, position)) is None
        ):
            return None
        row = self.rows[min(max(round(point.y()), 0), len(self.rows) - 1)]
        return row, int(np.abs(self._times - point.x()).argmin())

    def _draw_regions(self, step: float) -> Axes:
        rows, times, places = self.rows, self._times, np.arange(len(self.rows))
        some = f", {len(rows)} of {len(self._regions)}" * (len(rows) < len(self._regions))
        heat = self.axes("", "", heading=f"{self._part} peak t{some}", at=(1, 0))
        bars = self.axes("", "", heading="t-mass", at=(1, 2))
        scale = self.axes("", "", heading="t", at=(1, 1))
        values = np.array([row.peak_t for row in rows]).reshape(-1, len(times))
        high, colours = float(np.nanmax(values, initial=1)), pg.colormap.get("inferno")
        if rows:
            image = pg.ImageItem(values, levels=(0, high), colorMap=colours)
            image.setRect(times[0] - step / 2, -0.5, step * len(times), len(rows))
            heat.plot.addItem(image)
            onsets = times[[row.onset for row in rows]].repeat(2) - step / 2
            ends = (places[:, None] + (-0.5, 0.5)).ravel()
            heat.plot.addItem(pg.PlotCurveItem(onsets, ends, connect="pairs", pen=pen(_ONSET, 3)))
            self.legend.add(f"{self._part} enters the cluster", Key(pen(_ONSET, 3)))
            masses = np.array([row.mass for row in rows])
            style = {"height": 0.7, "brush": GREY, "pen": pg.mkPen(None)}
            bars.plot.addItem(pg.BarGraphItem(x0=0, y=places, width=masses, **style))
            bars.limits(x=(min(0, 1.05 * masses.min()), 1.05 * max(masses.max(), 1e-9)))
            bars.plot.getAxis("bottom").setTicks([_two_ticks(masses)])
        else:
            heat.text("No region holds a part of it.", times.mean(), 0, (0.5, 0.5))
        heat.plot.getAxis("left").set_words([_short(row.name) for row in rows] or [""])
        bars.plot.hideAxis("left")
        bars.plot.layout.setContentsMargins(4, 1, 4, 1)
        for axes in (heat, bars):
            axes.plot.invertY()
            axes.plot.getAxis("bottom").setHeight(_TICKS_HEIGHT)
            axes.plot.setYRange(-0.5, max(len(rows), 1) - 0.5, padding=0)
        shades = pg.ImageItem(np.linspace(0, 1, 256)[:, None], levels=(0, 1), colorMap=colours)
        shades.setRect(QRectF(0, 0, 1, high))
        scale.plot.addItem(shades)
        if not isinstance(scale.plot.getAxis("right"), Axis):  # the axes are reused
            scale.plot.setAxisItems({"right": Axis("right", self.small_font)})
        for side in ("left", "bottom"):
            scale.plot.hideAxis(side)
        scale.plot.getAxis("right").setWidth(_SCALE_WIDTH - 9)
        scale.plot.layout.setContentsMargins(0, 1, 0, _TICKS_HEIGHT + 1)  # level with the heat map
        scale.plot.setRange(QRectF(0, 0, 1, high), padding=0)
        return heat


def _two_ticks(values: np.ndarray) -> list[tuple[float, str]]:
    """Zero and one round number, which is all that a narrow axis has room for."""
    far = float(values[np.abs(values).argmax()])
    if not far or not math.isfinite(far):
        return [(0, "0")]
    power = 10 ** math.floor(math.log10(abs(far)))
    tick = math.trunc(far / power) * power
    return [(0, "0"), (tick, f"{tick:g}")]


def _short(region: str) -> str:
    side, _, rest = region.partition(" ")
    name = f"{side[0].upper()} {rest}" if side in ("left", "right") and rest else region
    for long, short in _ABBREVIATIONS.items():
        if len(name) > _LONGEST_NAME:
            name = name.replace(long, short)
    return name
