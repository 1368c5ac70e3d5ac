"""Its plots in a saved figure, made again from the study as it is now."""

from syntrace.analysis.analyses.comparison.plots import comparison_plot
from syntrace.analysis.analyses.comparison.step import Comparison
from syntrace.analysis.effects.results import current_effect
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.snapshot import Snapshot


def comparison(snapshot: Snapshot, *, measure: str, other: str, epoch: str) -> Plot:
    asked = Comparison(measure, other, epoch)
    tests = [current_effect(snapshot, *effect) for effect in asked.effects]
    marks = dict.fromkeys(mark for each in tests for mark in each.marks)
    return comparison_plot(asked, tests, ", ".join(marks))
