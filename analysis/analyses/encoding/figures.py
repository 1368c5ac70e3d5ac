"""Its plots in a saved figure, made again from the study as it is now."""

from syntrace.analysis.analyses.encoding.plots import layers_plot, loss_plot, place_plot
from syntrace.analysis.analyses.encoding.step import Encoded
from syntrace.analysis.analyses.regression.figures import point_in
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.effects.results import EffectResults, current_effect
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.snapshot import Snapshot


def layers(snapshot: Snapshot, *, measure: str, epoch: str) -> Plot:
    return layers_plot(_current(snapshot, measure, epoch))


def place(
    snapshot: Snapshot, *, measure: str, epoch: str, space: str, vertex: int, time_ms: float
) -> Plot:
    results = _current(snapshot, measure, epoch)
    return place_plot(results, *point_in(results, space, vertex, time_ms))


def lesion(snapshot: Snapshot, *, measure: str, epoch: str, cluster: int | None) -> Plot:
    results = current_effect(snapshot, measure, epoch)
    asked = [each for each in snapshot.study.encoding_lesions if each.effect == results.effect]
    if not asked:
        raise InputError(f"The study no longer has the lesion {measure}.")
    if cluster is not None and cluster not in results.tested.significant:
        raise InputError(f"Cluster {cluster} is no longer significant.")
    return loss_plot(results, asked[0], cluster)


def _current(snapshot: Snapshot, measure: str, epoch: str) -> EffectResults:
    results = current_effect(snapshot, measure, epoch)
    if not isinstance(results.group, Encoded):
        raise InputError(f"{results.effect.name} is no longer an encoding model.")
    return results
