"""A kernel over lags and places, beside the map of what its predictor gains."""

from functools import partial

import numpy as np

from syntrace.analysis.analyses.response.results import Response
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.effects.results import EffectResults, current_effect
from syntrace.analysis.effects.views import titled_plot
from syntrace.analysis.plots.axes import Cell
from syntrace.analysis.plots.colours import INK
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side, Table
from syntrace.analysis.study.snapshot import Snapshot

_LAG = "Lag (ms)"
_COLUMNS = "quantity", "predictor", "place", "lag_ms", "value", "ci_low", "ci_high", "unit"


def response_of(results: EffectResults) -> Response:
    assert isinstance(results.group, Response)
    return results.group


def response_plot(results: EffectResults, kernel: int, row: int, lag: int) -> Plot:
    """That one of its kernels: at that row of its maps, and on the map at that lag."""
    group, plot, space = response_of(results), titled_plot(results), results.space
    name, label = group.names[kernel], f"Weight ({group.units[kernel]})"
    vertex, lag_ms = int(results.vertices[row]), float(group.lags_ms[lag])
    mapped, listed = len(results.vertices) > 1, len(results.vertices) > 1 and space.from_recordings
    values = group.kernels[kernel]
    high = float(np.nanmax(abs(values), initial=0)) or 1.0
    plot.height, plot.column_ratios = (5.0, (2, 3)) if mapped else (3.0, ())
    if mapped:
        title = f"Kernel of {name} at " + f"{round(lag_ms, 1):g} ms".replace("-", "−")
        unit = group.units[kernel]  # a longer label would not fit beside a small map
        at_lag = Overlay(
            results.vertices, values[:, lag], -high, high, unit, title, group.simulated
        )
        plot.map(space, at_lag, at=(0, 0))
        plot.map(space, gain_overlay(results, f"Gain from {group.names[0]}"), at=(1, 0))
    place = space.region(vertex) if space.from_recordings else space.describe(vertex)
    cell: Cell = (0, 1) if listed else (0, 1, 2, 1) if mapped else (0, 0)
    axes = plot.axes(_LAG, label, heading=f"Kernel of {name} at {place}", at=cell)
    margin = group.margins[kernel, row]
    band = values[row] - margin, values[row] + margin
    axes.line("Kernel with 95% CI", group.lags_ms, values[row], INK, band=band)
    axes.rule(y=0)
    axes.cursor(lag_ms)
    if listed:
        rows = front_to_back(results)
        across = Side(
            _LAG, [f"{ms:g}" for ms in group.lags_ms], scale=(group.lags_ms[0], group.step_ms)
        )
        down = Side("Channel", [space.region(each) for each in results.vertices[rows]])
        heat = plot.heat(
            values[rows], across, down, label, (-high, high), diverging=True, at=(1, 1)
        )
        heat.bar = False  # the map above has the same colours
        heat.cursor(lag_ms)
        axes.limits(x=heat.extent("x"))
        axes.in_stack(bottom=False)
        heat.in_stack()
    drawn = np.full(values.shape, listed)
    drawn[row], drawn[:, lag] = True, True
    plot.numbers = partial(_numbers, results, kernel, drawn, plot.note)
    where = {"space": space.digest, "vertex": vertex, "lag_ms": lag_ms}
    return plot.known_as("response function", **results.effect._asdict(), kernel=name, **where)


def _numbers(results: EffectResults, kernel: int, drawn: np.ndarray, note: str) -> Table:
    """The kernel at the (places, lags) that are drawn, and then each place's gain."""
    group, places = response_of(results), [*map(results.space.describe, results.vertices)]
    name, unit, rows = group.names[kernel], group.units[kernel], list[list[str | float]]()
    for row, lag in np.argwhere(drawn & np.isfinite(group.kernels[kernel])):
        value, margin = (float(own[kernel, row, lag]) for own in (group.kernels, group.margins))
        where, ends = (places[row], float(group.lags_ms[lag])), (value - margin, value + margin)
        rows.append(["kernel", name, *where, value, *ends, unit, "", note])
    for place, gain, inside in zip(places, group.estimates[:, 0], group.inside[:, 0], strict=True):
        if np.isfinite(gain):
            about = group.unit, "yes" if inside else "no", note
            rows.append(["gain", group.names[0], place, "", float(gain), "", "", *about])
    return [*_COLUMNS, "in_significant_cluster", "note"], rows


def front_to_back(results: EffectResults) -> np.ndarray:
    """The rows of its maps."""
    return np.argsort(-results.space.positions[results.vertices, 1], kind="stable")


def gain_overlay(results: EffectResults, title: str) -> Overlay:
    """A cortex cannot mark clusters, so it shows nothing else."""
    group = response_of(results)
    values, inside = group.estimates[:, 0], group.inside[:, 0]
    if inside.any() and not results.space.from_recordings:
        values, title = np.where(inside, values, np.nan), f"{title}, in significant clusters"
    high = float(np.nanmax(abs(values), initial=0)) or 1.0
    return Overlay(
        results.vertices,
        values,
        -high,
        high,
        group.unit,
        title,
        group.simulated,
        colours="Purple and orange",
        marked=inside,
        marked_as="Significant cluster",
    )


def saved_figure(
    snapshot: Snapshot,
    *,
    measure: str,
    epoch: str,
    kernel: str,
    space: str,
    vertex: int,
    lag_ms: float,
) -> Plot:
    """Made again from the study as it is now."""
    results = current_effect(snapshot, measure, epoch)
    group, name = results.tested, results.effect.name
    if not (isinstance(group, Response) and kernel in group.names):
        raise InputError(f'{name} no longer has a kernel of "{kernel}".')
    if space != results.space.digest or vertex not in results.vertices:
        raise InputError(f"{name} no longer has a source at this place.")
    if abs(group.lags_ms[lag := group.lag_at(lag_ms)] - lag_ms) > group.step_ms:
        raise InputError(f"{name} no longer covers {lag_ms:g} ms.")
    row = results.vertices.tolist().index(vertex)
    return response_plot(results, group.names.index(kernel), row, lag)
