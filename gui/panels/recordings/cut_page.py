"""Step 4: where epochs are cut, with the first one drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.recordings.amplitudes import Moment, Swings
from syntrace.analysis.recordings.choices import EVERY_WORD, Channels, Cut, time_column
from syntrace.analysis.recordings.draft import Draft
from syntrace.analysis.recordings.joining import join
from syntrace.analysis.recordings.matching import match_trials
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.recordings.reading import Run
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.scans import Scans
from syntrace.analysis.spaces.anatomy import load_mesh
from syntrace.analysis.spaces.sensors import sensor_layout
from syntrace.analysis.stimuli.own_words import ONSET
from syntrace.analysis.study.enrolment import onsets_for
from syntrace.analysis.study.state import BaseStudy
from syntrace.gui.forms import SettingsForm
from syntrace.gui.panels.recordings.controls import TickList, tick_box
from syntrace.gui.panels.recordings.page import DraftDialog, Page, draw_trial
from syntrace.gui.panels.recordings.rejection_view import RejectionForm, draw_swings
from syntrace.gui.panels.recordings.word_times_dialog import PUBLISHED_ROLES, WordTimesDialog
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import button, column, label, row


@dataclass
class Look:
    continuous: bool = False
    shown: tuple[str, np.ndarray, Participant] | None = None  # an item and its epoch
    kinds: Sequence[Channels] = ()
    swings: Sequence[tuple[int, str, Swings]] = ()  # of the first word's trials, with their ids
    told: str = ""
    problem: str = ""


class CutPage(Page[Look]):
    title = "Epochs"
    purpose = (
        "Cut an epoch at each event; or, where an event starts a sentence's sound, at chosen words "
        "or at every word. Trials that are cut already can stay as they are."
    )

    def __init__(self, guide: DraftDialog) -> None:
        super().__init__(guide)
        self._cut = self.draft.cut or Cut()
        self.cutting = tick_box("Cut epochs", self._switch)
        self.roles = TickList("Words to cut at")
        self.roles.setMaximumHeight(130)
        self.roles.itemChanged.connect(lambda _: self.change(roles=self.roles.ticked()))
        self.word_times = button(
            "Word times…",
            lambda: WordTimesDialog(self, guide.session).open(),
            "A word can be cut at once the items have its onset",
        )
        self.settings = SettingsForm(self._cut)
        self.settings.edited.connect(self._edit)
        self._details = column(row("At", None, self.word_times), self.roles, self.settings)
        self.chart, self.summary = Chart(), label(wrap=True)
        self.chart.show_nothing(True)
        self.rejection = RejectionForm(lambda limits: self.choose(rejection=limits))
        self.amplitudes = guide.exportable(Chart())
        self.amplitudes.hide()
        choices = column(self.cutting, self._details, self.rejection, None)
        self.lay_out(choices, column(self.chart, self.amplitudes, self.summary))

    def look(self) -> Callable[[Progress], Look]:
        draft, study, folder = self.draft, self.guide.session.study, self.guide.session.folder
        assert folder
        return lambda progress: _look(draft, study, folder.scans, progress)

    def show_look(self, look: Look) -> str:
        draft = self.draft
        if look.continuous and draft.cut is None:
            self._switch(True)
            return ""
        self.cutting.setChecked(draft.cut is not None)
        self.cutting.setEnabled(not look.continuous)
        self._details.setEnabled(draft.cut is not None)
        offered = {role: time_column(role) for role in (*self._timed_roles(), *draft.roles) if role}
        if EVERY_WORD in draft.roles or ONSET in self.guide.session.study.own_words.columns:
            offered[EVERY_WORD] = "Every word, by its onset"
        self.roles.show_values({"": "The event itself", **offered}, draft.roles)
        self.chart.show_nothing(True)
        if look.shown:
            item, trial, participant = look.shown
            title = f"{participant.recording.title}, item {item}"
            draw_trial(self.chart, title, trial, participant.contents)
        self.rejection.show_limits(draft.example.rejection, look.kinds)
        self.amplitudes.setVisible(bool(look.swings))
        if look.swings:
            draw_swings(self.amplitudes, look.swings, draft.example.rejection)
        self.summary.setText(look.told)
        return look.problem

    def _timed_roles(self) -> list[str]:
        ending, columns = time_column(""), self.guide.session.items.user_columns
        return [name.removesuffix(ending) for name in columns if name.endswith(ending)]

    def _switch(self, on: bool) -> None:
        roles = tuple(role for role in self._timed_roles() if role in PUBLISHED_ROLES)
        self.change(cut=self._cut if on else None, roles=roles if on and roles else ("",))

    def _edit(self, cut: Cut, _title: str) -> None:
        self._cut = cut
        self.change(cut=cut)


def _look(draft: Draft, study: BaseStudy, scans: Scans, progress: Progress) -> Look:
    look, told = Look(), []
    try:
        stored, look.kinds = (run := Run(draft.example)).contents, run.kinds
        look.continuous = not stored.samples

        def swings_of(recording: Recording, moments: Sequence[Moment]) -> list[Swings]:
            found = scans.swings(scans.scan(recording, progress), progress, recording, moments)
            trials = zip(moments, found, strict=True)
            look.swings = look.swings or [(n, stored.trial_ids[n], own) for (n, _), own in trials]
            return found

        if not draft.roles:
            raise InputError("Tick at least one place to cut at.")
        space = sensor_layout(stored.sensors) if stored.sensors else load_mesh(draft.mesh)
        alone = replace(draft, files=draft.files[:1])
        for recording, _ in progress.each(alone.recordings()):
            role = recording.cut.role if recording.cut else ""
            items, onsets = [item for _, item in study.items.chosen()], onsets_for(study, recording)
            ids = [item.id for item in items]
            if not (role or match_trials(stored.trial_ids, ids, loose=True).trials):
                ids, items = [], []  # they may come later
            loose = recording.changed(loose_ids=True)
            participant = join(loose, stored, ids, space, onsets, swings_of, items)
            match = replace(participant.match, missing=(), unmatched=(), lookalikes={})
            epochs = counted(sum(map(len, match.trials.values())), "epoch")
            details = [*participant.rejections(), *match.details(3)]
            told.append(" ".join([f"{recording.title}: {epochs}.", *details]))
            participant.check()
            if look.shown is None:
                run = Run(recording)
                trial = run.staged(next(run.stored_trials(participant.moments[:1])))
                look.shown = next(iter(match.trials)), trial, participant
                told[:0] = [" ".join(participant.cutter.notes())] if participant.cutter else []
    except InputError as error:
        look.problem = str(error)
    look.told = "\n".join(told)
    return look
