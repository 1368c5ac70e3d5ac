"""The regression's folds and weights, units beside a sentence's depths, and the trees."""

from itertools import count
from typing import Any

import numpy as np

from syntrace.analysis.analyses.lstm.plots import draw_units
from syntrace.analysis.analyses.tree_depth.live import COUNTED_DEPTHS, COUNTED_POSITIONS
from syntrace.analysis.models.lstm.syntax import DepthRegression
from syntrace.analysis.plots.colours import BLUE, GREY, INK, ORANGE, PALE, nth_colour
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side
from syntrace.analysis.stimuli.trees import DEPTHS, POSITIONS, Tree, TreeSentence

WORD_COLUMNS = ("position", "word", "depth", "brackets")


def word_rows(sentence: TreeSentence) -> list[list[Any]]:
    cells = zip(sentence.words, sentence.depths, sentence.brackets, strict=True)
    return [[position, *own] for position, own in enumerate(cells, 1)]


def folds_plot(fit: DepthRegression, note: str = "") -> Plot:
    plot, folds = Plot("Depth explained", note), np.arange(len(fit.r2))
    axes = plot.axes("Fold", "R², held out", words=[str(fold + 1) for fold in folds])
    axes.bars("Trained", folds - 0.27, fit.r2, BLUE, width=0.25)
    axes.bars("Untrained", folds, fit.untrained_r2, GREY, width=0.25)
    axes.bars("Frequency only", folds + 0.27, fit.frequency_r2, PALE, width=0.25)
    axes.limits(y=(min(0, *(y for bars in axes.marks for y in bars.y)), 1))
    return plot.known_as("depth regression", weights=False)


def weights_plot(fit: DepthRegression, note: str = "", selected: int | None = None) -> Plot:
    plot, units = Plot("Weight of each unit", note), np.arange(1, len(fit.weights) + 1)
    axes = plot.axes("Unit", "Open nodes per SD", counted=True)
    draw_units(axes, units, fit.weights, fit.syntax_units, "Syntax unit (|z| > 3)", selected)
    return plot.known_as("depth regression", weights=True)


def depth_plot(title: str, sentence: TreeSentence, hidden: np.ndarray, units: list[int]) -> Plot:
    """`hidden` is (words, all units), standardised."""
    plot, places = Plot(title, height=3.2, row_ratios=(3, 2)), range(len(sentence.words))
    above = plot.axes("Word", "Hidden (z)", words=sentence.words)
    for index, unit in enumerate(units):
        above.line(f"Unit {unit}", places, hidden[:, unit - 1], nth_colour(index), symbol="o")
    above.in_stack(bottom=False)
    below = plot.axes("Word", "Open nodes", words=sentence.words, at=(1, 0))
    below.line("Open nodes", places, sentence.depths, INK, symbol="s")
    below.in_stack()
    deepest = max(sentence.depths)
    below.ticks(y={depth: str(depth) for depth in range(0, deepest + 1, 1 + deepest // 4)})
    return plot.known_as("depth traces", **_saved(sentence), units=[*map(int, units)])


def tree_plot(sentence: TreeSentence) -> Plot:
    plot = Plot("Tree, with each word's open nodes", numbers=(WORD_COLUMNS, word_rows(sentence)))
    axes, positions = plot.axes("", "", words=sentence.words, frame="x"), count()
    links: list[tuple[float, float]] = []

    def place(node: Tree | str) -> tuple[float, float]:
        if isinstance(node, str):
            return next(positions), 0
        children = [place(child) for child in node.children]
        if node.is_part_of_speech:
            return children[0]
        here = (children[0][0] + children[-1][0]) / 2, 1 + max(y for _, y in children)
        links.extend(end for child in children for end in (here, child))
        axes.text(node.label, *here, (0.5, 0.5), boxed=True)
        return here

    _, height = place(sentence.tree)
    axes.segments(links, width=1)
    for position, depth in enumerate(sentence.depths):
        axes.text(str(depth), position, 0, (0.5, 0.5), BLUE, boxed=True)
    axes.limits((-1, len(sentence.words) - 0.3), (-0.4, height + 0.3))
    return plot.known_as("tree", **_saved(sentence))


def counts_plot(counts: np.ndarray) -> Plot:
    """Of `word_counts`."""
    plot = Plot("Words at each position and depth; the box is the balanced sample")
    across = Side("Position, from 0", list(map(str, COUNTED_POSITIONS)))
    down = Side("Open nodes", list(map(str, COUNTED_DEPTHS)))
    shown, limits = np.where(counts > 0, counts, np.nan).T, (0, float(counts.max()))
    heat = plot.heat(shown, across, down, "Words", limits, numbers=".0f")
    box = DEPTHS[0] - COUNTED_DEPTHS[0], POSITIONS[0], len(DEPTHS), len(POSITIONS)
    heat.outline([box], ORANGE, screen_only=False)
    return plot.known_as("tree counts")


def _saved(sentence: TreeSentence) -> dict[str, list[Any]]:
    return {"words": [*sentence.words], "brackets": [*sentence.brackets]}
