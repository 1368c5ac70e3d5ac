"""Participants by items: what matched, what is missing and what was repeated."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF

from syntrace.analysis.core.wording import counted
from syntrace.analysis.plots.colours import BLUE, INK, ORANGE, YELLOW
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side
from syntrace.analysis.plots.marks import Style
from syntrace.analysis.recordings.matching import Match
from syntrace.gui.views.chart import Chart, in_view

STATES = {"one trial": "#cfe3f1", "repeated": BLUE, "missing": ORANGE, "left out": YELLOW}
STATES |= {"not read": INK, "in another list": "#f2f2f2"}


class MatchGrid(Chart):
    def __init__(self) -> None:
        super().__init__()
        self.items_shown: Sequence[str] = ()
        self._people: Sequence[tuple[str, Match | None]] = ()

    def show_matches(
        self, names: Sequence[str], items: Sequence[str], matches: Sequence[Match | None]
    ) -> None:
        self.items_shown, self._people = items, list(zip(names, matches, strict=True))
        self.show_nothing(not (names and items))
        if not (names and items):
            return
        rows = [
            [name, item, match.items[item] if match else "", _state(match, item)]
            for name, match in self._people
            for item in items
        ]
        plot = Plot(
            "Trials of each item", numbers=(["participant", "item", "trials", "state"], rows)
        )
        states = np.array([[*STATES].index(str(row[3])) for row in rows]).reshape(len(names), -1)
        sides, limits = (Side("Item", items), Side("", names)), (0, len(STATES) - 1)
        plot.heat(states, *sides, "State", limits, palette=[*STATES.values()], bar=False)
        by_word = any(match and match.by_word for match in matches)
        for number, (state, colour) in enumerate(STATES.items()):
            if number < 3 or number in states:
                told = "one trial a word" if by_word and not number else state
                plot.explained[told] = Style(colour, symbol="s")
        self.show_plot(plot)

    def hover(self, position: QPointF) -> str:
        point = in_view(self.views[0].item, position) if self.views else None
        row, column = (-1, -1) if point is None else (round(point.y()), round(point.x()))
        if not (0 <= row < len(self._people) and 0 <= column < len(self.items_shown)):
            return ""
        (name, match), item = self._people[row], self.items_shown[column]
        told = _state(match, item)
        if match and item in match.items:
            told = counted(match.items[item], "trial")
        return f"{name}, item {item}: {match.lost_items.get(item, told) if match else told}"


def _state(match: Match | None, item: str) -> str:
    if match is None:
        return "not read"
    if item in match.items:
        return "repeated" if item in match.repeated_items else "one trial"
    if item in match.unshown:
        return "in another list"
    return "left out" if item in match.lost_items else "missing"
