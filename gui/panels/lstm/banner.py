"""The banner that says which units are switched off."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from syntrace.analysis.models.language_model import unit_list
from syntrace.gui.widgets import Notice, button, row, stack


class UnitsOffBanner(QWidget):
    def __init__(self, switch_on: Callable[[], object]) -> None:
        super().__init__()
        self.text = Notice()
        self.switch_on = button("Switch on", switch_on, "Back to the intact network")
        stack(self, row(self.text, self.switch_on), margin=0)
        self.hide()

    def show_units(self, off: Sequence[int], *, ignored: bool) -> None:
        """`ignored` is for a panel that always shows the intact network."""
        self.setVisible(bool(off))
        which = f"Unit {off[0]} is" if len(off) == 1 else f"Units {unit_list(off, 4)} are"
        but = ", but this panel shows the intact network" if ignored else ""
        self.text.say(f"{which} switched off{but}." if off else "", "warning")
