"""Directed influence: the factors, their links as arrows and as a matrix, and their models."""

from collections.abc import Sequence

import numpy as np

from syntrace.analysis.analyses.influence.factor_maps import LEAST_WEIGHT, FactorMaps
from syntrace.analysis.analyses.influence.step import LETTERS, Influence, Link
from syntrace.analysis.core.wording import counted
from syntrace.analysis.plots.axes import Axes
from syntrace.analysis.plots.colours import BLUE, GREY, INK, ORANGE
from syntrace.analysis.plots.cortex.overlay import palette
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side
from syntrace.analysis.plots.marks import Style
from syntrace.analysis.plots.names import brief
from syntrace.analysis.stats.links import TESTS, Test

Ends = tuple[int, int]  # a link's sender and receiver

_COLOURS = (BLUE, ORANGE)  # of the two effects
_MOST_IN_COLUMN = 8
# In heights of a factor's picture: from one to the next, and from the middle to each column.
_PITCH, _APART = 1.5, 1.7


def factors_plot(result: Influence, maps: FactorMaps, note: str = "") -> Plot:
    count, times = len(maps.names), result.times_ms
    plot = Plot("Directed influence: factors", note, 0.9 + 0.85 * count, column_ratios=(5, 4))
    plot.row_ratios = [*[1] * count, 0.7]
    for at, (name, courses) in enumerate(zip(maps.names, result.courses, strict=False)):
        names, effect = ("Time (ms)", "Fit (SD)"), result.owners[at]
        axes = plot.axes(*names, heading=brief(name, 48), at=(at, 0), frame="none", equal=True)
        axes.picture(maps.pictures[at], (0, maps.width), (0, 1))
        axes = plot.axes(*names, heading=result.names[at], at=(at, 1), scrolls=True)
        axes.in_stack(heading=False, bottom=at == count - 1)
        axes.bundle("Participants", times, courses, result.participants)
        axes.mean_line(f"{result.lettered[effect]}, mean ± SEM", times, courses, _COLOURS[effect])
        axes.limits(x=(times[0], times[-1]), y=(0, result.courses.max()))
    key = plot.axes(*names, at=(count, 0), frame="none")
    _draw_key(key, maps.sides, top=0)
    key.limits(x=(-3, 3), y=(-0.8, 0))
    return plot.known_as("influence", part="factors")


def links_plot(
    result: Influence, maps: FactorMaps, test: Test, note: str, chosen: Ends | None
) -> Plot:
    """The first effect's factors on the left. An arrow is picked as its `Ends`."""
    links = result.significant(test)
    columns = [_column(result, links, effect) for effect in (0, 1)]
    height = _PITCH * max(map(len, columns))
    plot = Plot(f"Links, {test} test", note, 1.2 + 0.45 * height)
    axes, middles = plot.axes("", "", frame="none", equal=True), {}
    for effect, factors in enumerate(columns):
        outwards, ink = 2 * effect - 1, _COLOURS[effect]
        inner, outer = outwards * _APART, outwards * (_APART + maps.width)
        axes.text(brief(result.lettered[effect], 44), inner, height + 0.2, (1 - effect, 0.5), ink)
        for place, at in enumerate(factors):
            y = middles[at] = height * (1 - (place + 0.5) / len(factors)) - 0.2
            axes.picture(
                maps.pictures[at], (min(inner, outer), max(inner, outer)), (y - 0.5, y + 0.5)
            )
            axes.text(brief(maps.names[at], 44), inner, y + 0.68, (1 - effect, 0.5))
    strongest, kinds = max((link.causality for link in links), default=1), {}
    for link in reversed(links):
        sender, receiver = result.owners[[*link.ends]]
        name, ink = f"{LETTERS[sender]} to {LETTERS[receiver]}", _COLOURS[sender]
        if sender == receiver:
            name, ink = "Within an effect", GREY
        path, width = _path(result, links, link, middles), 1 + 3.5 * link.causality / strongest
        if link.ends == chosen:
            axes.segments(path.repeat(2, axis=0)[1:-1], INK, width=width + 3, screen_only=True)
        label = "{0}: Granger causality {1}, p = {2}, q = {4}".format(*result.in_words(link))
        kinds[name] = Style(ink, 2.5)
        axes.arrow("", path[:, 0], path[:, 1], ink, width=width, label=label, key=link.ends)
    plot.explained = dict(sorted(kinds.items()))
    if len(links) > 1:
        plot.explained["Width follows Granger causality"] = Style(INK, 4)
    key = f"Named by their peaks. {maps.sides}"
    if hidden := len(maps.names) - len(middles):
        key += f". Not shown: {counted(hidden, 'factor')} with no link"
    _draw_key(axes, key, top=-0.05)
    axes.limits(x=(-outer, outer), y=(-0.7, height + 0.3))
    return plot.known_as("influence", part="links", test=test)


