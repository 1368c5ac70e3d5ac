"""All the items' depths: by position, over the words heard, as components and as trajectories."""

import numpy as np

from syntrace.analysis.analyses.depths.results import (
    Course,
    DepthComponents,
    Landmarks,
    Positions,
    Trajectories,
)
from syntrace.analysis.analyses.depths.sentence_plots import DEPTH_AXIS
from syntrace.analysis.analyses.depths.view import DepthView
from syntrace.analysis.plots.axes import Axes
from syntrace.analysis.plots.colours import GREEN, GREY, INK, PURPLE, condition_colour
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.marks import Style
from syntrace.analysis.plots.paths import PathBox, Paths
from syntrace.analysis.stats.condition_tests import Summary

_READING_SYMBOLS = ("t1", "s", "d", "star", "+", "x")
_MOST_NAMED = 4  # in a taller stack of plots, the axes' names would run together


def positions_plot(view: DepthView, found: Positions) -> Plot:
    plot = Plot(f"Depths after {view.heard}, {view.where}", height=2.8)
    axes = plot.axes("Word", DEPTH_AXIS, words=found.roles)
    for at, (name, depths) in enumerate(found.readings.items()):
        axes.line(
            name, range(len(depths)), depths, GREY, dash=at + 1, width=1.2, symbol=_symbol(at)
        )
    view.items.strips(axes, found.depths)
    return plot.known_as("depths", part="positions", **view.place)


def course_plot(found: Course) -> Plot:
    plot = Plot(f"{found.word} depth, mean ± SEM over sets")
    _draw_means(plot.axes("Heard up to", f"{found.word} depth", words=found.stops), found.means)
    return plot


def changes_plot(view: DepthView, found: Course) -> Plot:
    plot = Plot("Its change from one word earlier")
    axes = plot.axes("Heard up to", f"Change in {found.word} depth", words=found.stops[1:])
    view.items.strips(axes, found.changes[:, 1:])
    axes.rule(y=0)
    return plot.known_as("depths", part="changes", word=found.word, **view.place)


def scores_plot(view: DepthView, found: DepthComponents) -> Plot:
    plot = Plot(f"Components of the depths to {view.heard}, {view.where}")
    x, y = (f"Component {n} ({v:.0%} of the variance)" for n, v in enumerate(found.explained, 1))
    view.items.scatter(plot.axes(x, y), found.scores[:, 0], found.scores[:, 1])
    return plot.known_as("depths", part="scores", **view.place)


def loadings_plot(found: DepthComponents) -> Plot:
    plot = Plot("Loadings")
    axes = plot.axes("Word", "Loading", words=found.words)
    for at, colour in enumerate((GREEN, PURPLE)):
        places = np.arange(len(found.words)) + 0.36 * at - 0.18
        axes.bars(f"Component {at + 1}", places, found.loadings[at], colour, width=0.34)
    axes.rule(y=0)
    return plot


def importance_plot(words: list[str], importance: np.ndarray) -> Plot:
    plot = Plot("Position importance")
    axes = plot.axes("Word", "Importance (1 − ρ)", words=words)
    axes.bars("Importance", range(len(words)), importance, GREY, listed=False)
    return plot


def trajectories_plot(view: DepthView, found: Trajectories) -> Plot:
    """Each axis of `trajectories_box` on its own, as paper needs."""
    plot = Plot(f"Trajectories, {view.where}", height=2.6)
    for part, role in enumerate(view.geometry.roles):
        axes = plot.axes(
            "Heard up to", "Median depth", words=view.stops, heading=role, at=(0, part)
        )
        axes.in_stack(left_name=part == 0)
        for name, _, colour in view.items.coloured():
            axes.line(
                name, range(len(view.stops)), found.medians[name][:, part], colour, symbol="o"
            )
        for at, (name, depths) in enumerate(found.landmarks.items()):
            ends = (-0.5, len(view.stops) - 0.5)
            axes.line(f"{name} landmark", ends, depths[[part, part]], INK, dash=at + 1, width=1.2)
    plot.share("y")
    return plot


