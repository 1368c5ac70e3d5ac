"""Asks how the rows of a table of people's data match the items, and shows what does not."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QTabWidget, QWidget

from syntrace.analysis.analyses.surprisal.design import factors_among
from syntrace.analysis.analyses.surprisal.joining import Joined, Match, Words, join, people_data
from syntrace.analysis.analyses.surprisal.suggesting import (
    MOST_MAPPED,
    labels_of,
    our_labels,
    suggest,
    suggest_labels,
    suggest_regions,
)
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import even_decimals
from syntrace.analysis.io.tables import Table, read_table
from syntrace.analysis.stimuli.people_data import (
    WHOLE_SENTENCE,
    Difference,
    Key,
    Matching,
    PeopleData,
)
from syntrace.analysis.stimuli.regions import regions_of
from syntrace.gui import dialogs
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.rules import FilterList, Rule, RuleList, choice
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.widgets import (
    Dialog,
    Notice,
    button,
    column,
    heading,
    label,
    named,
    ok_or_cancel,
    row,
    scrolling,
    stack,
)

_LANE = "matching people's data"
_AS_REGIONS, _FROM_ONE, _FROM_ZERO = "names regions", "counts words from 1", "counts words from 0"


class Outcome(NamedTuple):
    data: PeopleData
    joined: Joined


class LabelMap(QWidget):
    """A line for each of the file's labels, with a list of ours."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, QComboBox] = {}
        self._form = QFormLayout(self)
        self._form.setContentsMargins(16, 0, 0, 0)
        self._form.setVerticalSpacing(2)

    def offer(self, theirs: Sequence[str], ours: Sequence[str], chosen: Mapping[str, str]) -> None:
        while self._form.rowCount():
            self._form.removeRow(0)
        self.boxes = {}
        for text in theirs:
            box = self.boxes[text] = choice(ours, chosen.get(text, ""), none="(leave out)")
            box.currentIndexChanged.connect(lambda _: self.changed.emit())
            self._form.addRow(label(f"{text[:30]}  is"), named(box, text))
        self.setVisible(bool(theirs))

    def labels(self) -> dict[str, str]:
        return {text: box.currentData() for text, box in self.boxes.items()}


class KeyRule(Rule):
    def __init__(self, session: Session, table: Table, key: Key) -> None:
        self.theirs, self.ours = (
            choice(table.columns, key.theirs),
            choice(session.items.columns, key.ours),
        )
        super().__init__(("its", 0), (self.theirs, 1), ("is the item’s", 0), (self.ours, 1))
        self._session, self._table, self.map = session, table, LabelMap()
        line = QWidget()
        line.setLayout(self.layout() or row())
        stack(self, line, self.map, margin=0, spacing=2)
        self.map.changed.connect(self.changed)
        self._offer(key.labels)
        for box in (self.theirs, self.ours):
            box.currentIndexChanged.connect(lambda _: self._offer({}))

    def key(self) -> Key:
        theirs, ours = self.theirs.currentData(), self.ours.currentData()
        return Key(theirs=theirs, ours=ours, labels=self.map.labels())

    def _offer(self, chosen: Mapping[str, str]) -> None:
        theirs = labels_of(self._table, self.theirs.currentData())
        ours = our_labels(self._session.items, self.ours.currentData())
        needed = len(theirs) <= MOST_MAPPED and len(ours) <= 10 * MOST_MAPPED
        needed = needed and len(suggest_labels(theirs, ours, exact=True)) < len(theirs)
        self.map.offer(theirs if needed else (), ours, {**suggest_labels(theirs, ours), **chosen})


class PeopleDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, table: Table, guess: Matching) -> None:
        super().__init__(parent, "Match people's data to the items", 1200, 640)
        self._session, self._table, self._guess = session, table, guess
        self.outcome: Outcome | None = None
        items = session.items
        self.value, self.name = choice(table.columns, guess.value), QLineEdit(maxLength=60)
        blank = Key(theirs=table.columns[0], ours="id")
        self.keys = RuleList("Add a pair of columns", lambda: KeyRule(session, table, blank))
        for key in guess.keys:
            self.keys.add(KeyRule(session, table, key))
        self.place = choice(table.columns, guess.place, none="(no column says where)")
        kind = (
            _AS_REGIONS
            if guess.regions is not None
            else (_FROM_ZERO, _FROM_ONE)[guess.first_position]
        )
        self.kind = named(
            choice((_AS_REGIONS, _FROM_ONE, _FROM_ZERO), kind), "What that column holds"
        )
        self.region = named(choice([WHOLE_SENTENCE, *regions_of(items)], guess.region), "Region")
        self.regions = LabelMap()
        self.word = choice(table.columns, guess.word, none="(no column)")
        self._word_row = column(row("Check the words against", self.word))
        self.effect = named(choice((), none="a sentence's own value"), "What each value is")
        self._offer_effects(guess.difference)
        self.filters = FilterList(table)
        self.matched = RowTable(("In the file", "Value", "Place", "Items", "Words"))
        self.missed = RowTable(("In the file", "Value", "Why it did not match"))
        self.tabs, self.summary, self.notice = QTabWidget(), label(wrap=True), Notice()
        self.ok_button = button("Plot", self.accept)
        self._lay_out()
        for box in (self.place, self.kind):
            box.currentIndexChanged.connect(lambda _: self._offer_places())
        for box in (self.value, self.region, self.word, self.effect):
            box.currentIndexChanged.connect(lambda _: self._match())
        for signal in (self.keys.changed, self.regions.changed, self.filters.changed):
            signal.connect(self._match)
        session.opened.connect(self.reject)
        self.finished.connect(lambda _: session.jobs.drop(_LANE))
        self._offer_places()

    @property
    def chosen_name(self) -> str:
        return " ".join(self.name.text().split()) or self.name.placeholderText()

    def _lay_out(self) -> None:
        self.tabs.addTab(self.matched, "Matched")
        self.tabs.addTab(self.missed, "Not matched")
        effects = column(heading("Each value is"), self.effect)
        side = scrolling(
            column(
                *(heading("The values"), row("Column", self.value, "Call it", self.name)),
                *(heading("A row belongs to an item when"), self.keys),
                *(heading("Where in the sentence"), row(self.place, self.kind, self.region)),
                *(self.regions, self._word_row, effects),
                *(heading("Use only the rows where"), self.filters, None),
            )
        )
        side.setFixedWidth(self.fontMetrics().averageCharWidth() * 36 + 230)
        about = label(
            f"{self._table.name}: {len(self._table.rows):,} rows. Check the guesses below."
        )
        ends = row(self.summary, ok_or_cancel(self.ok_button, self.reject))
        stack(self, about, row(side, self.tabs), self.notice, ends).setStretch(1, 1)

    def _offer_effects(self, guess: Difference | None) -> None:
        items, self._effects = self._session.items, list[Difference | None]([None])
        for factor, levels in factors_among(items, items.analysed()).items():
            self._effects += [
                Difference(factor=factor, level=level, baseline=baseline)
                for baseline in levels
                for level in levels
                if level != baseline
            ]
        self._effects.sort(key=lambda own: (own is not None, own != guess))
        self.effect.addItems(
            [f"an effect: {e.level} − {e.baseline} ({e.factor})" for e in self._effects if e]
        )
        self.effect.setCurrentIndex(int(guess in self._effects[1:]))

    def _offer_places(self) -> None:
        items, place = self._session.items, self.place.currentData()
        mapped = bool(place) and self.kind.currentText() == _AS_REGIONS
        self.kind.setVisible(bool(place))
        self.region.setVisible(not place)
        self._word_row.setVisible(bool(place) and not mapped)
        theirs = labels_of(self._table, place)[:MOST_MAPPED] if mapped else []
        chosen = suggest_regions(theirs, items)
        if place == self._guess.place:
            chosen |= self._guess.regions or {}
        ours = dict.fromkeys([*regions_of(items), *filter(None, chosen.values()), WHOLE_SENTENCE])
        self.regions.offer(theirs, list(ours), chosen)
        self._match()

    def _match(self) -> None:
        self.ok_button.setEnabled(False)
        self._session.jobs.drop(_LANE)
        value, place, kind = (
            self.value.currentData(),
            self.place.currentData(),
            self.kind.currentText(),
        )
        stem = Path(self._table.name).stem[:40]
        self.name.setPlaceholderText(
            f"{stem} ({value})" if value.lower() in ("mean", "value") else value
        )
        if not (keys := [rule.key() for rule in self.keys.rules if isinstance(rule, KeyRule)]):
            self._fail("Add a pair of columns to match the rows by.")
            return
        counted = bool(place) and kind != _AS_REGIONS
        matching = Matching(
            value=value,
            keys=tuple(keys),
            place=place,
            regions=self.regions.labels() if place and not counted else None,
            first_position=int(kind != _FROM_ZERO),
            word=self.word.currentData() if counted else "",
            region=self.region.currentData(),
            difference=self._effects[self.effect.currentIndex()],
        )
        table, items, filters = self._table, self._session.items, self.filters.filters()

        def work(_: Progress) -> Outcome:
            data = people_data(table, matching, filters)
            return Outcome(data, join(items, matching, data.rows))

        self.summary.setText("Working…")
        self._session.jobs.start("Matching the rows", work, self._show, self._fail, lane=_LANE)

    def _show(self, outcome: Outcome) -> None:
        self.outcome, joined = outcome, outcome.joined
        rows = [*(match.row for match in joined.matches), *(own for own, _ in joined.unmatched)]
        write = even_decimals(own.value for own in rows)
        self.matched.show_rows(len(joined.matches), lambda at: _cells(joined.matches[at], write))

        def missed(at: int) -> list[str]:
            own, why = joined.unmatched[at]
            return [own.title, write(own.value), why]

        self.missed.show_rows(len(joined.unmatched), missed)
        self.tabs.setTabText(0, f"Matched ({len(joined.matches):,})")
        self.tabs.setTabText(1, f"Not matched ({len(joined.unmatched):,})")
        self.summary.setText(joined.summary)
        fault = (
            "" if joined.matches else "No row matches. Check the pairs of columns and their labels."
        )
        self.notice.say(fault or joined.warning, "warning")
        self.ok_button.setEnabled(not fault)

    def _fail(self, message: str) -> None:
        self.outcome = None
        for table in (self.matched, self.missed):
            table.show_rows(0, lambda _: ())
        self.summary.setText("")
        self.notice.fail(message)


