"""The line that marks the selected time in a plot."""

import pyqtgraph as pg

from syntrace.gui.views.axes import Axes, pen
from syntrace.gui.views.colours import SKY


class TimeCursor(pg.InfiniteLine):
    """It is left out of exported pictures, where it would pass for a result."""

    def __init__(self) -> None:
        super().__init__(pen=pen(SKY, 1.5))

    def add_to(self, axes: Axes) -> None:
        axes.plot.addItem(self, ignoreBounds=True)

    def setExportMode(self, export: bool, opts: object = None) -> None:
        self.setOpacity(0 if export else 1)
