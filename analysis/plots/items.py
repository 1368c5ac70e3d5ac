"""Items as points, coloured by condition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.plots.axes import Axes
from syntrace.analysis.plots.colours import INK, condition_colour


@dataclass(frozen=True, eq=False)
class ItemMarks:
    """A click on a point picks its id."""

    ids: Sequence[str]
    conditions: Mapping[str, np.ndarray]  # each one's rows
    selected: str | None = None

    def coloured(self) -> list[tuple[str, np.ndarray, str]]:
        """Each condition's name, its rows, and its colour in every plot."""
        return [
            (n, rows, condition_colour(at)) for at, (n, rows) in enumerate(self.conditions.items())
        ]

    def scatter(self, axes: Axes, x: np.ndarray, y: np.ndarray, size: float = 6) -> None:
        """Both are (items,), or (items, places) for several points each."""
        for name, rows, colour in self.coloured():
            ids = [self.ids[row] for row in rows for _ in range(x[0].size)]
            across, up = x[rows].ravel(), y[rows].ravel()
            axes.points(name, across, up, colour + "b0", size=size, labels=ids, keys=ids)
        if self.selected is not None and self.selected in self.ids:
            row = self.ids.index(self.selected)
            if np.isfinite(x[row] + y[row]).any():
                axes.ring(self.selected, np.ravel(x[row]), np.ravel(y[row]))

    def strips(self, axes: Axes, values: np.ndarray) -> None:
        """Each of (items, places) as a point, with each condition's median and quartiles."""
        count, places = len(self.conditions), np.arange(values.shape[1])
        centres = [places + 0.8 * ((at + 0.5) / count - 0.5) for at in range(count)]
        reach, across = 0.25 / count, np.zeros(values.shape)
        for rows, centre in zip(self.conditions.values(), centres, strict=True):
            across[rows] = centre + np.linspace(-reach, reach, len(rows) + 2)[1:-1, None]
        self.scatter(axes, across, values, size=5)
        for (name, rows), centre in zip(self.conditions.items(), centres, strict=True):
            if (filled := np.isfinite(values[rows]).any(axis=0)).any():
                x, quartiles = centre[filled], [0.25, 0.5, 0.75]
                low, middle, high = np.nanquantile(values[rows][:, filled], quartiles, axis=0)
                axes.segments(np.column_stack([x - reach, middle, x + reach, middle]), INK)
                axes.points(
                    "Median, quartiles",
                    x,
                    middle,
                    INK,
                    errors=(low, high),
                    size=4,
                    labels=[name] * len(x),
                )
