"""A button that names what is ticked in the list that drops from it."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy

from syntrace.gui.widgets import menu_text, tooltip

_ARROW = 36  # pixels, with the margins


class _StayingMenu(QMenu):
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """It stays open, since several entries may be wanted."""
        if action := self.actionAt(event.position().toPoint()):
            action.trigger()
        else:
            super().mouseReleaseEvent(event)


class Ticks(QPushButton):
    changed = Signal()  # by the user

    def __init__(self, name: str, blank: str, tip: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMinimumSize(QSize(80, 0))
        self.setMenu(_StayingMenu(self))
        self._blank, self._tip = blank, tip
        self._entries: list[str] = []
        self.ticked: list[str] = []  # in the order in which they were ticked
        self._name_them()

    def offer(self, entries: Sequence[str], ticked: Iterable[str] | None = None) -> None:
        """Those that are ticked stay so, unless others are given or they are no longer offered."""
        self.ticked = [
            each for each in (self.ticked if ticked is None else ticked) if each in entries
        ]
        if list(entries) != self._entries:
            self._entries = list(entries)
            self.menu().clear()
            for entry in entries:
                action = self.menu().addAction(menu_text(entry))
                action.setCheckable(True)
                action.triggered.connect(lambda on, entry=entry: self._tick(entry, on))
        for entry, action in zip(entries, self.menu().actions(), strict=True):
            action.setChecked(entry in self.ticked)
        self.setEnabled(bool(entries))
        self._name_them()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._name_them()

    def _tick(self, entry: str, on: bool) -> None:
        others = [each for each in self.ticked if each != entry]
        self.ticked = [*others, entry] if on else others
        self._name_them()
        self.changed.emit()

    def _name_them(self) -> None:
        names, room = ", ".join(self.ticked), self.width() - _ARROW
        text = names or self._blank
        if len(self.ticked) > 1 and self.fontMetrics().horizontalAdvance(text) > room:
            text = f"{len(self.ticked)}: {text}"
        self.setText(
            menu_text(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room))
        )
        self.setToolTip(tooltip(f"{self._tip}\n{names}".strip()))
