"""Drawings of a sentence's phrase structure, and of its dependencies."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyqtgraph as pg

from syntrace.analysis.stimuli.trees import Tree, TreeSentence
from syntrace.gui.views.axes import Axes, pen
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.colours import BLUE, GREY, INK
from syntrace.gui.views.figure import Rows


class PhraseTree(Chart):
    def show_tree(self, sentence: TreeSentence) -> None:
        self._sentence = sentence
        self.begin("Tree, with each word's open nodes")
        axes = self.axes("", "", words=sentence.words)
        axes.plot.hideAxis("left")
        links: list[tuple[float, float]] = []
        self._words = 0
        _, height = self._place(axes, sentence.tree, links)
        axes.plot.addItem(pg.PlotCurveItem(*np.transpose(links), pen=pen(GREY, 1), connect="pairs"))
        for position, depth in enumerate(sentence.depths):
            axes.text(str(depth), position, 0, (0.5, 0.5), BLUE, boxed=True)
        axes.limits((-1, len(sentence.words) - 0.3), (-0.4, height + 0.3))

    def table(self) -> tuple[Sequence[str], Rows]:
        sentence = self._sentence
        cells = zip(sentence.words, sentence.depths, sentence.brackets, strict=True)
        return ["position", "word", "depth", "brackets"], [[n, *c] for n, c in enumerate(cells, 1)]

    def _place(
        self, axes: Axes, node: Tree | str, links: list[tuple[float, float]]
    ) -> tuple[float, float]:
        if isinstance(node, str):
            self._words += 1
            return self._words - 1, 0
        children = [self._place(axes, child, links) for child in node.children]
        if node.is_part_of_speech:
            return children[0]
        here = (children[0][0] + children[-1][0]) / 2, 1 + max(y for _, y in children)
        links += (end for child in children for end in (here, child))
        axes.text(node.label, *here, (0.5, 0.5), INK, boxed=True)
        return here


def draw_dependencies(
    axes: Axes,
    words: Sequence[str],
    heads: Mapping[int, int],
    depths: Mapping[int, int],
    colour: str,
) -> None:
    """Each word at its depth, joined to its head. A head that is not a word lies past the last."""
    later = (len(words) - 0.4, 0)
    links = [
        end
        for at, depth in depths.items()
        if depth
        for end in ((at, depth), (heads[at], depth - 1) if heads[at] >= 0 else later)
    ]
    if links:
        axes.plot.addItem(pg.PlotCurveItem(*np.transpose(links), pen=pen(colour), connect="pairs"))
    axes.points("Depth", list(depths), list(depths.values()), colour, size=9, listed=False)
    for at, depth in depths.items():
        axes.text(words[at].partition(" ")[0], at, depth, (0.5, 1.5), boxed=True)
    if later in links:
        axes.ring("A root still to come", [later[0]], [0])
    axes.plot.invertY()
    axes.limits(x=(-0.5, len(words)))
