"""Correlating one measure with all of a study's variables, at each word and layer."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.analyses.bert.constraints import item_constraints, plain_measure
from syntrace.analysis.analyses.measures.state import MeasuresStudy
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.depth_table import DepthTable
from syntrace.analysis.models.transformer.quantities import VECTORS, Geometry, Quantity
from syntrace.analysis.stats.correlation import Correlations, CorrelationSettings, correlate

COLUMNS = ("measure", "heard", "layer", "variable", "n", "rho", "p", "q_across_layers", "sets")


@dataclass(frozen=True, eq=False)
class Comparison:
    name: str
    stops: list[str]  # the roles at which the measure is defined; [""] if it is a plain variable
    values: list[np.ndarray]  # per stop, (layers, sentences); a plain variable has one layer
    found: dict[str, list[Correlations]]  # by variable, then by stop


def variables_of(
    study: MeasuresStudy, table: DepthTable, geometry: Geometry
) -> dict[str, np.ndarray]:
    """Each constraint, numeric column and scalar measure with any value, in the table's order."""
    constraints, variables = item_constraints(study), {}
    for name in (
        *study.bert.constraint_names(study.items.role_names),
        *study.items.numeric_columns,
    ):
        numbers = plain_measure(study, name, constraints)
        variables[name] = np.array([numbers[sentence.id] for sentence in table.sentences])
    for measure in study.depth_measures:
        if measure.kind not in VECTORS and measure.layer < table.layers:
            with suppress(InputError):  # the Study dock says why it cannot be computed
                values = measure.quantity.at(
                    measure.heard, table.smoothed(measure.neighbours), measure.within(geometry)
                )
                variables[measure.name] = values[measure.layer]
    return {name: values for name, values in variables.items() if np.isfinite(values).any()}


def compare(
    measure: Quantity | str,
    stops: Sequence[str],
    table: DepthTable,
    geometry: Geometry,
    variables: Mapping[str, np.ndarray],
    sets: np.ndarray,
    settings: CorrelationSettings,
    progress: Progress,
) -> Comparison:
    """`measure` is a BERT quantity, or the name of one of the variables."""
    if isinstance(measure, str):
        name, at_stops = measure, {"": variables[measure][None]}
    else:
        name, at_stops = measure.name, {stop: measure.at(stop, table, geometry) for stop in stops}
        varied = {s: v for s, v in at_stops.items() if np.ptp(np.append(v[np.isfinite(v)], 0))}
        at_stops = varied or {stops[-1]: at_stops[stops[-1]]}
    found = {
        variable: [
            correlate(values, variables[variable], sets, settings, part)
            for values in at_stops.values()
        ]
        for variable, part in progress.each(list(variables))
    }
    return Comparison(name, list(at_stops), list(at_stops.values()), found)


def comparison_rows(compared: Comparison) -> Iterator[list[str | float]]:
    """Under COLUMNS."""
    for variable, by_stop in compared.found.items():
        for stop, found in zip(compared.stops, by_stop, strict=True):
            for layer in np.flatnonzero(
                np.isfinite(found.rho) & (variable != compared.name)
            ).tolist():
                figures = found.rho[layer], found.p[layer], found.q[layer], found.sets
                yield [compared.name, stop, layer if stop else "", variable, found.n, *figures]
