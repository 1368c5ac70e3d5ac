"""Its plots in a saved figure, made again from the study as it is now."""

from syntrace.analysis.analyses.lesion.plots import lesion_plot, loss_overlay
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.effects.results import current_effect
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.snapshot import Snapshot


def lesion(snapshot: Snapshot, *, name: str, epoch: str, cluster: int | None) -> Plot:
    results = current_effect(snapshot, name, epoch)
    asked = next((each for each in snapshot.study.lesions if each.effect == results.effect), None)
    if asked is None:
        raise InputError(f"The study no longer has the lesion {name}.")
    if cluster is not None and cluster not in results.tested.significant:
        raise InputError(f"Cluster {cluster} is no longer significant.")
    return lesion_plot(results, asked, loss_overlay(results), cluster)
