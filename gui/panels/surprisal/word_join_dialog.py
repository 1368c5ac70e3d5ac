"""Asks which columns of a table with a row for each word to add to the table of words."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFormLayout, QListWidget, QListWidgetItem, QWidget

from syntrace.analysis.analyses.words.joining import JoinedWords, WordJoin, join_words
from syntrace.analysis.io.tables import Table
from syntrace.gui.panels.common.rules import choice
from syntrace.gui.session import Session
from syntrace.gui.widgets import Dialog, Notice, button, label, named, ok_or_cancel, stack

_LANE = "matching words"


class WordJoinDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, table: Table, guess: WordJoin) -> None:
        super().__init__(parent, f"Add columns from {table.name}", 560, 520)
        self._session, self._table = session, table
        self.outcome: JoinedWords | None = None
        self.item, self.position, self.word = (
            choice(table.columns, name, none="(no column)")
            for name in (guess.id, guess.position, guess.word)
        )
        self.from_zero = QCheckBox("Positions count from 0")
        self.from_zero.setChecked(guess.first_position == 0)
        self.loose = QCheckBox("Ignore case and zeros in ids: 001, 1 and 1.0 match")
        self.average = QCheckBox("Average the rows of one word, such as several readers'")
        self.codes = QCheckBox("Keep values such as 999, which may be codes for a missing one")
        self.columns = named(QListWidget(), "Columns to add")
        for name in table.columns:
            state = Qt.CheckState.Checked if name in guess.columns else Qt.CheckState.Unchecked
            QListWidgetItem(name, self.columns).setCheckState(state)
        self.summary, self.notice = label(wrap=True), Notice()
        self.ok_button = button("Add columns", self.accept)
        form, ticks = QFormLayout(), (self.from_zero, self.loose, self.average, self.codes)
        form.addRow("The item's id is in", self.item)
        form.addRow("The word's position is in", self.position)
        form.addRow("The word itself is in", self.word)
        listing = (label("Columns to add:"), self.columns, self.summary, self.notice)
        stack(self, form, *ticks, *listing, ok_or_cancel(self.ok_button, self.reject))
        boxes = (box.currentIndexChanged for box in (self.item, self.position, self.word))
        for signal in (*boxes, *(tick.toggled for tick in ticks), self.columns.itemChanged):
            signal.connect(lambda _: self._match())
        session.opened.connect(self.reject)
        self.finished.connect(lambda _: session.jobs.drop(_LANE))
        self._match()

    def _match(self) -> None:
        entries = map(self.columns.item, range(self.columns.count()))
        choices = WordJoin(
            self.item.currentData(),
            self.position.currentData(),
            self.word.currentData(),
            tuple(each.text() for each in entries if each.checkState() == Qt.CheckState.Checked),
            first_position=int(not self.from_zero.isChecked()),
            average=self.average.isChecked(),
            loose=self.loose.isChecked(),
            keep_codes=self.codes.isChecked(),
        )
        study, table = self._session.study, self._table
        self.ok_button.setEnabled(False)
        self.summary.clear()
        self._session.jobs.start(
            "Matching the words",
            lambda _: join_words(study.items, study.own_words, table, choices),
            self._show,
            self.notice.fail,
            lane=_LANE,
        )

    def _show(self, outcome: JoinedWords) -> None:
        self.outcome = outcome
        self.summary.setText(outcome.report)
        self.notice.say("\n".join(outcome.warnings[:3]), "warning")
        self.ok_button.setEnabled(True)
