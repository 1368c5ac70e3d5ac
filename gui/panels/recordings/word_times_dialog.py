"""Giving the items their word times, from TextGrids, Whisper, events or their own columns."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QGridLayout, QVBoxLayout, QWidget

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.tables import Table, read_table
from syntrace.analysis.recordings.whisper import read_whisper
from syntrace.analysis.recordings.word_columns import (
    WordColumns,
    aligned_columns,
    mapped_columns,
    time_text,
    with_times,
    with_word_times,
)
from syntrace.analysis.recordings.word_times import (
    POINTS,
    EventColumns,
    TextGrid,
    Transcript,
    event_transcripts,
    read_textgrid,
)
from syntrace.gui import dialogs
from syntrace.gui.dialogs import TABLE_FILES
from syntrace.gui.panels.recordings.controls import Form, chooser, offer, tick_box, with_columns
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.tab_order import order_tabs
from syntrace.gui.widgets import Notice, button, label, menu_text, ok_or_cancel, row, scrolling

PUBLISHED_ROLES = ("V1", "PP1", "MV")
_ABOUT = (
    "Times are in ms from the sound's start. The ticked roles' become columns of the items. From "
    "files, every word's onset and duration also go into the table of words."
)
_LANE = "word times"
_SOURCES = {
    "grids": "TextGrids or Whisper's JSON",
    "events": "A table of word events",
    "own": "Item columns",
}
_FILES = "Praat TextGrids and Whisper's JSON (*.TextGrid *.textgrid *.json);;All files (*)"
_ORIGINS = {True: "Each item's first row", False: "Onset 0"}


class WordTimesDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Word times")
        self.resize(1100, 560)
        self._session, self._outcome = session, WordColumns()
        self._files: list[TextGrid | Transcript] = []
        self._events: Table | None = None
        items, box = session.items, partial(chooser, lambda _: self._preview())
        self.source, self.tier, self.unique_tier = box(), box(), box()
        self.item, self.word, self.unique, self.origin = box(), box(), box(), box()
        self.role, self.unit, self.own = box(), box(), [box() for _ in POINTS]
        self.relative = tick_box("It counts from the word's onset", lambda _: self._preview())
        self.choose_grids = button("Choose the files…", self._choose_grids, "One for each sentence")
        self.choose_events = button("Choose the table…", self._choose_events, "Such as events.tsv")
        self.roles: dict[str, QCheckBox] = {}
        self._role_grid = QWidget()
        roles = QGridLayout(self._role_grid)
        roles.setContentsMargins(0, 0, 0, 0)
        usual = set(PUBLISHED_ROLES) & set(items.role_names) or set(items.role_names)
        for number, name in enumerate(items.role_names):
            self.roles[name] = tick_box(menu_text(name), lambda _: self._preview())
            self.roles[name].setChecked(name in usual)
            roles.addWidget(self.roles[name], *divmod(number, 3))
        offer(self.source, _SOURCES, "grids")
        offer(self.origin, _ORIGINS, True)
        offer(self.role, items.role_names or PUBLISHED_ROLES, None)
        offer(self.unit, {1: "Milliseconds", 1000: "Seconds"}, None)
        for each in self.own:
            offer(each, items.numeric_columns, "", "None")
        self._form = form = Form()
        form.add("From", self.source)
        self._parts = {
            "grids": {
                "": self.choose_grids,
                "Words' tier": self.tier,
                "Uniqueness points' tier": self.unique_tier,
            },
            "events": {
                "": self.choose_events,
                "Item ids": self.item,
                "Words": self.word,
                "Uniqueness (s after onset)": self.unique,
                "The sound starts at": self.origin,
            },
            "own": {
                "Role": self.role,
                "Unit": self.unit,
                "Onset": self.own[0],
                "Offset": self.own[2],
                "Uniqueness point": self.own[1],
                "": self.relative,
            },
        }
        for parts in self._parts.values():
            for title, widget in parts.items():
                form.add(title, widget)
        form.add("Roles", self._role_grid)
        choices = scrolling(form)
        choices.setFixedWidth(self.fontMetrics().averageCharWidth() * 30 + 190)
        self.table, self.summary, self.notice = RowTable(()), label(wrap=True), Notice()
        self.ok_button = button("Add the columns", self.accept)
        middle = row(choices, self.table)
        middle.setStretch(1, 1)
        layout = QVBoxLayout(self)
        layout.addWidget(label(_ABOUT, wrap=True))
        layout.addLayout(middle, 1)
        layout.addWidget(self.notice)
        layout.addLayout(row(self.summary, ok_or_cancel(self.ok_button, self.reject)))
        session.opened.connect(self.reject)
        self._preview()

    def done(self, result: int) -> None:
        self._session.jobs.drop(_LANE)
        if result:
            study, outcome = self._session.study, self._outcome
            edited = with_times(study.items, outcome.times)
            words = with_word_times(study.own_words, study.items, outcome.words)
            self._session.edit("Add word times", items=edited, own_words=words)
        super().done(result)

    def _start(self, work: Callable[[Progress], object], then: Callable[..., None]) -> None:
        self.ok_button.setEnabled(False)
        self._session.jobs.start("Reading word times", work, then, self._fail, lane=_LANE)

    def _fail(self, message: str) -> None:
        self._show(WordColumns())
        self.notice.fail(message)

    def _choose_grids(self) -> None:
        if paths := dialogs.open_files(self, "Word times", _FILES):
            self._start(lambda progress: _read_files(paths, progress), self._take_grids)

    def _take_grids(self, files: list[TextGrid | Transcript]) -> None:
        self._files, grids = files, [each for each in files if isinstance(each, TextGrid)]
        tiers = [name for grid in grids for name in grid.intervals]
        offer(self.tier, tiers, "", "The one named word or words")
        offer(self.unique_tier, [name for grid in grids for name in grid.points], "", "None")
        self._preview()

    def _choose_events(self) -> None:
        if path := dialogs.open_file(self, "Word events", TABLE_FILES):
            self._start(lambda _: read_table(path), self._take_events)

    def _take_events(self, table: Table) -> None:
        self._events, items = table, self._session.items.items
        for box, ours in (
            (self.item, {item.id.casefold() for item in items}),
            (self.word, {word.casefold() for item in items for word in item.words}),
        ):
            shared = {n: len(ours & {*map(str.casefold, table.texts(n))}) for n in table.columns}
            offer(box, table.columns, max(shared, key=shared.__getitem__))
        offer(self.unique, table.columns, "", "None")
        self._preview()

    def _preview(self) -> None:
        source, items = self.source.currentData(), self._session.items
        for name, parts in self._parts.items():
            self._form.reveal(name == source, *parts.values())
        if self._files and not any(isinstance(each, TextGrid) for each in self._files):
            self._form.reveal(False, self.tier, self.unique_tier)
        self._form.reveal(source != "own" and bool(self.roles), self._role_grid)
        for box in (self.tier, self.unique_tier, self.item, self.word, self.unique):
            box.setEnabled(box.count() > 0)  # they list what a file holds
        roles = [name for name, box in self.roles.items() if box.isChecked()]
        files, events, tiers = self._files, self._events, _values(self.tier, self.unique_tier)
        item, word, unique = _values(self.item, self.word, self.unique)
        columns = EventColumns(item, word, unique, self.origin.currentData())
        own, relative = _values(*self.own), self.relative.isChecked()
        role, unit = self.role.currentData(), self.unit.currentData()

        def work(_: Progress) -> WordColumns:
            if source == "grids" and files:
                heard = [f.transcript(*tiers) if isinstance(f, TextGrid) else f for f in files]
                return aligned_columns(items, heard, roles)
            if source == "events" and events:
                return aligned_columns(items, event_transcripts(events, columns), roles)
            if source == "own" and role and unit:
                return mapped_columns(items, own, role, unit, relative)
            return WordColumns()

        self._start(work, self._show)

    def _show(self, outcome: WordColumns) -> None:
        self._outcome = outcome
        ids = [item.id for _, item in self._session.items.chosen()] if outcome.summary else []

        def cells(number: int) -> list[str]:
            item = ids[number]
            times = (time_text(column.get(item, math.nan)) for column in outcome.times.values())
            return [item, *times, outcome.faults.get(item) or outcome.places.get(item, "")]

        self.table = with_columns(self.table, ["id", *outcome.times, "From"])
        self.table.show_rows(len(ids), cells, lambda number: outcome.faults.get(ids[number], ""))
        order_tabs(self)
        self.summary.setText(outcome.summary)
        faults = sorted(outcome.faults.items(), key=lambda pair: pair[0] not in outcome.places)
        others = f" Also see {listed(item for item, _ in faults[1:])}." if faults[1:] else ""
        self.notice.say(f"{faults[0][0]}: {faults[0][1]}{others}" if faults else "", "warning")
        self.ok_button.setEnabled(bool(outcome.times or outcome.words))


def _values(*boxes: QComboBox) -> list[str]:
    return [box.currentData() or "" for box in boxes]


def _read_files(paths: Sequence[Path], progress: Progress) -> list[TextGrid | Transcript]:
    return [
        read_whisper(path) if path.suffix.lower() == ".json" else read_textgrid(path)
        for path, _ in progress.each(paths)
    ]
