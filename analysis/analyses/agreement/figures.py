"""Its plots in a saved figure, made again from the study as it is now."""

from syntrace.analysis.analyses.agreement.plots import (
    curve_plot,
    random_groups_plot,
    ranked_sweep_plot,
    sweep_plot,
)
from syntrace.analysis.analyses.agreement.steps import CURVE, RANDOM_GROUPS, SWEEP
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.current import current_result
from syntrace.analysis.study.snapshot import Snapshot


def sweep(snapshot: Snapshot, *, task: str) -> Plot:
    swept = current_result(snapshot, SWEEP)
    _check_set(task, [each.task for each in swept.conditions])
    return sweep_plot(swept, task)


def ranked_sweep(snapshot: Snapshot, *, task: str) -> Plot:
    swept = current_result(snapshot, SWEEP)
    _check_set(task, [each.task for each in swept.conditions])
    return ranked_sweep_plot(swept, task)


def curve(snapshot: Snapshot, *, task: str) -> Plot:
    found = current_result(snapshot, CURVE)
    _check_set(task, [each.task for each in found.conditions])
    return curve_plot(found, task)


def random_groups(snapshot: Snapshot) -> Plot:
    return random_groups_plot(current_result(snapshot, RANDOM_GROUPS))


def _check_set(task: str, present: list[str]) -> None:
    if task and task not in present:
        raise InputError(f'The result no longer covers the set "{task}".')
