"""Axes that draw each mark at once, for `Chart.axes`. It goes once every panel shows a `Plot`."""

from PySide6.QtCore import QPointF

from syntrace.analysis.plots.axes import Axes as Described
from syntrace.analysis.plots.axes import Span
from syntrace.analysis.plots.description import legend_style
from syntrace.analysis.plots.marks import Mark, Series
from syntrace.gui.views.axes_view import AxesView, key_of, pen
from syntrace.gui.views.legend import Legend

__all__ = ["Axes", "pen"]


class Axes(Described):
    def attach(self, view: AxesView, legend: Legend) -> None:
        self._view, self._legend, self.plot = view, legend, view.item
        view.show(self)

    def add(self, mark: Mark) -> None:
        super().add(mark)
        self._view.draw(mark)
        if mark.listed:
            self._legend.add(mark.name, key_of(legend_style(mark)))

    def in_stack(self, heading: bool = True, bottom: bool = True, left_name: bool = True) -> None:
        super().in_stack(heading, bottom, left_name)
        self._view.name_parts()

    def limits(self, x: Span | None = None, y: Span | None = None) -> None:
        super().limits(x, y)
        self._view.set_ranges()

    def nearest(self, point: QPointF) -> tuple[Series, int] | None:
        return self._view.nearest(point)
