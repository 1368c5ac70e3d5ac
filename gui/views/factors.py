"""Factors on the cortex, each beside its time course."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QPainter

from syntrace.analysis.plots.cortex.figure import Text
from syntrace.analysis.plots.cortex.layout import Box
from syntrace.analysis.plots.cortex.overlay import palette
from syntrace.analysis.plots.cortex.thumbnails import LEAST_WEIGHT
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.colours import BLUE, ORANGE
from syntrace.gui.views.cortex_canvas import PainterCanvas

EFFECT_COLOURS = (BLUE, ORANGE)
LINE = 16
_ROW_HEIGHT, _FRAME_HEIGHT = 105, 100
_GAP = 3


@dataclass(frozen=True, eq=False)
class Factor:
    name: str
    effect: int  # 0 or 1
    place: str
    pictures: Mapping[str, np.ndarray]  # by caption


class Drawing(pg.GraphicsWidget):
    """A part of a figure that paints itself, given its width and height."""

    def __init__(self, draw: Callable[[QPainter, float, float], None]) -> None:
        super().__init__()
        self._draw = draw

    def paint(self, painter: QPainter, *_: object) -> None:
        self._draw(painter, self.width(), self.height())


def draw_sides(canvas: PainterCanvas, factor: Factor, box: Box, columns: int) -> None:
    """In a grid, at one scale, as large as fits."""
    pictures = list(factor.pictures.values())
    columns = min(columns, len(pictures))
    width, height = box.width / columns, box.height / (len(pictures) // columns)
    tallest, widest, _ = np.max([picture.shape for picture in pictures], axis=0)
    scale = max(min((width - _GAP) / widest, (height - _GAP) / tallest), 1e-3)
    for place, picture in enumerate(pictures):
        across, down = scale * picture.shape[1], scale * picture.shape[0]
        x = box.x + (place % columns + 0.5) * width - across / 2
        y = box.y + (place // columns + 0.5) * height - down / 2
        canvas.image(picture, Box(x, y, across, down))


def draw_weight_bar(canvas: PainterCanvas, middle: float, top: float) -> None:
    canvas.text(Text("Weight (peak = 1)", Box(middle - 120, top, 110, LINE)))
    canvas.text(Text(f"{LEAST_WEIGHT:g}", Box(middle - 10, top, 24, LINE)))
    canvas.image(palette(LEAST_WEIGHT, 1)[1, None], Box(middle + 16, top + 4, 80, LINE - 8))
    canvas.text(Text("1", Box(middle + 98, top, 14, LINE)))


class FactorChart(Chart):
    def __init__(self) -> None:
        super().__init__()
        self._drawings: list[Drawing] = []

    def show_factors(
        self,
        title: str,
        note: str,
        factors: Sequence[Factor],
        effects: Sequence[str],
        times_ms: np.ndarray,
        courses: np.ndarray,
        participants: Sequence[str],
    ) -> None:
        """`courses` is (factors, participants, times). The figure grows with the factors."""
        self.begin(title, note)
        while self._drawings:
            self.grid.removeItem(self._drawings.pop())
        for row, (factor, own) in enumerate(zip(factors, courses, strict=True)):
            last = row == len(factors) - 1
            axes = self.axes("Time (ms)", "Fit (SD)", heading=factor.name, at=(row, 1))
            axes.in_stack(heading=False, bottom=last)
            axes.plot.getAxis("bottom").setStyle(showValues=True)  # the last may be out of view
            axes.bundle("Participants", times_ms, own, participants)
            mean, error = own.mean(axis=0), own.std(axis=0, ddof=1) / np.sqrt(len(own))
            name, colour = f"{effects[factor.effect]}, mean ± SEM", EFFECT_COLOURS[factor.effect]
            axes.line(name, times_ms, mean, colour, band=(mean - error, mean + error))
            axes.limits(x=(times_ms[0], times_ms[-1]), y=(0, courses.max()))
            self._drawings.append(drawing := Drawing(self._row_painter(factor, last)))
            self.grid.addItem(drawing, row, 0)
        self.share_rows()
        self.grid.layout.setColumnStretchFactor(0, 5)
        self.grid.layout.setColumnStretchFactor(1, 4)
        self.setMinimumHeight(_FRAME_HEIGHT + _ROW_HEIGHT * len(factors))

    @staticmethod
    def _row_painter(factor: Factor, last: bool) -> Callable[[QPainter, float, float], None]:
        def draw(painter: QPainter, width: float, height: float) -> None:
            canvas, colour = PainterCanvas(painter), EFFECT_COLOURS[factor.effect]
            bottom = height - last * (2 * LINE + 2)
            name = f"{factor.name}: {factor.place}"
            canvas.text(Text(name, Box(4, 0, width - 8, LINE), 12, "left", colour, bold=True))
            draw_sides(canvas, factor, Box(0, LINE, width, bottom - LINE), len(factor.pictures))
            if last:
                each = width / len(factor.pictures)
                for place, side in enumerate(factor.pictures):
                    canvas.text(Text(side, Box(place * each, bottom, each, LINE)))
                draw_weight_bar(canvas, width / 2, height - LINE)

        return draw
