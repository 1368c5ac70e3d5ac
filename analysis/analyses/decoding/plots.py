"""Decoding from one word onwards, and between every pair of words."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from syntrace.analysis.analyses.decoding.live import Decoding
from syntrace.analysis.analyses.lstm.plots import MOST_RANKED, draw_ranking
from syntrace.analysis.plots.colours import INK, nth_colour
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side


def course_plot(title: str, found: Decoding, maps: Mapping[str, np.ndarray], word: int) -> Plot:
    """Trained at that word."""
    plot, places = Plot(title), range(len(found.words))
    axes = plot.axes("Tested at", "AUC", words=found.words)
    names = [f"{unit.kind} {unit}" for unit in found.activity.units]
    axes.bundle("Each unit alone", places, found.each[:, word], names)
    for index, (name, auc) in enumerate(maps.items()):
        colour, dash = (INK, index) if name.startswith("All") else (nth_colour(index), 0)
        axes.line(name, places, auc[word], colour, width=2.2, dash=dash)
    axes.rule("Chance", y=0.5, dash=2)
    axes.limits(y=(0, 1))
    return plot


def ranked_course_plot(
    found: Decoding, maps: Mapping[str, np.ndarray], word: int, selected: int | None = None
) -> Plot:
    """Beside the units that keep the number best."""
    title = f"{found.items.items[0].task}: number decoded, trained at word {word + 1}"
    plot, best = course_plot(title, found, maps, word), [*found.ranking(word).items()][:MOST_RANKED]
    least = np.array([auc for _, auc in best])
    draw_ranking(plot, "Unit", [unit.number for unit, _ in best], least, "Least AUC", selected)
    plot.column_ratios = (3, 1)
    return plot


def pairs_plot(
    name: str, words: Sequence[str], auc: np.ndarray, word: int | None, **options: Any
) -> Plot:
    """The window outlines the row of that word. The options are those of `Plot.heat`."""
    plot, sides = Plot(name), (Side("Tested at", words), Side("Trained at", words))
    heat = plot.heat(auc, *sides, "AUC", (0, 1), diverging=True, numbers=".2f", **options)
    if word is not None:
        heat.outline([(word, 0, 1, len(words))])
    return plot
