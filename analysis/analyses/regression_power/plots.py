"""Power against participants, with a curve for each number of items."""

from syntrace.analysis.analyses.power.results import USUAL_POWER, shares
from syntrace.analysis.analyses.regression_power.step import SlopePower
from syntrace.analysis.plots.colours import nth_colour
from syntrace.analysis.plots.description import Plot


def slope_power_plot(result: SlopePower, note: str = "simulated") -> Plot:
    quantity = "False positives" if result.is_null else "Power"
    plot = Plot(f"{quantity} for {result.effect}", note, height=2.8)
    axes = plot.axes("Participants", f"{quantity} with 95% CI (%)", counted=True)
    curves = zip(result.item_counts, *(100 * each for each in shares(result.found)), strict=True)
    for at, (items, share, low, high) in enumerate(curves):
        name, symbol = f"{items:,} items", "osd"[at]
        axes.line(name, result.sizes, share, nth_colour(at), errors=(low, high), symbol=symbol)
    level = 100 * (result.level if result.is_null else USUAL_POWER)
    axes.rule(f"{level:g}%", y=level)
    axes.limits(x=(result.sizes[0] - 1, result.sizes[-1] + 1), y=(0, 100))
    return plot.known_as("regression power")
