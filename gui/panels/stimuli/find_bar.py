"""The bar that finds and replaces text in the rows that the sheet shows."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from syntrace.analysis.core.wording import counted
from syntrace.analysis.stimuli.editing import SENTENCE
from syntrace.analysis.stimuli.replacing import Cell, Replacement, Search, replace_in
from syntrace.gui.jobs import Jobs
from syntrace.gui.panels.stimuli.requests import compute
from syntrace.gui.panels.stimuli.sheet import Sheet
from syntrace.gui.widgets import Notice, button, combo, fill, label, named, row, stack

_ANY = "in any column"


class FindBar(QWidget):
    def __init__(self, sheet: Sheet, jobs: Jobs) -> None:
        super().__init__()
        self._sheet, self._model, self._jobs = sheet, sheet.items, jobs
        self._found: list[Cell] = []
        self._told_of = self._model.table  # the outcome holds only for this one
        self.text = QLineEdit(placeholderText="Find")
        self.new = QLineEdit(placeholderText="Replace with")
        for editor in (self.text, self.new):
            editor.setFixedWidth(220)
        self.column = named(combo(11), "Column to search")
        self.match_case, self.whole_words = QCheckBox("Match case"), QCheckBox("Whole words")
        self.next = button("Next", self._go_on, "Go to the next cell that matches (Enter)")
        self.one = button("Replace", self._replace_one, "In the current cell, then go to the next")
        self.all = button(
            "Replace all", lambda: self._replace(self._found), "In the rows shown, as one undo step"
        )
        self.done = button("Close", self.leave)
        self.count, self.outcome = label(), Notice()
        options = (self.column, self.match_case, self.whole_words)
        finding = row(self.text, self.next, *options, None, self.done)
        replacing = row(self.new, self.one, self.all, self.count, None)
        stack(self, finding, replacing, self.outcome, margin=0, spacing=4)
        self.text.returnPressed.connect(self._go_on)
        asking = (self.column.activated, self.match_case.toggled, self.whole_words.toggled)
        for signal in (self.text.textChanged, *asking, self._model.dataChanged):
            signal.connect(lambda *_: self._search())
        self.hide()

    def start(self) -> None:
        self.show()
        self._search()
        self.text.setFocus()
        self.text.selectAll()

    def leave(self) -> None:
        if self.isAncestorOf(self.window().focusWidget() or self.window()):
            self._sheet.setFocus()
        self.outcome.say("")
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.leave()
        else:
            super().keyPressEvent(event)

    @property
    def _wanted(self) -> Search:
        return Search(self.text.text(), self.match_case.isChecked(), self.whole_words.isChecked())

    def _search(self) -> None:
        if self.isHidden():
            return
        table, rows, search = self._model.table, list(self._model.shown), self._wanted
        if table is not self._told_of:
            self.outcome.say("")
        names, chosen = [f"in {name}" for name in table.columns], self.column.currentText()
        with QSignalBlocker(self.column):
            fill(
                self.column, [_ANY, *names], chosen if chosen in (_ANY, *names) else names[SENTENCE]
            )
        at = self.column.currentIndex()
        columns = [at - 1] if at else range(len(names))
        self._show_found(None)
        compute(
            self._jobs,
            "stimuli search",
            len(rows) * len(columns),
            lambda: search.cells(table, rows, columns),
            self._show_found,
        )

    def _show_found(self, found: list[Cell] | None) -> None:
        """None while a large table is searched. The buttons stay, or they would lose the keys."""
        self._found = found or []
        if found is None or not self.text.text():
            self.count.clear()
            return
        filtered = len(self._model.shown) < len(self._model.table.items)
        where = " of the rows shown" if filtered else ""
        self.count.setText(f"Found in {counted(len(found), 'cell')}{where}.")

    def _current(self) -> Cell | None:
        index = self._sheet.currentIndex()
        rows = self._model.table_rows([index.row()])
        return (rows[0], index.column() - 1) if rows else None

    def _go_on(self) -> None:
        if self._found:
            view_rows = {own: at for at, own in enumerate(self._model.shown)}
            places = [(view_rows[own], column + 1) for own, column in self._found]
            now = self._sheet.currentIndex().row(), self._sheet.currentIndex().column()
            place = next((each for each in places if each > now), places[0])
            self._sheet.setCurrentIndex(self._model.index(*place))

    def _replace_one(self) -> None:
        """A cell is replaced only once the user has been shown it."""
        if (cell := self._current()) and cell in self._found:
            self._replace([cell])
        self._go_on()

    def _replace(self, cells: list[Cell]) -> None:
        table, search, new = self._model.table, self._wanted, self.new.text()

        def apply(made: Replacement) -> None:
            if self._model.table is not table:
                self.outcome.fail("The table was edited meanwhile, so nothing was replaced.")
                return
            self._model.edit("Replace", lambda _: made.table, remark=False)
            self._told_of = self._model.table
            done = (
                f"Replaced in {counted(made.cells, 'cell')}." if made.cells else "Nothing changed."
            )
            self.outcome.say(
                f"{done} {made.warning}".strip(), "warning" if made.warning else "info"
            )

        # A sentence takes about as long as twenty plain cells.
        work = 20 * len(cells)
        compute(
            self._jobs,
            "stimuli replace",
            work,
            lambda: replace_in(table, cells, search, new),
            apply,
        )
