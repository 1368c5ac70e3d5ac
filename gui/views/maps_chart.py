"""Maps of the cortex that turn together, in a grid that may also hold plots."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QComboBox, QSizePolicy

from syntrace.analysis.plots.cortex.layout import VIEWS, Camera
from syntrace.analysis.plots.description import Map
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.cortex_item import CortexItem, Viewpoint
from syntrace.gui.views.figure import Rows
from syntrace.gui.widgets import combo, fill


class MapsChart(Chart):
    def __init__(self, *cells: tuple[int, ...], view: str = "Lateral") -> None:
        """Each map's row and column, and optionally how many of each it spans."""
        super().__init__()
        self.viewpoint = Viewpoint(self, view)
        self.maps = [CortexItem(self.viewpoint) for _ in cells]
        for cell, item in zip(cells, self.maps, strict=True):
            self.grid.addItem(item, *cell)

    def view_list(self) -> QComboBox:
        box = combo(8)
        fill(box, VIEWS, self.viewpoint.camera.view)
        box.setAccessibleName("View")
        box.textActivated.connect(lambda name: self.viewpoint.look(Camera(name)))
        return box

    def share_cells(self) -> None:
        """Equal wishes give equal cells, and so brains of one size."""
        for part in (*self.maps, *(axes.plot for axes in self.shown)):
            part.setMinimumSize(1, 1)
            part.setPreferredSize(20, 20)
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def table(self) -> tuple[Sequence[str], Rows]:
        """The plots, and then the maps as they are shown."""
        maps = [Map(item.mesh, item.overlay) for item in self.maps if item.mesh and item.overlay]
        return replace(self.plot, parts=[*self.plot.parts, *maps]).table()
