"""The plots of RDMs, fits in a region, directed influence and power."""

from typing import Literal

from syntrace.analysis.analyses.influence import plots as influence_plots
from syntrace.analysis.analyses.influence.factor_maps import factor_maps
from syntrace.analysis.analyses.influence.step import INFLUENCE
from syntrace.analysis.analyses.power.plots import power_plot
from syntrace.analysis.analyses.power.step import POWER
from syntrace.analysis.analyses.region_fit.circularity import circularity, circularity_mark
from syntrace.analysis.analyses.region_fit.plots import draw_course, draw_layers
from syntrace.analysis.analyses.region_fit.step import REGION_FIT, RegionChoice
from syntrace.analysis.analyses.rsa import plots, rdms
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.effects.results import space_of
from syntrace.analysis.figures.current import current_result, simulated_note
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.stats.links import TESTS, Test
from syntrace.analysis.study.snapshot import Snapshot


def model_rdm(snapshot: Snapshot, *, measure: str) -> Plot:
    items, models = rdms.by_condition(snapshot.study.items), _models(snapshot, [measure])
    found = models.measures[measure]
    return plots.model_plot(measure, found, rdms.square_model(found, [i.id for i in items]), items)


def model_correlations(snapshot: Snapshot) -> Plot:
    return plots.correlation_plot(_models(snapshot, snapshot.study.measures_in_use))


def _models(snapshot: Snapshot, needed: list[str]) -> rdms.ModelRdms:
    ready = rdms.current_sources(snapshot.standing, snapshot.folder.results)
    if not needed:
        raise InputError("The study no longer tests any measure.")
    if lacking := [name for name in needed if name not in ready]:
        raise InputError(
            f'"{lacking[0]}" is not tested, or is out of date. Test it and run the study.'
        )
    ids = [item.id for item in rdms.by_condition(snapshot.study.items)]
    return rdms.model_rdms({n: ready[n] for n in ready if n in needed}, ids, snapshot.progress)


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


def influence(
    snapshot: Snapshot,
    *,
    part: Literal["links", "matrix", "factors", "choices"],
    test: Test | None = None,
) -> Plot:
    result = current_result(snapshot, INFLUENCE)
    note, test = simulated_note(result.simulated), test or TESTS[0]
    if part == "choices":
        return influence_plots.choices_plot(result, note)
    if part == "matrix":
        return influence_plots.matrix_plot(result, [test], note)
    space = space_of(snapshot.standing, snapshot.study.compared[0].epoch)
    maps = factor_maps(result, space, snapshot.progress)
    if part == "factors":
        return influence_plots.factors_plot(result, maps, note)
    return influence_plots.links_plot(result, maps, test, note, None)


def power(snapshot: Snapshot) -> Plot:
    return power_plot(current_result(snapshot, POWER))
