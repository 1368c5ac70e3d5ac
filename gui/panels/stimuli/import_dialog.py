"""Asks which columns and rows of a table make the items."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from syntrace.analysis.core.wording import counted
from syntrace.analysis.recordings.table_guesses import participant_column, value_column
from syntrace.analysis.stimuli import editing
from syntrace.analysis.stimuli.exchange import is_export, read_export
from syntrace.analysis.stimuli.importing import (
    ImportChoices,
    RolePosition,
    build_items,
    holds_sentences,
    suggest_choices,
)
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.marks import has_marks
from syntrace.analysis.stimuli.problems import find_problems
from syntrace.analysis.stimuli.regions import CRITICAL
from syntrace.analysis.stimuli.roles import STANDARD_ROLES, end_role
from syntrace.analysis.stimuli.versions import Version
from syntrace.gui.panels.common.rules import FilterList, Rule, RuleList, choice
from syntrace.gui.panels.stimuli.table_dialog import Outcome, Source, TableDialog
from syntrace.gui.session import Session
from syntrace.gui.widgets import label, named, row, tooltip

_OF_TRIALS = (
    "This looks like a table of trials. To analyse its signal, press Cancel, go to Recordings, "
    "and choose Add files."
)
_GUESSES = {"If the sentences have that shape": None, "Always": True, "Never": False}
_ADD, _REPLACE, _FILL = range(3)


class PositionRule(Rule):
    def __init__(self, role: str, columns: list[str], column: str) -> None:
        self.role = named(choice((CRITICAL, end_role(CRITICAL), *STANDARD_ROLES), role), "Role")
        self.column = named(choice(columns, column), "Column of positions")
        self.role.setEditable(True)
        self.role.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.role.setMinimumContentsLength(7)
        self.role.setToolTip(
            tooltip('Choose a role, or type your own. "critical end" is the last word of a span.')
        )
        self.offset = named(QSpinBox(minimum=-99, maximum=99), "Words further on")
        self.offset.setToolTip(
            tooltip("-3 is three words earlier. Use 1 if the column counts words from 0.")
        )
        super().__init__((self.role, 0), ("=", 0), (self.column, 1), ("+", 0), (self.offset, 0))

    def position(self) -> RolePosition:
        return RolePosition(self.role.currentText(), self.column.currentData(), self.offset.value())


class VersionRule(Rule):
    def __init__(self, columns: Sequence[str], version: Version) -> None:
        self.column = named(choice(columns, version.column), "Column of sentences")
        self.name = named(QLineEdit(version.label, placeholderText=version.name), "Called")
        self.at = named(choice(columns, version.position, none="(none)"), "Critical word at")
        super().__init__((self.column, 3), (self.name, 2), (self.at, 4))
        self.column.currentTextChanged.connect(self.name.setPlaceholderText)
        self.name.textChanged.connect(lambda _: self.changed.emit())

    def version(self) -> Version:
        return Version(self.column.currentData(), self.at.currentData(), self.name.text())


class ImportDialog(TableDialog):
    def __init__(self, parent: QWidget, session: Session, source: Source) -> None:
        super().__init__(parent, session, source, "Import items", "Import")
        present = session.items.items
        self.mode = named(QComboBox(self), "Add or replace")
        self.mode.addItems([f"Add below the present {len(present):,}", "Replace the present items"])
        self.mode.setVisible(bool(present))
        if not present or (is_export(self.table.columns) and self._ids_overlap()):
            self.mode.setCurrentIndex(_REPLACE)
        if present and not any(item.sentence for item in present):
            self.mode.addItem("Fill in the items with the same ids")
            if self.mode.currentIndex() == _ADD:
                self.mode.setCurrentIndex(_FILL)
        self.mode.currentIndexChanged.connect(self.update_preview)
        self.bottom.insertWidget(1, self.mode)
        self.show_table(source.table)

    def build_form(self, form: QFormLayout) -> None:
        if is_export(self.table.columns):
            return
        columns, suggested = self.table.columns, suggest_choices(self.table, self.source.id_column)
        self.sentence = choice(columns, suggested.sentence, none="(no sentences)")
        self.sentence.insertItem(1, "(several columns, one for each condition)", "")
        if suggested.versions:
            self.sentence.setCurrentIndex(1)
        self.versions = RuleList("Add a sentence column", self._version_rule)
        for version in suggested.versions:
            self.versions.add(VersionRule(columns, version))
        self.from_zero = QCheckBox("These positions count from 0")
        self.marks = QCheckBox("Take *word* and [several words] for the critical region")
        self.marks.setToolTip(tooltip("The marks are then removed from the sentences."))
        self.marks.setChecked(suggested.marks)
        self.set = choice(columns, suggested.set, none="(none)")
        self.condition = choice(columns, suggested.condition, none="(none)")
        self.ids = RuleList("Add a column to the id", lambda: _id_rule(columns))
        self.ids.setToolTip(
            tooltip(
                "Recordings join the items by id. Several columns are joined by _. "
                "With none, the items are numbered."
            )
        )
        self.places = self._place_boxes(suggested.sentence)
        # With no header, a measure's values could pass for ids and be lost to their column.
        for name in () if self.places else suggested.ids:
            self.ids.add(_id_rule(columns, name))
        self.first_only = QCheckBox("Keep only the first row of each id")
        self.filters = FilterList(self.table)
        self.positions = RuleList("Add a role from a column", self._position_rule)
        for position in suggested.positions:
            self.positions.add(PositionRule(position.role, list(columns), position.column))
        self.guess = choice(_GUESSES)
        self.guess.setToolTip(
            tooltip(
                "The determiner, subject noun, first verb and main verb of sentences like "
                "“The dog found in the park was wet”. The BERT workspace uses them."
            )
        )

        form.addRow("Sentence", self.sentence)
        headings = row(label("Column"), label("Called"), label("Critical word's position"))
        for at, share in enumerate((3, 2, 5)):
            headings.setStretch(at, share)
        self._version_rows = range(form.rowCount(), form.rowCount() + 3)
        form.addRow(headings)
        form.addRow(self.versions)
        form.addRow(self.from_zero)
        form.addRow(self.marks)
        form.addRow("Id", self.ids)
        form.addRow("", self.first_only)
        form.addRow("Set", self.set)
        form.addRow("Condition", self.condition)
        for name, box in self.places.items():
            form.addRow(f"{name.capitalize()} goes to", box)
        form.addRow(label("Keep only the rows where:"))
        form.addRow(self.filters)
        form.addRow(label("Roles from word positions, counted from 1:"))
        form.addRow(self.positions)
        form.addRow("Guess roles", self.guess)
        form.addRow(label("After the import, click a word to correct its role.", wrap=True))
        self._form = form
        for box in (self.sentence, self.set, self.condition, self.guess, *self.places.values()):
            box.currentIndexChanged.connect(self.update_preview)
        for rules in (self.ids, self.filters, self.positions, self.versions):
            rules.changed.connect(self.update_preview)
        for tick in (self.first_only, self.from_zero, self.marks):
            tick.toggled.connect(self.update_preview)

    def plan(self) -> Callable[[], Outcome]:
        table = self.table
        kept = ItemTable() if self.mode.currentIndex() == _REPLACE else self.session.items
        fill = self.mode.currentIndex() == _FILL
        if is_export(table.columns):
            return lambda: _outcome(kept, *read_export(table), fill=fill)
        several = self.sentence.currentIndex() == 1
        versions = self._versions() if several else ()
        worded = [each.column for each in versions] or filter(None, [self.sentence.currentData()])
        marked = any(has_marks(text) for column in worded for text in table.texts(column))
        for at in self._version_rows:
            self._form.setRowVisible(at, several)
        self._form.setRowVisible(self.marks, marked)
        choices = ImportChoices(
            self.sentence.currentData(),
            tuple(rule.boxes[0].currentData() for rule in self.ids.rules),
            self.set.currentData(),
            self.condition.currentData(),
            self.filters.filters(),
            self._positions(),
            _GUESSES[self.guess.currentData()],
            self.first_only.isChecked(),
            {name: box.currentData() or None for name, box in self.places.items() if kept.items},
            versions,
            self.from_zero.isChecked(),
            self.marks.isChecked(),
        )

        def work() -> Outcome:
            new, warnings = build_items(table, choices, kept)
            of_trials = value_column(table) and participant_column(table)
            return _outcome(
                kept, new, [_OF_TRIALS, *warnings] if of_trials else warnings, fill=fill
            )

        return work

    def _place_boxes(self, sentence: str) -> dict[str, QComboBox]:
        """With no header, only the user can tell which of the present columns each one is."""
        present, boxes = self.session.items.user_columns, {}
        if present and not self.table.has_header:
            for name in (name for name in self.table.columns if name != sentence):
                boxes[name] = choice(present, none="(choose, unless it is used above)")
                boxes[name].addItem("(a new column)", editing.free_names([name], present)[0])
        return boxes

    def _versions(self) -> tuple[Version, ...]:
        return tuple(r.version() for r in self.versions.rules if isinstance(r, VersionRule))

    def _version_rule(self) -> Rule:
        table, taken = self.table, [each.column for each in self._versions()]
        free = (n for n in table.columns if n not in taken and holds_sentences(table.texts(n)))
        return VersionRule(table.columns, Version(next(free, table.columns[0])))

    def _positions(self) -> tuple[RolePosition, ...]:
        return tuple(r.position() for r in self.positions.rules if isinstance(r, PositionRule))

    def _position_rule(self) -> Rule:
        columns, given = list(self.table.columns), self._positions()
        likely = next((name for name in columns if "pos" in name.lower()), "")
        taken = [position.role for position in given]
        likeliest = (CRITICAL, "MV", "V1", *STANDARD_ROLES)
        role = next((role for role in likeliest if role not in taken), "")
        return PositionRule(role, columns, given[-1].column if given else likely)

    def _ids_overlap(self) -> bool:
        return not set(self.table.texts("id")).isdisjoint(x.id for x in self.session.items.items)


def _id_rule(columns: Sequence[str], name: str = "") -> Rule:
    return Rule((named(choice(columns, name), "Column of the id"), 1))


def _outcome(kept: ItemTable, new: ItemTable, warnings: list[str], *, fill: bool) -> Outcome:
    if not new.items:
        return Outcome(warning="There are no rows to import. Check the filters and the sheet.")
    if fill:
        whole, rows = editing.fill_in(kept, new)
        warnings = [*_filling_warnings(kept, whole, rows), *warnings]
    else:
        whole = editing.append(kept, new)
        rows = list(range(len(kept.items), len(whole.items)))
    shown, places = [whole.items[at] for at in rows], {at: n for n, at in enumerate(rows)}
    problems = {
        (places[r], c): text for (r, c), text in find_problems(whole).items() if r in places
    }
    if unsound := sum(column == editing.ID for _, column in problems):
        warnings = [
            f"Items whose id is blank or not unique: {unsound:,}. Build the id from more columns, "
            "filter the rows, or correct the marked cells after the import.",
            *warnings,
        ]
    cells: list[tuple[str, int | str]] = [
        (name, index)
        for index, name in enumerate(whole.columns)
        if index == editing.ID or any(item.cells[index] for item in shown)
    ]
    # Roles come straight after the sentence, since they are what most needs checking.
    fixed = sum(name not in whole.user_columns for name, _ in cells)
    first = [cell for cell in cells[:fixed] if cell[0] in ("id", "sentence")]
    columns = [*first, *((role, role) for role in new.role_names)]
    columns += [cell for cell in cells if cell not in first]
    sets = len({item.set for item in new.items} - {""})
    summary = counted(len(new.items), "item") + (f" in {counted(sets, 'set')}." if sets else ".")
    return Outcome(whole, summary, "\n".join(warnings[:3]), shown, columns, problems)


def _filling_warnings(before: ItemTable, after: ItemTable, rows: Sequence[int]) -> list[str]:
    added = len(after.items) - len(before.items)
    changed = sum(
        old not in ("", new)
        for was, now in zip(before.items, after.items, strict=False)
        for old, new in zip(was.cells, now.cells, strict=False)
    )
    counts = {
        "Rows with a new id, which are added below": added,
        "Present items whose id is not in this table": len(before.items) - (len(rows) - added),
        "Cells whose present value is replaced": changed,
    }
    told = " ".join(f"{what}: {count:,}." for what, count in counts.items() if count)
    return [told] if told else []
