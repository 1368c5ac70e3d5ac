"""The lengths of the items, and their values of a measure."""

from collections.abc import Sequence

import numpy as np

from syntrace.analysis.plots.colours import INK, PALE, condition_colour
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side, round_step
from syntrace.analysis.plots.items import ItemMarks
from syntrace.analysis.stats.correlation import median
from syntrace.analysis.stimuli.conditions import conditions_of
from syntrace.analysis.stimuli.items import Item

MOST_COMPONENTS = 12  # more are drawn as a map


def lengths_plot(items: Sequence[Item]) -> Plot | None:
    if not (lengths := np.array([len(item.words) for item in items])).any():
        return None
    plot, conditions = Plot("The items", height=2.2), conditions_of([i.condition for i in items])
    axes, width = plot.axes("Words in the item", "Items", counted=True), 0.8 / len(conditions)
    for at, (name, rows) in enumerate(conditions.items()):
        words, counts = np.unique(lengths[rows], return_counts=True)
        axes.bars(name, words - 0.4 + (at + 0.5) * width, counts, condition_colour(at), width=width)
    most = int(max(bars.y.max() for bars in axes.marks))
    axes.ticks(y={n: f"{n:,}" for n in range(0, most + 1, int(round_step(max(1, most / 5))))})
    axes.limits(x=(lengths.min() - 1, lengths.max() + 1))
    return plot


def measure_plot(name: str, values: np.ndarray, items: ItemMarks) -> Plot:
    """`values` is (items, components)."""
    plot = Plot(f"Measure: {name}", height=2.3)
    components = [str(at + 1) for at in range(values.shape[1])]
    if len(components) == 1:
        items.strips(plot.axes("Items", name, words=[""]), values)
    elif len(components) <= MOST_COMPONENTS:
        items.strips(plot.axes("Component", "Value", words=components), values)
    else:
        order, groups = zip(
            *((r, n) for n, rows in items.conditions.items() for r in rows), strict=True
        )
        centred = (values - median(values))[list(order)]
        reach = float(np.quantile(np.abs(np.nan_to_num(centred)), 0.99)) or 1
        sides = Side("Component", components), Side("Items", [items.ids[r] for r in order], groups)
        heat = plot.heat(
            centred, *sides, "Value less its median", (-reach, reach), diverging=True, blank=PALE
        )
        for _, first, _ in heat.down.blocks()[1:]:
            heat.segments([(x, first - 0.5) for x in heat.extent("x")], INK, width=1)
    return plot
