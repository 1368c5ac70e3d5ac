"""Its plots in a saved figure, made again from the study as it is now."""

from syntrace.analysis.analyses.heads import plots
from syntrace.analysis.analyses.heads.steps import (
    HEAD_CURVE,
    HEAD_GROUPS,
    HEAD_SWEEP,
    NEURON_SCREEN,
)
from syntrace.analysis.analyses.units.inputs import transformer_of
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.current import current_result
from syntrace.analysis.study.snapshot import Snapshot


def sweep(snapshot: Snapshot, *, model: str, condition: str) -> Plot:
    transformer_of(snapshot.study, model)
    return plots.head_map(current_result(snapshot, HEAD_SWEEP), condition)


def neurons(snapshot: Snapshot, *, model: str) -> Plot:
    transformer_of(snapshot.study, model)
    return plots.neurons_plot(current_result(snapshot, NEURON_SCREEN))


def curve(snapshot: Snapshot, *, model: str) -> Plot:
    transformer_of(snapshot.study, model)
    return plots.head_curve_plot(current_result(snapshot, HEAD_CURVE))


def random_groups(snapshot: Snapshot, *, model: str) -> Plot:
    transformer_of(snapshot.study, model)
    return plots.head_groups_plot(current_result(snapshot, HEAD_GROUPS))
