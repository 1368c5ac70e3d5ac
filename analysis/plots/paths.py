"""Points and paths in a box of three dimensions. Drawn flat, so they need no OpenGL."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from syntrace.analysis.plots.axes import Axes
from syntrace.analysis.plots.colours import GREY, INK
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import round_step


@dataclass(frozen=True, eq=False)
class Paths:
    name: str
    points: np.ndarray  # (paths, steps, 3)
    colour: str
    labels: Sequence[str]  # of each path; a click picks it, unless the paths are bold
    steps: Sequence[str]
    bold: bool = False
    symbol: str = "o"


@dataclass(frozen=True, eq=False)
class PathBox:
    title: str
    names: Sequence[str]  # of the three axes
    paths: Sequence[Paths]
    low: np.ndarray  # (3,) the lowest corner
    size: np.ndarray  # (3,)
    azimuth: float = -60  # degrees
    elevation: float = 18

    def plot(self) -> Plot:
        rows = [
            [paths.name, label, step, *point]
            for paths in self.paths
            for label, points in zip(paths.labels, paths.points.tolist(), strict=True)
            for step, point in zip(paths.steps, points, strict=True)
        ]
        plot = Plot(self.title, height=5, numbers=(["series", "label", "heard", *self.names], rows))
        axes = plot.axes("", "", frame="none", equal=True)
        self._draw_box(axes)
        for paths in self.paths:
            self._draw_paths(axes, paths)
        axes.limits(x=(-0.9, 0.9), y=(-0.8, 0.7))
        return plot

    def _project(self, shares: np.ndarray) -> np.ndarray:
        """(..., 2) across and up, from (..., 3) shares of the box's sides."""
        turn, tilt = np.radians([self.azimuth, self.elevation])
        across = [-np.sin(turn), np.cos(turn), 0]
        up = [-np.cos(turn) * np.sin(tilt), -np.sin(turn) * np.sin(tilt), np.cos(tilt)]
        return (shares - 0.5) @ np.transpose([across, up])

    def _draw_paths(self, axes: Axes, paths: Paths) -> None:
        flat, steps = self._project((paths.points - self.low) / self.size), len(paths.steps)
        colour, width = (paths.colour, 2.5) if paths.bold else (paths.colour + "24", 1)
        axes.segments(np.stack([flat[:, :-1], flat[:, 1:]], axis=2), colour, width=width)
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
            step = round_step(self.size[axis] / 5)
            ticks = step * np.arange(
                np.ceil(self.low[axis] / step), (self.low[axis] + self.size[axis]) // step + 1
            )
            shares = (ticks - self.low[axis]) / self.size[axis]
            for share, wall in product([0, *shares, 1], {0, 1, 2} - {axis}):
                ends = np.tile(far, (2, 1))
                ends[:, axis], ends[:, 3 - axis - wall] = share, (0, 1)
                rules.append(ends)
            corners = [np.array([far[0], 1 - far[1], 0]), np.array([1 - far[0], far[1], 0])]
            leftmost = min(corners, key=lambda corner: self._project(corner)[0])
            edge = leftmost if axis == 2 else np.array([1 - far[0], 1 - far[1], 0])
            outward = (edge - 0.5) * (np.arange(3) != axis) * [1, 1, 0.5]
            for text, share, away in [
                *((f"{t:zg}", s, 0.16) for t, s in zip(ticks, shares, strict=True)),
                (self.names[axis], 0.5, 0.5),
            ]:
                place = np.where(np.arange(3) == axis, share, edge) + away * outward
                if axis == 2 and away > 0.2:
                    place = edge + np.array([0, 0, 1.1])
                x, y = self._project(place)
                axes.text(text, x, y, (0.5, 0.5), INK if away > 0.2 else "#555555")
        axes.segments(self._project(np.concatenate(rules)), GREY + "60", width=1)
