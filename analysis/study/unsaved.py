"""Edits that could not be saved in their study wait on this computer, each lot as a study."""

import os
import shutil
import time
from pathlib import Path

from syntrace.analysis.errors import InputError
from syntrace.analysis.files import replacing
from syntrace.analysis.preferences import preferences_file
from syntrace.analysis.study.folder import StudyFolder
from syntrace.analysis.study.state import Study
from syntrace.analysis.text_files import read_bytes

_ORIGIN = "origin.txt"  # the study's folder


class EditsKept(InputError):
    """A save failed, but nothing is lost."""


def keep_edits(folder: StudyFolder, study: Study) -> StudyFolder:
    """Always in a new place, so that two windows do not overwrite each other's."""
    kept = StudyFolder(_shelf() / f"{time.time_ns()}-{folder.fingerprint}")
    try:
        with replacing(kept.path / _ORIGIN) as temporary:
            temporary.write_bytes(os.fsencode(folder.path))
        kept.save(study)
    except InputError:
        discard_edits(kept)
        raise
    return kept


def kept_edits(folder: StudyFolder) -> list[StudyFolder]:
    """The newest first. A study that has been moved is known by its contents."""
    found = []
    for kept in map(StudyFolder, sorted(_shelf().glob("*-*"), reverse=True)):
        if kept.exists:
            origin, same = _origin(kept), kept.path.name.endswith(folder.fingerprint)
            found += [kept] * (origin == folder.path or (same and not StudyFolder(origin).exists))
    return found


def load_edits(kept: StudyFolder, folder: StudyFolder) -> Study:
    """With the files inside the study's folder where they are now."""
    study = kept.load()
    stored = study.model_dump(mode="json", context={"folder": _origin(kept)})
    return Study.model_validate({**dict(study), **stored}, context={"folder": folder.path})


def _origin(kept: StudyFolder) -> Path:
    return Path(os.fsdecode(read_bytes(kept.path / _ORIGIN)))


def discard_edits(kept: StudyFolder) -> None:
    shutil.rmtree(kept.path, ignore_errors=True)


def _shelf() -> Path:
    return preferences_file().with_name("unsaved")
