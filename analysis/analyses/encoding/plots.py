"""An encoding model: every layer at every time, and where the tested one adds to the controls."""

import numpy as np

from syntrace.analysis.analyses.encoding.model import EncodingLesion
from syntrace.analysis.analyses.encoding.step import Encoded
from syntrace.analysis.analyses.lesion.plots import lesion_plot, lost_overlay
from syntrace.analysis.analyses.lesion.settings import Lesion
from syntrace.analysis.analyses.regression.plots import (
    add_people,
    estimate_overlay,
    has_map,
    shade_clusters,
)
from syntrace.analysis.effects.course_plots import add_estimate
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.views import TIME, titled_plot
from syntrace.analysis.plots.axes import Axes
from syntrace.analysis.plots.colours import BLUE, GREY, INK, ORANGE
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side

_NETWORKS = ("Trained", BLUE, 0), ("Untrained", ORANGE, 1)
_CONTROLS, _CEILING, _WHOLE = "Controls alone", "Noise ceiling", "Held-out prediction (r)"


def encoded(results: EffectResults) -> Encoded:
    assert isinstance(results.group, Encoded)
    return results.group


def layers_plot(results: EffectResults) -> Plot:
    """With all places pooled."""
    group, plot = encoded(results), titled_plot(results)
    if len(group.times_ms) > 1:
        _add_maps(plot, group)
    else:
        _add_profiles(plot, group)
    return plot.known_as("encoding layers", **results.effect._asdict())


def _add_maps(plot: Plot, group: Encoded) -> None:
    times, means = group.times_ms, group.layer_partial_r.mean(axis=2)
    plot.height, plot.row_ratios, plot.column_ratios = 4.8, (1, 1), (1, 1)
    high = float(abs(means).max()) or 1.0
    across = Side(TIME, [f"{ms:g}" for ms in times], scale=(float(times[0]), group.step_ms))
    down, limits = Side("Layer", [*map(str, group.layers[::-1])]), (-high, high)
    for column, (name, *_) in enumerate(_NETWORKS):
        values, options = means[column, ::-1], {"heading": name, "at": (0, column)}
        heat = plot.heat(values, across, down, "Partial r", limits, diverging=True, **options)
        heat.in_stack(bottom=False)
    own = "" if np.array_equal(*group.chosen) else " (untrained: its best)"
    added = plot.axes(TIME, group.label, heading=group.layer_text.capitalize() + own, at=(1, 0))
    whole = plot.axes(TIME, _WHOLE, heading=_with_controls(group), at=(1, 1))
    if group.controls:
        _add_mean(whole, _CONTROLS, times, group.controls_r, GREY, 0)
    for at, (name, colour, dash) in enumerate(_NETWORKS):
        _add_mean(added, name, times, group.chosen_partial_r[at], colour, dash)
        _add_mean(whole, name, times, group.chosen_r[at], colour, dash)
    if np.isfinite(group.ceiling).any():
        whole.line(_CEILING, times, group.ceiling, INK, dash=2)
    for axes in (added, whole):
        axes.rule(y=0)
        axes.limits(x=heat.extent("x"))
        axes.in_stack()


def _add_profiles(plot: Plot, group: Encoded) -> None:
    """Data with one time."""
    plot.height, layers = 3.0, np.array(group.layers)
    added = plot.axes("Layer", group.label, counted=True, heading="Each layer", at=(0, 0))
    whole = plot.axes("Layer", _WHOLE, counted=True, heading=_with_controls(group), at=(0, 1))
    for at, (name, colour, dash) in enumerate(_NETWORKS):
        _add_mean(added, name, layers, group.layer_partial_r[at, :, :, 0].T, colour, dash, "o")
        _add_mean(whole, name, layers, group.layer_r[at, :, :, 0].T, colour, dash, "o")
    added.rule(y=0)
    if group.controls:
        whole.rule(_CONTROLS, y=float(group.controls_r.mean()), dash=0)
    if np.isfinite(ceiling := group.ceiling.item()):
        whole.rule(_CEILING, y=ceiling, colour=INK, dash=2)


def _with_controls(group: Encoded) -> str:
    return "With the controls" if group.controls else "There are no controls"


def _add_mean(
    axes: Axes,
    name: str,
    x: np.ndarray,
    people: np.ndarray,
    colour: str,
    dash: int,
    symbol: str | None = None,
) -> None:
    """Of (participants, marks)."""
    mean, band = people.mean(axis=0), None
    if len(people) > 1:
        sem = people.std(axis=0, ddof=1) / np.sqrt(len(people))
        name, band = f"{name} ± SEM", (mean - sem, mean + sem)
    axes.line(name, x, mean, colour, band=band, dash=dash, symbol=symbol)


def place_plot(results: EffectResults, row: int, sample: int) -> Plot:
    """What the tested layer adds at that row of its maps. The map is of that sample."""
    group, plot, space = encoded(results), titled_plot(results), results.space
    vertex, time = int(results.vertices[row]), float(group.times_ms[sample])
    mapped, place = has_map(results), group.layer_text.capitalize()
    plot.height = 3.2
    if mapped:
        place += f" at {space.region(vertex) if space.from_recordings else space.describe(vertex)}"
        plot.map(space, estimate_overlay(results, sample))
    if len(group.times_ms) > 1:
        axes = plot.axes(TIME, group.label, heading=place, at=(0, int(mapped)))
        shade_clusters(axes, group, row)
        add_estimate(axes, group, row)
        axes.cursor(time)
    else:
        add_people(plot.axes("", group.label, heading=place, at=(0, int(mapped))), group, row)
    where = {"space": space.digest, "vertex": vertex, "time_ms": time}
    return plot.known_as("encoding place", **results.effect._asdict(), **where)


def loss_plot(results: EffectResults, asked: EncodingLesion, cluster: int | None = None) -> Plot:
    """As for any lesion: its map, above that cluster or else the leading one."""
    overlay = lost_overlay(results, "Prediction lost") if has_map(results) else None
    plot = lesion_plot(results, Lesion(**dict(asked.lesioning)), overlay, cluster)
    return plot.known_as("encoding lesion", **results.effect._asdict(), cluster=cluster)
