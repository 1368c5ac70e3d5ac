"""Its plots in a saved figure, made again from the study as it is now."""

from syntrace.analysis.analyses.region_fit.circularity import circularity, circularity_mark
from syntrace.analysis.analyses.region_fit.plots import draw_course, draw_layers
from syntrace.analysis.analyses.region_fit.step import REGION_FIT, RegionChoice
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.current import current_result, simulated_note
from syntrace.analysis.study.snapshot import Snapshot


def region_fit(
    snapshot: Snapshot,
    *,
    measure: str,
    epoch: str,
    layer: str | None,
    region: str = "",
    other: str = "",
) -> Plot:
    """In a region, or in the clusters of the other measure. With no layer, the map of all."""
    asked = RegionChoice(measure, other or region, epoch, bool(other))
    found = current_result(snapshot, REGION_FIT, *asked.key)
    warning = circularity(snapshot.folder.results, snapshot.standing, asked, found.vertices)
    marks = circularity_mark(asked, warning), simulated_note(found.simulated)
    plot = Plot(asked.key.heading, ", ".join(filter(None, marks)))
    if layer is None:
        return draw_layers(plot, found)
    if layer not in found.layers:
        raise InputError(f"{measure} no longer has a layer {layer}.")
    return draw_course(plot, found, list(found.layers).index(layer))
