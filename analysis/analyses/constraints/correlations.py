"""Correlating one measure with all of a study's variables, at each word and layer."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.analyses.bert.constraints import item_constraints, plain_measure
from syntrace.analysis.analyses.depths.view import DepthView
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.quantities import VECTORS, Quantity, scalar_quantities
from syntrace.analysis.stats.correlation import Correlations, correlate
from syntrace.analysis.stimuli.categories import item_categories

COLUMNS = ("measure", "heard", "layer", "variable", "n", "rho", "p", "q_across_layers", "sets")
USUAL_VARIABLE = "Transitivity (counts)"

Variables = Mapping[str, np.ndarray]  # by name, (sentences,)


@dataclass(frozen=True, eq=False)
class Comparison:
    name: str
    stops: list[str]  # the roles at which the measure is defined; [""] if it is a plain variable
    values: list[np.ndarray]  # per stop, (layers, sentences); a plain variable has one layer
    variables: Variables
    found: dict[str, list[Correlations]]  # by variable, then by stop

    @property
    def layered(self) -> bool:
        return bool(self.stops[0])

    @property
    def others(self) -> list[str]:
        return [name for name in self.variables if name != self.name]

    def maps(self, variable: str) -> np.ndarray:
        """(2, stops, layers): rho and q."""
        return np.swapaxes([(each.rho, each.q) for each in self.found[variable]], 0, 1)

    def rows(self) -> Iterator[list[str | float]]:
        """Under COLUMNS."""
        for variable in self.others:
            for stop, found in zip(self.stops, self.found[variable], strict=True):
                for layer in np.flatnonzero(np.isfinite(found.rho)).tolist():
                    figures = found.rho[layer], found.p[layer], found.q[layer], found.sets
                    yield [self.name, stop, layer if stop else "", variable, found.n, *figures]


def variables_of(view: DepthView) -> Variables:
    """Each constraint, numeric column and scalar measure with any value."""
    study, table = view.study, view.unaveraged
    constraints, variables = item_constraints(study), {}
    categories = item_categories(study.items, study.column_kinds)
    for name in (*study.constraint_names, *study.items.numeric_columns):
        if len({*categories.get(name, {}).values()} - {""}) > 2:  # codes, which have no order
            continue
        numbers = plain_measure(study, name, constraints)
        variables[name] = np.array([numbers[item] for item in view.items.ids])
    for measure in study.depth_measures:
        if measure.kind not in VECTORS and measure.layer < table.layers:
            with suppress(InputError):  # the status bar says why it cannot be computed
                own, geometry = table.smoothed(measure.neighbours), measure.within(view.geometry)
                variables[measure.name] = measure.quantity.at(measure.heard, own, geometry)[
                    measure.layer
                ]
    return {name: values for name, values in variables.items() if np.isfinite(values).any()}


def quantities_of(view: DepthView) -> dict[str, Quantity]:
    """By name. Those of one word are of the trajectory's last."""
    return {each.name: each for each in scalar_quantities(view.geometry.roles[-1], view.geometry)}


def without_itself(view: DepthView, measure: Quantity | str, variables: Variables) -> Variables:
    """Leaves out the study's measures that are this quantity, taken at some word and layer."""
    own = {each.name for each in view.study.depth_measures if each.quantity == measure}
    return {name: values for name, values in variables.items() if name not in own}


def compare(
    view: DepthView,
    measure: Quantity | str,
    variables: Variables,
    progress: Progress,
    stops: Sequence[str] = (),
) -> Comparison:
    """`measure` may name a variable. The usual stops start at the trajectory's last word."""
    if isinstance(measure, str):
        name, at_stops = measure, {"": variables[measure][None]}
    else:
        word, roles = view.geometry.roles[-1], view.roles
        stops = stops or roles[roles.index(word) if word in roles else 0 :]
        name, at_stops = measure.name, {s: measure.at(s, view.table, view.geometry) for s in stops}
        varied = {s: v for s, v in at_stops.items() if np.ptp(np.append(v[np.isfinite(v)], 0))}
        at_stops = varied or {stops[-1]: at_stops[stops[-1]]}
    values, settings = list(at_stops.values()), view.study.bert.correlation
    found = {
        variable: [correlate(own, variables[variable], view.sets, settings, part) for own in values]
        for variable, part in progress.each(list(variables))
    }
    return Comparison(name, list(at_stops), values, variables, found)
