"""The depths of one sentence: as it unfolds, beside a treebank's, and in each reading."""

from collections.abc import Sequence

import numpy as np

from syntrace.analysis.models.transformer.quantities import Geometry
from syntrace.analysis.models.transformer.treebank import ParsedSentence
from syntrace.analysis.plots.colours import BLUE, GREY, INK, ORANGE
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side
from syntrace.analysis.stimuli.items import Item

DEPTH_AXIS = "Parse depth (root = 0)"


def prefix_plot(words: Sequence[str], depths: np.ndarray, heard: int, where: str) -> Plot:
    """Each word's depth now, over what it was one word earlier. `depths` is (heard, words)."""
    plot = Plot(f"“{' '.join(words[:heard])}”, {where}")
    axes = plot.axes("Word", DEPTH_AXIS, words=words)
    if heard > 1:
        before = depths[heard - 2, : heard - 1]
        axes.line("One word earlier", range(heard - 1), before, GREY, dash=1, symbol="o")
    axes.line("Now", range(heard), depths[heard - 1, :heard], BLUE, width=2.2, symbol="o")
    axes.limits(y=(0, float(np.nanmax(depths))))
    return plot


def unfolding_plot(words: Sequence[str], depths: np.ndarray, where: str, heard: int = 0) -> Plot:
    """`depths` is (prefixes, words), NaN for words still to come. Prefix `heard` is outlined."""
    plot = Plot(f"Word by word, {where}", height=1.2 + 0.2 * len(depths))
    last_words = [words[count - 1] for count in np.isfinite(depths).sum(axis=1)]
    sides, limits = (
        (Side("Word", words), Side("Heard up to", last_words)),
        (0, max(1, np.nanmax(depths))),
    )
    heat = plot.heat(depths, *sides, "Parse depth", limits, numbers=".1f")
    if heard:
        heat.outline([(heard - 1, 0, 1, heard)], ORANGE)
    return plot


def treebank_plot(title: str, sentence: ParsedSentence, predicted: np.ndarray) -> Plot:
    plot, places = Plot(title), range(len(sentence.words))
    axes = plot.axes("Word", DEPTH_AXIS, words=sentence.words)
    axes.line("Treebank", places, sentence.depths, INK, dash=1, symbol="s")
    axes.line("Probe", places, predicted, BLUE, width=2.2, symbol="o")
    return plot


def readings_plot(item: Item, geometry: Geometry) -> Plot:
    """Each word at its depth, joined to its head. A head that is not a word lies past the last."""
    plot, readings = Plot(f"The readings of {item.id}"), geometry.readings
    names = {at: role for role, at in reversed(list(item.roles.items()))}
    trees = [reading.depths(item.words, item.roles, geometry.scheme) for reading in readings]
    shown = item.words[: 1 + max([0, *(at for tree in trees for at in tree)])]
    words = [f"{word} ({names[at]})" if at in names else word for at, word in enumerate(shown)]
    deepest, later = max([3, *(d for tree in trees for d in tree.values())]), (len(words) - 0.4, 0)
    for row, (reading, tree) in enumerate(zip(readings, trees, strict=True)):
        axes = plot.axes(
            "Word", "Depth", words=words, heading=reading.name, at=(row, 0), inverted=True
        )
        axes.in_stack(bottom=row == len(readings) - 1)
        heads, links = reading.heads(item.words, item.roles, geometry.scheme), []
        for at, depth in tree.items():
            axes.text(shown[at], at, depth, (0.5, 1.5), boxed=True)
            if depth:
                links += [(at, depth), (heads[at], depth - 1) if heads[at] >= 0 else later]
        axes.segments(links, INK)
        axes.points("Depth", list(tree), list(tree.values()), INK, size=9, listed=False)
        if not tree:
            axes.text("No word is joined to the root.", len(words) / 2, deepest / 2, (0.5, 0.5))
        if later in links:
            axes.ring("A root still to come", [later[0]], [0], screen_only=False)
        # The lower the plots, the more of each the root's word needs.
        axes.limits(x=(-0.5, len(words)), y=(-0.4 * len(readings), deepest + 0.3))
        axes.ticks(y={tick: str(tick) for tick in range(0, deepest + 1, 1 + len(readings) // 4)})
    return plot.known_as("readings", item=item.id)
