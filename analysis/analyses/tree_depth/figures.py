"""Its plots in a saved figure, made again from the study as it is now."""

from syntrace.analysis.analyses.tree_depth.plots import folds_plot, weights_plot
from syntrace.analysis.analyses.tree_depth.step import SYNTAX
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.current import current_result
from syntrace.analysis.study.snapshot import Snapshot


def depth_regression(snapshot: Snapshot, *, weights: bool) -> Plot:
    fit = current_result(snapshot, SYNTAX)
    return weights_plot(fit) if weights else folds_plot(fit)
