"""How far apart the conditions are, and each item's value."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from string import ascii_uppercase

import numpy as np

from syntrace.analysis.analyses.balance.table import DIFFERENCE_COLUMNS, Balance
from syntrace.analysis.plots.axes import Axes
from syntrace.analysis.plots.colours import BLUE, INK, condition_colour
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.marks import Style

_MOST_ACROSS, _MOST_PAIRS = 4, 15
_LONGEST_NAME = 9  # two longer ones would be cut short in a tick


def differences_plot(balance: Balance) -> Plot:
    pairs = list(combinations(balance.conditions, 2))
    plot = Plot("Differences between conditions, with 95% intervals")
    plot.numbers = list(DIFFERENCE_COLUMNS), balance.difference_rows()
    if len(pairs) == 1:
        _one_pair(plot, balance, *pairs[0])
        return plot
    if len(pairs) > _MOST_PAIRS:
        plot.title = f"The {_MOST_PAIRS} pairs of conditions that differ most, with 95% intervals"
        sizes = [
            [balance.differences[m, *pair].standardised for m in balance.values] for pair in pairs
        ]
        largest = np.argsort(-np.nan_to_num(np.abs(sizes)).max(axis=1), kind="stable")
        pairs = [pairs[at] for at in sorted(largest[:_MOST_PAIRS])]
    names = {name: name for name in balance.conditions}
    if max(map(len, names)) > _LONGEST_NAME:
        names = dict(zip(names, ascii_uppercase, strict=False))
        unseen = Style(INK + "00", symbol="o", size=1)
        plot.explained = {f"{letter}: {name}": unseen for name, letter in names.items()}
    for measure, axes in _grid(plot, balance, [f"{names[a]} − {names[b]}" for a, b in pairs]):
        axes.y_name, axes.heading = "Difference (SDs)", measure
        _forest(axes, balance, [(measure, *pair) for pair in pairs])
    plot.share("y")
    return plot


def _one_pair(plot: Plot, balance: Balance, one: str, other: str) -> None:
    """The measures run down one axis. Their names are too long for ticks."""
    names, plot.height = list(balance.values), 1.1 + 0.4 * len(balance.values)
    axes = plot.axes("", f"{one} − {other} (SDs)", words=names, sideways=True, frame="y")
    _forest(axes, balance, [(name, one, other) for name in names])
    for at, name in enumerate(names):
        axes.text(name, at - 0.3, axes.spans["y"][0])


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
