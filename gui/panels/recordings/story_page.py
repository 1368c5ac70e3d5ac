"""A story's own step: which event starts each part, with what one person then heard."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

import numpy as np
from PySide6.QtWidgets import QComboBox

from syntrace.analysis.analyses.stories.overview import heard_plot
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.tables import Table
from syntrace.analysis.recordings.choices import (
    FILE_START,
    STORY_LIMITS,
    Channels,
    Rejection,
    Start,
    StorySettings,
)
from syntrace.analysis.recordings.continuous.finding import event_column, likely_starts
from syntrace.analysis.recordings.continuous.participant import StoryParticipant
from syntrace.analysis.recordings.continuous.survey import continuous_store
from syntrace.analysis.recordings.draft import Draft
from syntrace.analysis.recordings.participant import Trial
from syntrace.analysis.recordings.reading import Run
from syntrace.analysis.recordings.scans import Scans
from syntrace.analysis.recordings.store import natural_order
from syntrace.analysis.study.enrolment import enrol
from syntrace.analysis.study.state import BaseStudy
from syntrace.gui.dialogs import TABLE_FILES
from syntrace.gui.forms import SettingsForm
from syntrace.gui.panels.recordings.controls import FileField, Form, chooser, offer
from syntrace.gui.panels.recordings.page import DraftDialog, Page, draw_trial
from syntrace.gui.panels.recordings.rejection_view import RejectionForm
from syntrace.gui.panels.recordings.trigger_view import BitMask
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import column, heading, label

_MOST_OFFERED, _MOST_AVERAGED = 200, 600


@dataclass
class Events:
    """Of all the files, since the first may not hold every part."""

    tables: list[Table] = field(default_factory=list)
    channels: Sequence[str] = ()
    bits: int = 0
    kinds: Sequence[Channels] = ()

    def counts(self, name: str) -> Counter[str]:
        own = (table for table in self.tables if table.find(name) is not None)
        return Counter(text for t in own for text in t.texts(name) if text not in ("", "n/a"))


@dataclass
class Look:
    events: Events = field(default_factory=Events)
    person: StoryParticipant | None = None
    average: tuple[int, np.ndarray] | None = None  # how many words, and (places, times)
    problem: str = ""


class StoryPage(Page[Look]):
    title = "Story"
    purpose = (
        "Say which event starts each part. The response of {name} to word onsets shows whether the "
        "times fit. Parts that start with the same event are taken in their order."
    )

    def __init__(self, guide: DraftDialog, parts: Sequence[str]) -> None:
        super().__init__(guide)
        self._parts, self._form, choose = parts, Form(), self.choose
        self._events: dict[object, Events] = {}
        self._proposed: set[object] = {"limits"} if self.draft.example.starts else set()
        add = self._form.add
        add("", heading("Each part starts at"))
        self.starts = {part: add(part, chooser(lambda _: self._tie())) for part in parts}
        self.settings = add("", SettingsForm(self.draft.example.story or StorySettings()))
        self.settings.edited.connect(lambda story, _: choose(story=story))
        limits = RejectionForm(
            lambda to: choose(rejection=to), "Leave out large swings", STORY_LIMITS
        )
        self.rejection = add("", limits)
        add("", heading("Events"))
        self.events = FileField(
            "Events",
            TABLE_FILES,
            lambda path: choose(events=path, starts=()),
            "The recording's own",
        )
        add("From", self.events, "A BIDS events.tsv: onsets in seconds")
        self.column = add("Named in", chooser(lambda name: choose(id_column=name, starts=())))
        self.channel = chooser(lambda to: choose(trigger_channel=to, trigger_mask=None, starts=()))
        add("Triggers", self.channel, "The channel that holds the trigger codes")
        self.bit_mask = BitMask(lambda mask: choose(trigger_mask=mask, starts=()))
        add("Bit mask", self.bit_mask, "Untick the lines of buttons, or others that are no code")
        self._holding = Form()
        self._holding.add("", heading("Each file holds"))
        self.holds: list[QComboBox] = []
        self.heard, self.chart, self.summary = guide.exportable(Chart()), Chart(), label(wrap=True)
        choices = column(self._form, self._holding, None)
        preview = column(self.heard, self.chart, self.summary)
        self.lay_out(choices, preview)

    def look(self) -> Callable[[Progress], Look]:
        session = self.guide.session
        assert session.folder
        return partial(_look, self.draft, session.study, session.folder.scans, self._events)

    def show_look(self, look: Look) -> str:
        example, events = self.draft.example, look.events
        if events.tables and (defaults := self._defaults(events)):
            self.choose(**defaults)
            return ""
        counts, tied = events.counts(example.id_column), {s.part: s.event for s in example.starts}
        rare = sorted(counts, key=counts.__getitem__)[:_MOST_OFFERED]
        options = {FILE_START: "The start of the file"} | {
            name: f"{name} ({counted(counts[name], 'time')} in all)"
            for name in sorted({*rare, *tied.values()} - {FILE_START}, key=natural_order)
        }
        for part, box in self.starts.items():
            offer(box, options, tied.get(part, ""), "Not played" if tied else "Choose…")
        self.events.show_path(example.events)
        names = (
            [name for name in events.tables[0].columns if name != "onset"] if events.tables else []
        )
        offer(self.column, names, example.id_column)
        offer(self.channel, events.channels, example.trigger_channel, "The file's own")
        self.bit_mask.show_mask(events.bits, example.trigger_mask)
        self._form.reveal(set(names) - {"event", "origin"}, self.column)
        self._form.reveal(events.channels, self.channel)
        self._form.reveal(events.bits > 1, self.bit_mask)
        self.rejection.show_limits(example.rejection, events.kinds)
        self._show_files(len({*tied.values()}) < len(tied) or FILE_START in tied.values())
        self._show_person(look)
        return look.problem

    def _defaults(self, events: Events) -> dict[str, object]:
        """Each is proposed once, so that the user's choice stands."""
        example, found = self.draft.example, dict[str, object]()
        if "limits" not in self._proposed:
            found["rejection"] = Rejection(**{kind: STORY_LIMITS[kind] for kind in events.kinds})
        source = example.events, example.trigger_channel, example.trigger_mask
        name = example.id_column
        if not example.starts and source not in self._proposed:
            found["id_column"] = name = event_column(events.tables, self._parts)
        if not example.starts and (source, name) not in self._proposed:
            found["starts"] = likely_starts(events.counts(name), len(events.tables), self._parts)
        self._proposed |= {"limits", source, (source, name)}
        return found

    def _tie(self) -> None:
        chosen = ((part, box.currentData()) for part, box in self.starts.items())
        self.choose(starts=[Start(part=part, event=event) for part, event in chosen if event])

    def _show_files(self, needed: bool) -> None:
        files = self.draft.files
        self._holding.setVisible(
            needed and (len(self._parts) > 1 or any(f.story_part for f in files))
        )
        while len(self.holds) != len(files) and self.holds:
            self._holding.rows.removeRow(self.holds.pop())
        for number, file in enumerate(files):
            if number == len(self.holds):
                self.holds.append(self._holding.add(" ", chooser(partial(self._hold, number))))
            box = self.holds[number]
            self._holding.rename(box, file.path.name)
            offer(box, self._parts, file.story_part, "The parts in their order")

    def _hold(self, number: int, part: str) -> None:
        files = enumerate(self.draft.files)
        self.change(files=tuple(f.changed(story_part=part) if n == number else f for n, f in files))

    def _show_person(self, look: Look) -> None:
        person = look.person
        self.heard.setVisible(bool(person and person.hearings))
        self.chart.show_nothing(True)
        self.summary.setText("")
        if person and person.hearings:
            self.heard.setMinimumHeight(min(120 + 18 * len(person.hearings), 300))
            self.heard.show_plot(heard_plot(person))
            tied = {start.part for start in self.draft.example.starts}
            unheard = {
                "Left out for everyone, until you choose a start": [
                    p for p in self._parts if p not in tied
                ],
                "Not heard": [part for part in person.match.missing if part in tied],
            }
            lacking = [f"{why}: {listed(parts)}." for why, parts in unheard.items() if parts]
            told = [*lacking, *person.contents.warnings, *person.rejections()]
            whole = f"Nothing is left out of the {person.seconds / 60:.1f} min heard."
            self.summary.setText(" ".join(told) or whole)
        if person and look.average:
            count, average = look.average
            draw_trial(
                self.chart, f"The mean of {counted(count, 'word')}", average, person.contents
            )


