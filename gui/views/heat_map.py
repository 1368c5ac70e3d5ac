"""A heat map that is drawn step by step. It goes once every panel shows a `Plot`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QWheelEvent

from syntrace.analysis.plots.colours import INK
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Heat, Side, Table
from syntrace.gui.views.figure import Figure, in_view
from syntrace.gui.views.heat_view import HeatView

__all__ = ["HeatMap", "Side"]


class HeatMap(Figure):
    picked = Signal(int, int)  # row and column
    scrolled = Signal(int)  # by that many rows
    pairwise = False

    def __init__(self) -> None:
        super().__init__()
        self._view = HeatView(self.small_font)
        self.plot, self.image = self._view.item, self._view.image
        self.grid.addItem(self.plot, 0, 0)
        self.values, self.note = np.empty((0, 0)), ""
        self._outlines: list[Any] = []

    def show_values(
        self, title: str, values: np.ndarray, across: Side, down: Side, *more: Any, **options: Any
    ) -> None:
        options |= {"pairwise": self.pairwise, "numbered": self.pairwise}
        self._show(title, Plot().heat(values, across, down, *more, **options))

    def show_rows(self, first: int, count: int) -> None:
        self._view.show_rows(first, count)

    def outline(self, boxes: Sequence[tuple[int, int, int, int]], colour: str = INK) -> None:
        self._mark(Heat.outline, boxes, colour)

    def contour(self, inside: np.ndarray) -> None:
        self._mark(Heat.contour, inside)

    def point_at(self, column: int) -> None:
        self._mark(Heat.point_at, column)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.scrolled.emit(round(-event.angleDelta().y() / 40))

    def table(self) -> Table:
        return self._view.axes.table(self.note)

    def hover(self, position: QPointF) -> str:
        point = in_view(self.plot, position)
        return self._view.read_out(point) if point is not None and self.values.size else ""

    def click(self, position: QPointF) -> None:
        point = in_view(self.plot, position) if self.values.size else None
        if point is not None and (cell := self._view.axes.cell_at(point.x(), point.y())):
            self.picked.emit(*cell)

    def _show(self, title: str, heat: Heat) -> None:
        self.set_title(title)
        self.values, self._outlines = heat.values, []
        self._view.show(heat)

    def _mark(self, add: Any, *arguments: Any) -> None:
        while self._outlines:
            self.plot.removeItem(self._outlines.pop())
        if self.values.size:
            heat, before = self._view.axes, len(self.plot.items)
            heat.drawn = []
            add(heat, *arguments)
            for mark in heat.drawn:
                self._view.draw(mark)
            self._outlines = self.plot.items[before:]
