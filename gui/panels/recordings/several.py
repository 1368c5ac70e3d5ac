"""Choosing one name or several, such as the columns of an id, with a box for each."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from syntrace.gui.panels.recordings.page import chooser, offer
from syntrace.gui.widgets import named

_MOST = 4


class Several(QWidget):
    chosen = Signal(object)  # a tuple of names

    def __init__(self, title: str, more: str, none: str = "") -> None:
        """`more` invites a further name. With `none`, the first box can be left so."""
        super().__init__()
        self._more, self._none = more, none
        self.boxes = [named(chooser(lambda _: self._report()), title) for _ in range(_MOST)]
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for box in self.boxes:
            layout.addWidget(box)

    def show_names(self, names: Sequence[str], chosen: Sequence[str]) -> None:
        known = bool(chosen) and chosen[0] in names and len(names) > 1
        for number, box in enumerate(self.boxes):
            blank = self._more if number else self._none
            options = {name: name for name in names if name not in chosen[:number]}
            current = chosen[number] if number < len(chosen) else ""
            offer(box, {"": blank, **options} if blank else options, current)
            box.setVisible(number == 0 or (known and number <= len(chosen)))

    def _report(self) -> None:
        names = [box.currentData() for box in self.boxes if not box.isHidden()]
        self.chosen.emit(tuple(dict.fromkeys(filter(None, names))) if names[0] else ())
