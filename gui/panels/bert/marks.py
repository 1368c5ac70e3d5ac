"""Drawing the items' values by condition."""

import numpy as np

from syntrace.analysis.models.transformer.depth_table import DepthTable
from syntrace.analysis.stats.condition_tests import summarise
from syntrace.gui.panels.bert.base import coloured_conditions, ids_of
from syntrace.gui.views.axes import Axes
from syntrace.gui.views.colours import INK

READING_SYMBOLS = ("t1", "s", "d", "star", "p", "x")


def draw_means(axes: Axes, table: DepthTable, values: np.ndarray, sets: np.ndarray) -> None:
    """Mean and SEM of (sentences, places), over the sets."""
    conditions = coloured_conditions(table)
    for at, (name, rows, colour) in enumerate(conditions):
        counts, means, sems = np.array([summarise(own, sets[rows]) for own in values[rows].T]).T
        places = np.arange(len(means)) + 0.06 * (at - (len(conditions) - 1) / 2)
        labels = [f"n = {count:.0f} sets" for count in counts]
        axes.line(
            name,
            places,
            means,
            colour,
            errors=(means - sems, means + sems),
            symbol="o",
            labels=labels,
        )


def draw_strips(axes: Axes, table: DepthTable, values: np.ndarray, selected: str | None) -> None:
    """Each of (sentences, places) as a point, with each condition's median and quartiles."""
    conditions, places = coloured_conditions(table), np.arange(values.shape[1])
    width, spread = 0.8 / len(conditions), np.zeros(values.shape)
    for at, (name, rows, colour) in enumerate(conditions):
        centres = places + width * (at - (len(conditions) - 1) / 2)
        across = centres + width * 0.6 * (np.linspace(0, 1, len(rows) + 2)[1:-1, None] - 0.5)
        spread[rows] = across
        ids = [item for item in ids_of(table, rows) for _ in places]
        axes.points(
            name, across.ravel(), values[rows].ravel(), colour + "a0", size=4, labels=ids, keys=ids
        )
        filled = np.isfinite(values[rows]).any(axis=0)
        if filled.any():
            low, middle, high = np.nanquantile(values[rows][:, filled], [0.25, 0.5, 0.75], axis=0)
            names = [name] * int(filled.sum())
            axes.points(
                "Median, quartiles",
                centres[filled],
                middle,
                INK,
                errors=(low, high),
                size=6,
                labels=names,
            )
    _ring(axes, table, spread, values, selected)


def draw_scatter(
    axes: Axes, table: DepthTable, x: np.ndarray, y: np.ndarray, selected: str | None
) -> None:
    for name, rows, colour in coloured_conditions(table):
        ids = ids_of(table, rows)
        axes.points(name, x[rows], y[rows], colour + "c0", labels=ids, keys=ids)
    _ring(axes, table, x[:, None], y[:, None], selected)


def _ring(axes: Axes, table: DepthTable, x: np.ndarray, y: np.ndarray, item: str | None) -> None:
    chosen = np.array([[sentence.id == item] for sentence in table.sentences]) & np.isfinite(x + y)
    if chosen.any():
        axes.ring(str(item), x[chosen], y[chosen])
