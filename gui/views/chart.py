"""Any plot in the window: axes, heat maps and maps of the brain, in one grid."""

from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QPointF, QSizeF, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QSizePolicy

from syntrace.analysis.plots.description import Map, Plot, spanned
from syntrace.analysis.plots.heat import Heat, Table
from syntrace.gui.views.axes_view import AxesView, key_of
from syntrace.gui.views.cortex_item import CortexItem, Viewpoint
from syntrace.gui.views.figure import Figure, in_view
from syntrace.gui.views.heat_view import HeatView

V = TypeVar("V", bound=AxesView)


class Chart(Figure):
    picked = Signal(object)  # the key of the mark that was clicked
    clicked = Signal(float, float)
    cell_picked = Signal(int, int)  # a heat map's row and column
    vertex_picked = Signal(int, int)  # which of the maps, and its vertex
    scrolled = Signal(int)  # over a heat map, by that many rows

    def __init__(self) -> None:
        super().__init__()
        self.plot = Plot()
        self.viewpoint = Viewpoint(self, self.plot.camera.view)
        self.views: list[AxesView] = []  # one for each of the plot's `all_axes`
        self.map_items: list[CortexItem] = []  # one for each of its `maps`
        self.clicked_axes = 0  # which of the views the last click was in
        self._made: list[AxesView] = []  # reused, since they are slow to make
        self._made_maps: list[CortexItem] = []

    def show_plot(self, plot: Plot) -> None:
        if plot.camera != self.plot.camera:  # or else the maps stay as the user turned them
            self.viewpoint.look(plot.camera)
        self._set_ratios(self.plot, reset=True)
        for old in (*(view.item for view in self.views), *self.map_items):
            self.grid.removeItem(old)
        self.plot, self.views, self.map_items = plot, [], []
        self.set_title(plot.full_title)
        self.legend.clear()
        for part in plot.parts:
            if isinstance(part, Map):
                item = self._show_map(part)
            else:
                view = self._take(HeatView if isinstance(part, Heat) else AxesView)
                view.item.layout.setContentsMargins(1, 1, 1, 1)
                view.show(part)
                item = view.item
            # Equal wishes give equal cells, and so brains of one size.
            fixed = plot.maps or plot.column_ratios or isinstance(part, Heat)
            policy = QSizePolicy.Policy.Ignored if fixed else QSizePolicy.Policy.Expanding
            item.setSizePolicy(policy, policy)
            item.setMinimumSize(QSizeF(1, 1) if plot.maps else QSizeF())
            self.grid.addItem(item, *spanned(part.at))
        self.share_rows()
        self._set_ratios(plot)
        self._line_up()
        for name, style in plot.legend().items():
            self.legend.add(name, key_of(style))

    def for_paper(self) -> Plot:
        return replace(self.plot, camera=self.viewpoint.camera)

    def move_cursor(self, x: float) -> None:
        for view in self.views:
            for cursor in view.cursors:
                cursor.setValue(x)

    def show_rows(self, first: int, count: int) -> None:
        """Only these rows of its heat maps. An export has them all."""
        for view in self.views:
            if isinstance(view, HeatView):
                view.show_rows(first, count)

    def share_rows(self) -> None:
        """Give every plot the same room for its data, whatever its title and axes take."""
        for view in self.views:
            view.item.vb.setPreferredSize(20, 20)
            view.item.vb.setMinimumSize(1, 1)

    def series(self, name: str, axes: int = 0) -> list[float]:
        return self.plot.series(name, axes)

    def table(self) -> Table:
        return self.plot.table()

    def hover(self, position: QPointF) -> str:
        for view in self.views:
            if (point := in_view(view.item, position)) is not None:
                return view.read_out(point)
        return "".join(item.read_out(position) for item in self.map_items)

    def click(self, position: QPointF) -> None:
        for number, view in enumerate(self.views):
            if (point := in_view(view.item, position)) is not None:
                self.clicked_axes, axes = number, view.axes
                x, y = axes.placed(point.x(), point.y())
                if found := view.nearest(point, pickable=True):
                    self.picked.emit(found[0].keys[found[1]])
                if isinstance(axes, Heat) and (cell := axes.cell_at(x, y)):
                    self.cell_picked.emit(*cell)
                self.clicked.emit(x, y)
                return

    def wheelEvent(self, event: QWheelEvent) -> None:
        if len(self.plot.parts) == 1 and isinstance(self.plot.parts[0], Heat):
            self.scrolled.emit(round(-event.angleDelta().y() / 40))
        else:
            super().wheelEvent(event)

    def _take(self, kind: type[V]) -> V:
        view: Any = next((v for v in self._made if type(v) is kind and v not in self.views), None)
        if view is None:
            self._made.append(view := kind(self.small_font))
        self.views.append(view)
        return view

    def _show_map(self, part: Map) -> CortexItem:
        number = len(self.map_items)
        if number == len(self._made_maps):
            self._made_maps.append(CortexItem(self.viewpoint))
            self._made_maps[number].picked.connect(partial(self.vertex_picked.emit, number))
        self.map_items.append(item := self._made_maps[number])
        if item.space is not part.space or item.overlay is not part.overlay:
            item.show_map(part.space, part.overlay)
        item.mark(part.selected)
        return item

    def _set_ratios(self, plot: Plot, reset: bool = False) -> None:
        layout, (rows, columns) = self.grid.layout, plot.shape
        for stretch, least, ratios in (
            (layout.setRowStretchFactor, layout.setRowMinimumHeight, plot.row_ratios[:rows]),
            (
                layout.setColumnStretchFactor,
                layout.setColumnMinimumWidth,
                plot.column_ratios[:columns],
            ),
        ):
            for at, ratio in enumerate(ratios):
                stretch(at, -1 if reset else round(100 * ratio))
                # Qt keeps to the stretches only if the least sizes are in the same proportion.
                least(at, 2 * ratio / min(ratios) if plot.maps and not reset else 0)

    def _line_up(self) -> None:
        """Stacked axes of one column start and end together, whatever their words and bars take."""
        stacked = [view for view in self.views if view.axes.stacked]
        lefts = {view: view.item.getAxis("left").maximumWidth() for view in stacked}
        bars = {v: v.bar_width if isinstance(v, HeatView) else 0 for v in stacked}
        for view in stacked:
            column = [other for other in stacked if other.axes.at[1] == view.axes.at[1]]
            left, right = (max(room[own] for own in column) - room[view] for room in (lefts, bars))
            view.item.layout.setContentsMargins(1 + left, 1, 1 + right, 1)
