"""A row for each recording, with a tick to include it and the user's groups and covariates."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QTableWidget, QTableWidgetItem

from syntrace.analysis.analyses.trials.participants import ticking, with_cells
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted
from syntrace.analysis.io.tables import Table, table_from_lines
from syntrace.analysis.stimuli.pasting import read_block
from syntrace.analysis.study.enrolment import ENROLMENT_COLUMNS, Enrolment
from syntrace.gui.row_table import PROBLEM_COLOURS
from syntrace.gui.session import Session
from syntrace.gui.widgets import Notice, style_table, tooltip

_FIXED = len(ENROLMENT_COLUMNS)  # the user's columns come after these, and are shown before them
_PLAIN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_WHERE = (
    "To paste values, click a cell in a column of your own. To paste a table, copy it with its "
    "headings and a column of the participants' names."
)


class ParticipantTable(QTableWidget):
    table_pasted = Signal(Table)

    def __init__(self, session: Session, notice: Notice) -> None:
        super().__init__(0, _FIXED)
        self._session, self._notice = session, notice
        self._enrolments: Sequence[Enrolment] = ()
        self._own: list[str] = []
        self.setHorizontalHeaderLabels(ENROLMENT_COLUMNS)
        style_table(self, ENROLMENT_COLUMNS, padding=8)
        self.itemChanged.connect(self._take)
        self.itemSelectionChanged.connect(self._announce)
        session.selection.participant.changed.connect(self._follow)

    def show_people(self, enrolments: Sequence[Enrolment]) -> None:
        """Cells are changed in place, so that one that is being typed in stays open."""
        self._enrolments, covariates = enrolments, self._session.study.covariates
        with QSignalBlocker(self):
            self._show_columns(list(covariates))
            self.setRowCount(len(enrolments))
            for row, each in enumerate(enrolments):
                own = (cells.get(each.recording.participant, "") for cells in covariates.values())
                for column, text in enumerate([*each.summary(), *own]):
                    self._show_cell(row, column, text, each)
        for column in {*range(self.columnCount())} - {_FIXED - 1}:
            self.resizeColumnToContents(column)
            if column >= _FIXED:
                self.setColumnWidth(column, max(self.columnWidth(column), 70))

    def selected(self) -> list[Enrolment]:
        rows = sorted({index.row() for index in self.selectedIndexes()})
        return [self._enrolments[row] for row in rows if row < len(self._enrolments)]

    def add_column(self, name: str) -> None:
        self.write("Add column", {name: {}})
        self.show_people(self._enrolments)
        if name in self._own:
            self.setFocus()
            self.setCurrentCell(0, _FIXED + self._own.index(name))

    def write(self, title: str, cells: Mapping[str, Mapping[str, str]]) -> None:
        try:
            self._session.edit(title, covariates=with_cells(self._session.study.covariates, cells))
        except InputError as error:
            self._notice.fail(str(error))

    def paste(self) -> None:
        try:
            block = read_block(QApplication.clipboard().text())
            if not any(map(any, block)):
                raise InputError(f"The clipboard holds no text. {_WHERE}")
            first = self.currentColumn() - _FIXED
            if first >= 0 and first + len(block[0]) <= len(self._own):
                self._paste_block(block, self._own[first:])
            elif len(block) > 1 and len(block[0]) > 1:
                lines = enumerate(block, 1)
                self.table_pasted.emit(table_from_lines("The clipboard", lines, "\t", header=True))
            else:
                raise InputError(_WHERE)
        except InputError as error:
            self._notice.fail(str(error))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.paste()
        elif event.matches(QKeySequence.StandardKey.Delete) and self.currentColumn() >= _FIXED:
            self._paste_block([[""]], [self._own[self.currentColumn() - _FIXED]], "Clear cells")
        else:
            super().keyPressEvent(event)

    def _paste_block(
        self, block: list[list[str]], columns: Sequence[str], title: str = "Paste"
    ) -> None:
        selected = self.selected() or [self._enrolments[self.currentRow()]]
        below = self._enrolments[self._enrolments.index(selected[0]) :]
        names = [
            *dict.fromkeys(e.recording.participant for e in (below if block[1:] else selected))
        ]
        if len(block) > len(names):  # a heading would move everyone's value down by one
            raise InputError(
                f"The clipboard has {counted(len(block), 'row')}, and there is room for "
                f"{len(names):,}. Copy the values without their heading."
            )
        rows = dict(zip(names, block if block[1:] else block * len(names), strict=False))
        cells = {
            column: {name: own[at] for name, own in rows.items()}
            for at, column in enumerate(columns[: len(block[0])])
        }
        self.write(title, cells)

    def _show_columns(self, own: list[str]) -> None:
        if own == self._own:
            return
        self._own, header = own, self.horizontalHeader()
        self.setColumnCount(_FIXED)
        self.setColumnCount(_FIXED + len(own))
        self.setHorizontalHeaderLabels([*ENROLMENT_COLUMNS, *own])
        for at in range(len(own)):
            header.moveSection(header.visualIndex(_FIXED + at), 1 + at)

    def _show_cell(self, row: int, column: int, text: str, each: Enrolment) -> None:
        if not (cell := self.item(row, column)):
            self.setItem(row, column, cell := QTableWidgetItem())
        cell.setText(text)
        if column >= _FIXED:
            cell.setFlags(_PLAIN | Qt.ItemFlag.ItemIsEditable)
            return
        cell.setFlags(_PLAIN if column else _PLAIN | Qt.ItemFlag.ItemIsUserCheckable)
        cell.setToolTip(
            tooltip(text if column else f"Untick {text} to leave out of every analysis")
        )
        if not column:
            cell.setCheckState(Qt.CheckState.Unchecked if each.left_out else Qt.CheckState.Checked)
        elif column == _FIXED - 1:
            warned = each.participant and each.participant.contents.warnings
            flagged = (each.at_fault or each.left_out or warned) and not each.admission.unticked
            for role, colour in PROBLEM_COLOURS.items():
                cell.setData(role, colour if flagged else None)

    def _take(self, cell: QTableWidgetItem) -> None:
        name, study = self._enrolments[cell.row()].recording.participant, self._session.study
        if cell.column() >= _FIXED:
            self.write("Edit cell", {self._own[cell.column() - _FIXED]: {name: cell.text()}})
        else:
            ticked = cell.checkState() == Qt.CheckState.Checked
            title = "Include participant" if ticked else "Leave participant out"
            self._session.edit(title, **ticking(study, self._enrolments, name, ticked))

    def _announce(self) -> None:
        names = [each.recording.participant for each in self.selected()]
        if (choice := self._session.selection.participant).value not in names:
            choice.set(next(iter(names), None))

    def _follow(self) -> None:
        name = self._session.selection.participant.value
        names = [each.recording.participant for each in self._enrolments]
        if name in names and all(each.recording.participant != name for each in self.selected()):
            self.selectRow(names.index(name))
