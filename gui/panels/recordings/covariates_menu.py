"""The commands on the user's own columns of the table of participants."""

from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton

from syntrace.analysis.io.tables import Table, read_table
from syntrace.gui import dialogs
from syntrace.gui.panels.recordings.covariates_dialog import CovariatesDialog
from syntrace.gui.panels.recordings.participant_table import ParticipantTable
from syntrace.gui.session import Session
from syntrace.gui.widgets import Notice, menu_text, tooltip


class CovariatesButton(QPushButton):
    def __init__(self, session: Session, table: ParticipantTable, notice: Notice) -> None:
        super().__init__("Groups and covariates")
        self._session, self._table, self._notice = session, table, notice
        self.setToolTip(
            tooltip("Columns of your own about each participant, such as a group or age")
        )
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self._fill)
        self._fill()
        table.table_pasted.connect(self._join)

    def _fill(self) -> None:
        menu, title = self.menu(), "Add a column"
        menu.clear()
        menu.addAction(f"{title}…", lambda: dialogs.ask_name(self, title, self._table.add_column))
        menu.addAction("Add columns from a table…", self._choose)
        menu.addAction("Paste", self._table.paste)
        menu.addSeparator()
        for name in self._session.study.covariates:
            menu.addAction(menu_text(f"Remove “{name}”"), partial(self._remove, name))

    def _choose(self) -> None:
        if path := dialogs.open_file(self, "A table of participants", dialogs.TABLE_FILES):
            self._session.jobs.start(
                f"Reading {path.name}", lambda _: read_table(path), self._join, self._notice.fail
            )

    def _join(self, table: Table) -> None:
        CovariatesDialog(self, self._session, table).open()

    def _remove(self, name: str) -> None:
        kept = {own: cells for own, cells in self._session.study.covariates.items() if own != name}
        self._session.edit("Remove column", covariates=kept)
