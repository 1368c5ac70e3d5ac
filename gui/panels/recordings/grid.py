"""Participants by items: what matched, what is missing and what was repeated."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QResizeEvent

from syntrace.analysis.core.wording import counted
from syntrace.analysis.plots.colours import BLUE, INK, ORANGE, YELLOW
from syntrace.analysis.recordings.matching import Match
from syntrace.gui.views.figure import Figure, Rows, in_view, new_plot
from syntrace.gui.views.legend import Key

STATES = {"one trial": "#cfe3f1", "repeated": BLUE, "missing": ORANGE, "left out": YELLOW}
STATES |= {"not read": INK, "in another list": "#f2f2f2"}


class MatchGrid(Figure):
    picked = Signal(int, str)  # the row, and the item's id

    def __init__(self) -> None:
        super().__init__()
        self.plot = new_plot(self.small_font)
        self.plot.invertY()
        self.plot.getAxis("bottom").name("Item")
        self.grid.addItem(self.plot, 0, 0)
        self.image = pg.ImageItem()
        self.plot.addItem(self.image)
        self.set_title("Trials of each item")
        self._names: Sequence[str] = ()
        self._items: Sequence[str] = ()
        self._matches: Sequence[Match | None] = ()

    def show_matches(
        self, names: Sequence[str], items: Sequence[str], matches: Sequence[Match | None]
    ) -> None:
        self._names, self._items, self._matches = names, items, matches
        self.show_nothing(not (names and items))
        if not (names and items):
            return
        order = {state: number for number, state in enumerate(STATES)}
        states = np.array([[order[_state(match, item)] for item in items] for match in matches])
        colours = np.array([pg.mkColor(colour).getRgb() for colour in STATES.values()], np.uint8)
        self.image.setImage(colours[states], levels=(0, 255))
        area = QRectF(-0.5, -0.5, len(items), len(names))
        self.image.setRect(area)
        self.plot.setRange(area, padding=0)
        self.legend.clear()
        for number, (state, colour) in enumerate(STATES.items()):
            if number < 3 or number in states:
                self.legend.add(state, Key(None, "s", colour))
        self._label()

    def table(self) -> tuple[Sequence[str], Rows]:
        return ["participant", "item", "trials", "state"], [
            [name, item, len(match.trials.get(item, ())) if match else "", _state(match, item)]
            for name, match in zip(self._names, self._matches, strict=True)
            for item in self._items
        ]

    def hover(self, position: QPointF) -> str:
        if (cell := self._cell(position)) is None:
            return ""
        match, item = self._matches[cell[0]], self._items[cell[1]]
        told = _state(match, item)
        if match and item in match.trials:
            told = counted(len(match.trials[item]), "trial")
        return (
            f"{self._names[cell[0]]}, item {item}: {match.lost.get(item, told) if match else told}"
        )

    def click(self, position: QPointF) -> None:
        if cell := self._cell(position):
            self.picked.emit(cell[0], self._items[cell[1]])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.__dict__.get("_names"):
            self._label()

    def _label(self) -> None:
        """As many names as there is room for."""
        metrics = self.fontMetrics()
        widest = max(map(metrics.horizontalAdvance, self._items[:200]), default=0) + 16
        for side, labels, each, room in (
            ("left", self._names, metrics.height() - 3, self.height() - 90),
            ("bottom", self._items, widest, self.width() - 120),
        ):
            step = int(each * len(labels) / max(room, 20)) + 1
            self.plot.getAxis(side).set_words(["" if n % step else t for n, t in enumerate(labels)])

    def _cell(self, position: QPointF) -> tuple[int, int] | None:
        if (point := in_view(self.plot, position)) is None:
            return None
        row, column = round(point.y()), round(point.x())
        inside = 0 <= row < len(self._names) and 0 <= column < len(self._items)
        return (row, column) if inside else None


def _state(match: Match | None, item: str) -> str:
    if match is None:
        return "not read"
    if item in match.trials:
        return "repeated" if len(match.trials[item]) > 1 else "one trial"
    if item in match.unshown:
        return "in another list"
    return "left out" if item in match.lost else "missing"
