"""Its plots in a saved figure, made again from the study as it is now."""

from syntrace.analysis.analyses.power.plots import power_plot
from syntrace.analysis.analyses.power.step import POWER
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.current import current_result
from syntrace.analysis.study.snapshot import Snapshot


def power(snapshot: Snapshot) -> Plot:
    return power_plot(current_result(snapshot, POWER))
