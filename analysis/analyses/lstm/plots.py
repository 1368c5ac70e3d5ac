"""A value for each unit, with those that stand out named."""

from collections.abc import Sequence

import numpy as np

from syntrace.analysis.plots.axes import Axes
from syntrace.analysis.plots.colours import GREY, ORANGE
from syntrace.analysis.plots.description import Plot

MOST_RANKED = 12


def draw_units(
    axes: Axes,
    units: np.ndarray,
    values: np.ndarray,
    outstanding: Sequence[int],
    reason: str,
    selected: int | None = None,
    most_named: int = 8,
) -> None:
    stands_out = np.isin(units, outstanding)
    for name, among, colour, size in (("", ~stands_out, GREY, 4), (reason, stands_out, ORANGE, 7)):
        axes.points(
            name, units[among], values[among], colour, size=size, keys=units[among].tolist()
        )
    reach, span = 1.15 * float(np.abs(values).max()) or 1, len(units)
    named = {unit: float(values[units == unit][0]) for unit in outstanding[:most_named]}
    for unit, value in named.items():
        in_the_way = (
            0 < other - unit < 0.12 * span and abs(height - value) < 0.15 * reach
            for other, height in named.items()
        )
        axes.text(str(unit), unit, value, (1.1 if any(in_the_way) else -0.1, 0.5))
    if selected and selected in units:
        axes.ring("", [selected], values[units == selected])
    axes.rule(y=0)
    axes.limits((units[0] - 0.02 * span - 1, units[-1] + 0.11 * span + 1), (-reach, reach))


def draw_ranking(
    plot: Plot,
    kind: str,
    names: Sequence[int | str],
    values: np.ndarray,
    quantity: str,
    selected: int | str | None,
    outstanding: Sequence[int] | None = None,
    remarks: Sequence[str] = (),
) -> None:
    """As bars, to the right of the plot's first part. With no `outstanding`, all stand out."""
    axes = plot.axes(kind, quantity, words=[*map(str, names)], sideways=True, at=(0, 1))
    stands_out = np.array([outstanding is None or name in outstanding for name in names], bool)
    for among, colour in ((stands_out, ORANGE), (~stands_out, GREY)):
        if (places := np.flatnonzero(among)).size:
            labels = [remarks[at] for at in places.tolist()] if remarks else []
            axes.bars("Ranking", places, values[places], colour, listed=False, labels=labels)
    if selected in names:
        axes.ring("", [names.index(selected)], [values[names.index(selected)]])
