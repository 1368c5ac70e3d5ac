"""The spreadsheet: keys, clipboard, sorting, and the commands on rows and columns."""

from collections.abc import Callable

from PySide6.QtCore import QItemSelectionModel, QItemSelectionRange, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QShowEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QHeaderView,
    QMenu,
    QTableView,
    QWidget,
)

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.stimuli import editing, pasting
from syntrace.gui.copying import copy_cells
from syntrace.gui.dialogs import ask_name
from syntrace.gui.panels.stimuli.model import TICK, ItemModel
from syntrace.gui.panels.stimuli.pinned import PinnedColumns
from syntrace.gui.row_table import Index

Keys = QKeySequence.StandardKey
Command = tuple[str, Callable[[], object], bool]  # text, action, and whether it applies now

_WIDEST_SENTENCE, _WIDEST_OTHER = 560, 220
# On macOS, Qt calls the Control key Meta.
_CONTROL = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier


def fill_menu(menu: QMenu, *groups: list[Command]) -> None:
    menu.clear()
    for group in groups:
        menu.addSeparator()
        for text, action, enabled in group:
            menu.addAction(text, action).setEnabled(enabled)


def make_compact(view: QTableView) -> None:
    view.setWordWrap(False)
    view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 8)
    view.horizontalHeader().setResizeContentsPrecision(100)
    left = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
    view.horizontalHeader().setDefaultAlignment(left)


