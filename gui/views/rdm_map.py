"""An RDM, with its items in blocks by condition."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from PySide6.QtCore import QPointF

from syntrace.analysis.core.wording import counted
from syntrace.gui.views.colours import INK
from syntrace.gui.views.figure import Rows
from syntrace.gui.views.heat_map import HeatMap, Side
from syntrace.gui.views.legend import Key


class NotedMap(HeatMap):
    """A square heat map whose note, such as "simulated", goes into every exported row."""

    def table(self) -> tuple[Sequence[str], Rows]:
        """A square, with the name of its quantity in the corner."""
        names, noted = self._down.labels, [self.note] * bool(self.note)
        rows = zip(names, self.values.tolist(), strict=True)
        return [self._quantity, *names, *["note"] * len(noted)], [
            [name, *values, *noted] for name, values in rows
        ]

    def hover(self, position: QPointF) -> str:
        if (cell := self._cell(position)) is None or np.isnan(self.values[cell]):
            return ""
        names = self._down.labels
        return f"{names[cell[0]]}\n{names[cell[1]]}\n{self._quantity}: {self.values[cell]:.3g}"


class RdmMap(NotedMap):
    _conditions: Sequence[str] = ()

    def show_rdm(
        self,
        title: str,
        rdm: np.ndarray,
        ids: Sequence[str],
        conditions: Sequence[str],
        unit: str,
        caption: str,
    ) -> None:
        """The diagonal stays blank, so that its zeros take none of the colours."""
        self._conditions = conditions
        values = np.where(np.eye(len(ids), dtype=bool), np.nan, rdm)
        known = values[np.isfinite(values)]
        limits = (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
        title += f" ({self.note})" * bool(self.note)
        self.legend.clear()
        if blank := int(np.isnan(values).all(axis=1).sum()):
            name = f"White stripes: {counted(blank, 'item')} with no trial or no value"
            self.legend.add(name, Key(None, "s", INK, hollow=True))
        self.show_values(title, values, Side(caption, ids), Side("", ids), unit, limits)
        if len(blocks := self._blocks()) > 1:
            self.outline([(first, first, size, size) for _, first, size in blocks], "#ffffff")

    def _blocks(self) -> list[tuple[str, int, int]]:
        """Each condition's name, first row and size."""
        runs = groupby(enumerate(self._conditions), key=lambda entry: entry[1])
        blocks = ((name, list(rows)) for name, rows in runs)
        return [(name, rows[0][0], len(rows)) for name, rows in blocks]

    def _label(self) -> None:
        words, count = [""] * len(self._conditions), len(self._conditions)
        for name, first, size in self._blocks():
            if size > count / 12:
                words[first + size // 2] = name
        for side in ("left", "bottom"):
            self.plot.getAxis(side).set_words(words)
        _keep_square(self)


class CorrelationMap(NotedMap):
    """Names are long, so the rows number them and the columns have only the numbers."""

    def _label(self) -> None:
        super()._label()
        down = self.plot.getAxis("left").words
        names = [f"{n} {name}" * bool(down[n - 1]) for n, name in enumerate(self._down.labels, 1)]
        self.plot.getAxis("left").set_words(names)
        self.plot.getAxis("bottom").set_words([name.partition(" ")[0] for name in names])


def _keep_square(view: HeatMap) -> None:
    plot = view.plot
    height = view.height() - view.ci.layout.getContentsMargins()[1] - 10
    height -= view.legend.maximumHeight()
    taken = plot.getAxis("left").maximumWidth() + 72
    spare = view.width() - 14 - taken - (height - plot.getAxis("bottom").maximumHeight())
    view.grid.setContentsMargins(max(spare / 2, 0), 0, max(spare / 2, 0), max(-spare, 0))