def _look(
    draft: Draft, study: BaseStudy, scans: Scans, known: dict[object, Events], progress: Progress
) -> Look:
    look, example = Look(), draft.example
    try:
        files = draft.each_file()
        read = example.trigger_channel, example.trigger_mask, example.space, example.channels
        if (key := (read, *((f.path, f.events) for f in files))) not in known:
            known[key] = _events(draft, progress.part(0, 0.4))
        look.events = known[key]
        if not example.starts:
            raise InputError("Choose the event that starts each part.")
        alone = study.edited(recordings=draft.recordings()[:1], mesh=draft.mesh, excluded=())
        [enrolled] = enrol(alone, scans, progress.part(0.4, 0.8))
        look.problem = enrolled.problem
        if isinstance(enrolled.participant, StoryParticipant):
            look.person = person = enrolled.participant
            if not look.problem:
                look.average, _ = person.read_trials(slice(None), _mean, progress.part(0.8, 1))
    except InputError as error:
        look.problem = str(error)
    return look


def _events(draft: Draft, progress: Progress) -> Events:
    run = Run(example := draft.example)
    store = continuous_store(run)
    events = Events([store.table()], kinds=run.kinds)
    if example.events is None and (store.triggers or not store.table().rows):
        bits = max((each.used for each in store.triggers), default=0)
        events = replace(events, channels=store.info.ch_names[::-1], bits=bits)
    for file, _ in progress.each(draft.each_file()[1:]):
        with suppress(InputError):  # the last step says what is wrong with that file
            events.tables.append(continuous_store(Run(file)).table())
    return events


def _mean(trials: Iterator[Trial]) -> tuple[int, np.ndarray]:
    count, total = 1, next(trials).data.copy()
    for trial in islice(trials, _MOST_AVERAGED - 1):
        count, total = count + 1, total + trial.data
    return count, total / count
