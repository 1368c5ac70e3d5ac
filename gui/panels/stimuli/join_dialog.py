"""Asks how the rows of a second table match the items, and which of its columns to add."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from syntrace.analysis.io.tables import Table
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.joining import JoinChoices, join, suggest_key
from syntrace.gui.panels.common.rules import FilterList, Rule, RuleList, choice
from syntrace.gui.panels.stimuli.table_dialog import Outcome, Source, TableDialog
from syntrace.gui.session import Session
from syntrace.gui.widgets import label, named


class JoinDialog(TableDialog):
    def __init__(self, parent: QWidget, session: Session, source: Source) -> None:
        super().__init__(parent, session, source, "Add columns from another table", "Add columns")
        self.show_table(source.table)

    def build_form(self, form: QFormLayout) -> None:
        key = suggest_key(self.session.items, self.table)
        self.keys = RuleList("Add a pair of columns", lambda: self._key_rule("", ""))
        self.keys.add(self._key_rule(*key))
        self.loose = QCheckBox("Ignore case and zeros: 001, 1 and 1.0 match")
        self.filters = FilterList(self.table)
        self.average = QCheckBox("Average the rows that match the same item")
        self.columns = named(QListWidget(), "Columns to add")
        for name in self.table.columns:
            state = Qt.CheckState.Unchecked if name == key[1] else Qt.CheckState.Checked
            QListWidgetItem(name, self.columns).setCheckState(state)
        self.prefix = QLineEdit(placeholderText="optional")

        form.addRow(label("A row belongs to an item when:"))
        form.addRow(self.keys)
        form.addRow(self.loose)
        form.addRow(label("Use only the rows where:"))
        form.addRow(self.filters)
        form.addRow(self.average)
        form.addRow(label("Columns to add:"))
        form.addRow(self.columns)
        form.addRow("Start their names with", self.prefix)
        for signal in (
            self.keys.changed,
            self.loose.toggled,
            self.filters.changed,
            self.average.toggled,
            self.columns.itemChanged,
            self.prefix.textChanged,
        ):
            signal.connect(self.update_preview)

    def plan(self) -> Callable[[], Outcome]:
        entries = [self.columns.item(index) for index in range(self.columns.count())]
        choices = JoinChoices(
            tuple((rule.texts()[0], rule.texts()[1]) for rule in self.keys.rules),
            tuple(entry.text() for entry in entries if entry.checkState() == Qt.CheckState.Checked),
            self.filters.filters(),
            self.prefix.text(),
            self.average.isChecked(),
            self.loose.isChecked(),
        )
        items, table = self.session.items, self.table
        return lambda: _outcome(items, table, choices)

    def _key_rule(self, ours: str, theirs: str) -> Rule:
        return Rule(
            ("the item’s", 0),
            (choice(self.session.items.columns, ours), 1),
            ("is the row’s", 0),
            (choice(self.table.columns, theirs), 1),
        )


def _outcome(items: ItemTable, table: Table, choices: JoinChoices) -> Outcome:
    joined = join(items, table, choices)
    names = dict.fromkeys(("id", *(name for name, _ in choices.keys), *joined.added, "sentence"))
    warning = ""
    if not joined.matched:
        warning = "No row matches an item. Check the pair of columns and the filters."
    elif not joined.added:
        warning = "Tick at least one column to add."
    return Outcome(
        None if warning else joined.table,
        joined.report,
        warning or "\n".join(joined.warnings),
        joined.table.items,
        [(name, joined.table.columns.index(name)) for name in names],
    )
