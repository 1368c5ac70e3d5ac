"""Agreement items: made from templates and a lexicon, or read from files."""

import re
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSplitter, QTabWidget

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.stimuli.agreement import agreement_table, read_agreement, write_agreement
from syntrace.analysis.stimuli.agreement_items import AgreementItem
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.stimuli.templates import (
    default_lexicon,
    default_templates,
    generate_agreement,
)
from syntrace.gui import dialogs
from syntrace.gui.exporting import TABLES, export
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.lstm.base import UnitPanel
from syntrace.gui.panels.lstm.stored import ALL_SETS
from syntrace.gui.panels.lstm.unknown_words import mark_unknown, unknown_remark
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.text_editor import TextEditor
from syntrace.gui.widgets import button, column, combo, fill, heading, label, named, row

# Comments, the name before a colon, and slots are not words.
_WORDS = re.compile(r"#.*|^[^:#]*:|\{[^}]*\}?|(?P<word>[^\s,;/{#]+)")
_COLUMNS = ("Set", "Condition", "Sentence, correct and *wrong")
_READ = "Agreement items (*.txt *.tsv *.csv *.xlsx *.text *.gold *.jsonl *.json);;All files (*)"
_WRITTEN = f"The published four columns (*.txt);;{TABLES}"


class ItemsPanel(UnitPanel):
    needs_model = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.templates = named(TextEditor(_WORDS), "Templates")
        self.lexicon = named(TextEditor(_WORDS), "Lexicon")
        self.templates.edited.connect(lambda text: self.edit("Edit templates", templates=text))
        self.lexicon.edited.connect(lambda text: self.edit("Edit lexicon", lexicon=text))
        self.preview = RowTable(_COLUMNS)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.preview, "Preview")
        self.tabs.addTab(self.templates, "Templates")
        self.tabs.addTab(self.lexicon, "Lexicon")
        self.sets = named(QListWidget(), "Sets")
        self.sets.setFixedWidth(150)
        self.sets.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.form = self.settings_form("agreement_recipe")
        self.generate = button(
            "Generate ticked sets", self._generate, "Replaces sets of the same names"
        )
        self.reset = button(
            "Reset texts", self._reset, "Back to the standard templates and lexicon"
        )
        self.unknown, self.summary = label(wrap=True), label(wrap=True)
        self.scope = named(combo(11), "Set shown")
        self.scope.activated.connect(
            lambda index: self._show_only(self.scope.itemText(index) if index else "")
        )
        self.table = RowTable(_COLUMNS)
        self.table.chosen.connect(self._choose)
        self.import_button = button(
            "Import…",
            self._import,
            "Four columns, .text with .gold, BLiMP, or a table of context, correct and wrong",
        )
        self.export = button("Export…", self._export, "The items shown")
        self.remove = button(
            "Remove", self._remove, "The selected rows, or else all that are shown"
        )
        controls = row(self.form, self.generate, None, self.reset)
        tools = (self.import_button, self.export, self.remove)
        split = QSplitter(Qt.Orientation.Vertical)
        split.addWidget(column(row(self.sets, self.tabs), self.unknown, controls))
        split.addWidget(
            column(row(heading("In the study"), self.scope, None, *tools), self.table, self.summary)
        )
        self.body.addWidget(split)
        self._preview = Request[AgreementSet](self, "Previewing the templates")
        self._only = ""
        self.follow(self.sets.itemChanged)

    @property
    def _shown(self) -> AgreementSet:
        return self.session.study.agreement.of(self._only)

    def draw(self) -> None:
        lstm, everything = self.lstm, self.session.study.agreement
        self.templates.show_text(lstm.templates)
        self.lexicon.show_text(lstm.lexicon)
        mark_unknown(self.model, self.templates, self.lexicon)
        unknown = [*self.templates.unknown_words(), *self.lexicon.unknown_words()]
        self.unknown.setText(f"The model does not know: {listed(unknown)}.")
        self.unknown.setVisible(bool(unknown))
        recipe = (lstm.templates, lstm.lexicon, None, 1, lstm.agreement_recipe.seed)
        preview = self._preview.get(
            recipe, lambda _: AgreementSet(generate_agreement(*recipe).items)
        )
        if preview:
            self._list_sets(list(preview.tasks))
        ticked = self._ticked()
        self._fill(self.preview, [i for i in preview.items if i.task in ticked] if preview else [])
        self.generate.setEnabled(bool(ticked))
        if self._only not in everything.tasks:
            self._only = ""
        fill(self.scope, [ALL_SETS, *everything.tasks], self._only or ALL_SETS)
        shown = self._shown
        self._fill(self.table, list(shown.items))
        for widget in (self.export, self.remove):
            widget.setEnabled(bool(shown.items))
        summary = f"{counted(len(shown.items), 'item')} in {counted(len(shown.tasks), 'set')}. "
        if not shown.items:
            summary = "No items yet. Generate the ticked sets, or import your own."
        elif unknown_remark(self.model, (word for item in shown.items for word in item.words)):
            summary += "A red row has a word that the model does not know."
        self.summary.setText(summary)

    def _fill(self, table: RowTable, items: list[AgreementItem]) -> None:
        def cells(at: int) -> list[str]:
            item = items[at]
            good, bad = (*item.context, item.correct), (*item.wrong_context, item.wrong)
            return [item.task, item.label, f"{' '.join(good)} / *{' '.join(bad)}"]

        table.show_rows(len(items), cells, lambda at: unknown_remark(self.model, items[at].words))
        # The table measures only its first rows, which are all of one set.
        widths = map(table.fontMetrics().horizontalAdvance, {"Set", *(i.task for i in items)})
        table.setColumnWidth(0, min(max(widths) + 12, 200))

    def _entries(self) -> list[QListWidgetItem]:
        return [self.sets.item(at) for at in range(self.sets.count())]

    def _ticked(self) -> list[str]:
        return [e.text() for e in self._entries() if e.checkState() == Qt.CheckState.Checked]

    def _list_sets(self, names: list[str]) -> None:
        listed_now = [entry.text() for entry in self._entries()]
        if names != listed_now:
            unticked = set(listed_now) - set(self._ticked())
            self.sets.clear()
            for name in names:
                state = Qt.CheckState.Unchecked if name in unticked else Qt.CheckState.Checked
                QListWidgetItem(name, self.sets).setCheckState(state)

    def _generate(self) -> None:
        self.templates.commit()
        self.lexicon.commit()
        self.generate_items(self._ticked())

    def _reset(self) -> None:
        self.edit("Reset texts", templates=default_templates(), lexicon=default_lexicon())

    def _show_only(self, task: str) -> None:
        self._only = task
        self.outdate()

    def _choose(self, at: int) -> None:
        if at >= len(self._shown.items):  # the table is redrawn only after an edit
            return
        self.session.selection.task.set(self._shown.items[at].task)
        self.session.selection.sentence.set(" ".join(self._shown.sentences[at]))

    def _remove(self) -> None:
        shown = self._shown.items
        gone = {shown[at] for at in self.table.selected_rows()} or set(shown)
        kept = tuple(item for item in self.session.study.agreement.items if item not in gone)
        self.session.edit("Remove items", agreement=AgreementSet(kept))
        self.notice.flash(f"Removed {counted(len(gone), 'item')}. Undo brings them back.")

    def _import(self) -> None:
        def read(progress: Progress) -> tuple[AgreementSet, list[str]]:
            items: dict[tuple[str, str], AgreementItem] = {}
            skipped: list[str] = []
            for path, _ in progress.each(paths):
                found = read_agreement(path)
                skipped += found.skipped
                for item in found.items:
                    if items.setdefault((item.task, item.id), item) != item:
                        raise InputError(
                            f'{path.name} and another file both have "{item.id}" in the set '
                            f'"{item.task}". Rename one file, or import them one at a time.'
                        )
            return AgreementSet(tuple(items.values())), skipped

        def add(found: tuple[AgreementSet, list[str]]) -> None:
            new, skipped = found
            if replaced := new.tasks.keys() & self.session.study.agreement.tasks.keys():
                question = f"The study has {listed(sorted(replaced))} already. Sets go by name."
                if not dialogs.confirm(self, question, "Replace"):
                    return
            self.add_items("Import items", new)
            self.session.selection.task.set(new.items[0].task)
            self._show_only(new.items[0].task if len(new.tasks) == 1 else "")
            if skipped:
                text = (
                    f"Imported {counted(len(new.items), 'item')} and left out {len(skipped):,}. "
                    f"The details list them all. The first is {skipped[0]}"
                )
                dialogs.show_error(self, text, "\n".join(skipped))

        if paths := dialogs.open_files(self, "Import agreement items", _READ):
            self.session.jobs.start("Reading agreement items", read, add, self.notice.fail)

    def _export(self) -> None:
        items = self._shown.items

        def write(path: Path, _: Progress) -> None:
            if path.suffix.lower() == ".txt":
                write_agreement(path, items)
            else:
                write_table(path, *agreement_table(items))

        export(self.session.jobs, self.notice, self._only or "agreement items", _WRITTEN, write)
