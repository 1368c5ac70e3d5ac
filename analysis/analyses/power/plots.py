"""The power curve of a planned study."""

from syntrace.analysis.analyses.power.results import USUAL_POWER, Power, shares
from syntrace.analysis.plots.description import Plot


def power_plot(result: Power, note: str = "simulated") -> Plot:
    share, low, high = (100 * part for part in shares(result.counted))
    quantity, (start, end) = "Power" if result.asked else "False positives", result.period
    place = f"{result.region.capitalize()}, {start}–{end} ms"
    heading = place if result.asked else "A significant cluster anywhere"
    plot = Plot(f"{quantity} for {result.measure}", note, height=2.8)
    axes = plot.axes("Participants", f"{quantity} (%)", counted=True, heading=heading)
    fit = f"ρ = {result.obtained[0]:.2g}" if result.asked else "No effect"
    name = f"{fit}, {result.items:,} items; 95% CI of {len(result.found):,} studies"
    axes.line(name, result.sizes, share, errors=(low, high), symbol="o")
    level = USUAL_POWER if result.asked else result.cluster_p
    axes.rule(f"{100 * level:g}%", y=100 * level)
    axes.limits(x=(result.sizes[0] - 1, result.sizes[-1] + 1), y=(0, 100))
    return plot.known_as("power")
