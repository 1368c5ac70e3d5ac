"""Ticking the values of a column whose rows are kept, as a spreadsheet's filter does."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy, QVBoxLayout, QWidget

from syntrace.analysis.io.tables import Table
from syntrace.analysis.recordings.choices import Keep
from syntrace.gui.panels.recordings.page import chooser, offer
from syntrace.gui.widgets import named, row, tool_button

_MOST_VALUES = 1000
_VALUE = Qt.ItemDataRole.UserRole


class KeepList(QWidget):
    changed = Signal(object)  # a tuple of Keep

    def __init__(self) -> None:
        super().__init__()
        self._table: Table | None = None
        self._keeps: dict[str, Keep] = {}
        self._shown: object = None
        self.column = named(chooser(lambda _: self._list()), "Column")
        self.values = named(QListWidget(), "Values to keep")
        self.values.setMinimumHeight(80)
        # It takes what room is left, rather than pushing the choices below it out of view.
        self.values.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.values.itemChanged.connect(lambda _: self._report())
        self.all, self.none = tool_button("All"), tool_button("None")
        self.all.clicked.connect(lambda: self._tick_all(Qt.CheckState.Checked))
        self.none.clicked.connect(lambda: self._tick_all(Qt.CheckState.Unchecked))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(top := row("Keep by", self.column, self.all, self.none))
        top.setStretch(1, 1)
        layout.addWidget(self.values)

    def show_table(self, table: Table, keeps: Sequence[Keep]) -> None:
        self._table, self._keeps = table, {keep.column: keep for keep in keeps}
        sizes = {name: len(set(table.texts(name))) for name in table.columns}
        names = [name for name in table.columns if sizes[name] <= _MOST_VALUES]
        telling = min(
            (n for n in names if sizes[n] > 1 and n != "onset"), key=sizes.__getitem__, default=None
        )
        wanted = (self.column.currentData(), *self._keeps, telling, *names)
        texts = {name: f"{name} (filtered)" if name in self._keeps else name for name in names}
        offer(self.column, texts, next((name for name in wanted if name in names), None))
        self._list()

    def _list(self) -> None:
        name, table = self.column.currentData(), self._table
        counts = Counter(table.texts(name) if table and name else ())
        self.values.blockSignals(True)
        if self._shown != counts:  # or the list would scroll back at every tick
            self._shown = counts
            self.values.clear()
            for value, count in sorted(counts.items(), key=lambda pair: (len(pair[0]), pair[0])):
                entry = QListWidgetItem(f"{value or '(blank)'}  ({count:,})", self.values)
                entry.setData(_VALUE, value)
        keep = self._keeps.get(name)
        for entry in self._entries():
            kept = keep is None or keep.keeps(entry.data(_VALUE))
            entry.setCheckState(Qt.CheckState.Checked if kept else Qt.CheckState.Unchecked)
        self.values.blockSignals(False)

    def _entries(self) -> list[QListWidgetItem]:
        return [self.values.item(number) for number in range(self.values.count())]

    def _tick_all(self, state: Qt.CheckState) -> None:
        self.values.blockSignals(True)
        for entry in self._entries():
            entry.setCheckState(state)
        self.values.blockSignals(False)
        self._report()

    def _report(self) -> None:
        name, entries = self.column.currentData(), self._entries()
        ticked = [e.data(_VALUE) for e in entries if e.checkState() == Qt.CheckState.Checked]
        self._keeps.pop(name, None)
        unticked = [e.data(_VALUE) for e in entries if e.checkState() != Qt.CheckState.Checked]
        if len(unticked) >= len(ticked):
            self._keeps[name] = Keep(column=name, values=tuple(ticked))
        elif unticked:  # most are wanted, and so are the items that only other files have
            self._keeps[name] = Keep(column=name, values=tuple(unticked), all_but=True)
        self.changed.emit(tuple(self._keeps.values()))
