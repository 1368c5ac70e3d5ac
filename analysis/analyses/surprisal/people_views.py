"""The scatter against people's data, as a plot, sentences and tables."""

import math

import numpy as np

from syntrace.analysis.analyses.surprisal.correlations import FEWEST_UNITS
from syntrace.analysis.analyses.surprisal.curve_plots import GROUP_COLOURS, SYMBOLS
from syntrace.analysis.analyses.surprisal.curve_words import p_cell, p_phrase, signed
from syntrace.analysis.analyses.surprisal.people import ALL, WITHIN, WORDS, Fit, Point, Scatter
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.plots.colours import BLUE
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.names import brief
from syntrace.analysis.study.report_parts import Sheet

SHOWN_COLUMNS = ("Region", "Points", "r [95% CI]", "Slope", "Corrected p", "n", "Independent units")
_ACROSS, _MOST_REGIONS, _CROWD = 4, 8, 400


def quantity(found: Scatter) -> str:
    if found.data.matching.difference:
        return f"Effect on {found.values.label}"
    return found.values.label


def scatter_plot(found: Scatter) -> Plot:
    effect, regions, groups = found.data.matching.difference, found.regions, found.groups
    about = f": {effect.level} − {effect.baseline}" if effect else ""
    plot, regions = (
        Plot(f"{found.data.name} against {found.values.name}{about}"),
        regions[:_MOST_REGIONS],
    )
    plot.height = 1.0 + 2.0 * math.ceil(len(regions) / _ACROSS)
    slopes = {(fit.region, fit.group): fit.found.slope for fit in found.fits}
    for at, region in enumerate(regions):
        cell = divmod(at, _ACROSS)
        axes = plot.axes(
            quantity(found), brief(found.data.name, 48), heading=brief(region), at=cell
        )
        axes.shows_left_name = not cell[1]
        here = [point for point in found.points if point.region == region]
        for index, group in enumerate(groups):
            if not (own := [point for point in here if point.group == group]):
                continue
            colour = GROUP_COLOURS[index % len(GROUP_COLOURS)] if len(groups) > 1 else BLUE
            x, y = np.array([(point.x, point.y) for point in own]).T
            crowded = len(here) > _CROWD
            axes.points(
                *(brief(group), x, y, colour + ("70" if crowded else "")),
                symbol=SYMBOLS[index % len(SYMBOLS)],
                size=4 if crowded else 7,
                listed=len(groups) > 1,
                labels=[_label(point) for point in own],
                keys=[point.match.words[0][0].id for point in own],
            )
            ends = np.array([x.min(), x.max()])
            slope = slopes.get((region, group), slopes[region, ALL])
            axes.segments(
                np.column_stack([ends, y.mean() + slope * (ends - x.mean())]), colour, width=2
            )
    plot.share("y")
    return plot


def _label(point: Point) -> str:
    item, words = point.match.words[0]
    return f"{item.id}: {brief(' '.join(item.words[words.start : words.stop]), 40)}"


def answer(found: Scatter) -> str:
    region = found.regions[0]
    fits = {fit.group: fit for fit in found.fits if fit.region == region}
    if math.isnan(fits[ALL].found.r):
        return "No correlation can be given: that takes three points, and values that vary."
    where = "Over all words" if region == WORDS else f"At “{region}”"
    subject = (
        f"the effect on {found.values.name}"
        if found.data.matching.difference
        else found.values.name
    )
    text = f"{where}, {subject} correlates with {found.data.name} at {_stated(fits[ALL])}"
    if WITHIN in fits and not math.isnan(fits[WITHIN].found.r):
        text += f" overall, and at {_stated(fits[WITHIN])} within the groups of {found.factor}"
    return f"{text}."


def _stated(fit: Fit) -> str:
    tested = "" if math.isnan(fit.p_holm) else f" (corrected {p_phrase(fit.p_holm)})"
    return f"r = {_two(fit.found.r)}{tested}"


def _two(number: float) -> str:
    return "" if math.isnan(number) else f"{number:z.2f}".replace("-", "−")


def notes(found: Scatter) -> list[str]:
    said = [found.joined.summary, found.units.statement]
    if blank := len(found.joined.matches) - len(found.points):
        said.append(f"{counted(blank, 'point')} had no value of {found.values.name}.")
    if any(fit.found.units < FEWEST_UNITS for fit in found.fits):
        said.append(f"An interval and a p take at least {FEWEST_UNITS} units.")
    if len(found.regions) > _MOST_REGIONS:
        said.append(f"The plot shows the first {_MOST_REGIONS} regions.")
    if (tested := _tested(found)) > 1:
        said.append(f"p has Holm's correction over the {tested} correlations.")
    return said


def methods(found: Scatter) -> str:
    data, effect = found.data, found.data.matching.difference
    measure = found.values.label + (
        f", as {effect.level} minus {effect.baseline}," if effect else ""
    )
    where = f", in the rows where {' and '.join(data.filters)}" if data.filters else ""
    text = (
        f"{measure} was correlated (Pearson) with “{data.matching.value}” of {data.file}{where}, "
        f"at {listed(found.regions, 8)}. {found.joined.summary}"
    )
    if any(len(span) > 1 for point in found.points for _, span in point.match.words):
        text += f" It was {found.values.pooling} over the words of a region."
    if found.factor:
        text += f" This was repeated for each {found.factor}, and with their means taken out."
    if any(fit.found.n > fit.found.units and not math.isnan(fit.p_holm) for fit in found.fits):
        text += (
            " Where a unit gave several points, intervals and p came from a jackknife of Fisher's "
            f"z over the {found.units.name}."
        )
    if (tested := _tested(found)) > 1:
        text += f" Holm's correction covered the {tested} correlations."
    return text


def _tested(found: Scatter) -> int:
    """The correction counts a correlation that has no p, unless none has one."""
    return 0 if all(math.isnan(fit.p_holm) for fit in found.fits) else len(found.fits)


def shown_row(fit: Fit) -> list[str]:
    own, tested = fit.found, not math.isnan(fit.p_holm)
    r = _two(own.r) + (f" [{_two(own.low)}, {_two(own.high)}]" if tested else "")
    p = p_cell(fit.p_holm) if tested else ""
    return [fit.region, fit.group, r, signed(own.slope), p, f"{own.n:,}", f"{own.units:,}"]


def sheets(found: Scatter) -> list[Sheet]:
    keys, measure = [key.theirs for key in found.data.matching.keys], quantity(found)
    fits = [[fit.region, fit.group, *fit.found, fit.p_holm, measure] for fit in found.fits]
    points = [
        [
            *(", ".join(point.match.row.labels), point.match.words[0][0].id, point.match.place),
            *(point.group, point.x, point.y, point.match.row.rows, measure),
        ]
        for point in found.points
    ]
    missed = [
        [", ".join(row.labels), row.place, row.value, why] for row, why in found.joined.unmatched
    ]
    numbers = ("n", "units", "r", "ci_low", "ci_high", "p", "slope", "p_holm", "measure")
    key = f"key ({', '.join(keys)})"
    return [
        Sheet("correlations", ("region", "group", *numbers), fits, 24, ("p", "measure")),
        Sheet(
            "points", (key, "id", "place", "group", "model", "people", "rows", "measure"), points
        ),
        Sheet("unmatched", (key, "place", "people", "reason"), missed),
    ]
