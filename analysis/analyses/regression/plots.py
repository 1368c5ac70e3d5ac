"""One term of a regression: its map, and at one place its size and what it does to the response."""

import numpy as np

from syntrace.analysis.analyses.regression.step import Regressed
from syntrace.analysis.effects.course_plots import add_estimate
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.slopes import Slopes
from syntrace.analysis.effects.views import TIME, titled_plot
from syntrace.analysis.plots.axes import Axes, Cell
from syntrace.analysis.plots.colours import BLUE, GREY, INK, ORANGE
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.description import Plot

_IN_A_CLUSTER = "In a significant cluster"
_CLUSTER_SHADE = "#009e7330"


def regressed(results: EffectResults) -> Regressed:
    assert isinstance(results.group, Regressed)
    return results.group


def has_map(results: EffectResults) -> bool:
    return len(results.vertices) > 1


def slope_plot(results: EffectResults, row: int, sample: int) -> Plot:
    """At that row of its maps. The map, if it has one, is of that sample."""
    group, plot, mapped = regressed(results), titled_plot(results), has_map(results)
    place = results.space.region(results.vertices[row]) if len(results.vertices) > 1 else ""
    if place and not results.space.from_recordings:
        place = results.space.describe(results.vertices[row])
    cells: list[Cell] = [(0, 1), (1, 1)] if mapped else [(0, 0), (0, 1)]
    plot.height, plot.column_ratios = (4.4, (2, 3)) if mapped else (3.0, ())
    if mapped:
        plot.map(results.space, estimate_overlay(results, sample), at=(0, 0, 2, 1))
    if len(group.times_ms) > 1:
        size = plot.axes(TIME, group.label, heading=place, at=cells[0])
        fitted = plot.axes(TIME, group.base_quantity, at=cells[1])
        _add_courses(size, fitted, group, row)
        for axes in (size, fitted):
            axes.cursor(float(group.times_ms[sample]))
        if mapped:
            size.in_stack(bottom=False)
            fitted.in_stack()
    else:
        add_people(plot.axes("", group.label, heading=place, at=cells[0]), group, row)
        add_response(plot.axes("", group.base_quantity, at=cells[1]), group, row)
    where = {"space": results.space.digest, "vertex": int(results.vertices[row])}
    time = float(group.times_ms[sample])
    return plot.known_as("regression", **results.effect._asdict(), **where, time_ms=time)


def estimate_overlay(results: EffectResults, sample: int) -> Overlay:
    """On one scale for all times. A cortex cannot mark clusters, so it shows nothing else."""
    group = results.group
    assert isinstance(group, Slopes)
    values = group.estimates
    inside, title = (
        group.inside,
        f"{round(group.times_ms[sample], 1):g} ms" if values.shape[1] > 1 else "",
    )
    if inside.any() and not results.space.from_recordings:
        values = np.where(inside, values, np.nan)
        title = ", ".join(filter(None, ["Significant clusters", title]))
    high = float(np.nanmax(abs(values), initial=0)) or 1.0
    return Overlay(
        results.vertices,
        values[:, sample],
        -high,
        high,
        group.label,
        title,
        group.simulated,
        marked=inside[:, sample],
        marked_as=_IN_A_CLUSTER,
    )


def shade_clusters(axes: Axes, group: Slopes, row: int) -> None:
    times, half = group.times_ms, group.step_ms / 2
    edges = np.flatnonzero(np.diff(group.inside[row], prepend=False, append=False))
    for first, stop in edges.reshape(-1, 2):
        period = float(times[first] - half), float(times[stop - 1] + half)
        axes.shade("Period of a significant cluster", x=period, colour=_CLUSTER_SHADE)


def _add_courses(size: Axes, fitted: Axes, group: Regressed, row: int) -> None:
    shade_clusters(size, group, row)
    add_estimate(size, group, row)
    for (name, values), colour in zip(group.fitted(row).items(), (ORANGE, BLUE), strict=True):
        fitted.line(name, group.times_ms, values, colour)
    fitted.rule(y=0)


def add_people(axes: Axes, group: Slopes, row: int) -> None:
    """The estimate, beside the participants' own where those are of the same thing."""
    value, margin, own = group.estimates[row], group.margin[row], group.each[:, row, 0]
    shown = len(own) > 1 and not (isinstance(group, Regressed) and group.between)
    axes.words = ["Participants", "Mean"] if shown else ["Estimate"]
    if shown:
        across = np.linspace(-0.25, 0.25, len(own))
        axes.points("Each participant", across, own, GREY, labels=group.participants)
    name, errors = f"{group.quantity} with 95% CI", (value - margin, value + margin)
    axes.points(name, [len(axes.words) - 1], value, INK, errors=errors, symbol="s", size=8)
    axes.rule(y=0)


def add_response(axes: Axes, group: Regressed, row: int) -> None:
    """What the last column does: to each participant, in bins, or else at its two ends."""
    x, name = np.array(group.moderator), "Each participant"
    y, errors = group.each[:, row, 0], None
    if group.bins.size:
        x, y, sem = group.bins
        over = "participants" if len(group.participants) > 1 else "trials"
        name, errors = f"Mean ± SEM over {over}, other columns removed", (y - sem, y + sem)
        axes.y_name = axes.y_name.replace("Fitted response", "Response")
    base, slope = float(group.base[row, 0]), float(group.estimates[row, 0])
    if group.is_contrast or not len(x):
        axes.words = list(group.ends)
        axes.line("Fitted", [0, 1], [own[0] for own in group.fitted(row).values()], ORANGE)
        x = 0.5 - x + (np.linspace(-0.1, 0.1, len(x)) if errors is None else 0)
    else:
        axes.x_name, ends = group.term[-1], np.array([x.min(), x.max()])
        axes.line("Fitted", ends, base + slope * (ends - group.centre), ORANGE)
    if len(x):
        labels = group.participants if errors is None else ()
        axes.points(name, x, y, GREY if errors is None else BLUE, errors=errors, labels=labels)
