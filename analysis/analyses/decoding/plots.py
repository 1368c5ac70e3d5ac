"""Decoding from one word onwards, and between every pair of words."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from syntrace.analysis.analyses.decoding.live import Decoding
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


def pairs_plot(name: str, words: Sequence[str], auc: np.ndarray, word: int, **options: Any) -> Plot:
    """The window outlines the row of that word. The options are those of `Plot.heat`."""
    plot, sides = Plot(name), (Side("Tested at", words), Side("Trained at", words))
    heat = plot.heat(auc, *sides, "AUC", (0, 1), diverging=True, numbers=".2f", **options)
    heat.outline([(word, 0, 1, len(words))])
    return plot
