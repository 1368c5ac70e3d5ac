"""Its plots in a saved figure, made again from the study as it is now."""

from typing import Literal

from pydantic import NonNegativeInt

from syntrace.analysis.analyses.constraints import correlations, plots
from syntrace.analysis.analyses.depths.figures import read_view
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.snapshot import Snapshot


def correlation(
    snapshot: Snapshot,
    *,
    part: Literal["bars", "layers", "scatter"],
    measure: str,
    other: str,
    layer: int,
    neighbours: NonNegativeInt,
    heard: str,
) -> Plot:
    """The bars are of every variable, and the rest of the `other` one."""
    view = read_view(snapshot, layer, neighbours, heard)
    variables, quantities = correlations.variables_of(view), correlations.quantities_of(view)
    if measure not in (*quantities, *variables):
        raise InputError(f'The study no longer has "{measure}".')
    quantity = quantities.get(measure, measure)
    variables = correlations.without_itself(view, quantity, variables)
    if part != "bars":
        if other not in variables:
            raise InputError(f'The study no longer has "{other}".')
        variables = {name: own for name, own in variables.items() if name in (measure, other)}
    compared = correlations.compare(view, quantity, variables, snapshot.progress)
    if part == "bars":
        return plots.bars_plot(view, compared)
    return (plots.layers_plot if part == "layers" else plots.scatter_plot)(view, compared, other)
