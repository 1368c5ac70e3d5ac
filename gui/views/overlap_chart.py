"""Three maps that turn together, and a plot over time in the fourth corner."""

from collections.abc import Sequence

from PySide6.QtWidgets import QSizePolicy

from syntrace.gui.views.chart import Chart
from syntrace.gui.views.cortex_item import CortexItem, Viewpoint
from syntrace.gui.views.figure import Rows


class OverlapChart(Chart):
    def __init__(self) -> None:
        super().__init__()
        self.viewpoint = Viewpoint(self, "Lateral")
        self.maps = [CortexItem(self.viewpoint) for _ in range(3)]
        for place, item in enumerate(self.maps):
            self.grid.addItem(item, *divmod(place, 2))

    def share_cells(self) -> None:
        """Equal wishes give equal cells, and so brains of one size."""
        for part in (*self.maps, self.shown[0].plot):
            part.setMinimumSize(1, 1)
            part.setPreferredSize(20, 20)
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def table(self) -> tuple[Sequence[str], Rows]:
        """The counts over time, and then the maps as they are shown."""
        [axes] = self.shown
        rows: list[list[str | float]] = [
            [record["series"], axes.y_name, "", record["x"], record["y"], self.note]
            for record in axes.records()
        ]
        for item in self.maps:
            assert item.overlay
            title, quantity = item.overlay.title, item.overlay.label
            rows += [[title, quantity, place, "", value, self.note] for place, value in item.lit()]
        return ["series", "quantity", "place", "time_ms", "value", "note"], rows
