"""Points and paths in three dimensions, turned by dragging. Drawn flat, so it needs no OpenGL."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent

from syntrace.analysis.plots.heat import round_step
from syntrace.gui.views.axes import Axes, pen
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.colours import GREY, INK
from syntrace.gui.views.figure import Rows


@dataclass(frozen=True, eq=False)
class Paths:
    name: str
    points: np.ndarray  # (paths, steps, 3)
    colour: str
    labels: Sequence[str]  # of each path; a click picks it, unless the paths are bold
    steps: Sequence[str]
    bold: bool = False
    symbol: str = "o"


class Space(Chart):
    def __init__(self) -> None:
        super().__init__()
        self.azimuth, self.elevation = -60.0, 18.0
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self._grabbed: QPointF | None = None
        self.paths: Sequence[Paths] = ()

    def show_paths(
        self, title: str, names: Sequence[str], paths: Sequence[Paths], box: np.ndarray
    ) -> None:
        """`box` is the (2, 3) lowest and highest corner."""
        self._caption, self._names, self.paths = title, names, paths
        self._low, self._size = box[0], np.maximum(box[1] - box[0], 0.1)
        self._draw()

    def project(self, points: np.ndarray) -> np.ndarray:
        """(..., 2) across and up."""
        turn, tilt = np.radians([self.azimuth, self.elevation])
        across = [-np.sin(turn), np.cos(turn), 0]
        up = [-np.cos(turn) * np.sin(tilt), -np.sin(turn) * np.sin(tilt), np.cos(tilt)]
        return ((points - self._low) / self._size - 0.5) @ np.transpose([across, up])

    def table(self) -> tuple[Sequence[str], Rows]:
        return ["series", "label", "heard", *self._names], [
            [paths.name, label, step, *point]
            for paths in self.paths
            for label, points in zip(paths.labels, paths.points.tolist(), strict=True)
            for step, point in zip(paths.steps, points, strict=True)
        ]

    def hover(self, position: QPointF) -> str:
        point = self.shown[0].plot.vb.mapSceneToView(position) if self.shown else None
        found = self.shown[0].nearest(point) if point is not None else None
        return found[0].labels[found[1]] if found and found[0].labels else ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed = event.position()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grabbed is not None and event.buttons() and self.paths:
            moved, self._grabbed = event.position() - self._grabbed, event.position()
            self.azimuth -= 0.5 * moved.x()
            self.elevation = float(np.clip(self.elevation + 0.5 * moved.y(), 0, 89))
            self._draw()
        super().mouseMoveEvent(event)

    def _draw(self) -> None:
        self.begin(self._caption)
        axes = self.axes("", "")
        axes.plot.showAxes(False)
        axes.plot.setAspectLocked()
        self._draw_box(axes)
        for paths in self.paths:
            self._draw_paths(axes, paths)
        axes.plot.setRange(xRange=(-0.9, 0.9), yRange=(-0.86, 0.76), padding=0)

    def _draw_paths(self, axes: Axes, paths: Paths) -> None:
        flat, (count, steps) = self.project(paths.points), paths.points.shape[:2]
        if steps > 1:
            line = np.concatenate([flat, np.full((count, 1, 2), np.nan)], axis=1).reshape(-1, 2)
            stroke = pen(paths.colour, 2.5) if paths.bold else pen(paths.colour + "24", 1)
            axes.plot.addItem(pg.PlotCurveItem(*line.T, pen=stroke, connect="finite"))
        for step, name in enumerate(paths.steps):
            last = step == steps - 1
            opacity = 255 if paths.bold else int(40 + 120 * ((step + 1) / steps) ** 3)
            tips = [
                f"{', '.join(filter(None, [paths.name, label, name]))}: {point.round(2).tolist()}"
                for label, point in zip(paths.labels, paths.points[:, step], strict=True)
            ]
            axes.points(
                paths.name,
                flat[:, step, 0],
                flat[:, step, 1],
                f"{paths.colour}{opacity:02x}",
                symbol=paths.symbol,
                size=(13 if last else 8) if paths.bold else 5,
                listed=last and name != paths.name,  # a landmark is named where it lies
                labels=tips,
                keys=() if paths.bold else paths.labels,
            )
            if paths.bold and name and (last or not step):
                x, y = flat[0, step]
                axes.text(name, x, y, (-0.15, 0.9), paths.colour)

    def _draw_box(self, axes: Axes) -> None:
        """The floor and the two far walls, ruled; the axes are numbered along the near edges."""
        turn = np.radians(self.azimuth)
        far = np.array([np.cos(turn) < 0, np.sin(turn) < 0, 0], float)
        rules: list[np.ndarray] = []
        for axis in range(3):
            step = round_step(self._size[axis] / 5)
            ticks = step * np.arange(
                np.ceil(self._low[axis] / step), (self._low[axis] + self._size[axis]) // step + 1
            )
            shares = (ticks - self._low[axis]) / self._size[axis]
            for share, wall in product([0, *shares, 1], {0, 1, 2} - {axis}):
                ends = np.tile(far, (2, 1))
                ends[:, axis], ends[:, 3 - axis - wall] = share, (0, 1)
                rules.append(ends)
            corners = [np.array([far[0], 1 - far[1], 0]), np.array([1 - far[0], far[1], 0])]
            leftmost = min(corners, key=lambda corner: self._in_box(corner)[0])
            edge = leftmost if axis == 2 else np.array([1 - far[0], 1 - far[1], 0])
            outward = (edge - 0.5) * (np.arange(3) != axis) * [1, 1, 0.5]
            for text, share, away in [
                *((f"{t:zg}", s, 0.16) for t, s in zip(ticks, shares, strict=True)),
                (self._names[axis], 0.5, 0.5),
            ]:
                place = np.where(np.arange(3) == axis, share, edge) + away * outward
                if axis == 2 and away > 0.2:
                    place = edge + np.array([0, 0, 1.1])
                x, y = self._in_box(place)
                axes.text(text, x, y, (0.5, 0.5), INK if away > 0.2 else "#555555")
        lines = self._in_box(np.concatenate(rules))
        axes.plot.addItem(pg.PlotCurveItem(*lines.T, pen=pen(GREY + "60", 1), connect="pairs"))

    def _in_box(self, shares: np.ndarray) -> np.ndarray:
        return self.project(self._low + shares * self._size)
