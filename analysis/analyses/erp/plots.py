"""Waves with their difference and its map, butterflies, and maps over time."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from syntrace.analysis.analyses.erp import wording
from syntrace.analysis.analyses.erp.request import ErpRequest
from syntrace.analysis.analyses.erp.waves import Waves
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.effects.views import TIME
from syntrace.analysis.plots.axes import Axes, Cell
from syntrace.analysis.plots.colours import BLUE, GREY, INK, nth_colour
from syntrace.analysis.plots.cortex.overlay import Overlay, rounded_limits
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import round_step
from syntrace.analysis.study.current import simulated_note

_MOST_LINES = 400
_MOST_SCALPS, _MOST_CORTICES = 12, 6
_LOW_TO_HIGH = (
    "#0b3c8c",
    "#2f7fc1",
    "#3aa6a0",
    "#5aa84f",
    "#b0a020",
    "#e08a00",
    "#d55e00",
    "#a01818",
)


def has_map(request: ErpRequest) -> bool:
    return request.space.has_map and len(request.places) > 1


def check_times(request: ErpRequest) -> None:
    if request.frame.shape[1] == 1:
        raise InputError("These data have one value a trial. See their means under Waveforms.")


def waves_plot(waves: Waves) -> Plot:
    """Data with one value a trial have means in place of waves."""
    request, timed = waves.request, waves.request.frame.shape[1] > 1
    alone = len(waves.participants) == 1
    plot = _titled(waves, "Means" if not timed else "Averages" if alone else "Grand averages")
    below: Cell = (1, 0) if timed else (0, 1)
    upper = _add_waves(plot, waves, (0, 0)) if timed else _add_means(plot, waves)
    if waves.pair:
        lower = _add_difference(plot, waves, below)
        if timed:
            upper.in_stack(bottom=False)
            lower.in_stack()
    rows, columns = plot.shape
    plot.height, plot.row_ratios = (4.4, (5, 4)) if rows > 1 else (3.0, ())
    plot.column_ratios = (3, 2) if columns > 1 else ()
    if has_map(request):
        values = waves.everywhere[waves.mapped][:, request.samples()].mean(axis=1)
        title = f"{waves.mapped}, {wording.period_text(waves.choices.period_ms)}"
        overlay = _overlay(waves, values, values, title if timed else waves.mapped)
        drawn = np.isin(np.arange(len(values)), waves.rows)
        overlay = replace(overlay, marked=drawn, marked_as="Chosen channel")
        plot.map(request.space, overlay, at=(0, columns, rows, 1))
        plot.column_ratios = (*(plot.column_ratios or (5,)), 3)
    return _known(plot, waves, "waves")


def butterfly_plot(waves: Waves) -> Plot:
    check_times(waves.request)
    plot, count = _titled(waves, f"Every {_noun(waves)}"), len(waves.everywhere)
    columns = 1 if count <= 3 else 2 if count == 4 else 3
    for at, name in enumerate(waves.everywhere):
        axes = _add_butterfly(plot, waves, name, divmod(at, columns))
        axes.in_stack(bottom=at >= count - columns, left_name=at % columns == 0)
    plot.share("y")
    return _known(plot, waves, "butterfly")


def own_plot(waves: Waves) -> Plot:
    """One participant at a glance, where a bad channel or a noisy recording stands out."""
    request = waves.request
    if min(request.frame.shape) == 1:
        return waves_plot(waves)
    plot = _titled(waves, "Averages")
    _add_waves(plot, waves, (0, 0)).in_stack(bottom=False)
    counts = waves.averages.counts[0]
    overall = np.tensordot(counts / counts.sum(), waves.averages.each[0], 1)
    axes = _timed(plot, waves, (1, 0), f"Every {_noun(waves)}, these trials together")
    _add_lines(axes, waves, overall)
    axes.in_stack()
    return _known(plot, waves, "participant")


def maps_plot(waves: Waves) -> Plot:
    request = waves.request
    if not has_map(request):
        raise InputError("These data have no map, since that takes several channels with places.")
    check_times(request)
    periods = map_periods(waves)
    values = waves.everywhere[waves.mapped]
    maps = np.array([values[:, request.samples(period)].mean(axis=1) for period in periods])
    plot = _titled(waves, waves.mapped, split=not request.choices.levels)
    columns = len(maps) if len(maps) <= 3 else 4 if len(maps) > 6 else 2 if len(maps) == 4 else 3
    for at, (period, own) in enumerate(zip(periods, maps, strict=True)):
        overlay = _overlay(waves, own, maps, wording.period_text(period))
        plot.map(request.space, replace(overlay, has_bar=at == columns - 1), at=divmod(at, columns))
    return _known(plot, waves, "maps")


def map_periods(waves: Waves) -> list[tuple[float, float]]:
    """Of one round length, which the last may not reach."""
    request, times = waves.request, waves.request.frame.times_ms
    start, end = float(0 if times[0] < 0 < times[-1] else times[0]), float(times[-1])
    if waves.choices.maps_in_period and waves.choices.period_ms:
        start, end = waves.choices.period_ms
    most = _MOST_SCALPS if request.space.from_recordings else _MOST_CORTICES
    step = round_step(max((end - start) / most, float(times[1] - times[0])))
    count = max(1, round((end - start) / step))
    edges = [*(start + step * at for at in range(count)), end]
    return [own for own in pairwise(edges) if request.samples(own).any()]


def _titled(waves: Waves, what: str, *, split: bool = True) -> Plot:
    request, by = waves.request, waves.choices.by
    title = f"{what}{f' by {by}' if by and split else ''}: {wording.whose(request)}"
    title = ", ".join(filter(None, [title, waves.choices.epoch]))
    return Plot(title, simulated_note(request.source.simulated))


def _known(plot: Plot, waves: Waves, view: str) -> Plot:
    return plot.known_as("erps", view=view, choices=waves.choices.model_dump(mode="json"))


def _noun(waves: Waves) -> str:
    return "channel" if waves.request.space.from_recordings else "source"


def _place(waves: Waves) -> str:
    channels = waves.choices.channels
    return wording.where(channels).replace("the mean", "Mean", 1) if channels[1:] else channels[0]


def _amplitude(waves: Waves) -> str:
    return f"Amplitude ({waves.request.unit})"


def _colours(waves: Waves) -> list[str]:
    by, count = waves.request.predictor, len(waves.names)
    if by and not by.categorical:
        return [_LOW_TO_HIGH[round(at)] for at in np.linspace(0, len(_LOW_TO_HIGH) - 1, count)]
    return [nth_colour(at) for at in range(count)]


def _timed(plot: Plot, waves: Waves, at: Cell, heading: str, name: str = "") -> Axes:
    choices, times = waves.choices, waves.request.frame.times_ms
    axes = plot.axes(
        TIME, name or _amplitude(waves), heading=heading, at=at, inverted=choices.negative_up
    )
    axes.limits(x=(float(times[0]), float(times[-1])))
    axes.rule(y=0)
    if times[0] < 0 < times[-1]:
        axes.rule(x=0)
    assert choices.period_ms
    axes.shade(wording.period_text(choices.period_ms), x=choices.period_ms, colour=GREY + "20")
    return axes


def _add_waves(plot: Plot, waves: Waves, at: Cell) -> Axes:
    found, banded = waves.estimates(), waves.choices.intervals or not waves.pair
    heading = [_place(waves), wording.interval_name(waves) if banded else ""]
    axes = _timed(plot, waves, at, ", with ".join(filter(None, heading)))
    for number, (name, colour) in enumerate(zip(waves.names, _colours(waves), strict=True)):
        own, times = found[name], waves.request.frame.times_ms
        band = own.interval if banded else None
        axes.line(name, times, own.mean, colour, band=band, dash=number // 7)
    return axes


def _add_means(plot: Plot, waves: Waves) -> Axes:
    axes = plot.axes(
        waves.choices.by or "",
        _amplitude(waves),
        heading=_place(waves),
        words=waves.names,
        inverted=waves.choices.negative_up,
    )
    if waves.over == "participants":
        each = np.array(waves.units)[:, :, 0].T
        if waves.paired:
            axes.bundle("Each participant", range(len(waves.names)), each, waves.participants)
        else:
            x = np.tile(np.arange(len(waves.names)), len(each)) + 0.1
            names = np.repeat(waves.participants, len(waves.names)).tolist()
            axes.points("Each participant", x, each.ravel(), GREY, size=4, labels=names)
    found = [waves.estimates()[name] for name in waves.names]
    mean, margin = np.array([(own.mean[0], own.margin[0]) for own in found]).T
    name = ", with ".join(filter(None, ["Mean", wording.interval_name(waves)]))
    errors = (mean - margin, mean + margin) if waves.over else None
    axes.points(name, range(len(mean)), mean, BLUE, errors=errors, symbol="s", size=8)
    return axes


def _add_difference(plot: Plot, waves: Waves, at: Cell) -> Axes:
    assert waves.pair
    found, times = waves.estimates()[waves.difference], waves.request.frame.times_ms
    quantity = f"Difference ({waves.request.unit})"
    name = ", with ".join(filter(None, [waves.difference, wording.interval_name(waves)]))
    if len(times) > 1:
        axes = _timed(plot, waves, at, name, quantity)
        axes.line(waves.difference, times, found.mean, INK, band=found.interval, listed=False)
        return axes
    axes = plot.axes(
        "", quantity, at=at, words=[waves.difference], inverted=waves.choices.negative_up
    )
    if waves.paired:
        own = (waves.units[waves.pair[0]] - waves.units[waves.pair[1]])[:, 0]
        across = np.linspace(0.1, 0.3, len(own))
        labels = waves.participants
        axes.points("Each participant", across, own, GREY, size=4, labels=labels, listed=False)
    axes.points(name, [0], found.mean, INK, errors=found.interval, symbol="s", size=8)
    axes.rule(y=0)
    return axes


def _add_butterfly(plot: Plot, waves: Waves, name: str, at: Cell) -> Axes:
    axes, values = _timed(plot, waves, at, name), waves.everywhere[name]
    _add_lines(axes, waves, values)
    axes.line(_place(waves), waves.request.frame.times_ms, waves.estimates()[name].mean, BLUE)
    return axes


def _add_lines(axes: Axes, waves: Waves, values: np.ndarray) -> None:
    request, step = waves.request, -(-len(values) // _MOST_LINES)
    name = f"One {_noun(waves)} in {step}" if step > 1 else f"Each {_noun(waves)}"
    axes.bundle(name, request.frame.times_ms, values[::step], request.places[::step])


def _overlay(waves: Waves, values: np.ndarray, scale: np.ndarray, title: str) -> Overlay:
    """Its colours span the values of `scale`."""
    request, high = waves.request, float(np.nanmax(abs(scale), initial=0)) or 1.0
    limits = rounded_limits(-high, high)
    simulated = request.source.simulated
    return Overlay(request.frame.vertices, values, *limits, request.unit, title, simulated)
