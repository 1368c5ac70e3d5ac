"""The first and the last lag of a response function."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from syntrace.analysis.analyses.response.model import Lags
from syntrace.gui.number_box import NumberBox
from syntrace.gui.widgets import named, row, stack

BACKWARD_LAGS = "The lags must end after they start."


class LagBoxes(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.start, self.end = named(NumberBox(0), "First lag"), named(NumberBox(0), "Last lag")
        for box in (self.start, self.end):
            box.setRange(-2000, 3000)
            box.setSuffix(" ms")
            box.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
            box.setToolTip("After a word's onset. They should cover the whole response")
            box.valueChanged.connect(lambda _: self.changed.emit())
        stack(self, row("Lags", self.start, "to", self.end), margin=0)
        self.choose(Lags())

    @property
    def chosen(self) -> Lags | None:
        start, end = self.start.value(), self.end.value()
        return Lags(start_ms=start, end_ms=end) if start < end else None

    def choose(self, lags: Lags) -> None:
        self.start.setValue(lags.start_ms)
        self.end.setValue(lags.end_ms)
