"""Ticking the values of a column whose rows are kept, as a spreadsheet's filter does."""

from collections import Counter
from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QSizePolicy, QWidget

from syntrace.analysis.io.tables import Table
from syntrace.analysis.recordings.choices import Keep
from syntrace.gui.panels.recordings.controls import TickList, chooser, offer, stack
from syntrace.gui.widgets import named, row, tool_button

_MOST_VALUES = 1000


class KeepList(QWidget):
    def __init__(self, on_choice: Callable[[tuple[Keep, ...]], object]) -> None:
        super().__init__()
        self._on_choice = on_choice
        self._table: Table | None = None
        self._keeps: dict[str, Keep] = {}
        self._sizes: dict[str, int] = {}
        self._texts: dict[str, str] = {}  # of the column's values
        self.column = named(chooser(lambda _: self._list()), "Column")
        self.values = TickList("Values to keep")
        self.values.setMinimumHeight(80)
        # It takes what room is left, rather than pushing the choices below it out of view.
        self.values.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.values.itemChanged.connect(lambda _: self._keep(self.values.ticked()))
        self.all, self.none = tool_button("All"), tool_button("None")
        self.all.clicked.connect(lambda: self._keep(tuple(self._texts)))
        self.none.clicked.connect(lambda: self._keep(()))
        stack(self, top := row("Keep by", self.column, self.all, self.none), self.values)
        top.setStretch(1, 1)

    def show_table(self, table: Table, keeps: Sequence[Keep]) -> None:
        if table is not self._table:  # a trial table may have a million rows
            self._sizes = {name: len(set(table.texts(name))) for name in table.columns}
        self._table, self._keeps, sizes = table, {keep.column: keep for keep in keeps}, self._sizes
        names = [name for name in table.columns if sizes[name] <= _MOST_VALUES]
        varying = (name for name in names if sizes[name] > 1 and name != "onset")
        telling = min(varying, key=sizes.__getitem__, default=None)
        wanted = (self.column.currentData(), *self._keeps, telling, *names)
        texts = {name: f"{name} (filtered)" if name in self._keeps else name for name in names}
        offer(self.column, texts, next((name for name in wanted if name in names), None))
        self._list()

    def _list(self) -> None:
        name, table = self.column.currentData(), self._table
        counts = Counter(table.texts(name) if table and name else ())
        values = sorted(counts, key=lambda value: (len(value), value))
        self._texts = {value: f"{value or '(blank)'}  ({counts[value]:,})" for value in values}
        keep = self._keeps.get(name)
        self.values.show_values(self._texts, set(filter(keep.keeps, values) if keep else values))

    def _keep(self, ticked: tuple[str, ...]) -> None:
        self.values.show_values(self._texts, wanted := set(ticked))
        name = self.column.currentData()
        self._keeps.pop(name, None)
        unticked = tuple(value for value in self._texts if value not in wanted)
        if len(unticked) >= len(ticked):
            self._keeps[name] = Keep(column=name, values=ticked)
        elif unticked:  # most are wanted, and so are the items that only other files have
            self._keeps[name] = Keep(column=name, values=unticked, all_but=True)
        self._on_choice(tuple(self._keeps.values()))
