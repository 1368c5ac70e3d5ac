"""The trigger channel with the events found on it, and the bits that count."""

from collections.abc import Callable, Collection, Sequence

import numpy as np
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from syntrace.analysis.plots.colours import BLUE, GREY, INK, ORANGE
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.recordings.formats.triggers import Triggers
from syntrace.gui.views.chart import Chart

_BITS, _PER_ROW = 32, 4
_MOST_CHANNELS, _MOST_STEPS = 3, 20_000


class BitMask(QWidget):
    def __init__(self, on_choice: Callable[[int | None], object]) -> None:
        """It reports a mask, or None for all bits."""
        super().__init__()
        self._on_choice = on_choice
        self.boxes = [QCheckBox(str(bit + 1)) for bit in range(_BITS)]
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        for bit, box in enumerate(self.boxes):
            box.setToolTip(f"Bit {bit + 1} adds {1 << bit:,} to a code. Untick it to ignore it")
            box.setAccessibleName(f"Bit {bit + 1}")
            box.clicked.connect(self._report)
            grid.addWidget(box, *divmod(bit, _PER_ROW))

    def show_mask(self, used: int, mask: int | None) -> None:
        """Offers the bits up to the highest that is `used`."""
        for bit, box in enumerate(self.boxes):
            box.setVisible(bit < used.bit_length())
            box.setChecked(mask is None or bool(mask >> bit & 1))

    def _report(self) -> None:
        shown = [box.isChecked() for box in self.boxes if not box.isHidden()]
        # Higher bits, which others' files may use, go as the highest here does.
        ticks = shown + shown[-1:] * (_BITS - len(shown))
        mask = sum(ticked << bit for bit, ticked in enumerate(ticks))
        self._on_choice(mask if mask and not all(shown) else None)


def draw_triggers(
    chart: Chart, found: Sequence[Triggers], rate: float, length: int, kept: Collection[int]
) -> None:
    """`kept` are the samples of the events that start a trial."""
    shown = sorted(found, key=lambda own: -len(own.events))[:_MOST_CHANNELS]
    plot = Plot(f"Triggers on {', '.join(own.channel for own in shown)}")
    for number, own in enumerate(shown):
        axes = plot.axes("Time (s)", own.channel if shown[1:] else "Code", at=(number, 0))
        edges = np.append(own.steps, length)[: _MOST_STEPS + 1].repeat(2)[1:-1] / rate
        axes.line("channel", edges, own.levels[:_MOST_STEPS].repeat(2), GREY, width=1)
        events = own.events[own.events < _MOST_STEPS]
        wanted = np.isin(own.steps[events], list(kept))
        kinds = ("kept events", events[wanted], BLUE), ("other events", events[~wanted], INK)
        for name, which, colour in kinds:
            axes.points(name, own.steps[which] / rate, own.levels[which], colour, size=5)
        axes.points("pauses", own.restarts / rate, 0 * own.restarts, ORANGE, symbol="t1", size=9)
    chart.show_plot(plot)
