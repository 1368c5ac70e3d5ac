"""Step 3: which item each trial or event is, with the pairing laid out row by row."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QVBoxLayout

from syntrace.analysis.brain.epochs import SensorStore
from syntrace.analysis.brain.matching import match_trials
from syntrace.analysis.brain.recordings import Recording
from syntrace.analysis.brain.sources.pairing import Pairing, plain_id_column
from syntrace.analysis.brain.sources.reading import Run
from syntrace.analysis.errors import InputError
from syntrace.analysis.progress import Progress
from syntrace.analysis.tables import Table
from syntrace.analysis.wording import counted
from syntrace.gui.panels.recordings.keep_list import KeepList
from syntrace.gui.panels.recordings.page import TABLE_FILES, FileField, Form, Page, chooser, offer
from syntrace.gui.row_table import RowTable
from syntrace.gui.widgets import column, label

if TYPE_CHECKING:
    from syntrace.gui.panels.recordings.guide import Guide


@dataclass
class Look:
    continuous: bool = False
    pairing: Pairing | None = None
    problem: str = ""


class TrialsPage(Page[Look]):
    title = "Trials"
    purpose = (
        "Keep the events of {name} that start a sentence, and say where the item ids are. Where "
        "events carry only trigger codes, a log gives the ids, paired by order."
    )

    def __init__(self, guide: "Guide") -> None:
        super().__init__(guide)
        self._suggested: object = None
        self.events = FileField("Events", TABLE_FILES, "The recording's own")
        self.events.chosen.connect(lambda path: self.choose(events=path, keep_events=()))
        self.log = FileField("The experiment's log", TABLE_FILES)
        self.log.chosen.connect(lambda path: self.choose(log=path, keep_log=()))
        self.keep_events, self.keep_log = KeepList(), KeepList()
        self.keep_events.changed.connect(lambda keeps: self.choose(keep_events=keeps))
        self.keep_log.changed.connect(lambda keeps: self.choose(keep_log=keeps))
        self.id_column = chooser(lambda name: self.choose(id_column=name))
        self._form = form = Form()
        form.add("Events", self.events, "A BIDS events.tsv: onsets in seconds")
        form.add("", self.keep_events)
        form.add("Log", self.log, "Its kept rows pair with the kept events, one to one")
        form.add("", self.keep_log)
        form.add("Item ids are in", self.id_column)
        self.table, self.summary = RowTable(()), label(wrap=True)
        self._preview = column(self.table, self.summary)
        self.lay_out(form, self._preview)

    def look(self) -> Callable[[Progress], Look]:
        example = self.draft.example
        return lambda _: _look(example)

    def show_look(self, look: Look) -> str:
        example, pairing = self.draft.example, look.pairing
        self.events.show_path(example.events)
        self.log.show_path(example.log)
        self._form.reveal(look.continuous or example.events, self.events)
        self._form.reveal(pairing, self.keep_events, self.id_column)
        self._form.reveal(pairing and pairing.log, self.keep_log)
        self.summary.setText("")
        if pairing is None:
            self.table.show_rows(0, lambda _: ())
            return look.problem
        source, items = pairing.source, [item.id for _, item in self.guide.session.items.chosen()]
        if self._suggested != (source.name, source.columns):
            self._suggested = source.name, source.columns
            if example.id_column not in source.columns and (
                best := plain_id_column(source, set(items))
            ):
                self.choose(id_column=best)
                return ""
        self.keep_events.show_table(pairing.events, example.keep_events)
        if pairing.log:
            self.keep_log.show_table(pairing.log, example.keep_log)
        offer(self.id_column, source.columns, example.id_column)
        self._show_pairs(pairing, example.id_column)
        try:
            ids = pairing.ids(example.id_column)
        except InputError as error:
            return str(error)
        told = [f"{counted(len(ids), 'trial')} with {counted(len({*ids} - {''}), 'different id')}."]
        if items:
            match = match_trials(ids, items, example.loose_ids)
            told += [f"{len(match.trials):,} of {len(items):,} items have one.", *match.details(3)]
        self.summary.setText(" ".join(told))
        return ""

    def _show_pairs(self, pairing: Pairing, id_column: str) -> None:
        events, log, source = pairing.events, pairing.log, pairing.source
        pairs = list(zip_longest(pairing.kept_events, pairing.kept_log))
        ids = source.texts(id_column) if id_column in source.columns else []

        def side(table: Table, line: int | None) -> list[str]:
            return [""] * len(table.columns) if line is None else list(table.rows[line])

        def cells(number: int) -> list[str]:
            event, line = pairs[number]
            item = ids[number] if number < len(ids) else ""
            return [str(number + 1), item, *side(events, event), *(side(log, line) if log else ())]

        logged = [f"log: {name}" for name in log.columns] if log else []
        table = RowTable(["#", "Item id", *events.columns, *logged])
        table.show_rows(len(pairs), cells, lambda n: "No partner" * bool(log and None in pairs[n]))
        layout = self._preview.layout()
        assert isinstance(layout, QVBoxLayout)
        layout.replaceWidget(self.table, table)
        self.table.hide()
        self.table.deleteLater()
        self.table = table


def _look(example: Recording) -> Look:
    look = Look()
    try:
        run = Run(example)
        look.continuous = isinstance(run.store, SensorStore) and run.store.continuous
        look.pairing = run.pairing
    except InputError as error:
        look.problem = str(error)
    return look
