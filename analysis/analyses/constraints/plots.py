"""The constraints by condition, and their correlations: as bars, as maps and item by item."""

import math
from collections.abc import Sequence

import numpy as np

from syntrace.analysis.analyses.constraints.correlations import Comparison, Variables
from syntrace.analysis.analyses.depths.view import DepthView
from syntrace.analysis.plots.colours import INK, PALE
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side

_ACROSS = 4
_RHO = "Spearman ρ"


def constraints_plot(view: DepthView, variables: Variables) -> Plot:
    plot = Plot("Constraints by condition", height=0.6 + 1.5 * math.ceil(len(variables) / _ACROSS))
    for place, (name, values) in enumerate(variables.items()):
        shown, scale = _scaled(name, values)
        heading, at = name.replace(" (", "\n("), divmod(place, _ACROSS)
        axes = plot.axes(
            "", f"{scale}value" if scale else "Value", words=[""], heading=heading, at=at
        )
        view.items.strips(axes, shown[:, None])
    return plot


def overview_plot(view: DepthView, compared: Sequence[Comparison]) -> Plot:
    """For each measure, every variable at every word, in the layer in view."""
    names, rate = list(compared[0].variables), view.study.bert.correlation.rate
    plot = Plot(f"Correlations with constraints, {view.where}", height=1.3 + 0.2 * len(names))
    maps = [np.stack([each.maps(n)[..., view.layer] for n in names], axis=1) for each in compared]
    limits = _limits(np.hstack([rho for rho, _ in maps]))
    for at, (each, (rho, q)) in enumerate(zip(compared, maps, strict=True)):
        sides = Side("Heard up to", each.stops), Side("", [_brief(name) for name in names])
        heat = plot.heat(rho, *sides, _RHO, limits, diverging=True, blank=PALE, stars=q < rate)
        heat.heading, heat.at, heat.bar = each.name, (0, at), each is compared[-1]
        if at:
            heat.ticks(y={})
    return plot


def bars_plot(view: DepthView, compared: Comparison) -> Plot:
    """The other variables, at the word and layer in view. A bar's place is that in `others`."""
    (stop, layer), rate = _in_view(view, compared), view.study.bert.correlation.rate
    place = f" at {compared.stops[stop]}, {view.where}" if compared.layered else ""
    plot, here = Plot(compared.name + place), [compared.found[n][stop] for n in compared.others]
    axes = plot.axes("", _RHO, words=[_brief(name) for name in compared.others])
    rho, p, q = np.reshape([(c.rho[layer], c.p[layer], c.q[layer]) for c in here], (-1, 3)).T
    for series, among, colour in (
        (f"FDR < {rate:g}" if compared.layered else f"p < {rate:g}", q < rate, INK),
        ("Not significant", ~(q < rate), PALE),
    ):
        at = np.flatnonzero(among)
        labels = [f"p = {p[i]:.2g}, q = {q[i]:.2g}, {here[i].sample}" for i in at]
        axes.bars(series, at, rho[at], colour, labels=labels)
    axes.rule(y=0)
    for undefined in np.flatnonzero(np.isnan(rho)).tolist():
        axes.text("n/a", undefined, 0, (0.5, 1))
    return plot.known_as("correlation", part="bars", measure=compared.name, other="", **view.place)


def layers_plot(view: DepthView, compared: Comparison, variable: str) -> Plot:
    (rho, q), rate = compared.maps(variable), view.study.bert.correlation.rate
    plot = Plot(f"With {_brief(variable)}; • FDR < {rate:g}")
    layers = Side("Layer (0 is the embedding)", [str(at) for at in range(rho.shape[1])])
    sides = layers, Side("Heard up to", compared.stops)
    heat = plot.heat(rho, *sides, _RHO, _limits(rho), diverging=True, blank=PALE, stars=q < rate)
    heat.outline([(*_in_view(view, compared), 1, 1)])
    return plot.known_as(
        "correlation", part="layers", measure=compared.name, other=variable, **view.place
    )


def scatter_plot(view: DepthView, compared: Comparison, variable: str) -> Plot:
    stop, layer = _in_view(view, compared)
    found, (x, scale) = (
        compared.found[variable][stop],
        _scaled(variable, compared.variables[variable]),
    )
    figures = f"ρ = {found.rho[layer]:.2f}, p = {found.p[layer]:.2g}"
    if compared.layered:
        figures += f", q = {found.q[layer]:.2g}"
    plot = Plot(f"{figures if np.isfinite(found.rho[layer]) else 'Undefined here'}, {found.sample}")
    axes = plot.axes(scale + _brief(variable), compared.name)
    view.items.scatter(axes, x, compared.values[stop][layer])
    return plot.known_as(
        "correlation", part="scatter", measure=compared.name, other=variable, **view.place
    )


def _in_view(view: DepthView, compared: Comparison) -> tuple[int, int]:
    """Which of its stops and layers."""
    stop = compared.stops.index(view.heard) if view.heard in compared.stops else 0
    return stop, view.layer if compared.layered else 0


def _limits(rho: np.ndarray) -> tuple[float, float]:
    reach = max(0.3, float(np.abs(np.nan_to_num(rho)).max()))
    return -reach, reach


def _scaled(name: str, values: np.ndarray) -> tuple[np.ndarray, str]:
    """Ratios crowd near zero, so they go on a log scale, which the text then names."""
    is_constraint = name.endswith(("(counts)", "(continuations)"))
    if is_constraint and "share" not in name and not (values <= 0).any():
        return np.log10(values), "log₁₀ "
    return values, ""


def _brief(name: str) -> str:
    name = name.removesuffix(" (counts)").replace(" (continuations)", " (cont.)")
    return name.replace("Non-directional", "Non-dir.")
