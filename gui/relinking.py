"""Saying which of a study's files have moved, and asking where they are now."""

from PySide6.QtWidgets import QWidget

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.recordings.finding import missing_parts
from syntrace.analysis.study.moved_files import Moves, find_moved, missing_files
from syntrace.gui import dialogs
from syntrace.gui.session import Session

_LISTED = 6


def offer_relinking(parent: QWidget, session: Session) -> None:
    study = session.study

    def ask(missing: list[str]) -> None:
        if not missing:
            dialogs.inform(parent, "Every file of this study is in its place.")
            return
        more = [f"and {len(missing) - _LISTED} more"] if len(missing) > _LISTED else []
        listed = "\n".join([*missing[:_LISTED], *more])
        if dialogs.confirm(
            parent,
            f"These were not found:\n\n{listed}\n\nChoose the folder that they are in now. A file "
            "with a new name must be chosen again where you first chose it.",
            "Choose the folder…",
        ):
            relink(parent, session)

    session.jobs.start("Looking for missing files", lambda _: _missing(study), ask, lane="missing")


def relink(parent: QWidget, session: Session) -> None:
    if not (folder := dialogs.open_folder(parent, "Where the missing files are now")):
        return
    study = session.study

    def take(moves: Moves) -> None:
        if moves.files or moves.recordings:
            session.edit("Relink", **moves.changes_to(session.study))
        else:
            dialogs.show_error(parent, f"{folder} holds none of the missing files. Choose another.")

    session.jobs.start(
        "Looking for the files", lambda progress: find_moved(study, folder, progress), take
    )


def _missing(study: Study) -> list[str]:
    titles = missing_files(study)
    for recording in study.recordings:
        titles |= dict.fromkeys(missing_parts(recording), recording.title)
    return [f"{title}: {path}" for path, title in titles.items()]
