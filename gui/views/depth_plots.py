"""Plots of parse depth: one prefix, and a whole sentence unfolding."""

from collections.abc import Sequence

import numpy as np

from syntrace.gui.views.chart import Chart
from syntrace.gui.views.colours import BLUE, GREY
from syntrace.gui.views.heat_map import HeatMap, Side

DEPTH_AXIS = "Parse depth (root = 0)"


def draw_prefix(
    chart: Chart, words: Sequence[str], depths: np.ndarray, heard: int, title: str
) -> None:
    """Each word's depth now, over what it was one word earlier. `depths` is (heard, position)."""
    chart.begin(title)
    axes = chart.axes("Word", DEPTH_AXIS, words=words)
    if heard > 1:
        before = depths[heard - 2, : heard - 1]
        axes.line("One word earlier", range(heard - 1), before, GREY, dash=1, symbol="o")
    axes.line("Now", range(heard), depths[heard - 1, :heard], BLUE, width=2.2, symbol="o")
    axes.limits(y=(0, float(np.nanmax(depths))))


def draw_unfolding(heat: HeatMap, words: Sequence[str], depths: np.ndarray, title: str) -> None:
    limits = (0, max(1.0, float(np.nanmax(depths))))
    sides = Side("Word", words), Side("Heard up to", words)
    heat.show_values(title, depths, *sides, "Parse depth", limits, numbers=".1f")
