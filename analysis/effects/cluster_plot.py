"""The published figure of some clusters: their map, their regions and their t-mass over time."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from syntrace.analysis.core.wording import p_text
from syntrace.analysis.effects.group import Group
from syntrace.analysis.effects.lone_time import drop_lone_time
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.views import TIME, region_rows, titled_plot
from syntrace.analysis.effects.word_lines import WordLine, mark_word, time_span
from syntrace.analysis.plots.axes import Axes
from syntrace.analysis.plots.colours import CONDITION_COLOURS, DIVERGING, GREY, WHITE, nth_colour
from syntrace.analysis.plots.cortex.layout import Camera
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side, Table
from syntrace.analysis.plots.marks import Style

MOST_REGIONS = 12
_ONSET = "#00c878"
_NO_REGION = "No region holds a part of it."
_LONGEST_NAME = 22
_ABBREVIATIONS = {
    "the superior temporal sulcus": "STS",
    "anterior ": "ant. ",
    "middle ": "mid. ",
    "lateral ": "lat. ",
    "medial ": "med. ",
    "rostral ": "ros. ",
    "caudal ": "caud. ",
}
_MEANINGS = {
    "cluster t-mass": "t summed over the cluster's sources",
    "region t-mass": "mean t over the region, summed over its time in the cluster",
    "region onset": "when the region first has a source in the cluster",
    "region peak t": "the highest t in the region; in a two-tailed test, the furthest from 0",
    "vertex t-mass": "t summed over the source's time in the cluster",
    "source t-mass": "t summed over the source's time in the cluster",
    "sensor t-mass": "t summed over the sensor's time in the cluster",
    "word time and its SD": "mean and SD over the items, from the word's onset",
}


@dataclass(frozen=True, eq=False)
class RegionTrace:
    name: str
    rows: np.ndarray  # its sources in the group's map
    peak_t: np.ndarray  # (times,): the highest t of its sources; if signed, the largest
    period: np.ndarray  # (times,): whether a cluster includes any of them
    mass: float  # its mean t, summed over that period
    held: float  # the part of the clusters' mass that lies in it

    @property
    def onset(self) -> int:
        return int(self.period.argmax())


@dataclass(frozen=True, eq=False)
class ClusterSums:
    """The t of some clusters, summed in three ways."""

    results: EffectResults
    group: Group
    courses: dict[int, np.ndarray]  # (times,) for each cluster
    overlay: Overlay
    traces: list[RegionTrace]

    @property
    def drawn(self) -> list[RegionTrace]:
        """The regions that hold most of the clusters, in the order of their onsets."""
        return sorted(self.traces[:MOST_REGIONS], key=lambda trace: trace.onset)


def cluster_sums(
    results: EffectResults, numbers: Sequence[int], atlas: Sequence[Path]
) -> ClusterSums:
    group = results.tested
    several = f"{len(numbers)} clusters with p < {group.cluster_p:g}"
    title = cluster_name(group, numbers[0]) if len(numbers) == 1 else several
    courses = {number: group.mass_over_time(number) for number in numbers}
    traces = region_traces(group, numbers, region_rows(results, atlas))
    return ClusterSums(results, group, courses, results.cluster_overlay(numbers, title), traces)


def region_traces(
    group: Group, clusters: Sequence[int], rows: dict[str, np.ndarray]
) -> list[RegionTrace]:
    """Of the regions that the clusters reach; the one that holds most of them comes first."""
    inside, traces = np.isin(group.labels, clusters), []
    for name, own in rows.items():
        if (period := inside[own].any(axis=0)).any():
            t, peak = group.values[own], np.fmax.reduce(group.values[own])
            if group.signed:
                peak = np.where(-(low := np.fmin.reduce(t)) > peak, low, peak)
            # Clusters of opposite signs would cancel, so the sum is of the sign that has more.
            main = inside[own] & (t * t[inside[own]].sum() >= 0)
            mass = float(np.nanmean(t[:, main.any(axis=0)], axis=0).sum())
            held = float(abs(t[inside[own]]).sum())
            traces.append(RegionTrace(name, own, peak, period, mass, held))
    return sorted(traces, key=lambda trace: -trace.held)


def cluster_name(group: Group, number: int) -> str:
    kind = "Cluster" if number in group.significant else "Marginal cluster"
    return f"{kind} {number}: p = {p_text(group.p[number - 1])}"


def cluster_plot(sums: ClusterSums, lines: Sequence[WordLine], **look: Any) -> Plot:
    """Its axes are the regions' peak t, their t-mass, and the clusters' t-mass.

    With one time point there is only the map, and the regions' t in bars. `look` holds the
    options by which a saved figure gives the map the overlay's colours.
    """
    group, marginal = sums.group, any(map(sums.results.is_marginal, sums.courses))
    plot = titled_plot(sums.results, "marginal") if marginal else titled_plot(sums.results)
    if len(group.times_ms) > 1:
        _add_map_and_courses(plot, sums, lines)
    else:
        _add_map_and_bars(plot, sums)
    plot.numbers = _numbers(sums, lines, plot)
    numbers = [] if [*sums.courses] == group.significant.tolist() else [*map(int, sums.courses)]
    return plot.known_as("clusters", **sums.results.effect._asdict(), numbers=numbers, **look)


def flattened(plot: Plot) -> Plot:
    """A `cluster_plot` for a low, wide place, with its map beside the rest."""
    rows, (brain,), parts = plot.shape[0] - 1, plot.maps, [*map(copy, plot.all_axes)]
    for axes in parts:
        axes.at = axes.at[0] - 1, axes.at[1] + 1
    return replace(
        plot,
        parts=[replace(brain, at=(0, 0, rows, 1)), *parts],
        row_ratios=plot.row_ratios[1:],
        column_ratios=(3.5, *(plot.column_ratios or (4,))),
    )


def _add_map_and_bars(plot: Plot, sums: ClusterSums) -> None:
    plot.height, plot.row_ratios = 5, (36, 12 + 2 * len(sums.drawn))
    plot.map(sums.results.space, sums.overlay)
    if not (
        rows := sorted(
            sums.drawn, key=lambda row: -abs(row.mass) if sums.group.signed else -row.mass
        )
    ):
        plot.axes("", "", heading=_NO_REGION, at=(1, 0), frame="none")
        return
    noun = sums.results.space.region_noun(rows[0].name)
    quantity = "Mean t of the region" if noun == "region" else "t"
    heading = f"{len(rows)} of {len(sums.traces)} {noun}s" if len(rows) < len(sums.traces) else ""
    words = [_short(row.name) for row in rows]
    bars = plot.axes("", quantity, heading=heading, at=(1, 0), words=words, sideways=True)
    bars.bars(quantity, range(len(rows)), [row.mass for row in rows], GREY, listed=False)


def _add_map_and_courses(plot: Plot, sums: ClusterSums, lines: Sequence[WordLine]) -> None:
    group = sums.group
    plot.height, plot.column_ratios = 7, (5, 1)
    plot.row_ratios = 36, 12 + 2 * len(sums.drawn), 23
    plot.map(sums.results.space, sums.overlay, at=(0, 0, 1, 2))
    if sums.traces:
        _add_regions(plot, sums, lines)
    else:
        plot.axes("", "", heading=_NO_REGION, at=(1, 0), frame="none")
    curve = plot.axes(TIME, "Cluster t-mass", at=(2, 0))
    for at, (number, course) in enumerate(sums.courses.items()):
        name, several = cluster_name(group, number), len(sums.courses) > 1
        if at < len(CONDITION_COLOURS):
            curve.line(name, group.times_ms, course, nth_colour(at), listed=several)
        else:
            curve.line("Further clusters", group.times_ms, course, GREY)
    mark_word(curve, group, lines)
    curve.in_stack()
    curve.cursor(0)


def leading_plot(results: EffectResults) -> Plot:
    """Of the cluster with the least p, where none is significant."""
    plot, group = titled_plot(results), results.tested
    [number] = group.leading
    name = f"Cluster {number}: p = {p_text(group.p[number - 1])}, not significant"
    if len(group.times_ms) == 1 and len(results.vertices) > 1:  # its course would be one dot
        plot.map(results.space, results.cluster_overlay([number], name))
        inside = results.vertices[group.labels[:, 0] == number]
        plot.height, plot.camera = 2.6, Camera(scene_of(results.space).largest_view([inside]))
        return plot
    axes = plot.axes(TIME, "Cluster t-mass")
    axes.line(name, group.times_ms, group.mass_over_time(number), GREY)
    axes.limits(x=time_span(group, []))
    drop_lone_time(axes)
    plot.height = 1.9
    return plot


def _add_regions(plot: Plot, sums: ClusterSums, lines: Sequence[WordLine]) -> None:
    group, rows, times = sums.group, sums.drawn, sums.group.times_ms
    part = sums.results.space.region_noun(rows[0].name).capitalize()
    summed = "mean t of the region" if part == "Region" else "t"
    some = f", {len(rows)} of {len(sums.traces)}" if len(rows) < len(sums.traces) else ""
    about = [f"{r.name}: in the cluster from {times[r.onset]:g} ms" for r in rows]
    details = [f"{text}; t-mass {row.mass:.3g}" for text, row in zip(about, rows, strict=True)]
    across = Side(TIME, [f"{time:g}" for time in times], scale=(times[0], group.step_ms))
    down = Side(part, [_short(row.name) for row in rows], details=details)
    t = np.array([row.peak_t for row in rows])
    high = np.nanmax(abs(t) if group.signed else t, initial=1)
    levels, palette = ((-high, high), DIVERGING) if group.signed else ((0, high), "inferno")
    heat = plot.heat(t, across, down, "Peak t", levels, at=(1, 0), palette=palette)
    heat.heading, heat.bar_named = f"{part} peak t{some}", False
    heat.x_name = heat.y_name = ""  # the heading and the axes below say them
    heat.in_stack()
    heat.limits(x=time_span(group, lines))
    edges = times - group.step_ms / 2
    ends = [(edges[row.onset], at + half) for at, row in enumerate(rows) for half in (-0.5, 0.5)]
    heat.segments(ends, _ONSET, width=3, name=f"{part} enters the cluster")
    for line in lines:
        colour = GREY if group.signed else WHITE
        heat.segments([(line.mean_ms, -0.5), (line.mean_ms, len(rows) - 0.5)], colour, width=1)
    heat.cursor(0)
    bars = plot.axes("", "", heading="t-mass", at=(1, 1), sideways=True, frame="y")
    bars.bars("t-mass", range(len(rows)), [r.mass for r in rows], GREY, listed=False, labels=about)
    bars.limits(x=(-0.5, len(rows) - 0.5))
    _two_ticks(bars)
    plot.explained[f"{part} t-mass: {summed}, summed over time"] = Style(GREY, symbol="s")


def _two_ticks(bars: Axes) -> None:
    """Zero and one round number, which is all that a narrow axis has room for."""
    far = max(bars.extent("y") or (0,), key=abs)
    power = 10 ** np.floor(np.log10(abs(far) or 1))
    bars.ticks(y={tick: f"{tick:g}" for tick in (0, np.trunc(far / power) * power)})


def _short(region: str) -> str:
    side, _, rest = region.partition(" ")
    name = f"{side[0].upper()} {rest}" if side in ("left", "right") and rest else region
    for long, short in _ABBREVIATIONS.items():
        if len(name) > _LONGEST_NAME:
            name = name.replace(long, short)
    return name


def _numbers(sums: ClusterSums, lines: Sequence[WordLine], plot: Plot) -> Table:
    """With every region, and not only those drawn."""
    times = sums.group.times_ms.tolist()
    rows: list[list[str | float]] = []
    for number, course in sums.courses.items():
        name = cluster_name(sums.group, number)
        rows += [["cluster t-mass", name, *at] for at in zip(times, course.tolist(), strict=True)]
    for trace in sums.traces:
        rows.append(["region t-mass", trace.name, "", trace.mass])
        rows.append(["region onset", trace.name, times[trace.onset], ""])
        peaks = zip(times, trace.peak_t.tolist(), strict=True)
        rows += [["region peak t", trace.name, *at] for at in peaks]
    rows += [[sums.overlay.label.lower(), place, "", mass] for place, mass in plot.maps[0].lit()]
    rows += [["word time and its SD", *line] for line in lines]
    columns = "quantity", "of", "time_ms", "value", "meaning", "note"
    return columns, [[*row, _MEANINGS[str(row[0])], plot.note] for row in rows]
