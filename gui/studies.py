"""Creating, opening and leaving studies, for the start page and the File menu alike."""

import time
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QStandardPaths, Signal
from PySide6.QtWidgets import QWidget

from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.example.creating import create_example, is_example
from syntrace.analysis.example.real import RealExample
from syntrace.analysis.study.folder import STUDY_FILE
from syntrace.analysis.study.text_parts import DamagedPart
from syntrace.analysis.study.unsaved import EditsKept, discard_edits, kept_edits, load_edits
from syntrace.gui import dialogs
from syntrace.gui.jobs import Job
from syntrace.gui.session import Session

_RECENT = 8
_AS_IT_IS = (
    "Or open the study with what the file holds now, and check its items. The file is kept in the "
    "study's folder, with “accepted” added to its name."
)


class Studies(QObject):
    example_failed = Signal(str)
    real_example_failed = Signal(str)

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self._example: Job | None = None
        session.opened.connect(self._remember)

    def recent(self) -> list[Path]:
        stored = QSettings().value("recent", [], list)
        return [Path(text) for text in stored] if isinstance(stored, list) else []

    def new(self) -> bool:
        """Whether one was made."""
        path = dialogs.new_folder(self._window, "Name the new study's folder", "My study")
        if path and self.may_leave():
            try:
                self._session.create(path)
            except InputError as error:
                dialogs.show_error(self._window, str(error))
            else:
                return True
        return False

    def choose(self) -> None:
        if path := dialogs.open_folder(self._window, "Open a study's folder"):
            self.open(path)

    def open(self, path: Path) -> None:
        if self.may_leave():
            self._load(StudyFolder(path))

    def _load(self, folder: StudyFolder) -> None:
        def load(_: Progress) -> Study | DamagedPart:
            try:
                return folder.load()
            except DamagedPart as damage:
                return damage

        def take(found: Study | DamagedPart) -> None:
            if isinstance(found, Study):
                self._enter(folder, found)
            elif dialogs.confirm_risk(
                self._window, f"{found.fault}\n\n{_AS_IT_IS}", "Open it as it is"
            ):
                self._session.jobs.start(
                    "Opening the study", lambda _: found.accept(), lambda _: self._load(folder)
                )

        self._session.jobs.start("Opening the study", load, take, lane="open")

    def example(self, model_folder: Path | None = None) -> None:
        """Open the example study, making it first if need be, and run it."""
        if self._example in self._session.jobs.active or not self.may_leave():
            return
        self.close()
        folder, threads = StudyFolder(example_place()), self._session.threads

        def work(progress: Progress) -> Study:
            if is_example(folder):
                return folder.load()
            return create_example(folder, model_folder, threads, progress)

        def run(study: Study) -> None:
            self._enter(folder, study)
            self._session.panel_wanted.emit("Cortex")
            self._session.run()

        self._example = self._session.jobs.start(
            "Preparing the example study", work, run, self.example_failed.emit
        )

    def real_example(self, example: RealExample) -> None:
        """Open it, downloading its data first if need be, and run it."""
        if self._example in self._session.jobs.active or not self.may_leave():
            return
        self.close()
        folder = StudyFolder(example_place(example.title))

        def run(study: Study) -> None:
            self._enter(folder, study)
            self._session.run()

        self._example = self._session.jobs.start(
            "Preparing the example study",
            lambda progress: example.open(folder, progress),
            run,
            self.real_example_failed.emit,
        )

    def example_with_local_model(self) -> None:
        if folder := dialogs.open_folder(self._window, "The folder that holds BERT"):
            self.example(folder)

    def save(self) -> None:
        if editor := self._window.focusWidget():
            editor.clearFocus()  # what is still being typed counts
            (editor if editor.isVisible() else editor.parentWidget() or editor).setFocus()
        self._session.jobs.start("Saving", self._session.save)

    def close(self) -> None:
        if self._session.is_open and self.may_leave():
            self._session.adopt(None, Study())

    def may_leave(self) -> bool:
        """Save the open study; if that fails, the user decides whether to lose the edits."""
        if editor := self._window.focusWidget():
            editor.clearFocus()  # a number that is still being typed counts
        try:
            self._session.save()
        except EditsKept as error:
            if not dialogs.confirm(self._window, str(error), "Leave the study"):
                return False
            self._session.give_up_saving()
        except InputError as error:
            question = f"{error}\n\nDiscard the edits that could not be saved?"
            if not dialogs.confirm_risk(self._window, question, "Discard"):
                return False
            self._session.give_up_saving()
        return True

    def _enter(self, folder: StudyFolder, study: Study) -> None:
        self._session.adopt(folder, study)
        for kept in kept_edits(folder):
            edited, replaced = load_edits(kept, folder, study)
            if edited == study:
                discard_edits(kept)
                continue
            written = time.localtime((kept.path / STUDY_FILE).stat().st_mtime)
            when = time.strftime("%d %B at %H:%M", written)
            differing = [name.replace("_", " ") for name, own in edited if own != dict(study)[name]]
            since = "Whatever was saved since is kept."
            if replaced:
                since = f"They take the place of later edits to: {listed(replaced)}."
            answer = dialogs.ask(
                self._window,
                f"Edits to this study could not be saved on {when}."
                f"\n\nRestoring them changes: {', '.join(differing)}. {since} Undo takes it back.",
                ["Restore", "Discard"],
                "Later",
            )
            if answer == "Restore":
                self._session.restore(kept, edited)
                return
            if answer == "Discard":
                discard_edits(kept)

    def _remember(self) -> None:
        if folder := self._session.folder:
            paths = dict.fromkeys([folder.path, *self.recent()])
            QSettings().setValue("recent", [str(path) for path in paths][:_RECENT])


def example_place(title: str = "Example study") -> Path:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    return Path(documents) / "Syntrace" / title
