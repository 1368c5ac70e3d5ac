"""A region's time course in every participant, and the size of the effect at its peak."""

import numpy as np
from matplotlib.figure import Figure

from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.cluster_figure import cohens_d
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.views import RegionCourse, held_out_is_larger
from syntrace.analysis.plots.colours import BLUE, GREY, INK, ORANGE, PALE
from syntrace.analysis.plots.drawing import brief, bundle, legend
from syntrace.analysis.study.report_parts import Exhibit, Sheet


def region_exhibit(findings: EffectResults, name: str, rows: np.ndarray) -> Exhibit | None:
    """Of the region that holds most of the clusters. None if no time has a fit for everyone."""
    group, course = findings.group, RegionCourse.of(findings, rows)
    if not (group and course and (peak := course.peak)):
        return None
    times, each, mean, sem = course.times_ms, course.fits, course.mean, course.sem
    inside = course.reached
    places = {f"At {times[peak.sample]:g} ms": peak.values, "Held out": peak.held_out}

    def draw(figure: Figure) -> None:
        left, right = figure.subplots(1, 2, sharey=True, width_ratios=(3, 1))
        bundle(left, times, each, PALE, "Participants")
        left.fill_between(times, mean - sem, mean + sem, color=BLUE, alpha=0.3, lw=0, zorder=2)
        left.plot(times, mean, color=BLUE, label="Mean ± SEM")
        label = "Reached by a significant cluster"
        left.plot(times[inside], mean[inside], "o", color=ORANGE, ms=2, label=label)
        left.plot(times[peak.sample], mean[peak.sample], "o", c=INK, mfc="none", ms=6, label="Peak")
        left.set(title=brief(name, 60), xlabel="Time (ms)", ylabel=findings.fit_label)
        left.margins(x=0)
        for at, values in enumerate(places.values()):
            right.plot(at + np.linspace(-0.25, 0.05, len(values)), values, "o", color=GREY, mew=0)
            right.errorbar(at + 0.2, values.mean(), values.std(ddof=1), fmt="s", color=INK)
        right.set_xticks(
            [0, 1], [f"{text}\nd = {cohens_d(own):.2f}" for text, own in places.items()]
        )
        right.set(title="Peak, mean ± SD", xlim=(-0.5, 1.5))
        for axes in (left, right):
            axes.axhline(0, color=GREY, lw=0.5)
        legend(left)

    courses = list(zip(times, mean, sem, np.where(inside, "yes", "no"), *each, strict=True))
    peaks = list(zip(course.participants, peak.values, peak.held_out, strict=True))
    people = [f"participant {person}" for person in course.participants]
    sheets = [
        Sheet("courses", ("time_ms", "mean", "sem", "in_a_cluster", *people), courses),
        Sheet("peak", ("participant", "at_the_peak", "held_out"), peaks),
    ]
    larger = held_out_is_larger(peak)
    caption = (
        f"The mean fit of {counted(len(rows), findings.mesh.noun)} in {name}, the region "
        f"that holds most of the significant clusters. Cohen's d is {cohens_d(peak.values):.2f} "
        f"at the peak, and {cohens_d(peak.held_out):.2f} with each participant taken at the "
        "others' peak. The region was chosen from these same data, so both tend to be too high. "
        + "The held-out d is larger here only because its SD is smaller. " * larger
        + "This describes the effect and is not a further test."
    )
    title = f"Region: {findings.effect.name}"
    return Exhibit(title, caption, sheets, draw, 2.7, group.simulated)
