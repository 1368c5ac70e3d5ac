"""Bringing a story: its text, its word times, any sounds, and the recordings to go on with."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QVBoxLayout, QWidget

from syntrace.analysis.analyses.stories.importing import (
    PART_COLUMNS,
    Brought,
    StoryFiles,
    bring_story,
)
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.recordings.word_times import read_textgrid
from syntrace.gui import dialogs
from syntrace.gui.panels.recordings.controls import Form, chooser, offer
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.widgets import Dialog, Notice, button, column, label, ok_or_cancel, row

_LANE = "story"
_ABOUT = (
    "A story has one part for each sound that was played. Choose all the parts' files at once; "
    "they are paired by their names. Word times count from the start of the part's sound."
)
# By the field of StoryFiles: its title, the chooser's filter, and what to choose.
_KINDS = {
    "texts": ("Text", "Plain text (*.txt);;All files (*)", "A .txt file of prose for each part"),
    "times": (
        "Word times",
        "TextGrids, Whisper's JSON and tables (*.TextGrid *.textgrid *.json *.csv *.tsv *.xlsx);;"
        "All files (*)",
        "TextGrids, Whisper's JSON, or a table with word and onset",
    ),
    "sounds": ("Sound", "WAV files (*.wav *.WAV)", "Optional: WAV files, for their envelope"),
}
_NO_RECORDINGS = "Continuous EEG or MEG of everyone who heard it"


class StoryDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        recording_files: str,
        add_listeners: Callable[[Sequence[Path], Sequence[str]], object],
    ) -> None:
        """`add_listeners` is given the recordings and the parts, once the story is in the study."""
        super().__init__(parent, "Story", 940, 520)
        self._session, self._add_listeners = session, add_listeners
        self._files, self._recordings = StoryFiles(), list[Path]()
        self._brought: Brought | None = None
        self._form, self._chosen = (
            Form(),
            {name: label(hint) for name, (*_, hint) in _KINDS.items()},
        )
        self.choosers = {name: button("Choose…", partial(self._choose, name)) for name in _KINDS}
        for name, (title, *_) in _KINDS.items():
            self._form.add(title, column(row(self.choosers[name], self._chosen[name], None)))
            self.choosers[name].setAccessibleName(f"Choose: {title}")
        self.tier = self._form.add("Words' tier", chooser(lambda tier: self._change(tier=tier)))
        self._form.reveal(False, self.tier)
        self.folder = button("Choose a folder…", self._choose_folder)
        self.files = button(
            "Choose files…",
            lambda: self._take_recordings(dialogs.open_files(self, "Recordings", recording_files)),
        )
        self._found = label(_NO_RECORDINGS)
        self._form.add("Recordings", column(row(self.folder, self.files, self._found, None)))
        self.table, self.notice = RowTable(PART_COLUMNS), Notice()
        self.ok_button = button("Add the story", self.accept)
        layout = QVBoxLayout(self)
        for part in (label(_ABOUT, wrap=True), self._form, self.table, self.notice):
            layout.addWidget(part, int(part is self.table))
        layout.addWidget(ok_or_cancel(self.ok_button, self.reject))
        session.opened.connect(self.reject)
        self._preview()

    def done(self, result: int) -> None:
        self._session.jobs.drop(_LANE)
        super().done(result)
        if result and (brought := self._brought):
            if self._files != StoryFiles():
                self._session.edit("Add a story", **brought.changes)
            if self._recordings:
                self._add_listeners(self._recordings, brought.parts)

    def _choose(self, name: str) -> None:
        title, filters, _ = _KINDS[name]
        if paths := dialogs.open_files(self, title, filters):
            self._chosen[name].setText(listed((path.name for path in paths), 3))
            self._change(**{name: tuple(paths)}, **({"tier": ""} if name == "times" else {}))

    def _change(self, **fields: Any) -> None:
        self._files = replace(self._files, **fields)
        if "times" in fields:
            self._session.jobs.start(
                "Reading word times",
                partial(_tiers, self._files.times),
                self._offer_tiers,
                self._fail,
                lane=_LANE,
            )
            self.ok_button.setEnabled(False)
        else:
            self._preview()

    def _offer_tiers(self, tiers: list[str]) -> None:
        offer(self.tier, tiers, "", "The one named word or words")
        self._form.reveal(len(tiers) > 1, self.tier)
        self._preview()

    def _choose_folder(self) -> None:
        if folder := dialogs.open_folder(self, "The folder of everyone's recordings"):
            self._take_recordings([folder])

    def _take_recordings(self, paths: list[Path]) -> None:
        if paths:
            self._recordings = paths
            self._found.setText(listed((path.name for path in paths), 3))
            self.ok_button.setText("Next")
            self._preview()

    def _preview(self) -> None:
        self.ok_button.setEnabled(False)
        work = partial(bring_story, self._session.study, self._files)
        self._session.jobs.start("Reading the story", work, self._show, self._fail, lane=_LANE)

    def _fail(self, message: str) -> None:
        self.table.show_rows(0, lambda _: ())
        self.notice.fail(message)

    def _show(self, brought: Brought) -> None:
        self._brought, rows = brought, brought.rows
        self.table.show_rows(len(rows), rows.__getitem__)
        waiting = bool(self._recordings) and bool(brought.untimed or not rows)
        lacking = f"word times for {listed(brought.untimed)}" if rows else "text and word times"
        self.notice.say(f"The recordings need the story's {lacking}." if waiting else "", "warning")
        chosen = self._recordings or self._files != StoryFiles()
        self.ok_button.setEnabled(bool(rows and chosen) and not waiting)


def _tiers(paths: Sequence[Path], _: Progress) -> list[str]:
    grids = [path for path in paths if path.suffix.casefold() == ".textgrid"]
    return list(read_textgrid(grids[0]).intervals) if grids else []
