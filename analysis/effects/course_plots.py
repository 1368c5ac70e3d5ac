"""Time courses in a region or at one place, and the size of the effect at a region's peak."""

from collections.abc import Sequence

import numpy as np

from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.lone_time import drop_lone_time
from syntrace.analysis.effects.region_course import Peak, RegionCourse, region_course
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.sign_flips import cohens_d
from syntrace.analysis.effects.slopes import Slopes
from syntrace.analysis.effects.views import TIME, titled_plot
from syntrace.analysis.effects.word_lines import WordLine, mark_word
from syntrace.analysis.plots.axes import Axes
from syntrace.analysis.plots.colours import GREY, INK, ORANGE
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.spaces.maps import SourceMap


def region_plot(
    results: EffectResults, name: str, course: RegionCourse, lines: Sequence[WordLine]
) -> Plot:
    assert course.peak
    plot, times, mean = titled_plot(results), course.times_ms, course.mean
    plot.known_as("region", **results.effect._asdict(), name=name, peak=False)
    if course.sources > 1:
        name += f": mean of {counted(course.sources, results.space.noun)}"
    axes = plot.axes(TIME, results.fit_label, heading=name)
    _add_fits(axes, course)
    inside, peak = course.reached, [course.peak.sample]
    axes.points("Reached by a significant cluster", times[inside], mean[inside], ORANGE, size=4)
    axes.ring("Peak", times[peak], mean[peak], screen_only=False)
    mark_word(axes, results.tested, lines, room=0.2)
    axes.cursor(0)
    drop_lone_time(axes)
    return plot


def peak_plot(results: EffectResults, name: str, course: RegionCourse, peak: Peak) -> Plot:
    plot = titled_plot(results)
    plot.title += f", peak in {name}"
    places = {f"At {course.times_ms[peak.sample]:g} ms": peak.values, "Held out": peak.held_out}
    words = [f"{place}: d = {cohens_d(values):.2f}" for place, values in places.items()]
    axes = plot.axes("", results.fit_label, words=words)
    for x, values in enumerate(places.values()):
        across = x + np.linspace(-0.22, 0.08, len(values))
        axes.points("Participants", across, values, GREY, labels=course.participants)
        middle, spread = values.mean(), values.std(ddof=1)
        errors = [middle - spread], [middle + spread]
        axes.points("Mean ± SD", [x + 0.2], [middle], INK, errors=errors, symbol="s")
    axes.rule(y=0)
    return plot.known_as("region", **results.effect._asdict(), name=name, peak=True)


def effect_at_place(results: EffectResults, row: int, place: str, *, as_t: bool) -> Plot:
    """Everyone's fit at that row of the group's map; the group's t if asked, or if it has none."""
    group = results.tested
    plot = Plot(f"{results.effect.name}, {place}", ", ".join(results.marks))
    times, inside = group.times_ms, group.inside[row]
    if not as_t and (course := region_course(results, np.array([row]))):
        axes, values = plot.axes(TIME, results.fit_label), course.mean
        _add_fits(axes, course)
    elif not as_t and isinstance(group, Slopes):
        axes, values = plot.axes(TIME, group.label), group.estimates[row]
        add_estimate(axes, group, row)
    else:
        axes, values = plot.axes(TIME, "t"), group.values[row]
        axes.line("Group t" if len(group.participants) > 1 else "t", times, values)
        for sign in (1, -1) if group.signed else (1,):
            axes.rule("Threshold", y=sign * group.threshold)
    axes.points("In a significant cluster", times[inside], values[inside], ORANGE, size=5)
    axes.cursor(0)
    drop_lone_time(axes)
    where = {"space": results.space.digest, "vertex": int(results.vertices[row])}
    return plot.known_as("place", **results.effect._asdict(), **where, as_t=as_t)


def map_at_place(
    values: SourceMap, row: int, place: str, *, name: str, quantity: str, stale: str
) -> Plot:
    marks = {"simulated": values.simulated, "stale": stale}
    plot = Plot(f"{name}, {place}", ", ".join(mark for mark, holds in marks.items() if holds))
    axes, times = plot.axes(TIME, quantity), values.times_ms
    axes.line(name, times, values.values[row], symbol="o" if len(times) < 12 else None)
    axes.rule(y=0)
    axes.cursor(0)
    drop_lone_time(axes)
    return plot


def add_estimate(axes: Axes, group: Slopes, row: int) -> None:
    values, margin = group.estimates[row], group.margin[row]
    band = values - margin, values + margin
    axes.line(f"{group.quantity} with 95% CI", group.times_ms, values, INK, band=band)
    axes.rule(y=0)


def _add_fits(axes: Axes, course: RegionCourse) -> None:
    axes.bundle("Participants", course.times_ms, course.fits, course.participants)
    axes.mean_line("Mean ± SEM", course.times_ms, course.fits)
    axes.rule(y=0)
