"""How far apart the conditions are, and each item's value."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from syntrace.analysis.analyses.balance.table import DIFFERENCE_COLUMNS, Balance
from syntrace.analysis.plots.axes import Axes
from syntrace.analysis.plots.colours import BLUE, INK, condition_colour
from syntrace.analysis.plots.description import Plot

_MOST_ACROSS = 4


def differences_plot(balance: Balance) -> Plot:
    pairs = list(combinations(balance.conditions, 2))
    plot = Plot("Differences between conditions, with 95% intervals")
    plot.numbers = list(DIFFERENCE_COLUMNS), balance.difference_rows()
    # With one pair, the measures are better compared down one axis.
    if len(pairs) == 1:
        names, quantity = list(balance.values), "{} − {} (SDs)".format(*pairs[0])
        plot.height = 1.2 + 0.3 * len(names)
        axes = plot.axes("", quantity, words=names, sideways=True)
        _forest(axes, balance, [(name, *pairs[0]) for name in names])
        return plot
    for measure, axes in _grid(plot, balance, [f"{one} − {other}" for one, other in pairs]):
        axes.y_name, axes.heading = "Difference (SDs)", measure
        _forest(axes, balance, [(measure, *pair) for pair in pairs])
    plot.share("y")
    return plot


def values_plot(balance: Balance) -> Plot:
    plot, ids = Plot("Each item, with its condition's mean and SD"), list(balance.design.conditions)
    for measure, axes in _grid(plot, balance, list(balance.conditions)):
        axes.y_name = measure
        for at, (name, rows) in enumerate(balance.conditions.items()):
            own, across = [ids[row] for row in rows], np.linspace(-0.3, 0.3, len(rows) + 2)[1:-1]
            values, colour = balance.values[measure][rows], condition_colour(at) + "a0"
            axes.points(
                name, at + across, values, colour, size=4, listed=False, labels=own, keys=own
            )
        _, mean, sd = np.transpose([balance.means[measure, name] for name in balance.conditions])
        errors = mean - sd, mean + sd
        axes.points("Mean and SD", range(len(mean)), mean, INK, errors=errors, listed=False)
    return plot


def _grid(plot: Plot, balance: Balance, words: Sequence[str]) -> Iterator[tuple[str, Axes]]:
    rows = math.ceil(len(balance.values) / _MOST_ACROSS)
    across = math.ceil(len(balance.values) / rows)
    plot.height = min(9, rows * (1.1 + 0.25 * len(words)))
    for at, measure in enumerate(balance.values):
        axes = plot.axes("", "", words=words, sideways=True, at=divmod(at, across))
        if at % across:
            axes.ticks(x={})
        yield measure, axes


def _forest(axes: Axes, balance: Balance, keys: Sequence[tuple[str, str, str]]) -> None:
    size, low, high = np.transpose([balance.differences[key][1:4] for key in keys])
    axes.rule(y=0)
    axes.points("Difference", range(len(keys)), size, BLUE, errors=(low, high), listed=False)
    ends = np.abs(np.concatenate([size, low, high]))
    reach = 1.05 * ends[np.isfinite(ends)].max(initial=0.5)
    axes.limits(y=(-reach, reach))
