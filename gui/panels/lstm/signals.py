"""Choosing what to read from a unit."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox

from syntrace.analysis.analyses.lstm.views import SIGNAL_NAMES
from syntrace.analysis.models.lstm.activity import Signal
from syntrace.gui.widgets import combo, fill


def signal_list(signals: Sequence[Signal] = tuple(SIGNAL_NAMES)) -> QComboBox:
    box = combo(9)
    fill(box, [SIGNAL_NAMES[signal] for signal in signals], "Cell")
    return box


def chosen_signal(box: QComboBox) -> Signal:
    return next(signal for signal, name in SIGNAL_NAMES.items() if name == box.currentText())