def _cells(match: Match, write: Callable[[float], str]) -> list[str]:
    def side(own: Sequence[Words], text: Callable[[Words], str]) -> str:
        return ", ".join(map(text, own[:3])) + (", …" if own[3:] else "")

    def both(text: Callable[[Words], str]) -> str:
        return " − ".join(side(own, text) for own in (match.words, match.baseline) if own)

    words = both(lambda own: " ".join(own[0].words[own[1].start : own[1].stop])[:80])
    return [
        match.row.title,
        write(match.row.value),
        match.place,
        both(lambda own: own[0].id),
        words,
    ]


def ask_for_data(panel: Panel, take: Callable[[str, Outcome], object]) -> None:
    """From the choice of a file to `take`, which is given the name and what matched."""
    session, study = panel.session, panel.session.study
    if not (path := dialogs.open_file(panel, "Choose a table", dialogs.TABLE_FILES)):
        return

    def read(_: Progress) -> tuple[Table, Matching]:
        table = read_table(path)
        return table, suggest(study, table)

    def ask(found: tuple[Table, Matching]) -> None:
        dialog = PeopleDialog(panel, session, *found)
        dialog.accepted.connect(lambda: dialog.outcome and take(dialog.chosen_name, dialog.outcome))
        dialog.open()

    session.jobs.start(f"Reading {path.name}", read, ask, panel.notice.fail)
