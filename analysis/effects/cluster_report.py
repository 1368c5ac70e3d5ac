"""One group test in the report: its clusters, their published figure, and their main region."""

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.effects.cluster_figure import mass_over_time
from syntrace.analysis.effects.cluster_plot import (
    MOST_REGIONS,
    cluster_plot,
    cluster_sums,
    leading_plot,
)
from syntrace.analysis.effects.region_report import region_exhibit
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.state import EffectsStudy
from syntrace.analysis.effects.views import CAUTION, TABLE_KEY
from syntrace.analysis.effects.word_lines import word_lines
from syntrace.analysis.study.report_parts import Exhibit, Sheet

_FIGURE_KEY = (
    "Above: each point's t, summed over its times in a significant cluster. Middle: the "
    f"peak t of up to {MOST_REGIONS} regions that hold most of the clusters, in a cluster "
    "or not; a green mark where one first reaches the region; and the region's mean t, "
    "summed over its times in one. Below: each cluster's summed t."
)


def effect_exhibits(
    results: EffectResults, study: EffectsStudy, missing: list[str]
) -> list[Exhibit]:
    """Of a current group test. What cannot be drawn is added to `missing`."""
    group, name = results.group, results.effect.name
    assert group
    numbers, times = group.significant.tolist(), group.times_ms
    caption = f"Tested from {times[0]:g} to {times[-1]:g} ms. {group.verdict()} {TABLE_KEY}"
    courses = [
        [number, time, mass]
        for number in numbers or group.leading
        for time, mass in zip(times, mass_over_time(group, number), strict=True)
    ]
    sheets = [
        cluster_sheet(results, study.reporting.marginal_p),
        Sheet("mass over time", ("cluster", "time_ms", "t_mass"), courses),
    ]
    shows = [record.key for record in results.records.values()]
    if not numbers:
        caption += " Finding no cluster does not show that there is no effect."
        plot = leading_plot(results, group) if group.leading else None
        if plot:
            caption += " The figure shows the cluster with the least p."
        return [Exhibit(name, caption, sheets, simulated=group.simulated, shows=shows, plot=plot)]
    try:
        lines = word_lines(study.items, results.effect.epoch)
    except InputError as error:
        lines = []
        missing.append(f"The word's times in the figure of {name}: {error}")
    sums = cluster_sums(results, numbers, study.regions)
    word = " Vertical lines are the word's mean times, shaded by one SD." if lines else ""
    caption += f" {_FIGURE_KEY}{word} {CAUTION}"
    regions = [
        [trace.name, time, t, "yes" if inside else "no", trace.mass]
        for trace in sums.traces
        for time, t, inside in zip(times, trace.peak_t, trace.period, strict=True)
    ]
    sheets += [
        mass_sheet(results, sums.overlay.values),
        Sheet("regions", ("region", "time_ms", "peak_t", "in_a_cluster", "region_t_mass"), regions),
    ]
    plot = cluster_plot(sums, lines)
    figure = Exhibit(name, caption, sheets, simulated=group.simulated, shows=shows, plot=plot)
    main = [region_exhibit(results, trace.name, trace.rows, lines) for trace in sums.traces[:1]]
    return [figure, *filter(None, main)]


def cluster_sheet(results: EffectResults, marginal_p: float) -> Sheet:
    """The page prints those that the window lists."""
    table, shown = results.table, results.listed(marginal_p)
    rows = [*zip(*table.values(), strict=True)]
    rows.sort(key=lambda row: row[0] not in shown)
    hidden = ("sign", "cohens_d", "peak_ms", "peak_t", "peak_hemisphere", "peak_vertex")
    return Sheet("clusters", [*table], rows, len(shown), hidden)


def mass_sheet(results: EffectResults, mass: np.ndarray) -> Sheet:
    space = results.space
    points = [
        [space.region(vertex), space.address(vertex).vertex, own]
        for vertex, own in zip(results.vertices, mass, strict=True)
        if np.isfinite(own)
    ]
    return Sheet("vertex mass", ("region", "vertex_in_hemisphere", "t_mass"), points)
