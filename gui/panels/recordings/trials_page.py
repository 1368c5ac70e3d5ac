"""Step 3: which item each trial or event is, with the pairing laid out row by row."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.io.running_numbers import is_running_number
from syntrace.analysis.io.tables import Table
from syntrace.analysis.recordings.formats.triggers import Triggers
from syntrace.analysis.recordings.joining import matched_by_item, split_into_words
from syntrace.analysis.recordings.matching import match_trials, with_lists
from syntrace.analysis.recordings.pairing import (
    WHOLE,
    Pairing,
    Trim,
    bracketed,
    may_number_the_names,
    named_item_column,
    plain_id_columns,
    trimmed,
    varying_trims,
)
from syntrace.analysis.recordings.reading import Run
from syntrace.analysis.recordings.recording import Contents, Recording
from syntrace.analysis.recordings.store import FILE_NAME
from syntrace.analysis.recordings.stores.sensors import SensorStore
from syntrace.analysis.recordings.word_trials import Placed, place_words
from syntrace.analysis.stimuli.item_sets import sets_of
from syntrace.analysis.stimuli.items import Item
from syntrace.gui.dialogs import TABLE_FILES
from syntrace.gui.panels.recordings.controls import (
    FileField,
    Form,
    OnChoice,
    Several,
    chooser,
    offer,
    tick_box,
    with_columns,
)
from syntrace.gui.panels.recordings.keep_list import KeepList
from syntrace.gui.panels.recordings.page import DraftDialog, Page
from syntrace.gui.panels.recordings.trigger_view import BitMask, draw_triggers
from syntrace.gui.panels.recordings.word_form import WordChoices
from syntrace.gui.row_table import RowTable
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import column, label

_CODES = "MNE may have numbered the events itself, so check the codes against the event names."
_NO_IDS = "With no item ids, each stands alone, and no test can allow for items that people share."
_RUNNING = "These ids look like a running number, which is right only if the items have it too."


@dataclass
class Look:
    continuous: bool = False
    channels: Sequence[str] = ()
    triggers: Sequence[Triggers] = ()
    rate: float = 1
    length: int = 0
    kept: Sequence[int] = ()  # the samples of the kept events
    pairing: Pairing | None = None
    placed: Placed | None = None  # if the trials are words
    word_problem: str = ""
    problem: str = ""


class TrialsPage(Page[Look]):
    title = "Trials"
    purpose = (
        "Keep the events of {name} that start a sentence or a word, and say where the item ids "
        "are. Where events carry only trigger codes, a log gives the ids, paired by order."
    )

    def __init__(self, guide: DraftDialog) -> None:
        super().__init__(guide)
        self._suggested: object = None
        self._form = Form()
        add, choose = self._form.add, self.choose

        def sets_events(field: str, **reset: object) -> OnChoice:
            return lambda value: choose(**{field: value}, **reset, keep_events=())

        self.events = FileField("Events", TABLE_FILES, sets_events("events"), "The recording's own")
        add("Events", self.events, "A BIDS events.tsv: onsets in seconds")
        self.channel = chooser(sets_events("trigger_channel", trigger_mask=None))
        add("Triggers", self.channel, "The channel that holds the trigger codes")
        self.bit_mask = BitMask(sets_events("trigger_mask"))
        add("Bit mask", self.bit_mask, "Untick the lines of buttons, or others that are no code")
        self.keep_events = add("", KeepList(lambda keeps: choose(keep_events=keeps)))
        self.log = FileField(
            "The experiment's log", TABLE_FILES, lambda path: choose(log=path, keep_log=())
        )
        add("Log", self.log, "Its kept rows pair with the kept events, one to one")
        self.keep_log = add("", KeepList(lambda keeps: choose(keep_log=keeps)))
        self.id_columns = Several(
            "Item ids are in", self._choose_ids, "and no other column", "No column"
        )
        add("Item ids are in", self.id_columns, "Several are joined by _, as in 12_amb")
        # As text, since Qt would hand a pair back as a list.
        self.id_part = chooser(lambda trim: choose(id_trim=trim.split(",")))
        add("The id is", self.id_part, "The same part is taken from everyone's trials")
        self.join = tick_box(
            "Join ids that differ only in spelling, such as 01 and 1",
            lambda loose: guide.update_draft(self.draft.joining(loose)),
        )
        add("", self.join, "Leading zeros, case, a final .0, and a sound file's ending")
        self.words = WordChoices(self._form, choose)
        self.table, self.summary = RowTable(()), label(wrap=True)
        self.chart = guide.exportable(Chart())
        self.chart.setFixedHeight(220)
        self.chart.hide()
        self.lay_out(self._form, column(self.chart, self.table, self.summary))

    def look(self) -> Callable[[Progress], Look]:
        example, items = self.draft.example, [item for _, item in self.guide.session.items.chosen()]
        return lambda _: _look(example, items)

    def show_look(self, look: Look) -> str:
        example, pairing = self.draft.example, look.pairing
        self.events.show_path(example.events)
        self.log.show_path(example.log)
        self._form.reveal(look.continuous or example.events, self.events)
        self._form.reveal(pairing, self.keep_events, self.id_columns, self.join)
        self._form.reveal(False, self.id_part)
        self.words.hide()
        self.join.setChecked(example.loose_ids)
        self._form.reveal(pairing and pairing.log, self.keep_log)
        self.summary.setText("")
        self._show_triggers(look)
        if pairing is None:
            self.table.show_rows(0, lambda _: ())
            return look.problem
        source, items = pairing.source, [item.id for _, item in self.guide.session.items.chosen()]
        if self._suggested != (source.name, source.columns):
            self._suggested = source.name, source.columns
            if (best := self._suggestion(source, items)) != example.id_columns:
                self._choose_ids(best, example.id_trim if best == (FILE_NAME,) else WHOLE)
                return ""
        self.keep_events.show_table(pairing.events, example.keep_events)
        if pairing.log:
            self.keep_log.show_table(pairing.log, example.keep_log)
        known = example.id_column in source.columns or items
        self.id_columns.show_names(source.columns, example.id_columns if known else ("",))
        names: tuple[str, ...] = ()
        with suppress(InputError):  # said below
            names = pairing.names(example.id_columns)
        has_parts = self._offer_parts(names)
        self._show_pairs(pairing, [trimmed(name, pairing.trim) for name in names], look.placed)
        try:
            ids, fault = pairing.ids_if_any(example.id_columns)
        except InputError as error:
            return str(error)
        self._form.reveal(items, self.join)
        if fault:
            self.summary.setText("" if items else f"{counted(len(ids), 'trial')}. {_NO_IDS}")
            return fault if items else ""
        if source.columns != (FILE_NAME,):
            roles = [r for r in self.guide.session.items.role_names if not r.endswith(" end")]
            self.words.show_choices(example, source.columns, roles, look.placed)
        told = [f"{counted(len(ids), 'trial')} with {counted(len({*ids} - {''}), 'different id')}."]
        if items:
            study = self.guide.session.study
            conditions = {item.id: item.condition for _, item in self.guide.session.items.chosen()}
            sets = sets_of(tuple(item for _, item in study.items.chosen()), study.propose_sets)
            [match] = with_lists([match_trials(ids, items, example.loose_ids)], sets, conditions)
            told.append(f"{len(match.trials):,} of {len(items):,} items have one.")
            if not look.word_problem:
                told += (split_into_words(match, look.placed) if look.placed else match).details(3)
            if match.lookalikes and not match.loose:
                told.append("Tick “Join ids” if they are the same items.")
            elif not match.trials and all("_" in item for item in items):
                told.append("If the id is in several columns, add the others below the first.")
            elif has_parts and not match.trials:
                told.append("If the id is a part of the name, choose it under “The id is”.")
        told += look.placed.notes if look.placed else []
        if may_number_the_names(source, example.id_column):
            told.append(_CODES)
        if example.id_column != FILE_NAME and is_running_number(example.id_column, names):
            told.append(_RUNNING)
        self.summary.setText(" ".join(told))
        return look.word_problem

    def _choose_ids(self, columns: Sequence[str], trim: Trim = WHOLE) -> None:
        first, *more = columns or [""]
        self.choose(id_column=first, more_id_columns=more, id_trim=trim)

    def _suggestion(self, source: Table, items: Sequence[str]) -> tuple[str, ...]:
        """The user's choice stands. The default, "id", stands only if it is plainly right."""
        example, present = self.draft.example, self.guide.session.study.recordings
        current, best = example.id_columns, plain_id_columns(source, set(items))
        is_default = current == ("id",) and all(each.path != example.path for each in present)
        if is_default and source.find("id") is not None:
            return best or ("",)
        if is_default and not items and (named := named_item_column(source)):
            return (named,)
        return current if {*current} <= {*source.columns} else best or current

    def _show_triggers(self, look: Look) -> None:
        example = self.draft.example
        own = ", ".join(each.channel for each in look.triggers if not example.trigger_channel)
        usual = f"The file's own ({own})" if 0 < len(own) < 20 else "The file's own"
        offer(self.channel, look.channels, example.trigger_channel, usual)
        self._form.reveal(look.channels, self.channel)
        used = max((each.used for each in look.triggers), default=0)
        self.bit_mask.show_mask(used, example.trigger_mask)
        self._form.reveal(used > 1, self.bit_mask)
        self.chart.setVisible(bool(look.triggers))
        if look.triggers:
            draw_triggers(self.chart, look.triggers, look.rate, look.length, look.kept)

    def _offer_parts(self, names: Sequence[str]) -> bool:
        current, sample = self.draft.example.id_trim, next(filter(None, names), "")
        options = {"0,0": "The whole name"}
        for trim in (*varying_trims(names), current):
            text = f"{trimmed(sample, trim)} in {bracketed(sample, trim)}"
            options.setdefault(f"{trim[0]},{trim[1]}", text)
        offer(self.id_part, options, f"{current[0]},{current[1]}")
        self._form.reveal(len(options) > 1, self.id_part)
        return len(options) > 1

    def _show_pairs(self, pairing: Pairing, ids: Sequence[str], placed: Placed | None) -> None:
        events, log = pairing.events, pairing.log
        pairs = list(zip_longest(pairing.kept_events, pairing.kept_log))

        def side(table: Table, line: int | None) -> list[str]:
            return [""] * len(table.columns) if line is None else list(table.rows[line])

        def cells(number: int) -> list[str]:
            event, line = pairs[number]
            item = ids[number] if number < len(ids) else ""
            if placed and number in placed.positions:
                item += f", word {placed.positions[number]}"
            return [str(number + 1), item, *side(events, event), *(side(log, line) if log else ())]

        def problem(number: int) -> str:
            if placed and number in placed.faults:
                return f"Left out, with {placed.faults[number]}"
            return "No partner" if log and None in pairs[number] else ""

        logged = [f"log: {name}" for name in log.columns] if log else []
        self.table = with_columns(self.table, ["#", "Item id", *events.columns, *logged])
        self.table.show_rows(len(pairs), cells, problem)


def _look(example: Recording, items: Sequence[Item]) -> Look:
    look = Look()
    try:
        run = Run(example)
        store = run.store
        if isinstance(store, SensorStore) and store.continuous:
            look.continuous = True
            if example.events is None:
                look.channels = store.info.ch_names[::-1]  # triggers are mostly the last
                look.triggers = store.triggers
                look.rate, look.length = store.info["sfreq"], store.length
                look.kept = store.samples(run.pairing.kept_events)
        look.pairing = run.pairing
    except InputError as error:
        look.problem = str(error)
    if look.pairing:
        try:
            look.placed = _placed(example, look.pairing, items)
        except InputError as error:
            look.word_problem = str(error)
    return look


def _placed(example: Recording, pairing: Pairing, items: Sequence[Item]) -> Placed | None:
    """The signals may not be readable yet, and are not needed."""
    ids, fault = pairing.ids_if_any(example.id_columns)
    told = Contents(
        trial_ids=ids,
        id_fault=fault,
        columns=pairing.columns(),
        left=(),
        start_ms=0,
        step_ms=1,
        samples=0,
    )
    match = matched_by_item(example, told, [item.id for item in items])
    return place_words(example, told, match, items)