class Sheet(QTableView):
    import_wanted = Signal(object)  # a pasted Table whose columns need explaining

    def __init__(self, model: ItemModel) -> None:
        super().__init__()
        self.items = model
        self._copied: pasting.Block = []
        self.setModel(model)
        make_compact(self)
        self.setAccessibleName("Items")
        self.pinned = PinnedColumns(self)
        self.menu = QMenu(self)
        header = self.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setHighlightSections(False)
        header.sectionClicked.connect(self._sort)
        for part in (self, header, self.verticalHeader()):
            part.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._cell_menu)
        header.customContextMenuRequested.connect(self._column_menu)
        self.verticalHeader().customContextMenuRequested.connect(self._row_menu)
        model.modelReset.connect(self.show_sorting)
        self.show_sorting()

    def fit_columns(self) -> None:
        self.resizeColumnsToContents()
        for column in range(1, self.items.columnCount()):
            sentence = column - 1 == editing.SENTENCE
            least, most = (400, _WIDEST_SENTENCE) if sentence else (64, _WIDEST_OTHER)
            if self.items.measure_at(column - 1):  # its heading ends in its unit
                most = _WIDEST_SENTENCE
            self.setColumnWidth(column, max(least, min(most, self.columnWidth(column) + 8)))

    def go_to_last_column(self) -> None:
        self.updateGeometries()  # or it would scroll by the widths before `fit_columns`
        self.setCurrentIndex(self.currentIndex().siblingAtColumn(self.items.columnCount() - 1))

    def selected_rows(self) -> list[int]:
        """Rows of the table, in the order shown."""
        return self.items.table_rows(self._selected()[0])

    def copy(self) -> None:
        rows, columns = self.selected_rows(), self._selected()[1]
        cells = [[self.items.text(row, c) for c in columns] for row in rows]
        if cells and columns:
            copy_cells(cells)
            self._copied = cells

    def cut(self) -> None:
        self.copy()
        self._fill("Cut", "")

    def clear_cells(self) -> None:
        self._fill("Clear cells", "")

    def paste(self) -> None:
        text, model = QApplication.clipboard().text(), self.items
        if not text:
            return
        view_rows, columns = self._selected()
        top, left = min(view_rows, default=len(model.shown)), min(columns, default=0)
        rows = model.shown[top:]
        if name := model.measure_at(left):
            model.refused.emit(f'"{name}" is computed. Paste into a column of your own.')
            return
        try:
            block = pasting.read_block(text)
            foreign = None if rows else pasting.table_to_import(model.table, block, left)
        except InputError as error:
            model.refused.emit(str(error))
            return
        if foreign:
            self.import_wanted.emit(foreign)
        elif len(block) == len(block[0]) == 1 and len(self.selected_rows()) > 1:
            self._fill("Paste", block[0][0])
        else:
            own = block == self._copied
            model.edit("Paste", lambda table: pasting.paste(table, block, rows, left, own=own))

    def row_commands(self) -> list[Command]:
        rows, edit = self.selected_rows(), self.items.edit
        as_stored = not self.items.filter[0].strip() and self.items.sorting is None

        def insert() -> None:
            edit("Insert rows", editing.insert_rows, rows[0], len(rows), rows_stay=False)

        def remove() -> None:
            edit("Remove rows", editing.remove_rows, rows, rows_stay=False)

        def guess() -> None:
            edit("Guess roles", editing.guess_missing_roles, rows)

        return [
            ("Add an item", self._start_item, True),
            ("Insert rows above", insert, bool(rows) and as_stored),
            ("Remove the selected rows", remove, bool(rows)),
            ("Guess missing roles in the selected rows", guess, bool(rows)),
        ]

    def column_commands(self, columns: list[int] | None = None) -> list[Command]:
        columns = self._selected()[1] if columns is None else columns
        model = self.items
        own = [c for c in columns if editing.FIRST_USER_COLUMN <= c < len(model.table.columns)]
        measures = [name for name in map(model.measure_at, columns) if name]

        def add(name: str) -> None:
            if model.edit("Add column", editing.add_columns, {name: None}):
                self.setCurrentIndex(model.index(0, len(model.table.columns)))

        def rename() -> None:
            name = model.table.columns[own[0]]
            ask_name(self, "Rename column", lambda new: model.rename_column(own[0], new), name)

        def remove() -> None:
            model.edit("Remove columns", editing.remove_columns, own)

        adding: Command = ("Add a column…", lambda: ask_name(self, "Add a column", add), True)
        if measures and not own:
            removable = len(measures) == 1 and model.can_remove(measures[0])
            return [
                adding,
                ("Hide the measure", lambda: model.hide_measures(measures), True),
                ("Remove it from the study", lambda: model.remove_measure(measures[0]), removable),
            ]
        return [
            adding,
            ("Rename the column…", rename, len(own) == 1),
            ("Remove the columns" if len(own) > 1 else "Remove the column", remove, bool(own)),
        ]

    def tick_commands(self) -> list[Command]:
        selected, shown = self.selected_rows(), self.items.shown
        everything = range(len(self.items.table.items))

        def only(rows: list[int] | range) -> Callable[[], bool]:
            return lambda: self.items.edit("Choose items", editing.include_only, rows)

        return [
            ("Analyse all items", only(everything), bool(everything)),
            ("Analyse only those shown", only(shown), 0 < len(shown) < len(everything)),
            ("Tick the selected rows", lambda: self._tick(True), bool(selected)),
            ("Untick the selected rows", lambda: self._tick(False), bool(selected)),
        ]

    def scrollTo(
        self, index: Index, hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible
    ) -> None:
        """And out from under the pinned columns."""
        super().scrollTo(index, hint)
        under = self.pinned.covered - self.columnViewportPosition(index.column())
        if index.isValid() and self.pinned.covered and under > 0:
            bar = self.horizontalScrollBar()
            bar.setValue(bar.value() - under if index.column() > editing.SENTENCE + 1 else 0)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        # Qt scrolls to the cursor before the dock has its width, which would hide the ids.
        if self.currentIndex().column() <= editing.SENTENCE + 1:
            QTimer.singleShot(0, self, lambda: self.horizontalScrollBar().setValue(0))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        # The tick box swallows the click, and Space would then overwrite the cell left behind.
        if (index := self.indexAt(event.position().toPoint())).column() == TICK:
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        editing_cell = self.state() == QTableView.State.EditingState
        if event.matches(Keys.Copy):
            self.copy()
        elif event.matches(Keys.Cut):
            self.cut()
        elif event.matches(Keys.Paste):
            self.paste()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.clear_cells()
        elif event.key() == Qt.Key.Key_Space and self.currentIndex().column() == TICK:
            self._tick(not all(self.items.table.items[r].included for r in self.selected_rows()))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not editing_cell:
            self._step_down()
        elif event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab) and event.modifiers() & _CONTROL:
            # Tab alone goes from cell to cell, as in any spreadsheet.
            self.window().focusNextPrevChild(event.key() == Qt.Key.Key_Tab)
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:  # Enter was pressed
            self._step_down()

    def show_sorting(self) -> None:
        column, descending = self.items.sorting or (-1, False)
        order = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        for view in (self, self.pinned):
            view.horizontalHeader().setSortIndicator(column, order)

    def _sort(self, column: int) -> None:
        """Ascending, descending, then the table's own order again."""
        steps = {(column, False): (column, True), (column, True): None}
        self.items.sorting = steps.get(self.items.sorting or (-1, False), (column, False))
        self.items.arrange()
        self.show_sorting()

    def _ranges(self) -> list[QItemSelectionRange]:
        current, selection = self.currentIndex(), self.selectionModel().selection()
        if current.isValid() and current.column() == TICK and not selection.contains(current):
            return [QItemSelectionRange(current)]  # a click on a tick box selects nothing
        return [selection.at(index) for index in range(selection.count())]

    def _selected(self) -> tuple[list[int], list[int]]:
        """View rows and item columns, from ranges: a list of every index would be too slow."""
        ranges = self._ranges()
        rows = {row for part in ranges for row in range(part.top(), part.bottom() + 1)}
        columns = {c - 1 for part in ranges for c in range(part.left(), part.right() + 1) if c}
        return sorted(rows), sorted(columns)

    def _fill(self, title: str, text: str) -> None:
        changes: dict[int, dict[int, str]] = {}
        for part in self._ranges():
            columns = range(
                max(part.left(), 1) - 1, min(part.right(), len(self.items.table.columns))
            )
            cells = {at: pasting.as_typed(self.items.table, at, text) for at in columns}
            for row in self.items.table_rows(range(part.top(), part.bottom() + 1)):
                changes.setdefault(row, {}).update(cells)
        self.items.edit(title, editing.set_cells, changes)

    def _tick(self, ticked: bool) -> None:
        self.items.edit("Choose items", editing.include, self.selected_rows(), ticked)

    def _start_item(self) -> None:
        self.setCurrentIndex(self.items.index(len(self.items.shown), editing.SENTENCE + 1))
        self.edit(self.currentIndex())

    def _step_down(self) -> None:
        below = self.currentIndex().siblingAtRow(self.currentIndex().row() + 1)
        if below.isValid():
            self.setCurrentIndex(below)

    def _cell_menu(self, point: QPoint) -> None:
        some = bool(self.selected_rows())
        clipboard: list[Command] = [
            ("Cut", self.cut, some),
            ("Copy", self.copy, some),
            ("Paste", self.paste, True),
            ("Clear", self.clear_cells, some),
        ]
        fill_menu(self.menu, clipboard, self.row_commands(), self.tick_commands())
        self.menu.popup(self.viewport().mapToGlobal(point))

    def _column_menu(self, point: QPoint) -> None:
        header = self.horizontalHeader()
        fill_menu(self.menu, self.column_commands([header.logicalIndexAt(point) - 1]))
        self.menu.popup(header.mapToGlobal(point))

    def _row_menu(self, point: QPoint) -> None:
        header = self.verticalHeader()
        if (row := header.logicalIndexAt(point)) not in self._selected()[0]:
            self.selectRow(row)
        fill_menu(self.menu, self.row_commands(), self.tick_commands())
        self.menu.popup(header.mapToGlobal(point))
