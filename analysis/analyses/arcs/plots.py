"""Arcs above the words of one sentence or two, with those that the last word changed marked."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from syntrace.analysis.core.wording import counted
from syntrace.analysis.models.transformer.parses import Growth, State
from syntrace.analysis.models.transformer.probes import Probes
from syntrace.analysis.models.transformer.trees import Arc
from syntrace.analysis.plots.axes import Axes
from syntrace.analysis.plots.colours import BLUE, GREY, INK, ORANGE
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.marks import Guide, Style

ARC_COLUMNS = (
    *("sentence", "words_heard", "position", "word", "other_position", "other_word"),
    *("distance", "state"),
)
_LOOKS: dict[State, tuple[str, Style]] = {
    "kept": ("Kept", Style(INK, 1.3)),
    "to the new word": ("To the new word", Style(BLUE, 2.4)),
    "added": ("Added between earlier words", Style(ORANGE, 3)),
    "revised": ("Revised (now gone)", Style(ORANGE, 1.3, dash=1)),
}
_MOST_WORDS_ABREAST = 10  # longer sentences go one above the other
_GAP = 0.3  # in words, between sentences abreast, whose baselines would otherwise read as one
_ANGLES = np.linspace(0, np.pi, 41)


class Shown(NamedTuple):
    name: str  # an item's id; blank for a typed sentence
    growth: Growth
    heard: int  # how many words


def arc_rows(growth: Growth, heard: int) -> Iterator[list[str | float]]:
    """For ARC_COLUMNS; words count from 1."""
    words, distances = growth.words, growth.parses[heard - 1].distances
    for (a, b), state in growth.changes(heard):
        ends: list[str | float] = [a + 1, words[a], b + 1, words[b]]
        yield [" ".join(words), heard, *ends, float(distances[a, b]), state]


def arcs_plot(sentences: Sequence[Shown], probes: Probes, layers: range, where: str) -> Plot:
    lengths = [len(each.growth.words) for each in sentences]
    abreast = max(lengths) <= _MOST_WORDS_ABREAST
    rows = [row for each in sentences for row in arc_rows(each.growth, each.heard)]
    height = 1.9 if abreast else 0.4 + 1.4 * len(sentences)
    title = f"Predicted arcs, {Path(probes.card.model).name}, {where}"
    if len(layers) == 1:  # averaged distances were never scored
        title += f" (finds {probes.for_arcs().card.uuas[layers[0]]:.0%} of treebank arcs)"
    plot = Plot(title, height=height, numbers=([*ARC_COLUMNS], rows))
    if abreast:
        plot.column_ratios = [width for length in lengths for width in (_GAP, length)][1:]
    # One scale for every step, so that an arc keeps its shape as words arrive.
    every = [arc for each in sentences for parse in each.growth.parses for arc in parse.arcs]
    top = max(map(_height, every), default=1)
    for at, each in enumerate(sentences):
        place = (0, 2 * at) if abreast else (at, 0)
        axes = plot.axes("", "", words=each.growth.words, frame="x", at=place)
        _draw_tree(axes, each)
        axes.limits(y=(0, top))
    drawn = {row[-1] for row in rows}
    plot.explained = dict(look for state, look in _LOOKS.items() if state in drawn)
    return plot


def _draw_tree(axes: Axes, shown: Shown) -> None:
    words, changes = shown.growth.words, list(shown.growth.changes(shown.heard))
    for state, (name, style) in _LOOKS.items():
        if curves := [_curve(arc) for arc, own in changes if own == state]:
            x, y = np.hstack(curves)
            axes.add(Guide(name=name, x=x, y=y, style=style, listed=False))
    if shown.heard < len(words):
        axes.shade("Not yet heard", x=(shown.heard - 0.5, len(words) - 0.5), colour=GREY + "24")
    revised = counted(sum(state == "revised" for _, state in changes), "arc")
    at = f"{shown.name}, at" if shown.name else "At"
    axes.heading = f"{at} “{words[shown.heard - 1]}”: {revised} revised"


def _height(arc: Arc) -> float:
    """Any power above a half keeps an arc inside a longer one that shares its end."""
    return float((arc[1] - arc[0]) ** 0.6)


def _curve(arc: Arc) -> np.ndarray:
    """(2, points) half an ellipse, and then NaN to lift the pen."""
    middle, radius = sum(arc) / 2, (arc[1] - arc[0]) / 2
    points = np.stack([middle - radius * np.cos(_ANGLES), _height(arc) * np.sin(_ANGLES)])
    return np.pad(points, ((0, 0), (0, 1)), constant_values=np.nan)
