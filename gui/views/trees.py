"""A drawing of a sentence's dependencies."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyqtgraph as pg

from syntrace.gui.views.axes import Axes, pen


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
