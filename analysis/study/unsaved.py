"""Edits that could not be saved in their study wait on this computer, each lot as a study."""

import shutil
import time
from pathlib import Path

from syntrace.analysis.errors import InputError
from syntrace.analysis.files import digest
from syntrace.analysis.preferences import preferences_file
from syntrace.analysis.study.folder import StudyFolder
from syntrace.analysis.study.state import Study


class EditsKept(InputError):
    """A save failed, but nothing is lost."""


def keep_edits(folder: StudyFolder, study: Study) -> StudyFolder:
    """Always in a new place, so that two windows do not overwrite each other's."""
    kept = StudyFolder(_shelf() / f"{digest(str(folder.path))}-{time.time_ns()}")
    try:
        kept.save(study)
    except InputError:
        discard_edits(kept)
        raise
    return kept


def kept_edits(folder: StudyFolder) -> list[StudyFolder]:
    """The newest first."""
    places = sorted(_shelf().glob(f"{digest(str(folder.path))}-*"), reverse=True)
    return [kept for kept in map(StudyFolder, places) if kept.exists]


def discard_edits(kept: StudyFolder) -> None:
    shutil.rmtree(kept.path, ignore_errors=True)


def _shelf() -> Path:
    return preferences_file().with_name("unsaved")
