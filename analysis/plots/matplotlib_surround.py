"""What goes above and below a plot on paper: its letter, title and marks, and its legend.

Each knows its height before it is drawn, so that the figure grows to hold it. Sizes are in inches.
"""

import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from syntrace.analysis.plots.cortex.figure import SIMULATED_FILL
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.matplotlib_parts import line_look, text_scale
from syntrace.analysis.plots.names import wrapped

# With text of 8 points:
_EDGE, _LINE, _LETTER_ROOM, _MARK_ROOM = 0.04, 0.15, 0.2, 0.98
_LEAST_BESIDE_MARK = 3.0  # a title with less room goes under the mark
_KEY_LETTERS = 6  # the room that a legend's symbol takes


class Header:
    def __init__(self, plot: Plot, letter: str, titled: bool, simulated: bool, width: float):
        self._letter, self._simulated, self._width = letter, simulated, width
        self._bold = titled and not letter
        scale = self._scale = text_scale()
        self._indent = _EDGE + (_LETTER_ROOM * scale if letter else 0)
        room = width - self._indent - _EDGE
        self._under_mark = simulated and room < (_LEAST_BESIDE_MARK + _MARK_ROOM) * scale
        if simulated and not self._under_mark:
            room -= _MARK_ROOM * scale
        # A note such as "stale" or "circular" changes what the plot means, so it always stays.
        notes = ", ".join(note for note in plot.note.split(", ") if note != "simulated")
        text = plot.full_title if titled else notes and f"({notes})"
        letters = max(12, int(room / scale / (0.081 if self._bold else 0.064)))
        lines, most = textwrap.wrap(text, letters), 3 if letters > 60 else 5
        if len(lines) > most:
            lines = [*lines[: most - 1], f"…{text[1 - letters :]}"]  # its end holds the note
        self._lines = lines
        count = max(len(lines) + self._under_mark, bool(letter or simulated))
        self.height = _EDGE + (count * _LINE + 0.02) * scale if count else 0

    def draw(self, figure: Figure, left: float, top: float) -> None:
        top, scale = top - _EDGE, self._scale
        style: dict[str, Any] = {"transform": figure.dpi_scale_trans, "va": "top"}
        if self._letter:
            figure.text(left + _EDGE, top, self._letter, size=10 * scale, weight="bold", **style)
        if self._simulated:
            box = {"facecolor": SIMULATED_FILL, "edgecolor": "none", "pad": 1.5}
            right = left + self._width - 1.5 * _EDGE
            figure.text(right, top, "Simulated data", ha="right", size=7 * scale, bbox=box, **style)
        if self._lines:
            size, weight = (9, "bold") if self._bold else (8, "normal")
            drop = (_LINE + 0.02) * scale if self._under_mark else 0.01
            text = "\n".join(self._lines)
            figure.text(
                left + self._indent, top - drop, text, size=size * scale, weight=weight, **style
            )


class Footer:
    """The legend goes below the plot, where it hides no data."""

    def __init__(self, plot: Plot, width: float) -> None:
        entries, scale = plot.legend(on_paper=True), text_scale()
        self._width, letters = width, max(20, int(width / scale / 0.057))
        names = [wrapped(name, letters - _KEY_LETTERS) for name in entries]
        columns = max(len(names), 1)
        while columns > 1 and _legend_width(names, columns) > letters:
            columns -= 1
        # Matplotlib fills columns first, and the window's legend reads along its rows.
        order, styles = sorted(range(len(names)), key=lambda at: at % columns), [*entries.values()]
        self._names, self._styles = [names[at] for at in order], [styles[at] for at in order]
        self._columns = columns
        lines = max(sum(n.count("\n") + 1 for n in names[at::columns]) for at in range(columns))
        self.height = (0.135 * lines + 0.06) * scale if names else 0

    def draw(self, figure: Figure, left: float, top: float) -> None:
        if self._names:
            figure.legend(
                [Line2D([], [], **line_look(style)) for style in self._styles],
                self._names,
                loc="upper center",
                bbox_to_anchor=(left + self._width / 2, top),
                bbox_transform=figure.dpi_scale_trans,
                ncols=self._columns,
            )


def _legend_width(names: Sequence[str], columns: int) -> int:
    return sum(_KEY_LETTERS + max(map(len, names[first::columns])) for first in range(columns))
