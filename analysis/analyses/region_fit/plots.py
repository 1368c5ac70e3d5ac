"""A measure's fit in a region: by layer and time, and in one layer beside the noise ceiling."""

import numpy as np

from syntrace.analysis.analyses.region_fit.step import RegionFit
from syntrace.analysis.effects.lone_time import drop_lone_time
from syntrace.analysis.plots.colours import GREY, INK
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side

_TIME = "Time (ms)"


def draw_layers(plot: Plot, found: RegionFit) -> Plot:
    """To the right of what the plot already has, as in `draw_course`."""
    most, times = float(np.nanmax(np.abs(found.mean))), [f"{time:g}" for time in found.times_ms]
    heat = plot.heat(
        found.mean,
        Side(_TIME, times) if len(times) > 1 else Side("Region", ["Whole"]),
        Side("Layer", found.layers),
        found.fit_label,
        (-most, most),
        diverging=True,
        at=(0, len(plot.parts)),
    )
    heat.contour(found.inside)
    return plot


def draw_course(plot: Plot, found: RegionFit, row: int) -> Plot:
    """Of the layer in that row."""
    times, (low, high), inside = found.times_ms, found.ceiling, found.inside[row]
    axes = plot.axes(_TIME, found.fit_label, at=(0, len(plot.parts)))
    axes.line("Noise ceiling, lower", times, low, GREY, band=(low, high), width=1)
    axes.line("Upper bound", times, high, GREY, dash=1, width=1)
    name = f"Layer {found.layers[row]}" if any(found.layers) else "Mean"
    mean = axes.mean_line(f"{name} ± SEM", times, found.fits[:, row]).y
    axes.points("In a significant cluster", times[inside], mean[inside], INK, size=4)
    axes.rule(y=0)
    drop_lone_time(axes)
    return plot
