"""Its plots in a saved figure, made again from the study as it is now."""

from typing import Literal

from syntrace.analysis.analyses.connections.live import set_gate_weights, set_verb_weights
from syntrace.analysis.analyses.connections.plots import gates_plot, separation_plot, verbs_plot
from syntrace.analysis.analyses.lstm.inputs import items_of, units_of
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.snapshot import Snapshot


def connections(
    snapshot: Snapshot, *, task: str, unit: int, part: Literal["separation", "verbs", "gates"]
) -> Plot:
    units_of(snapshot, [unit])
    source, items = snapshot.study.lstm.source, items_of(snapshot.study, task)
    if part == "gates":
        into = set_gate_weights(source, items, snapshot.progress)(unit)
        return gates_plot(f"Into the gates of unit {unit}", [into], across=2, most_named=8)
    verbs = set_verb_weights(source, items, snapshot.progress)
    return verbs_plot(verbs, [unit]) if part == "verbs" else separation_plot(verbs, unit)
