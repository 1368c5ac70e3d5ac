"""The names of what can be read from a unit, in the order of the paper's figure."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox

from syntrace.analysis.lstm.activity import Signal
from syntrace.gui.widgets import combo, fill

SIGNAL_NAMES: dict[Signal, str] = {
    "candidate": "Candidate",
    "input": "Input gate",
    "forget": "Forget gate",
    "cell": "Cell",
    "output": "Output gate",
    "hidden": "Hidden",
}


def signal_list(signals: Sequence[Signal] = tuple(SIGNAL_NAMES)) -> QComboBox:
    box = combo(9)
    fill(box, [SIGNAL_NAMES[signal] for signal in signals], "Cell")
    return box


def chosen_signal(box: QComboBox) -> Signal:
    return next(signal for signal, name in SIGNAL_NAMES.items() if name == box.currentText())
