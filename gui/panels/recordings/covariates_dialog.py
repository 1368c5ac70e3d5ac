"""Asks which rows of a table are the participants, and which of its columns to add."""

from PySide6.QtWidgets import QWidget

from syntrace.analysis.analyses.trials.participants import (
    Covariates,
    join_covariates,
    likely_filter,
    likely_key,
    with_cells,
)
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import Table
from syntrace.analysis.recordings.choices import Keep
from syntrace.analysis.recordings.pairing import kept_rows
from syntrace.gui.panels.recordings.controls import Form, TickList, chooser, offer, with_columns
from syntrace.gui.panels.recordings.keep_list import KeepList
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.widgets import Dialog, Notice, button, column, label, ok_or_cancel, row, stack


class CovariatesDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, table: Table) -> None:
        super().__init__(parent, "Add groups and covariates", 1000, 560)
        self._session, self._table = session, table
        self._names = session.study.participant_names
        self._keeps: tuple[Keep, ...] = ()
        self._cells: Covariates = {}
        form = Form()
        form.setFixedWidth(self.fontMetrics().averageCharWidth() * 30 + 150)
        self.key = form.add("Participant", chooser(self._choose_key), "The column that names them")
        self.keep = form.add("", KeepList(self._keep))
        form.add("", label("Columns to add"))
        self.columns = form.add("", TickList("Columns to add"))
        self.columns.itemChanged.connect(lambda _: self._preview())
        self.preview, self.summary, self.notice = RowTable(()), label(wrap=True), Notice()
        self.ok_button = button("Add columns", self._add)
        top = row(form, column(self.preview))
        bottom = row(self.summary, ok_or_cancel(self.ok_button, self.reject))
        stack(self, label(f"{table.name}: {len(table.rows):,} rows"), top, self.notice, bottom)
        session.opened.connect(self.reject)
        self._choose_key(likely_key(table, self._names))

    def _choose_key(self, key: str) -> None:
        offer(self.key, self._table.columns, key)
        if telling := likely_filter(self._table, key):
            offer(self.keep.column, [telling], telling)
        others = {name: name for name in self._table.columns if name != key}
        self.columns.show_values(others, others.keys() - {telling})
        self._keep(self._keeps)

    def _keep(self, keeps: tuple[Keep, ...]) -> None:
        self._keeps = keeps
        self.keep.show_table(self._table, keeps)
        self._preview()

    def _preview(self) -> None:
        table = self._table.only(kept_rows(self._table, self._keeps))
        key, columns = self.key.currentData(), self.columns.ticked()
        self._cells, told, problem = {}, "", "" if columns else "Tick at least one column to add."
        headings, rows = list(table.columns), [list(cells) for cells in table.rows]
        try:
            joined = join_covariates(self._names, table, key, columns)
            with_cells({}, joined.cells)
        except InputError as error:
            problem = str(error)
        else:
            self._cells, told, headings = joined.cells, joined.told, ["Participant", key, *columns]
            found = (joined.keys, *joined.cells.values())
            rows = [[name, *(own.get(name, "") for own in found)] for name in self._names]
        self.preview = with_columns(self.preview, headings)
        self.preview.show_rows(len(rows), rows.__getitem__)
        self.summary.setText(told)
        self.notice.say(problem, "warning")
        self.ok_button.setEnabled(not problem)

    def _add(self) -> None:
        covariates = with_cells(self._session.study.covariates, self._cells)
        self._session.edit("Add groups and covariates", covariates=covariates)
        self.accept()
