"""Any plot in the window: axes, heat maps and maps of the brain, in one grid, with a menu."""

from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QGraphicsSimpleTextItem, QSizePolicy

from syntrace.analysis.plots.description import Map, Plot, spanned
from syntrace.analysis.plots.heat import Heat
from syntrace.gui.views.axes_view import AxesView
from syntrace.gui.views.cortex_item import CortexItem, Viewpoint
from syntrace.gui.views.heat_view import HeatView
from syntrace.gui.views.legend import Legend
from syntrace.gui.views.painter import DensePainter
from syntrace.gui.views.plot_menu import PlotMenu
from syntrace.gui.widgets import tooltip

V = TypeVar("V", bound=AxesView)

COPY_SCRIPT = "Copy as Python"


class Chart(pg.GraphicsLayoutWidget):
    picked = Signal(object)  # the key of the mark that was clicked
    clicked = Signal(float, float)
    cell_picked = Signal(int, int)  # a heat map's row and column
    vertex_picked = Signal(int, int)  # which of the maps, and its vertex
    scrolled = Signal(int)  # over a heat map, by that many rows

    def __init__(self) -> None:
        super().__init__()
        self.plot = Plot()
        self.viewpoint = Viewpoint(self)
        self.views: list[AxesView] = []  # one for each of the plot's `all_axes`
        self.map_items: list[CortexItem] = []  # one for each of its `maps`
        self.clicked_axes = 0  # which of the views the last click was in
        self._made: list[AxesView] = []  # reused, since they are slow to make
        self._made_maps: list[CortexItem] = []

        self.small_font = self.font()
        self.small_font.setPointSizeF(self.small_font.pointSizeF() - 1)
        self.setMinimumSize(160, 110)
        self.setAcceptDrops(False)  # they are for the window
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # Tab goes straight to its menu
        # Partial updates leave traces of axes that have moved.
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        # Or the scene would repaint only where Qt's own `paintEvent` last put an item.
        self.scene().changed.connect(lambda: self.viewport().update())

        self.export_button = PlotMenu(self)

        self._heading = QGraphicsSimpleTextItem()
        self._heading.setFont(self.font())
        self._heading.setPos(8, 6)
        self.scene().addItem(self._heading)
        self.ci.setContentsMargins(4, self.export_button.sizeHint().height() + 10, 10, 4)
        self.ci.setSpacing(2)
        self.grid = self.ci.addLayout(0, 0)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setSpacing(4)
        self.legend = Legend(self.small_font)
        self.ci.addItem(self.legend, 1, 0)
        self.title = ""
        self.file_name = ""  # to export under, where the title makes a poor one
        self.placeholder = ""  # said in place of a blank plot
        self.scene().sigMouseMoved.connect(lambda at: self.setToolTip(tooltip(self.hover(at))))
        self.scene().sigMouseClicked.connect(lambda event: self.click(event.scenePos()))

    def show_plot(self, plot: Plot) -> None:
        if plot.camera != self.plot.camera:  # or else the maps stay as the user turned them
            self.viewpoint.look(plot.camera)
        self._set_ratios(self.plot, reset=True)
        for old in (*(view.item for view in self.views), *self.map_items):
            self.grid.removeItem(old)
        self.plot, self.views, self.map_items = plot, [], []
        self.set_title(plot.full_title)
        for part in plot.parts:
            if isinstance(part, Map):
                item = self._show_map(part)
            else:
                view = self._take(HeatView if isinstance(part, Heat) else AxesView)
                view.item.layout.setContentsMargins(1, 1, 1, 1)
                view.show(part)
                # Every plot gets the same room for its data, whatever its title and axes take.
                view.item.vb.setPreferredSize(20, 20)
                view.item.vb.setMinimumSize(1, 1)
                item = view.item
            # Equal wishes give equal cells, and so brains of one size.
            fixed = plot.maps or plot.column_ratios or isinstance(part, Heat)
            policy = QSizePolicy.Policy.Ignored if fixed else QSizePolicy.Policy.Expanding
            item.setSizePolicy(policy, policy)
            item.setMinimumSize(QSizeF(1, 1) if plot.maps else QSizeF())
            self.grid.addItem(item, *spanned(part.at))
        self._set_ratios(plot)
        self._line_up()
        self.legend.show_keys(plot.legend())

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

    def set_title(self, text: str) -> None:
        self.title = text
        self.setAccessibleName(text or "Plot")
        room = max(40, self.width() - self.export_button.sizeHint().width() - 16)
        self._heading.setText(
            self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room)
        )

    def show_nothing(self, nothing: bool) -> None:
        """Blank the plot, so that an old result is never taken for the new one."""
        for part in (self.ci, self._heading, self.export_button):
            part.setVisible(not nothing)

    def show_waiting(self, waiting: bool) -> None:
        """Faded, while what it shows is being computed anew."""
        self.ci.setOpacity(0.35 if waiting else 1)
        self.export_button.setEnabled(not waiting)

    def paintEvent(self, event: QPaintEvent) -> None:
        blank, area = not self.ci.isVisible(), QRectF(self.viewport().rect())
        if self.devicePixelRatio() == 1 and not blank:
            super().paintEvent(event)
            return
        with DensePainter(self.viewport()) as painter:
            theme = QApplication.palette()  # an empty white sheet would glare in the dark
            painter.fillRect(area, theme.base() if blank else Qt.GlobalColor.white)
            if blank:
                painter.setPen(theme.text().color())
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(area.adjusted(12, 0, -12, 0), flags, self.placeholder)
            else:
                self.scene().prepareForPaint()
                self.scene().render(painter, area, area)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if "title" in self.__dict__:  # pyqtgraph resizes once before __init__ is through
            self.export_button.adjustSize()
            self.export_button.move(self.width() - self.export_button.width() - 3, 3)
            self.legend.wrap(self.width() - 14)
            self.set_title(self.title)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.export_button.isVisible() and self.export_button.isEnabled():
            self.export_button.menu().popup(event.globalPos())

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
        item.show_map(part.space, part.overlay)
        return item

    def _set_ratios(self, plot: Plot, reset: bool = False) -> None:
        layout, (rows, columns) = self.grid.layout, plot.shape
        down = layout.setRowStretchFactor, layout.setRowMinimumHeight, plot.row_ratios[:rows]
        widths = plot.column_ratios[:columns]
        across = layout.setColumnStretchFactor, layout.setColumnMinimumWidth, widths
        for stretch, least, ratios in (down, across):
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


def in_view(plot: pg.PlotItem, position: QPointF) -> QPointF | None:
    """A point of the scene in the plot's own units, if it is inside."""
    inside = plot.isVisible() and plot.vb.sceneBoundingRect().contains(position)
    return plot.vb.mapSceneToView(position) if inside else None
