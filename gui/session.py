"""The open study: its edits and their history, its saving, and its run. Needs no window."""

import threading
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack
from PySide6.QtWidgets import QApplication

from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.rsa.sources import offered_measures
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import available_threads
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import Table
from syntrace.analysis.machine.preferences import read_preferences
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.status import StudyStatus, study_status
from syntrace.analysis.study.unsaved import EditsKept, discard_edits, keep_edits
from syntrace.gui.jobs import SAVING, Job, Jobs
from syntrace.gui.model import Depths, Model
from syntrace.gui.results import Results
from syntrace.gui.selection import Selection

_UNDO_STEPS = 200
_KEPT = (
    "Until they can be saved, your edits are kept on this computer, and offered back when you next "
    "open this study."
)


class Session(QObject):
    opened = Signal()  # another study, or none
    changed = Signal()  # an edit, an undo or a redo
    standing_changed = Signal()  # `standing` has caught up, or the run has moved on
    saving_changed = Signal()  # see `cannot_save`
    panel_wanted = Signal(str)  # bring this panel into view
    regression_wanted = Signal(object)  # a `Regression` to put in its form
    table_offered = Signal(Table)  # for the Stimuli panel to import

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.selection = Selection(self)
        self.results = Results(self.jobs, self.selection, self)
        self.model = Model(self.jobs, self)
        self.depths = Depths(self.jobs, self)
        self.history = QUndoStack(self, undoLimit=_UNDO_STEPS)
        self.folder: StudyFolder | None = None
        self.study = self._saved = Study()
        self.standing: StudyStatus | None = None  # made in the background, so it may lag an edit
        self.awaiting_erps = False  # the study was started for them, and has no recordings yet
        self._runs: dict[str, tuple[Job, RunLog]] = {}  # by step; "" for the whole study
        self._log_seen: object = []
        self._saving = threading.Lock()
        self._kept: StudyFolder | None = None  # holds the edits while they cannot be saved
        self._warned = False
        self._status_fault = ""
        self._model_files: dict[object, object] = {}
        self.jobs.changed.connect(self._follow_run)
        self.selection.item.changed.connect(self._select_sentence)
        self.results.damaged.connect(self.check_status)

    @property
    def checking(self) -> bool:
        """Whether `standing` has yet to take in an edit, which may have made any result stale."""
        return self.standing is not None and self.standing.study is not self.study

    @property
    def is_open(self) -> bool:
        return self.folder is not None

    @property
    def cannot_save(self) -> bool:
        """Whether the last edit is only kept on this computer."""
        return self._kept is not None

    @property
    def is_saved(self) -> bool:
        return self.study is self._saved

    @property
    def items(self) -> ItemTable:
        return self.study.items

    @property
    def threads(self) -> int:
        try:
            return read_preferences().usable_threads
        except InputError:  # a run and the Settings dialog say what is wrong
            return available_threads()

    def create(self, path: Path) -> None:
        folder = StudyFolder(path)
        folder.check_free()
        folder.save(Study())
        self.adopt(folder, Study())

    def adopt(self, folder: StudyFolder | None, study: Study) -> None:
        """Leave the open study, which is saved first, for this one."""
        self.save()
        self.jobs.drop_all()
        with self._saving:
            self.folder, self.study, self._saved = folder, study, study
            self._kept, self._warned = None, False
        self.awaiting_erps = False
        self.standing, self._runs = None, {}
        self.history.clear()
        self.results.follow(None, None)
        self.selection.clear()
        self.model.forget()
        self.depths.forget()
        self.opened.emit()
        self.changed.emit()
        self.check_status()

    @property
    def brain_measures(self) -> list[str]:
        """Those that RSA can test, which depends on whether the trials are words."""
        return offered_measures(self.study, self.standing.enrolments if self.standing else [])

    def edit(self, text: str, **changes: object) -> None:
        """One undoable step; `text` names it in the Edit menu."""
        if (edited := self.study.edited(**changes)) != self.study:
            self.history.push(_Edit(self, text, self.study, edited))

    def save(self, _: Progress | None = None) -> None:
        """Write the newest state. Any thread may call it; a late call never writes an old one."""
        with self._saving:
            study = self.study
            if not self.folder:
                return
            if study is not self._saved:
                try:
                    self.folder.save(study)
                except InputError as error:
                    try:
                        self._replace_kept(keep_edits(self.folder, study))
                    except InputError:
                        raise error from None
                    raise EditsKept(f"{error}\n\n{_KEPT}") from error
            self._saved, self._warned = study, False
            self._replace_kept(None)

    def restore(self, kept: StudyFolder, study: Study) -> None:
        """Take back kept edits. Their copy stays until they are saved or kept anew."""
        with self._saving:
            before, self.study, self._kept = self.study, study, kept
        self.history.push(_Edit(self, "Restore unsaved edits", before, study))

    def give_up_saving(self) -> None:
        """What was kept stays, for the next opening."""
        with self._saving:
            self._saved, self._kept = self.study, None

    def check_status(self) -> None:
        if folder := self.folder:
            study = self.study
            self.jobs.start(
                "Checking the study",
                lambda progress: study_status(
                    folder, study, progress, remote=bool(read_preferences().chosen_scheduler)
                ),
                self._take_standing,
                self._lose_standing,
                lane="standing",
            )
            self.look_for_changes()
            self.jobs.start(
                "Checking the models",
                lambda _: _model_files(study),
                self._follow_models,
                lambda _: None,  # the panels that need them say what is wrong
                lane="model files",
            )

    def look_for_changes(self) -> None:
        """Take in what another window or command has saved, as a step that can be undone."""
        folder, before = self.folder, self._saved
        if not folder or self.study is not before:
            return

        def load(_: Progress) -> tuple[StudyFolder, Study] | None:
            with self._saving:
                changed = folder.changed_elsewhere
            return ((fresh := StudyFolder(folder.path)), fresh.load()) if changed else None

        def take(found: tuple[StudyFolder, Study] | None) -> None:
            if found and self.study is self._saved is before:
                with self._saving:
                    self.folder, self.study = found
                    self._saved = self.study
                self.history.push(_Edit(self, "Changes made elsewhere", before, self.study))

        # If it cannot be read, the next save says so.
        self.jobs.start("Looking for changes", load, take, lambda _: None, lane="changes")

    def run(self, step: str = "") -> None:
        """Compute what is missing or stale: all of it, or one step, which is wanted from now on."""
        if not (folder := self.folder) or self.job_for(step):
            return
        if editor := QApplication.focusWidget():
            editor.clearFocus()  # a number that is still being typed counts
        if step and step not in self.study.wanted:
            self.edit(f"Add the {step} analysis", wanted=(*self.study.wanted, step))
        study, threads, log = self.study, self.threads, RunLog()
        job = self.jobs.start(
            f"Running the {step} analysis" if step else "Running the study",
            lambda progress: run_study(
                folder, study, threads, progress, log, step, read_preferences().chosen_scheduler
            ),
            on_failed=lambda _: None,  # the status bar says what failed
        )
        self._runs[step] = job, log
        self.standing_changed.emit()

    def run_or_cancel(self, step: str) -> None:
        if job := self.job_for(step):
            job.progress.cancel()
        else:
            self.run(step)

    def job_for(self, step: str) -> Job | None:
        """The run that was started for this step, while it lasts."""
        job, _ = self._runs.get(step, (None, None))
        return job if job in self.jobs.active else None

    @property
    def run_job(self) -> Job | None:
        return self.job_for("")

    @property
    def log(self) -> RunLog:
        """Of the latest run of the whole study."""
        return self._runs[""][1] if "" in self._runs else RunLog()

    @property
    def running(self) -> set[str]:
        """Tasks, by their keys."""
        return {key for _, log in self._runs.values() for key in log.running}

    @property
    def failures(self) -> dict[str, str]:
        return {key: why for _, log in self._runs.values() for key, why in dict(log.failed).items()}

    def _become(self, study: Study) -> None:
        self.study = study
        self.jobs.start(
            "Saving", self.save, lambda _: self.saving_changed.emit(), self._warn_once, lane=SAVING
        )
        self.changed.emit()
        self.check_status()

    def _warn_once(self, message: str) -> None:
        """A read-only study would otherwise complain at every edit."""
        self.saving_changed.emit()
        kept = message.endswith(_KEPT)
        if not (kept and self._warned):
            self._warned = kept
            self.jobs.failed.emit(message)

    def _replace_kept(self, kept: StudyFolder | None) -> None:
        if self._kept:
            discard_edits(self._kept)
        self._kept = kept

    def _select_sentence(self) -> None:
        if (row := self.items.row_of(self.selection.item.value)) is not None:
            self.selection.sentence.set(self.items.items[row].sentence or None)

    def _take_standing(self, standing: StudyStatus) -> None:
        self.standing, self._status_fault = standing, ""
        self.results.follow(self.folder, standing)
        self.standing_changed.emit()

    def _follow_models(self, files: dict[object, object]) -> None:
        """The panels let go of what they made from a model whose files have been replaced."""
        before, self._model_files = self._model_files, self._model_files | files
        if any(before.get(source, now) != now for source, now in files.items()):
            self.model.forget()
            self.depths.forget()
            self.changed.emit()

    def _lose_standing(self, message: str) -> None:
        """Once, since closing the message brings the window to the front, which checks again."""
        self.standing_changed.emit()  # a run may have ended
        if message != self._status_fault:
            self._status_fault = message
            self.jobs.failed.emit(message)

    def _follow_run(self) -> None:
        active = self.jobs.active
        seen = [(job in active, log.running, len(log.done)) for job, log in self._runs.values()]
        if seen != self._log_seen:
            self._log_seen = seen
            self.check_status()


def _model_files(study: Study) -> dict[object, object]:
    """For each model that is on this computer."""
    lstm, bert = study.lstm.source, study.bert_source
    files: dict[object, object] = {(lstm.model, lstm.vocabulary): lstm.files}
    with suppress(InputError):
        if stamps := bert.stamps():
            files[bert] = stamps, bert.probes().digest
    return files


class _Edit(QUndoCommand):
    def __init__(self, session: Session, text: str, before: Study, after: Study) -> None:
        super().__init__(text)
        self._session, self._before, self._after = session, before, after

    def redo(self) -> None:
        self._session._become(self._after)

    def undo(self) -> None:
        self._session._become(self._before)
