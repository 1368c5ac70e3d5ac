"""A plot in three dimensions, turned by dragging."""

from dataclasses import replace

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent

from syntrace.analysis.plots.paths import PathBox
from syntrace.analysis.plots.reference import Reference
from syntrace.gui.views.chart import Chart


class TurningChart(Chart):
    def __init__(self) -> None:
        super().__init__()
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.box: PathBox | None = None
        self._reference: Reference | None = None
        self._azimuth, self._elevation = PathBox.azimuth, PathBox.elevation
        self._grabbed: QPointF | None = None

    def show_box(self, box: PathBox, reference: Reference | None = None) -> None:
        """The reference gains the angles from which the box is seen."""
        self._reference = reference
        self.box = replace(box, azimuth=self._azimuth, elevation=self._elevation)
        plot, angles = self.box.plot(), {"azimuth": self._azimuth, "elevation": self._elevation}
        if reference:
            plot.known_as(reference.kind, **reference.options, **angles)
        self.show_plot(plot)

    def hover(self, position: QPointF) -> str:
        for view in self.views:
            if found := view.nearest(view.item.vb.mapSceneToView(position)):
                return found[0].labels[found[1]]
        return ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed = event.position()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grabbed is not None and event.buttons() and self.box:
            moved, self._grabbed = event.position() - self._grabbed, event.position()
            self._azimuth -= 0.5 * moved.x()
            self._elevation = min(max(self._elevation + 0.5 * moved.y(), 0), 89)
            self.show_box(self.box, self._reference)
        super().mouseMoveEvent(event)