def matrix_plot(
    result: Influence, tests: Sequence[Test], note: str = "", chosen: Ends | None = None
) -> Plot:
    plot, rate = Plot("Directed influence: links", note, 3.3), result.false_discovery_rate
    for place, test in enumerate(tests):
        found = result.under(test)
        heat = plot.heat(
            found.causality,
            Side("To", result.names),
            Side("From", result.names),
            "Granger causality",
            (0, np.nanmax(found.causality)),
            heading=f"{test.capitalize()} test, order {found.order}",
            at=(0, place),
            numbers=".2f",
            stars=found.q < rate,
        )
        if chosen:
            heat.outline([(*chosen, 1, 1)], ORANGE)
    plot.explained[f"q < {rate:g}"] = Style(INK, symbol="o")
    return plot.known_as("influence", part="matrix", test=tests[0])


def choices_plot(result: Influence, note: str) -> Plot:
    plot = Plot("The number of factors and the model's order", note)
    error = "held-out error" if result.choice == "held-out" else "residual"
    for effect, (name, errors) in enumerate(zip(result.lettered, result.errors, strict=True)):
        count = int((result.owners == effect).sum())
        heading = f"{LETTERS[effect]}: {error}, {counted(count, 'factor')} taken"
        axes = plot.axes("Factors", "RMS (SD)", counted=True, heading=heading, at=(0, effect))
        axes.line(name, result.counts, errors, _COLOURS[effect], symbol="o")
        axes.ring("", [count], errors[result.counts == count], screen_only=False)
        axes.limits(x=(result.counts[0] - 0.5, result.counts[-1] + 0.5))
    for place, test in enumerate(TESTS):
        found = result.under(test)
        heading = f"{test.capitalize()} test: {found.order * result.step_ms:g} ms back"
        axes = plot.axes("Order (samples)", "AIC", counted=True, heading=heading, at=(1, place))
        orders = 1 + np.arange(len(found.criteria))
        axes.line(test, orders, found.criteria, INK, symbol="o", listed=False)
        axes.ring("Chosen", [found.order], [found.criteria.min()], screen_only=False)
        axes.limits(x=(0.5, orders[-1] + 0.5))
    return plot.known_as("influence", part="choices")


def _column(result: Influence, links: list[Link], effect: int) -> list[int]:
    """An effect's factors. Of very many, only those with a link get a place."""
    factors: list[int] = np.flatnonzero(result.owners == effect).tolist()
    if len(factors) <= _MOST_IN_COLUMN:
        return factors
    return [at for at in factors if any(at in link.ends for link in links)] or factors[:1]


def _path(
    result: Influence, links: list[Link], link: Link, middles: dict[int, float]
) -> np.ndarray:
    """(points, 2) of a curve between pictures' inner edges, at heights that keep arrows apart."""
    ends = []
    for at in link.ends:
        own = [each for each in links if at in each.ends]
        own.sort(key=lambda each: (middles[sum(each.ends) - at], each.sender))
        y = middles[at] + 0.9 * ((own.index(link) + 0.5) / len(own) - 0.5)
        ends.append(((2 * result.owners[at] - 1) * (_APART - 0.1), y))
    start, end = np.array(ends)
    bend = (0.2, 1)  # a Bézier curve that leaves and arrives level
    t = np.linspace(0, 1, 60)[:, None]
    u = 1 - t
    return np.asarray(u**2 * start * (u + 3 * t * bend) + t**2 * end * (t + 3 * u * bend))


def _draw_key(axes: Axes, text: str, top: float) -> None:
    """Centred on x = 0: the text, and under it the colours of the weights."""
    axes.text(text, 0, top - 0.2, (0.5, 0.5))
    axes.picture(palette(LEAST_WEIGHT, 1)[1, None], (0.4, 2), (top - 0.68, top - 0.52))
    axes.text(f"Weight (peak = 1):  {LEAST_WEIGHT:g}", 0.4, top - 0.6, (1, 0.5))
    axes.text("1", 2, top - 0.6)
