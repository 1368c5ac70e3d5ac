"""One group test: its clusters, their published figure, and their main region."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from syntrace.analysis.analyses.lesion.loss import Loss
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.effects.cluster_figure import RegionTrace, mass_over_time, region_traces
from syntrace.analysis.effects.group import Group
from syntrace.analysis.effects.region_report import region_exhibit
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.state import EffectsStudy
from syntrace.analysis.effects.views import CAUTION, TABLE_KEY
from syntrace.analysis.effects.word_lines import WordLine, word_lines
from syntrace.analysis.plots.colours import GREEN, GREY
from syntrace.analysis.plots.drawing import brief, colour, legend
from syntrace.analysis.plots.map_drawing import draw_cortex, draw_word_lines
from syntrace.analysis.spaces.regions import read_regions, rows_of
from syntrace.analysis.study.report_parts import Exhibit, Sheet

_MOST_REGIONS = 12
_MOST_NAMED = 6


def effect_exhibits(
    findings: EffectResults, study: EffectsStudy, missing: list[str]
) -> list[Exhibit]:
    """Of a current group test. What cannot be drawn is added to `missing`."""
    group, name = findings.group, findings.effect.name
    assert group
    numbers, times = group.significant.tolist(), group.times_ms
    caption = f"Tested from {times[0]:g} to {times[-1]:g} ms. {group.verdict()} {TABLE_KEY}"
    if isinstance(group, Loss):
        caption = f"The intact fit less the lesioned one. {caption}"
    sheets = [cluster_sheet(findings, study.reporting.marginal_p)]
    shows = [record.key for record in findings.records.values()]
    if not numbers:
        caption += " Finding no cluster does not show that there is no effect."
        courses = _courses(group, group.leading)
        sheets.append(_course_sheet(group, courses))

        def draw_leading(figure: Figure) -> None:
            _draw_courses(figure.subplots(), group, courses, [])

        draw = draw_leading if courses else None
        caption += " The figure shows the cluster with the least p." * bool(draw)
        exhibits = [Exhibit(name, caption, sheets, draw, 1.9, group.simulated, shows)]
    else:
        try:
            lines = word_lines(study.items, findings.effect.epoch)
        except InputError as error:
            lines = []
            missing.append(f"The word's times in the figure of {name}: {error}")
        regions = rows_of(read_regions(study.regions, findings.mesh), findings.vertices)
        traces, courses = region_traces(group, numbers, regions), _courses(group, numbers)
        overlay = findings.cluster_overlay(numbers)

        def draw_clusters(figure: Figure) -> None:
            halves = figure.add_gridspec(2, height_ratios=(2.6, 3.5))
            top, rest = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])
            draw_cortex(top.add_subplot(), findings.mesh, overlay)
            grid = rest.add_gridspec(2, 2, height_ratios=(1.7, 1), width_ratios=(4, 1))
            below = rest.add_subplot(grid[1, 0])
            if traces:
                heat = rest.add_subplot(grid[0, 0], sharex=below)
                bars, key = rest.add_subplot(grid[0, 1]), rest.add_subplot(grid[1, 1])
                _draw_regions(heat, bars, key, group, traces[:_MOST_REGIONS])
            _draw_courses(below, group, courses, lines)

        caption += (
            " Above: each point's t, summed over its times in a significant cluster. Middle: the "
            f"peak t of up to {_MOST_REGIONS} regions that hold most of the clusters, in a cluster "
            "or not; a green mark where one first reaches the region; and the region's mean t, "
            "summed over its times in one. Below: each cluster's summed t."
            + " Vertical lines are the word's mean times, shaded by one SD." * bool(lines)
            + f" {CAUTION}"
        )
        sheets += [
            _course_sheet(group, courses),
            mass_sheet(findings, overlay.values),
            _region_sheet(times, traces),
        ]
        exhibits = [Exhibit(name, caption, sheets, draw_clusters, 6.6, group.simulated, shows)]
        for trace in traces[:1]:
            exhibits += filter(None, [region_exhibit(findings, trace.name, regions[trace.name])])
    return exhibits


def cluster_sheet(findings: EffectResults, marginal_p: float) -> Sheet:
    """The page prints those that the window lists."""
    table, shown = findings.table, findings.listed(marginal_p)
    rows = [*zip(*table.values(), strict=True)]
    rows.sort(key=lambda row: row[0] not in shown)
    hidden = ("sign", "cohens_d", "peak_ms", "peak_t", "peak_hemisphere", "peak_vertex")
    return Sheet("clusters", [*table], rows, len(shown), hidden)


def _courses(group: Group, numbers: list[int]) -> dict[int, np.ndarray]:
    return {number: mass_over_time(group, number) for number in numbers}


def _course_sheet(group: Group, courses: dict[int, np.ndarray]) -> Sheet:
    rows = [
        [number, time, mass]
        for number, course in courses.items()
        for time, mass in zip(group.times_ms, course, strict=True)
    ]
    return Sheet("mass over time", ("cluster", "time_ms", "t_mass"), rows)


def mass_sheet(findings: EffectResults, mass: np.ndarray) -> Sheet:
    mesh = findings.mesh
    points = [
        [mesh.region(vertex), mesh.address(vertex).vertex, own]
        for vertex, own in zip(findings.vertices, mass, strict=True)
        if np.isfinite(own)
    ]
    return Sheet("vertex mass", ("region", "vertex_in_hemisphere", "t_mass"), points)


def _region_sheet(times: np.ndarray, traces: list[RegionTrace]) -> Sheet:
    regions = [
        [trace.name, time, t, "yes" if inside else "no", trace.mass]
        for trace in traces
        for time, t, inside in zip(times, trace.peak_t, trace.period, strict=True)
    ]
    return Sheet(
        "regions", ("region", "time_ms", "peak_t", "in_a_cluster", "region_t_mass"), regions
    )


def _edges(group: Group) -> tuple[float, float]:
    return group.times_ms[0] - group.step_ms / 2, group.times_ms[-1] + group.step_ms / 2


def _draw_regions(
    heat: Axes, bars: Axes, key: Axes, group: Group, traces: list[RegionTrace]
) -> None:
    places, extent = np.arange(len(traces)), (*_edges(group), len(traces) - 0.5, -0.5)
    t = np.array([trace.peak_t for trace in traces])
    reach = np.abs(np.nan_to_num(t)).max()
    image = heat.imshow(
        t, "RdBu_r", aspect="auto", interpolation="none", extent=extent, clim=(-reach, reach)
    )
    onsets = [group.times_ms[trace.onset] - group.step_ms / 2 for trace in traces]
    heat.vlines(onsets, places - 0.5, places + 0.5, color=GREEN, lw=2, clip_on=False)
    heat.set_yticks(places, [brief(trace.name, 44) for trace in traces], fontsize=7)
    heat.tick_params(labelbottom=False)
    bars.barh(places, [trace.mass for trace in traces], color=GREY)
    bars.set(ylim=extent[2:], yticks=[], xlabel="Region t-mass")
    key.set_axis_off()
    bar = key.inset_axes((0, 0.6, 1, 0.12))
    key.figure.colorbar(image, bar, orientation="horizontal", label="Region peak t")


def _draw_courses(
    axes: Axes, group: Group, courses: dict[int, np.ndarray], lines: list[WordLine]
) -> None:
    for at, (number, course) in enumerate(courses.items()):
        ink, label = colour(at), f"Cluster {number}: p = {group.p[number - 1]:.3g}"
        if number not in group.significant:
            ink, label = GREY, f"{label}, not significant"
        elif at >= _MOST_NAMED:
            ink, label = GREY, "Further clusters"
        axes.plot(group.times_ms, course, color=ink, label=label)
    draw_word_lines(axes, lines)
    axes.set(xlabel="Time (ms)", ylabel="Cluster t-mass", xlim=_edges(group))
    legend(axes)
