"""Data with one time point get no time axis."""

import numpy as np

from syntrace.analysis.plots.axes import Axes
from syntrace.analysis.plots.marks import Rule


def drop_lone_time(axes: Axes) -> None:
    """Once courses over time are drawn: if all have one and the same time, make them dots.

    Each line gets a named place along x, and a bundle's lines are scattered at one before those.
    """
    series = axes.marks
    if len({time for each in series for time in each.x.tolist()}) != 1:
        return
    axes.drawn = [mark for mark in axes.drawn if isinstance(mark, Rule) and mark.axis == "y"]
    placed = [each for each in series if each.kind != "points"]
    axes.x_name, axes.words = "", [each.name for each in placed]
    axes.spans.pop("x", None)
    for x, each in enumerate(placed):
        count, colour = len(each.y), each.style.colour[:7]
        across = x + np.linspace(-0.2, 0.2, count) if count > 1 else [x]
        errors = None if each.interval is None else (each.interval[0], each.interval[1])
        axes.points(each.name, across, each.y, colour, errors=errors, labels=each.labels)
    # Points flag a line's value, such as its being in a cluster. A ring leaves it in view.
    for flag in (each for each in series if each.kind == "points" and len(each.y)):
        on = [x for x, each in enumerate(placed) if np.array_equal(each.y, flag.y)][:1]
        axes.points(flag.name, on, flag.y[: len(on)], flag.style.colour, size=13, hollow=True)
