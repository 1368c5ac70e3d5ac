"""The study's items as a Qt table: a tick column, the item columns, and a last row to type in."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVarTuple

from PySide6.QtCore import QAbstractTableModel, QObject, Qt, Signal

from syntrace.analysis.analyses.balance.numbers import ItemNumbers, title_of
from syntrace.analysis.analyses.balance.table import Numbers
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import short
from syntrace.analysis.io.numerals import number_text
from syntrace.analysis.stimuli import editing
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.marks import newly_marked, take_marks
from syntrace.analysis.stimuli.ordering import matching_rows, sorted_by_number, sorted_rows
from syntrace.analysis.stimuli.pasting import as_typed
from syntrace.analysis.stimuli.problems import Problems
from syntrace.gui import tints
from syntrace.gui.row_table import PROBLEM_COLOURS, RIGHT, ROOT, Index, Role
from syntrace.gui.session import Session
from syntrace.gui.widgets import tooltip

Arguments = TypeVarTuple("Arguments")

TICK = 0  # the view's first column; item column c is view column c + 1

_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_TICK_FLAGS = _FLAGS | Qt.ItemFlag.ItemIsUserCheckable
_CELL_FLAGS = _FLAGS | Qt.ItemFlag.ItemIsEditable
_SERVED = {Role.DisplayRole, Role.EditRole, Role.CheckStateRole, Role.ToolTipRole}
_SERVED |= {Role.ForegroundRole, Role.BackgroundRole, Role.TextAlignmentRole}


class ItemModel(QAbstractTableModel):
    """Sorting and filtering only change `shown`, so they never touch the study."""

    refused = Signal(str)
    edited = Signal(str)  # with a remark for the user, or none
    marks_taken = Signal(list)  # from these rows

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.table = ItemTable()
        self.shown: list[int] = []  # the table's row for each row of the view
        self.problems: Problems = {}
        self.proposed: Mapping[str, str] = {}  # by id, the sets in use that are not written down
        self.filter: tuple[str, int | None] = ("", None)
        self.sorting: tuple[int, bool] | None = None  # view column, and whether descending
        self.measures: tuple[str, ...] = ()  # read-only columns after the table's own
        self.numbers: Numbers | None = {}  # theirs; None while they are computed
        self.titled: Numbers | None = {}  # the same, by their headings
        self._notes: Mapping[str, Sequence[str]] = {}
        self._fractional: set[str] = set()  # the measures that are not all whole numbers
        self._rows_stay = self._sort_waits = False

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.table.columns, *self.measures)

    def measure_at(self, column: int) -> str | None:
        return (
            self.columns[column] if len(self.table.columns) <= column < len(self.columns) else None
        )

    def text(self, row: int, column: int) -> str:
        """With all of a measure's digits."""
        if (name := self.measure_at(column)) is None:
            return self.table.items[row].cells[column]
        return number_text(self._number(row, name))

    def show_numbers(self, found: ItemNumbers | None) -> None:
        if (numbers := found.values if found else None) is not self.numbers:
            self.numbers, self._notes = numbers, found.notes if found else {}
            self.titled = found.titled if found else None
            self._fractional = {
                name
                for name, own in (numbers or {}).items()
                if any(n % 1 > 0 for n in own.values())
            }
            if numbers is not None and self._sort_waits:
                self.arrange()
            self._repaint()

    def hide_measures(self, names: Collection[str]) -> None:
        shown = [name for name in self.measures if name not in names]
        self._session.edit("Hide measure", sheet_measures=shown)

    def remove_measure(self, name: str) -> None:
        self._session.edit("Remove measure", **self._session.study.removal_of(name))

    def can_remove(self, name: str) -> bool:
        study = self._session.study
        return name in study.measure_names and name not in study.constraint_names

    def rename_column(self, column: int, name: str) -> None:
        """Its tests follow it, in the same undoable edit."""
        try:
            table = editing.rename_column(self.table, column, name)
        except InputError as error:
            self.refused.emit(str(error))
            return
        follow = self._session.study.renaming_of(self.table.columns[column], table.columns[column])
        self._session.edit("Rename column", items=table, **follow)

    def edit(
        self,
        title: str,
        change: Callable[[ItemTable, *Arguments], ItemTable],
        *arguments: *Arguments,
        rows_stay: bool = True,
        remark: bool = True,
    ) -> bool:
        """One undoable edit. As in a spreadsheet, edited rows do not jump away or vanish."""
        before = self.table
        try:
            after = change(before, *arguments)
        except InputError as error:
            self.refused.emit(str(error))
            return False
        if after != before:
            self._rows_stay = rows_stay
            try:
                self._session.edit(title, items=after)
            finally:
                self._rows_stay = False
        self.edited.emit(editing.remark_on_edit(before, after) if rows_stay and remark else "")
        # A step of its own, so that Undo gives the text back as it was typed.
        if rows_stay and (rows := newly_marked(before, after)):
            self.edit("Take marks", take_marks, rows, remark=False)
            self.marks_taken.emit(rows)
        return True

    def show_table(self, table: ItemTable, measures: tuple[str, ...]) -> None:
        if table is self.table and measures == self.measures:
            return
        filtered_by = self.filter[0]
        if (columns := (*table.columns, *measures)) != self.columns:
            self._follow_columns(columns)
        if self._rows_stay and self.filter[0] == filtered_by:
            shown = self.shown + list(range(len(self.table.items), len(table.items)))
        else:
            shown = self._arranged(table, measures)
        self._show(table, measures, shown)

    def arrange(self) -> None:
        """Apply `filter` and `sorting`."""
        self._show(self.table, self.measures, self._arranged(self.table, self.measures))

    def show_marks(self, problems: Problems, proposed: Mapping[str, str]) -> None:
        self.problems, self.proposed = problems, proposed
        self._repaint()

    def table_rows(self, view_rows: Iterable[int]) -> list[int]:
        return [self.shown[row] for row in view_rows if 0 <= row < len(self.shown)]

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.shown) + 1

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns) + 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.NoItemFlags
        if self.measure_at(index.column() - 1):
            return _FLAGS
        return _TICK_FLAGS if index.column() == TICK else _CELL_FLAGS

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _SERVED or not index.isValid():
            return None
        column = index.column() - 1
        if index.row() >= len(self.shown):
            hints: dict[int, object] = {
                Role.DisplayRole: "Type or paste a sentence here",
                Role.ForegroundRole: tints.faint_text(),
            }
            return hints.get(role) if column == editing.SENTENCE else None
        row = self.shown[index.row()]
        item = self.table.items[row]
        if index.column() == TICK:
            state = Qt.CheckState.Checked if item.included else Qt.CheckState.Unchecked
            return state if role == Role.CheckStateRole else None
        if name := self.measure_at(column):
            return self._measure_data(row, name).get(role)
        text, problem = item.cells[column], self.problems.get((row, column))
        if column == editing.SET and item.included and item.id in self.proposed:
            label = self.proposed[item.id]
            shown: dict[int, object] = {
                Role.DisplayRole: f"{text} ({label})" if text else label,
                Role.EditRole: text,
                Role.ForegroundRole: tints.faint_text(),
                Role.ToolTipRole: tooltip(f"Proposed from the words that it shares: {label}"),
            }
            return shown.get(role)
        if role in (Role.DisplayRole, Role.EditRole):
            return text
        if role == Role.ToolTipRole:
            return tooltip(problem or (text[:1000] if len(text) > 12 else ""))
        if problem:
            return PROBLEM_COLOURS.get(role)
        return tints.faint_text() if role == Role.ForegroundRole and not item.included else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        rows = self.table_rows([index.row()])
        if role == Role.CheckStateRole and rows:
            ticked = Qt.CheckState(value) == Qt.CheckState.Checked
            return self.edit("Choose items", editing.include, rows, ticked)
        if role != Role.EditRole or index.column() == TICK or not (rows or value.strip()):
            return False
        if self.measure_at(column := index.column() - 1):
            return False
        text = as_typed(self.table, column, value)
        changes = {rows[0] if rows else len(self.table.items): {column: text}}
        return self.edit("Edit cell" if rows else "Add item", editing.set_cells, changes)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            if role != Role.DisplayRole:
                return None
            return str(self.shown[section] + 1) if section < len(self.shown) else "+"
        if not 0 <= section <= len(self.columns):
            return None
        name = "use" if section == TICK else self.columns[section - 1]
        if role == Role.ToolTipRole:
            if section == TICK:
                return tooltip("Ticked items are analysed.")
            if self.measure_at(section - 1):
                return tooltip(f"{name} is computed for the ticked items. Click to sort.")
            measure = " holds numbers, so it can serve as a measure"
            return tooltip(
                f"{name}{measure if name in self.table.numeric_columns else ''}. Click to sort."
            )
        if role == Role.TextAlignmentRole and self.measure_at(section - 1):
            return RIGHT
        if role != Role.DisplayRole:
            return None
        return title_of(self._session.study, name) if self.measure_at(section - 1) else name

    def _number(self, row: int, measure: str) -> float:
        item, numbers = self.table.items[row], (self.numbers or {}).get(measure, {})
        return numbers.get(item.id, math.nan) if item.included else math.nan

    def _measure_data(self, row: int, measure: str) -> dict[int, object]:
        if self.numbers is None:
            return {Role.DisplayRole: "…"}
        number = self._number(row, measure)
        decimals = 3 if measure in self._fractional else 0
        text = "" if math.isnan(number) else f"{number:z.{decimals}f}"
        return {
            Role.DisplayRole: short(number) if 0 < abs(number) < 0.01 else text,
            Role.TextAlignmentRole: RIGHT,
            Role.ToolTipRole: tooltip(number_text(number) or self._why_blank(row, measure)),
        }

    def _why_blank(self, row: int, measure: str) -> str:
        if not self.table.items[row].included:
            return "Only ticked items are computed."
        notes = " ".join(self._notes.get(measure, ()))
        return f"The item lacks that region, or a word of it has no value. {notes}"[:1000]

    def _follow_columns(self, columns: tuple[str, ...]) -> None:
        """Keep sorting and filtering by the same column; stop if it has gone."""

        def moved(column: int) -> int | None:
            name = self.columns[column]
            return columns.index(name) if name in columns else None

        if self.sorting and self.sorting[0] != TICK:
            column = moved(self.sorting[0] - 1)
            self.sorting = None if column is None else (column + 1, self.sorting[1])
        text, column = self.filter
        if column is not None:
            self.filter = ("", None) if moved(column) is None else (text, moved(column))

    def _arranged(self, table: ItemTable, measures: tuple[str, ...]) -> list[int]:
        rows, self._sort_waits = matching_rows(table, *self.filter), False
        if self.sorting is None:
            return rows
        column, descending = self.sorting
        if column == TICK:
            return sorted(rows, key=lambda row: table.items[row].included == descending)
        if (at := column - 1 - len(table.columns)) >= 0:
            self._sort_waits = self.numbers is None
            numbers = (self.numbers or {}).get(measures[at], {})
            return sorted_by_number(table, rows, numbers, descending)
        return sorted_rows(table, rows, column - 1, descending)

    def _show(self, table: ItemTable, measures: tuple[str, ...], shown: list[int]) -> None:
        # A reset would close the cell's editor and drop the selection, so avoid it if possible.
        old = len(self.shown)
        if (*table.columns, *measures) != self.columns or shown[:old] != self.shown:
            self.beginResetModel()
            self.table, self.measures, self.shown = table, measures, shown
            self.endResetModel()
        elif len(shown) > old:
            # The row that was typed in becomes an item, and the new last row comes below it.
            self.beginInsertRows(ROOT, old + 1, len(shown))
            self.table, self.shown = table, shown
            self.endInsertRows()
            self.headerDataChanged.emit(Qt.Orientation.Vertical, old, old)
        self.table = table
        self._repaint()

    def _repaint(self) -> None:
        last = self.index(len(self.shown), len(self.columns))
        self.dataChanged.emit(self.index(0, 0), last)
