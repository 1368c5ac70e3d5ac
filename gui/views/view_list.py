"""The list from which the user chooses how a chart's brains are seen."""

from PySide6.QtWidgets import QComboBox

from syntrace.analysis.plots.cortex.layout import VIEWS, Camera
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.plots.description import Plot
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import fill


class ViewList(QComboBox):
    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self._viewpoint = chart.viewpoint
        self.addItems(VIEWS)
        self.setAccessibleName("View")
        self.textActivated.connect(lambda name: chart.viewpoint.look(Camera(name)))

    def follow(self, plot: Plot) -> None:
        """Once the chart shows it. A scalp has only one view."""
        views = scene_of(plot.maps[0].space).views if plot.maps else VIEWS
        self.setVisible(bool(views))
        fill(self, views, self._viewpoint.camera.view)
