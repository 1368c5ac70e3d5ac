"""What becomes of the files and folders that are dropped on the window."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.recordings.table_guesses import holds_stimuli
from syntrace.analysis.spaces.maps import stc_files
from syntrace.gui import dialogs, importing
from syntrace.gui.panels.recordings import RECORDING_FILES, RecordingsPanel
from syntrace.gui.panels.stimuli.panel import StimuliPanel
from syntrace.gui.session import Session
from syntrace.gui.studies import Studies

_WHAT_TO_DROP = (
    "Drop one of these at a time: a study's folder, a table of stimuli, recordings or their "
    "folders, or one source estimate (.stc). For a source estimate per trial, drop their folder."
)
_NAMED_BY_THE_IMPORT = "(*.json *.jsonl *.textgrid *.edat2 *.edat3)"  # it says where they go


@dataclass(frozen=True)
class Drops:
    window: QWidget
    session: Session
    studies: Studies
    stimuli: StimuliPanel
    recordings: RecordingsPanel

    def offer(self, event: QDropEvent) -> None:
        """For a drag that enters the window, and for its drop."""
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if not paths:
            return
        event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the sender deletes its files
        event.accept()
        if event.type() == QEvent.Type.Drop:
            # Later, since the sender waits for as long as a question is open.
            QTimer.singleShot(0, self.window, lambda: self._take(paths))

    def _take(self, paths: Sequence[Path]) -> None:
        first, alone = paths[0], len(paths) == 1
        recorded = all(path.is_dir() or dialogs.fits(path, RECORDING_FILES) for path in paths)
        tables = dialogs.TABLE_FILES + _NAMED_BY_THE_IMPORT
        table = alone and not first.is_dir() and dialogs.fits(first, tables)
        if any(StudyFolder(path).exists for path in paths):
            if alone:
                self.studies.open(first)
            else:
                dialogs.show_error(self.window, _WHAT_TO_DROP)
        elif table and not self.session.is_open:
            question = f"Make a new study, with {first.name} as its stimuli?"
            if dialogs.confirm(self.window, question, "New study…") and self.studies.new():
                self.stimuli.import_path(first)
        elif not self.session.is_open:
            advice = "Open a study or make a new one, and then drop it again."
            dialogs.show_error(self.window, f"{first.name} is not a study. {advice}")
        elif recorded and table and self.recordings.isVisible():
            self._take_trials_or_stimuli(first)
        elif recorded and not table:
            self.recordings.add_paths(paths)
        elif table:
            self.stimuli.import_path(first)
        elif dialogs.fits(first, importing.ESTIMATE_FILES) and {*paths[1:]} <= {*stc_files(first)}:
            importing.show_source_estimate(self.session, first)
        else:
            dialogs.show_error(self.window, _WHAT_TO_DROP)

    def _take_trials_or_stimuli(self, path: Path) -> None:
        def take(stimuli: bool) -> None:
            if stimuli:
                self.stimuli.import_path(path)
            else:
                self.recordings.add_paths([path])

        self.session.jobs.start(f"Reading {path.name}", lambda _: holds_stimuli(path), take)
