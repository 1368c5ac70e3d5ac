"""The step for trial tables: which column is what, and which rows are kept."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QSizePolicy

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.tables import Table
from syntrace.analysis.recordings.choices import TableLayout
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.table_guesses import Flag, guessed
from syntrace.analysis.recordings.table_preview import TablePreview, preview_tables
from syntrace.gui.panels.recordings.controls import (
    Form,
    Several,
    TickList,
    chooser,
    offer,
    tick_box,
)
from syntrace.gui.panels.recordings.keep_list import KeepList
from syntrace.gui.panels.recordings.page import DraftDialog, Page
from syntrace.gui.panels.recordings.table_view import TableView

_EVIDENT, _SEVERAL = "\0evident", "\0several"  # no column has such a name


class TablePage(Page[TablePreview | Recording]):
    title = "Columns"
    purpose = (
        "Each row is a trial. Check what the columns were taken for. All the others can be used "
        "as predictors."
    )

    def __init__(self, guide: DraftDialog) -> None:
        super().__init__(guide)
        self._flags: Sequence[Flag] = ()
        self._several = self._other_part = False
        self._form = Form()
        add, choose = self._form.add, self.choose
        self.part = add("Table", chooser(self._choose_part), "The file holds several")
        self.participant = chooser(lambda name: self._lay_out(participant_column=name))
        add("Participant", self.participant)
        self.signal = add("Signal", chooser(self._choose_signal))
        self.channels = add("", TickList("The signal's columns"))
        self.channels.setFixedHeight(110)
        self.channels.itemChanged.connect(
            lambda _: self._lay_out(value_columns=self.channels.ticked())
        )
        self.montage = chooser(lambda name: choose(montage=name))
        add("Positions", self.montage, "A montage places channels by their names")
        self.unit = add("Unit", QLineEdit(placeholderText="such as µV"), "Only for labels")
        self.unit.editingFinished.connect(self._choose_unit)
        self.ids = Several("Item", self._choose_ids, "and no other column", "None: each is its own")
        add("Item", self.ids, "Where a trial is a word, its sentence. Several are joined by _")
        self.ids.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.position = chooser(self._choose_position)
        add("Word position", self.position, "The word's place in its sentence")
        self.first = chooser(lambda text: choose(first_position=int(text) if text else None))
        add("Counted from", self.first, "The position of a sentence's first word")
        self.word = add("Word", chooser(self._choose_word))
        self.sentences = tick_box(
            "Add the sentences to the study's stimuli", lambda on: self.change(makes_sentences=on)
        )
        add("", self.sentences, "They are rebuilt from the words, so that models can read them")
        self.sets = chooser(lambda name: choose(set_column=name))
        add("Set", self.sets, "Items with one value here are versions of each other")
        self.flags = add("", TickList("Rows to leave out"))
        self.flags.itemChanged.connect(lambda _: self._choose_flags())
        self.keep = add("", KeepList(lambda keeps: choose(keep_events=keeps)))
        self.view = TableView()
        self._form.hide()
        self.lay_out(self._form, self.view)

    @property
    def _layout(self) -> TableLayout:
        return self.draft.example.table or TableLayout()

    def look(self) -> Callable[[Progress], TablePreview | Recording]:
        draft, items = self.draft, self.guide.session.items
        fresh = draft.example.table is None or self._other_part

        def work(progress: Progress) -> TablePreview | Recording:
            try:
                return guessed(draft.example) if fresh else preview_tables(draft, items, progress)
            except InputError as error:
                return TablePreview(problem=str(error))

        return work

    def show_look(self, look: TablePreview | Recording) -> str:
        if isinstance(look, Recording):
            self._other_part = self._several = False
            wanted = bool(look.word_column) and not any(self.guide.session.items.chosen())
            self.change(files=(look, *self.draft.files[1:]), makes_sentences=wanted)
            return ""
        self.view.show_preview(look)
        if look.wide:
            self._form.show()
            offer(self.part, look.wide.parts, self._layout.part or next(iter(look.wide.parts), ""))
            self._form.reveal(look.wide.parts[1:], self.part)
            self._show_signal(look)
            self._show_columns(look.wide.table)
            self._show_flags(look.flags)
            self.keep.show_table(look.wide.table, self.draft.example.keep_events)
        if self._several and not self._layout.value_columns:
            return "Tick the columns that hold the signal."
        return look.problem

    def _show_signal(self, look: TablePreview) -> None:
        chosen, options = self._layout.value_columns, {}
        if look.evident:
            options[_EVIDENT] = f"{counted(len(look.evident), 'column')}: {listed(look.evident, 2)}"
        options |= {**{name: name for name in look.numeric}, _SEVERAL: "Several columns…"}
        self._several |= len(chosen) > 1
        offer(self.signal, options, _SEVERAL if self._several else (*chosen, _EVIDENT)[0])
        self.channels.show_values({name: name for name in look.numeric}, chosen)
        self._form.reveal(self._several, self.channels)
        offer(self.montage, look.montages, self.draft.example.montage, "By names, as in 10-20")
        self._form.reveal(look.signal and look.signal.channels[4:], self.montage)
        if not self.unit.hasFocus():
            self.unit.setText(self._layout.unit)

    def _show_columns(self, table: Table) -> None:
        example, layout = self.draft.example, self._layout
        names = [name for name in table.columns if name not in layout.value_columns]
        offer(self.participant, names, layout.participant_column, "None: a file is one person")
        self.ids.show_names(names, example.id_columns)
        offer(self.position, names, example.position_column, "None: a trial is an item")
        first = "" if example.first_position is None else str(example.first_position)
        offer(self.first, ("0", "1"), first, "As the sentences show")
        self._form.reveal(
            example.position_column and (first or not example.word_column), self.first
        )
        offer(self.word, names, example.word_column or "", "None")
        offer(self.sets, names, example.set_column, "None: each item is its own")
        self.sentences.setChecked(self.draft.makes_sentences)
        self._form.reveal(example.id_column, self.position, self.sets)
        self._form.reveal(example.position_column, self.word)
        self._form.reveal(example.position_column and example.word_column, self.sentences)

    def _show_flags(self, flags: Sequence[Flag]) -> None:
        self._flags, keeps = flags, self.draft.example.keep_events
        texts = {
            keep.column: f"Leave out the {counted(marked, 'row')} marked in {keep.column}"
            for keep, marked in flags
        }
        self.flags.show_values(texts, [keep.column for keep, _ in flags if keep in keeps])
        self.flags.setFixedHeight(
            min(len(flags), 4) * self.flags.sizeHintForRow(0) + 6 if flags else 0
        )
        self._form.reveal(flags, self.flags)

    def _lay_out(self, **changes: object) -> None:
        self.choose(table=TableLayout.model_validate({**dict(self._layout), **changes}))

    def _choose_part(self, part: str) -> None:
        self._other_part = True
        self._lay_out(part=part)

    def _choose_signal(self, choice: str) -> None:
        self._several = choice == _SEVERAL
        kept = self._layout.value_columns if self._several else ()
        self._lay_out(value_columns=kept if choice in (_EVIDENT, _SEVERAL) else (choice,))

    def _choose_unit(self) -> None:
        if (unit := self.unit.text().strip()) != self._layout.unit:
            self._lay_out(unit=unit)

    def _choose_ids(self, columns: Sequence[str]) -> None:
        if columns:
            self.choose(id_column=columns[0], more_id_columns=columns[1:])
        else:
            self._without_words(id_column="", more_id_columns=(), set_column="")

    def _choose_position(self, column: str) -> None:
        if column:
            self.choose(position_column=column, trials_are="")
        else:
            self._without_words(trials_are="items")

    def _without_words(self, **choices: object) -> None:
        draft = self.draft.choosing(**choices, position_column="", word_column=None)
        self.guide.update_draft(replace(draft, makes_sentences=False))

    def _choose_word(self, column: str) -> None:
        wanted = self.draft.makes_sentences or not any(self.guide.session.items.chosen())
        draft = self.draft.choosing(word_column=column)
        self.guide.update_draft(replace(draft, makes_sentences=bool(column) and wanted))

    def _choose_flags(self) -> None:
        offered, ticked = [flag.keep for flag in self._flags], self.flags.ticked()
        others = (k for k in self.draft.example.keep_events if k not in offered)
        keeps = {k.column: k for k in (*others, *(k for k in offered if k.column in ticked))}
        self.choose(keep_events=tuple(keeps.values()))
