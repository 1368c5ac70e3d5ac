"""The region that holds most of a test's clusters, in the report."""

from collections.abc import Sequence

import numpy as np

from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.course_plots import peak_plot, region_plot
from syntrace.analysis.effects.region_course import cohens_d, region_course
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.word_lines import WordLine
from syntrace.analysis.plots.description import joined
from syntrace.analysis.study.report_parts import Exhibit, Sheet


def region_exhibit(
    results: EffectResults, name: str, rows: np.ndarray, lines: Sequence[WordLine]
) -> Exhibit | None:
    """None if no time has a fit for everyone."""
    if not ((course := region_course(results, rows)) and (peak := course.peak)):
        return None
    title = f"Region: {results.effect.name}"
    left, right = (
        region_plot(results, name, course, lines),
        peak_plot(results, name, course, peak),
    )
    plot = joined(title, {(0, 0): left, (0, 1): right}, 2.7)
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
