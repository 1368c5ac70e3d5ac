"""One plot with every kind of part and mark, for both renderers."""

import numpy as np

from syntrace.analysis.plots.colours import BLUE, GREEN, ORANGE, PURPLE
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.cortex.surface_scene import specimen
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side
from syntrace.analysis.plots.items import ItemMarks

LEGEND = [
    *("Each", "_mean $x$", "Chance", "Window", "Chosen", "Bars", "Dots", "Link"),
    *("a", "b", "Median, quartiles"),
]


def every_mark() -> Plot:
    plot = Plot("Every mark", "simulated", height=6.5, column_ratios=(3, 2, 2))
    x, y = np.arange(4), np.array([1.0, 3, 2, 4])
    lines = plot.axes("Time (ms)", "Fit", heading="Lines", at=(1, 0))
    lines.bundle("Each", x, np.array([y - 1, y + 1]), ["p1", "p2"])
    lines.line("_mean $x$", x, y, ORANGE, band=(y - 0.5, y + 0.5), symbol="o", keys="abcd")
    lines.rule("Chance", y=2.5)
    lines.shade("Window", x=(0.5, 1.2))
    lines.ring("Chosen", [1], [3])
    lines.cursor(2)
    lines.text("Peak", 3, 4, (1, 1))
    sideways = plot.axes(
        "", "Share", words=["one", "two", "three", "four"], at=(0, 1), sideways=True
    )
    sideways.bars("Bars", x, y, GREEN)
    sideways.points("Dots", x, y + 1, PURPLE, errors=(y + 0.5, y + 1.5), symbol="t")
    bare = plot.axes("", "", at=(0, 2), frame="none", equal=True)
    bare.picture(np.array([[[255, 0, 0]], [[0, 0, 255]]], np.uint8), (0, 1), (0, 1))
    bare.arrow("Link", [1, 2, 3], [0.5, 1, 2], BLUE, label="A to B")
    bare.segments([(0, 2), (1, 3)])
    bare.limits((-0.5, 3.5), (-0.5, 3.5))
    groups = {"a": np.arange(3), "b": np.arange(3, 6)}
    strips = plot.axes("Word", "Depth", words=["The", "dog"], at=(1, 1, 1, 2), inverted=True)
    ItemMarks([*"uvwxyz"], groups).strips(strips, np.arange(12.0).reshape(6, 2))
    values = np.array([y, -y]) / 4
    sides = Side("Time (ms)", [*"0123"], scale=(0, 1)), Side("Region", ["upper region", "lower"])
    heat = plot.heat(
        values, *sides, "ρ", (-1, 1), diverging=True, numbers=".1f", stars=values > 0.9
    )
    heat.contour(values > 0.6)
    heat.outline([(1, 0, 1, 1)])
    heat.in_stack(bottom=False)
    lines.in_stack()
    plot.share("x", heat, lines)
    plot.rdm(np.abs(x - x[:, None]), [*"wxyz"], [*"aabb"], "Distance", "Items", at=(2, 0))
    space = specimen().space
    overlay = Overlay(np.arange(space.count), np.linspace(0, 1, space.count), 0, 1, "t", "A map")
    plot.map(space, overlay, at=(2, 1, 1, 2))
    return plot
