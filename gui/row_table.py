"""A read-only table that makes each row's cells only when they are seen."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from syntrace.gui import tints
from syntrace.gui.widgets import style_table, tooltip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
PROBLEM_COLOURS: dict[int, QColor] = {Role.BackgroundRole: QColor(tints.PROBLEM)}
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_NUMBER = re.compile(r"([<>] )?[-−+]?\d[\d,.]*(e[-−+]?\d+)?%?( [(\[][-−+\d][-−+\d.,eto ]*[)\]])?")
_ROWS_JUDGED = 50


class _Rows(QAbstractTableModel):
    def __init__(self, table: "RowTable", columns: Sequence[str]) -> None:
        super().__init__(table)
        self.columns, self.count = columns, 0
        self.cells: Callable[[int], Sequence[str]] = lambda row: ()
        self.problem: Callable[[int], str] = lambda row: ""
        self.detail: Callable[[int], str] = lambda row: ""
        self.numeric: set[int] = set()  # columns

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if side != Qt.Orientation.Horizontal:
            return None
        if role == Role.TextAlignmentRole and section in self.numeric:
            return RIGHT
        return self.columns[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row = index.row()
        if role == Role.DisplayRole:
            return self.cells(row)[index.column()]
        if role == Role.TextAlignmentRole:
            return RIGHT if index.column() in self.numeric else None
        if role == Role.ToolTipRole:
            said = ". ".join(filter(None, (self.problem(row), self.detail(row))))
            return tooltip(said or self.cells(row)[index.column()])
        return PROBLEM_COLOURS[role] if role in PROBLEM_COLOURS and self.problem(row) else None


class RowTable(QTableView):
    chosen = Signal(int)  # by the user

    def __init__(self, columns: Sequence[str]) -> None:
        super().__init__()
        self._rows = _Rows(self, columns)
        self._following = False
        self.setModel(self._rows)
        style_table(self, columns, padding=6)
        self.horizontalHeader().setDefaultSectionSize(40)
        self.horizontalHeader().setResizeContentsPrecision(_ROWS_JUDGED)
        self.selectionModel().currentRowChanged.connect(self._choose)

    def set_columns(self, columns: Sequence[str]) -> None:
        """It is then empty until `show_rows`, unless they are the same as before."""
        if list(columns) != list(self._rows.columns):
            self._rows.beginResetModel()
            self._rows.columns, self._rows.count = columns, 0
            self._rows.endResetModel()
            self.setAccessibleName(f"Table: {', '.join(columns)}")

    def show_rows(
        self,
        count: int,
        cells: Callable[[int], Sequence[str]],
        problem: Callable[[int], str] = lambda row: "",
        detail: Callable[[int], str] = lambda row: "",
    ) -> None:
        """With as many rows as before, the selection and the scrolling stay.

        A row's `problem` tints it. That and its `detail` are its tooltip.
        """
        rows, resized = self._rows, count != self._rows.count
        if resized:
            rows.beginResetModel()
        rows.count, rows.cells, rows.problem, rows.detail = count, cells, problem, detail
        rows.numeric = _numeric_columns([cells(row) for row in range(min(count, _ROWS_JUDGED))])
        if resized:
            rows.endResetModel()
        # Stretched, a last column of numbers would stand far from the rest of its row.
        self.horizontalHeader().setStretchLastSection(len(rows.columns) - 1 not in rows.numeric)
        self.horizontalHeader().viewport().update()
        self.viewport().update()
        for column in range(len(rows.columns)):
            self.resizeColumnToContents(column)

    def follow_row(self, row: int | None) -> None:
        self._following = True
        if row is None:
            self.selectionModel().clear()
        elif row != self.currentIndex().row():
            self.selectRow(row)
        self._following = False

    def selected_rows(self) -> set[int]:
        spans = self.selectionModel().selection()
        return {
            row
            for n in range(spans.count())
            for row in range(spans.at(n).top(), spans.at(n).bottom() + 1)
        }

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid() and not self._following:
            self.chosen.emit(index.row())


def _numeric_columns(rows: Sequence[Sequence[str]]) -> set[int]:
    """Those that hold only numbers, each perhaps with its interval, and blanks."""
    filled = ([cell for cell in column if cell] for column in zip(*rows, strict=False))
    return {
        at for at, own in enumerate(filled) if own and all(_NUMBER.fullmatch(str(c)) for c in own)
    }
