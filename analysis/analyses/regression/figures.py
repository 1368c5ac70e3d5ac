"""Its plot in a saved figure, made again from the study as it is now."""

from syntrace.analysis.analyses.regression.plots import slope_plot
from syntrace.analysis.analyses.regression.step import Regressed
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.effects.results import EffectResults, current_effect
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.snapshot import Snapshot


def regression(
    snapshot: Snapshot, *, measure: str, epoch: str, space: str, vertex: int, time_ms: float
) -> Plot:
    results = current_effect(snapshot, measure, epoch)
    if not isinstance(results.group, Regressed):
        raise InputError(f"{results.effect.name} is no longer a regression.")
    return slope_plot(results, *point_in(results, space, vertex, time_ms))


def point_in(results: EffectResults, space: str, vertex: int, time_ms: float) -> tuple[int, int]:
    """The row and the sample of the group's maps that a saved figure shows."""
    group, name = results.tested, results.effect.name
    if space != results.space.digest or vertex not in results.vertices:
        raise InputError(f"{name} no longer has a source at this place.")
    if abs(group.times_ms[sample := group.sample_at(time_ms)] - time_ms) > group.step_ms:
        raise InputError(f"{name} no longer covers {time_ms:g} ms.")
    return results.vertices.tolist().index(vertex), sample