def trajectories_box(
    view: DepthView, found: Trajectories, sentences: bool, medians: bool
) -> PathBox:
    """Up to the word heard, with each sentence's path, each condition's median path, or both."""
    count, ids = view.stops.index(view.heard) + 1 if view.heard in view.stops else 1, view.items.ids
    shown, points, faint, bold = view.stops[:count], found.points[:, :count], [], []
    for name, rows, colour in view.items.coloured():
        if sentences:
            faint.append(Paths(name, points[rows], colour, [ids[row] for row in rows], shown))
        if medians:
            middle = found.medians[name][None, :count]
            bold.append(Paths(f"{name} median", middle, colour, [""], shown, bold=True))
    if view.selected and view.selected in ids:
        own = points[[ids.index(view.selected)]]
        bold.append(Paths(view.selected, own, GREEN, [""], shown, bold=True))
    for sharing in found.distinct_landmarks():  # one mark each, or their names would overlap
        name, place = " = ".join(sharing), found.landmarks[sharing[0]][None, None]
        symbol = _symbol(list(found.landmarks).index(sharing[0]))
        bold.append(Paths(name, place, INK, [""], [name], True, symbol))
    # The box holds every word's points, so that it stays still as the word slider moves.
    held = [found.points] if sentences else found.medians.values()
    corners = np.concatenate([p.reshape(-1, 3) for p in (*held, *(p.points for p in bold))])
    low, high = np.nanmin(corners, axis=0) - 0.1, np.nanmax(corners, axis=0) + 0.1
    title = f"{' to '.join(dict.fromkeys([shown[0], shown[-1]]))}, {view.where}"
    names = [f"{role} depth" for role in view.geometry.roles]
    return PathBox(title, names, [*faint, *bold], low, high - low)


def distances_plot(view: DepthView, found: Landmarks, stacked: bool) -> Plot:
    plot = Plot(f"Distance to each landmark, {view.where}", height=None if stacked else 2.6)
    plot.explained["Mean ± SEM over sets; Holm's p: * < .05, ** < .001"] = Style()
    pair, count = " − ".join(view.items.conditions), len(found.means)
    corrected = {(t.reading, t.heard): t.p_holm for t in found.tests if t.comparison == pair}
    quantity = f"{view.geometry.metric.capitalize()} distance"
    for place, (name, means) in enumerate(found.means.items()):
        at = (place, 0) if stacked else (0, place)
        axes = plot.axes("Heard up to", quantity, words=view.stops, heading=f"To {name}", at=at)
        if stacked:
            named = count <= _MOST_NAMED or place == count // 2
            axes.in_stack(bottom=place == count - 1, left_name=named)
        _draw_means(axes, means)
        if not (extent := axes.extent("y")):
            need = "This reading lacks one of the\nthree axes' roles. See Readings."
            axes.text(need, (len(view.stops) - 1) / 2, 0.5, (0.5, 0.5))
        low, high = extent or (0, 1)
        axes.limits(y=(low, high + 0.2 * (high - low) + 1e-6))
        for x, stop in enumerate(view.stops):
            if (p := corrected.get((name, stop), 1)) < 0.05:
                axes.text("**" if p < 0.001 else "*", x, high + 0.1 * (high - low), (0.5, 0.5))
    return plot.known_as("depths", part="distances", **view.place)


def _draw_means(axes: Axes, means: dict[str, list[Summary]]) -> None:
    for at, (name, own) in enumerate(means.items()):
        _, y, sem = np.array(own).T
        x, labels = (
            np.arange(len(own)) + 0.06 * (at - (len(means) - 1) / 2),
            [f"n = {s.n} sets" for s in own],
        )
        axes.line(
            name, x, y, condition_colour(at), errors=(y - sem, y + sem), symbol="o", labels=labels
        )


def _symbol(reading: int) -> str:
    return _READING_SYMBOLS[reading % len(_READING_SYMBOLS)]
