"""The study's items as a Qt table: a tick column, the item columns, and a last row to type in."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVarTuple

from PySide6.QtCore import QAbstractTableModel, QObject, Qt, Signal

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.stimuli import editing
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.marks import newly_marked, take_marks
from syntrace.analysis.stimuli.ordering import matching_rows, sorted_rows
from syntrace.analysis.stimuli.pasting import as_typed
from syntrace.analysis.stimuli.problems import Problems
from syntrace.gui import tints
from syntrace.gui.row_table import PROBLEM_COLOURS, ROOT, Index, Role
from syntrace.gui.session import Session
from syntrace.gui.widgets import tooltip

Arguments = TypeVarTuple("Arguments")

TICK = 0  # the view's first column; item column c is view column c + 1

_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_TICK_FLAGS = _FLAGS | Qt.ItemFlag.ItemIsUserCheckable
_CELL_FLAGS = _FLAGS | Qt.ItemFlag.ItemIsEditable
_SERVED = {Role.DisplayRole, Role.EditRole, Role.CheckStateRole, Role.ToolTipRole}
_SERVED |= {Role.ForegroundRole, Role.BackgroundRole}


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
        self._rows_stay = False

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

    def show_table(self, table: ItemTable) -> None:
        if table is self.table:
            return
        filtered_by = self.filter[0]
        if table.columns != self.table.columns:
            self._follow_columns(table)
        if self._rows_stay and self.filter[0] == filtered_by:
            self._show(table, self.shown + list(range(len(self.table.items), len(table.items))))
        else:
            self._show(table, self._arranged(table))

    def arrange(self) -> None:
        """Apply `filter` and `sorting`."""
        self._show(self.table, self._arranged(self.table))

    def show_marks(self, problems: Problems, proposed: Mapping[str, str]) -> None:
        self.problems, self.proposed = problems, proposed
        self._repaint()

    def table_rows(self, view_rows: Iterable[int]) -> list[int]:
        return [self.shown[row] for row in view_rows if 0 <= row < len(self.shown)]

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.shown) + 1

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.columns) + 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.NoItemFlags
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
        column = index.column() - 1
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
        if not 0 <= section <= len(self.table.columns):
            return None
        name = "use" if section == TICK else self.table.columns[section - 1]
        if role == Role.ToolTipRole:
            if section == TICK:
                return tooltip("Ticked items are analysed.")
            measure = " holds numbers, so it can serve as a measure"
            return tooltip(
                f"{name}{measure if name in self.table.numeric_columns else ''}. Click to sort."
            )
        return name if role == Role.DisplayRole else None

    def _follow_columns(self, table: ItemTable) -> None:
        """Keep sorting and filtering by the same column; stop if it has gone."""

        def moved(column: int) -> int | None:
            name = self.table.columns[column]
            return table.columns.index(name) if name in table.columns else None

        if self.sorting and self.sorting[0] != TICK:
            column = moved(self.sorting[0] - 1)
            self.sorting = None if column is None else (column + 1, self.sorting[1])
        text, column = self.filter
        if column is not None:
            self.filter = ("", None) if moved(column) is None else (text, moved(column))

    def _arranged(self, table: ItemTable) -> list[int]:
        rows = matching_rows(table, *self.filter)
        if self.sorting is None:
            return rows
        column, descending = self.sorting
        if column == TICK:
            return sorted(rows, key=lambda row: table.items[row].included == descending)
        return sorted_rows(table, rows, column - 1, descending)

    def _show(self, table: ItemTable, shown: list[int]) -> None:
        # A reset would close the cell's editor and drop the selection, so avoid it if possible.
        old = len(self.shown)
        if table.columns != self.table.columns or shown[:old] != self.shown:
            self.beginResetModel()
            self.table, self.shown = table, shown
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
        last = self.index(len(self.shown), len(self.table.columns))
        self.dataChanged.emit(self.index(0, 0), last)
