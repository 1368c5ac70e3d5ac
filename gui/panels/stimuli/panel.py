"""Puts the spreadsheet, the role strip and the file commands together."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton

from syntrace.analysis.analyses.balance.numbers import ItemNumbers
from syntrace.analysis.core.wording import counted
from syntrace.analysis.io.tables import Table, read_table
from syntrace.analysis.io.workbooks import sheet_names
from syntrace.analysis.stimuli.editing import SENTENCE, SET
from syntrace.analysis.stimuli.exchange import export_items
from syntrace.analysis.stimuli.problems import Doubt, Problems, find_doubts, find_problems
from syntrace.gui import dialogs
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.stimuli.find_bar import FindBar
from syntrace.gui.panels.stimuli.import_dialog import ImportDialog
from syntrace.gui.panels.stimuli.join_dialog import JoinDialog
from syntrace.gui.panels.stimuli.measure_menu import MeasureButton
from syntrace.gui.panels.stimuli.measure_values import MeasureValues
from syntrace.gui.panels.stimuli.model import ItemModel
from syntrace.gui.panels.stimuli.questions import (
    CodeQuestion,
    MarksQuestion,
    SetsQuestion,
    proposal_for,
)
from syntrace.gui.panels.stimuli.requests import compute
from syntrace.gui.panels.stimuli.sheet import Command, Sheet, fill_menu
from syntrace.gui.panels.stimuli.strip import RoleStrip
from syntrace.gui.panels.stimuli.summary import Summary
from syntrace.gui.panels.stimuli.table_dialog import Source, TableDialog
from syntrace.gui.session import Session
from syntrace.gui.widgets import button, combo, label, named, row, tooltip

_WRITABLE = "Excel workbook (*.xlsx);;Comma-separated (*.csv);;Tab-separated (*.tsv)"
_HOW_TO_START = (
    "There are no items yet. Click Import to read a table, paste cells or a list of sentences "
    "from another program, or type a sentence in the row below."
)


class StimuliPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.model = ItemModel(session, self)
        self.sheet = Sheet(self.model)
        self.finder = FindBar(self.sheet, session.jobs)
        self.strip = RoleStrip(self.model, self.sheet.selected_rows)
        self.hint = label(_HOW_TO_START, wrap=True)
        self.hint.setMargin(8)
        self.sets, self.codes = SetsQuestion(session, self.model), CodeQuestion(session, self.model)
        self.marks = MarksQuestion(session, self.model)
        self.values, self.summary = MeasureValues(session), Summary()
        self.count = label()
        self.problem_button = button("", self._next_problem, "Go to the next marked cell.")
        self._build_controls()
        self._cursor = (0, SENTENCE + 1)  # the view's row and column, kept through a reset

        self.model.refused.connect(self.notice.fail)
        self.model.edited.connect(lambda remark: self.notice.say(remark, "warning"))
        self.sheet.import_wanted.connect(self.import_table)
        self.sheet.selectionModel().currentChanged.connect(self._cursor_moved)
        self.model.modelReset.connect(self._restore_cursor)
        session.selection.item.changed.connect(self._follow_selection)
        # Not left to `refresh`: an edit made on an outdated table would undo the one before.
        session.changed.connect(self._sync)
        session.opened.connect(self._start_afresh)
        self.follow(session.changed, self.values.arrived)
        self._start_afresh()

    def import_file(self) -> None:
        if path := dialogs.open_file(self, "Import items", dialogs.TABLE_FILES):
            self.import_path(path)

    def import_path(self, path: Path) -> None:
        self.session.panel_wanted.emit("Stimuli")
        self._read(path, self._import)

    def import_table(self, table: Table, id_column: str = "") -> None:
        self._import(Source(table, id_column=id_column))

    def join_file(self) -> None:
        if path := dialogs.open_file(self, "Add columns from another table", dialogs.TABLE_FILES):
            self._read(path, self._join)

    def export_file(self) -> None:
        if (numbers := self.model.titled) is None:
            self.notice.flash("The measures are still being computed. Export when they show.")
        elif path := dialogs.save_file(self, "Export items", "stimuli", _WRITABLE):
            table = self.session.items
            self.session.jobs.start(
                f"Writing {path.name}",
                lambda _: export_items(table, path, numbers),
                lambda _: self.notice.say(f"Exported all {len(table.items):,} rows to {path}."),
                self.notice.fail,
            )

    def refresh(self) -> None:
        self.model.show_numbers(self.values.get(self.model.measures))
        self.summary.show_numbers(self.session.study, self.model.titled)
        table, required = self.model.table, frozenset(self.session.study.required_roles)
        story = self.session.study.story_parts
        compute(
            self.session.jobs,
            "stimuli problems",
            len(table.items) * len(table.columns),
            lambda: (
                find_problems(table, required, story),
                find_doubts(table),
                proposal_for(table),
            ),
            lambda found: self._show_checks(*found),
        )

    def _build_controls(self) -> None:
        self.import_button = button("Import…", self.import_file, "Read items from a table file.")
        self.join_button = button(
            "Join…", self.join_file, "Add columns from another table, matched by id or any column."
        )
        self.export_button = button("Export…", self.export_file, "Write XLSX, CSV or TSV.")
        self.find_button = button("Find and replace", self.finder.start, "Ctrl+F")
        keys = QShortcut(self)
        keys.activated.connect(self.finder.start)
        keys.setKeys([QKeySequence("Ctrl+F"), QKeySequence("Ctrl+H")])
        keys.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.rows_button = self._menu_button("Rows", self.sheet.row_commands)
        self.columns_button = self._menu_button("Columns", self.sheet.column_commands)
        self.analyse_button = self._menu_button("Choose items", self.sheet.tick_commands)
        session = self.session
        self.measures_button = MeasureButton(
            session,
            lambda: session.study.sheet_measures,
            lambda names: {"sheet_measures": names},
            own_columns=False,
        )
        self.filter_text = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.filter_text.setToolTip(
            tooltip("Shows the rows that contain this. Hidden rows are still analysed if ticked.")
        )
        self.filter_text.setMaximumWidth(220)
        self.filter_text.textEdited.connect(self._filter)
        self.filter_column = named(combo(11), "Column to filter")
        self.filter_column.currentIndexChanged.connect(self._filter)
        files = (self.import_button, self.join_button, self.export_button)
        menus = (self.rows_button, self.columns_button, self.analyse_button)
        self.body.addLayout(row(*files, None, self.find_button, *menus))
        filtering = (self.filter_text, self.filter_column)
        self.body.addLayout(
            row(*filtering, None, self.count, self.problem_button, self.measures_button)
        )
        for widget in (self.finder, self.codes, self.marks, self.sets, self.values, self.hint):
            self.body.addWidget(widget)
        self.body.addWidget(self.sheet, 1)
        self.body.addWidget(self.summary)
        self.body.addWidget(self.strip)
        self.setFocusProxy(self.sheet)

    def _menu_button(self, text: str, commands: Callable[[], list[Command]]) -> QPushButton:
        widget = QPushButton(text)
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keys with the sheet
        menu = QMenu(widget)
        menu.aboutToShow.connect(lambda: fill_menu(menu, commands()))
        widget.setMenu(menu)
        return widget

    def _read(self, path: Path, then: Callable[[Source], None]) -> None:
        self.notice.say("")
        self.session.jobs.start(
            f"Reading {path.name}",
            lambda _: Source(read_table(path), path, sheet_names(path)),
            then,
            self.notice.fail,
        )

    def _import(self, source: Source) -> None:
        self._ask(ImportDialog(self, self.session, source), "Import items", "Imported")

    def _join(self, source: Source) -> None:
        self._ask(JoinDialog(self, self.session, source), "Join table", "Columns added.")

    def _ask(self, dialog: TableDialog, title: str, done: str) -> None:
        def apply() -> None:
            table = dialog.outcome.table
            if table is not None:
                self._show_everything()
                self.model.edit(title, lambda _: table, rows_stay=False)
                self.sheet.fit_columns()
                self.notice.say(f"{done} {dialog.outcome.summary}")

        dialog.accepted.connect(apply)
        dialog.open()

    def _start_afresh(self) -> None:
        self._cursor = (0, SENTENCE + 1)
        self.finder.leave()
        self.model.show_marks({}, {})
        self._show_everything()
        self._sync()
        self._restore_cursor()
        self.sheet.fit_columns()

    def _show_everything(self) -> None:
        self.model.filter, self.model.sorting = ("", None), None
        self.model.arrange()
        self.sheet.show_sorting()

    def _sync(self) -> None:
        before, were, measures = (
            self.model.table,
            self.model.measures,
            self.session.study.sheet_measures,
        )
        found = self.values.at_hand(measures) if measures else ItemNumbers()
        self.model.show_numbers(None)  # or a sort would go by the values of the table before
        self.model.show_table(self.session.items, measures)
        self.model.show_numbers(found)
        table = self.model.table
        text, column = self.model.filter
        with QSignalBlocker(self.filter_column):
            self.filter_column.clear()
            self.filter_column.addItems([f"in {name}" for name in ("any column", *table.columns)])
            self.filter_column.setCurrentIndex(0 if column is None else column + 1)
        if text != self.filter_text.text():
            self.filter_text.setText(text)
        self.hint.setVisible(not table.items)
        for widget in (
            self.join_button,
            self.export_button,
            self.analyse_button,
            self.measures_button,
        ):
            widget.setEnabled(bool(table.items))
        if table is not before:
            self.session.jobs.drop("stimuli problems")
            for question in (self.codes, self.sets):
                question.setEnabled(False)  # until it is asked about this table
            if table.columns != before.columns or not before.items:
                self.sheet.fit_columns()
            self._cursor_moved()
        if measures != were:
            self.sheet.fit_columns()
            if measures[:-1] == were and table is before:  # one was added
                self.sheet.go_to_last_column()
        self._show_count()

    def _filter(self) -> None:
        column = self.filter_column.currentIndex() - 1
        self.model.filter = (self.filter_text.text(), column if column >= 0 else None)
        self.model.arrange()
        self._cursor_moved()
        self._show_count()

    def _show_checks(
        self, problems: Problems, doubts: list[Doubt], proposed: Mapping[str, str]
    ) -> None:
        in_use = proposed if self.session.study.propose_sets else {}
        newly_shown = bool(in_use) and not self.model.proposed
        self.model.show_marks(problems, in_use)
        if newly_shown:
            self.sheet.resizeColumnToContents(SET + 1)
        self.codes.ask(doubts)
        self.sets.ask(proposed)
        self.strip.show_row(self._current_row())
        self._show_count()

    def _show_count(self) -> None:
        table, problems = self.model.table, len(self.model.problems)
        items, chosen = sum(not item.blank for item in table.items), sum(1 for _ in table.chosen())
        text = f"{counted(items, 'item')}, {chosen:,} to analyse"
        if len(self.model.shown) < len(table.items):
            text += f", {len(self.model.shown):,} shown"
        self.count.setText(text)
        self.problem_button.setText(counted(problems, "problem"))
        self.problem_button.setVisible(problems > 0)

    def _next_problem(self) -> None:
        problems = self.model.problems
        if not {row for row, _ in problems} <= set(self.model.shown):
            self._show_everything()
            self._sync()
        view_rows = {row: view_row for view_row, row in enumerate(self.model.shown)}
        cells = sorted((view_rows[r], column + 1) for r, column in problems if r in view_rows)
        if cells:
            view_row, column = next((cell for cell in cells if cell > self._cursor), cells[0])
            self.sheet.setCurrentIndex(self.model.index(view_row, column))
            self.sheet.setFocus()
            table_row = self.model.shown[view_row]
            self.notice.say(f"Row {table_row + 1}: {problems[table_row, column - 1]}", "warning")

    def _current_row(self) -> int | None:
        return next(iter(self.model.table_rows([self.sheet.currentIndex().row()])), None)

    def _cursor_moved(self) -> None:
        index, table_row = self.sheet.currentIndex(), self._current_row()
        if index.isValid():
            self._cursor = (index.row(), index.column())
        self.strip.show_row(table_row)
        selected = self.session.selection.item
        if table_row is not None:
            selected.set(self.model.table.items[table_row].id or None)
        elif self.model.table.row_of(selected.value) is None:
            selected.set(None)

    def _restore_cursor(self) -> None:
        """Stay with the selected item if it is still shown, and otherwise in the same place."""
        view_row = self._view_row_of(self.session.selection.item.value)
        if view_row is None:
            view_row = min(self._cursor[0], max(len(self.model.shown) - 1, 0))
        column = min(self._cursor[1], self.model.columnCount() - 1)
        self.sheet.setCurrentIndex(self.model.index(view_row, column))

    def _follow_selection(self) -> None:
        item_id, current = self.session.selection.item.value, self._current_row()
        if current is not None and self.model.table.items[current].id == item_id:
            return
        if (view_row := self._view_row_of(item_id)) is not None:
            self.sheet.setCurrentIndex(self.model.index(view_row, self._cursor[1]))

    def _view_row_of(self, item_id: str | None) -> int | None:
        table_row = self.model.table.row_of(item_id)
        return self.model.shown.index(table_row) if table_row in self.model.shown else None
