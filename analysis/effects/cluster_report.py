"""One group test in the report: its clusters, their published figure, and their main region."""

from collections.abc import Sequence

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.cluster_plot import (
    MOST_REGIONS,
    cluster_plot,
    cluster_sums,
    leading_plot,
)
from syntrace.analysis.effects.course_plots import peak_plot, region_plot
from syntrace.analysis.effects.findings import items_each
from syntrace.analysis.effects.region_course import region_course
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.sign_flips import cohens_d
from syntrace.analysis.effects.state import EffectsStudy
from syntrace.analysis.effects.views import CAUTION, table_key
from syntrace.analysis.effects.word_lines import WordLine, word_lines
from syntrace.analysis.plots.description import joined
from syntrace.analysis.study.report_parts import Exhibit, Sheet

_FIGURE_KEY = (
    "Above: each point's t, summed over its times in a significant cluster. Middle: the "
    f"peak t of up to {MOST_REGIONS} regions that hold most of the clusters, in a cluster "
    "or not; a green mark where one first reaches the region; and the region's mean t, "
    "summed over its times in one. Below: each cluster's summed t."
)
_ONE_TIME_KEY = (
    "Above: the t of each point in a significant cluster. Below: the mean t of up to "
    f"{MOST_REGIONS} regions that hold most of the clusters."
)


def effect_exhibits(
    results: EffectResults, study: EffectsStudy, missing: list[str]
) -> list[Exhibit]:
    """Of a current group test. What cannot be drawn is added to `missing`."""
    group, name = results.tested, results.effect.name
    numbers, times = group.significant.tolist(), group.times_ms
    start_ms, end_ms, _ = group.period_of(np.arange(len(times)), 0, 0)
    period = f"Tested from {start_ms:g} to {end_ms:g} ms."
    caption = " ".join(
        filter(None, [period, group.verdict(), items_each(results), table_key(group)])
    )
    courses = [
        [number, time, mass]
        for number in numbers or group.leading
        for time, mass in zip(times, group.mass_over_time(number), strict=True)
    ]
    sheets = [
        cluster_sheet(results, study.reporting.marginal_p),
        Sheet("mass over time", ("cluster", "time_ms", "t_mass"), courses),
    ]
    shows = [record.key for record in results.records.values()]
    if not numbers:
        caption += " Finding no cluster does not show that there is no effect."
        plot = leading_plot(results) if group.leading else None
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
    caption += f" {_FIGURE_KEY + word if len(times) > 1 else _ONE_TIME_KEY} {CAUTION}"
    if len({*np.sign(group.masses[group.significant - 1])}) > 1:
        caption += " Where clusters of both signs reach a place, its sum is of the sign with more."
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
    main = [_region_exhibit(results, trace.name, trace.rows, lines) for trace in sums.traces[:1]]
    return [figure, *filter(None, main)]


def cluster_sheet(results: EffectResults, marginal_p: float) -> Sheet:
    """The page prints those that the window lists."""
    table, shown = results.table, results.listed(marginal_p)
    rows = [*zip(*table.values(), strict=True)]
    rows.sort(key=lambda row: row[0] not in shown)
    hidden = ["sign", "cohens_d", "peak_ms", "peak_t", "peak_hemisphere", "peak_vertex"]
    hidden += [name for name in results.tested.further_columns if name != "unit"]
    return Sheet("clusters", [*table], rows, len(shown), hidden)


def mass_sheet(results: EffectResults, mass: np.ndarray) -> Sheet:
    space = results.space
    points = [
        [space.region(vertex), space.address(vertex).vertex, own]
        for vertex, own in zip(results.vertices, mass, strict=True)
        if np.isfinite(own)
    ]
    return Sheet("vertex mass", ("region", "vertex_in_hemisphere", "t_mass"), points)


def _region_exhibit(
    results: EffectResults, name: str, rows: np.ndarray, lines: Sequence[WordLine]
) -> Exhibit | None:
    """Of the region that holds most of the clusters. None if no time has a fit for everyone."""
    if not ((course := region_course(results, rows)) and (peak := course.peak)):
        return None
    title = f"Region: {results.effect.name}"
    left = region_plot(results, name, course, lines)
    plot = joined(title, {(0, 0): left, (0, 1): peak_plot(results, name, course, peak)}, 2.7)
    plot.share("y")
    inside = np.where(course.reached, "yes", "no")
    courses = list(zip(course.times_ms, course.mean, course.sem, inside, *course.fits, strict=True))
    peaks = list(zip(course.participants, peak.values, peak.held_out, strict=True))
    people = [f"participant {person}" for person in course.participants]
    sheets = [
        Sheet("courses", ("time_ms", "mean", "sem", "in_a_cluster", *people), courses),
        Sheet("peak", ("participant", "at_the_peak", "held_out"), peaks),
    ]
    caption = (
        f"The mean fit of {counted(len(rows), results.space.noun)} in {name}, the region "
        f"that holds most of the significant clusters. Cohen's d is {cohens_d(peak.values):.2f} "
        f"at the peak, and {cohens_d(peak.held_out):.2f} with each participant taken at the "
        "others' peak. The region was chosen from these same data, so both tend to be too high. "
    )
    if peak.held_out_is_larger:
        caption += "The held-out d is larger here only because its SD is smaller. "
    caption += "This describes the effect and is not a further test."
    return Exhibit(title, caption, sheets, simulated=left.simulated, plot=plot)
