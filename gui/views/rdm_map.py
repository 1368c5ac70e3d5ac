"""Square heat maps that are drawn step by step. It goes once every panel shows a `Plot`."""

from typing import Any

from syntrace.analysis.plots.description import Plot
from syntrace.gui.views.axes_view import key_of
from syntrace.gui.views.heat_map import HeatMap


class RdmMap(HeatMap):
    def show_rdm(self, title: str, *arguments: Any) -> None:
        plot = Plot(title, self.note)
        heat = plot.rdm(*arguments)
        self.legend.clear()
        for name, style in plot.legend().items():
            self.legend.add(name, key_of(style))
        self._show(plot.full_title, heat)


class CorrelationMap(HeatMap):
    pairwise = True
