"""Edits that could not be saved in their study wait on this computer, each lot as a study."""

import os
import shutil
import time
from pathlib import Path

from syntrace.analysis.errors import InputError
from syntrace.analysis.files import replacing
from syntrace.analysis.preferences import preferences_file
from syntrace.analysis.study.copies import placed_study
from syntrace.analysis.study.folder import SavedElsewhere, StudyFolder
from syntrace.analysis.study.merging import merged
from syntrace.analysis.study.state import Study
from syntrace.analysis.text_files import read_bytes

_ORIGIN = "origin.txt"  # the study's folder
_BEFORE = "before"  # the study as it was without the edits
_KEPT = "Your edits are kept on this computer, and the window offers them when it opens this study."


class EditsKept(InputError):
    """A save failed, but nothing is lost."""


def save_or_keep(folder: StudyFolder, study: Study) -> None:
    """For a script, whose edits would end with it."""
    try:
        folder.save(study)
    except SavedElsewhere as error:
        keep_edits(folder, study)
        raise EditsKept(f"{error} {_KEPT}") from error


def keep_edits(folder: StudyFolder, study: Study) -> StudyFolder:
    """Always in a new place, so that two windows do not overwrite each other's."""
    kept = StudyFolder(_shelf() / f"{time.time_ns()}-{folder.fingerprint}")
    try:
        with replacing(kept.path / _ORIGIN) as temporary:
            temporary.write_bytes(os.fsencode(folder.path))
        if folder.study:
            StudyFolder(kept.path / _BEFORE).save(folder.study)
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
            if origin == folder.path or (same and not StudyFolder(origin).exists):
                found.append(kept)
    return found


def load_edits(kept: StudyFolder, folder: StudyFolder, now: Study) -> tuple[Study, list[str]]:
    """The study `now` with those edits, and in words the later edits that they would replace."""
    origin, before = _origin(kept), StudyFolder(kept.path / _BEFORE)

    def placed(study: Study) -> Study:
        stored = study.model_dump(mode="json", context={"folder": origin})
        return placed_study({**dict(study), **stored}, folder.path, origin)

    edited = placed(kept.load())
    if before.exists:
        return merged(placed(before.load()), edited, now)
    return edited, [name.replace("_", " ") for name, own in edited if own != getattr(now, name)]


def _origin(kept: StudyFolder) -> Path:
    return Path(os.fsdecode(read_bytes(kept.path / _ORIGIN)))


def discard_edits(kept: StudyFolder) -> None:
    shutil.rmtree(kept.path, ignore_errors=True)


def _shelf() -> Path:
    return preferences_file().with_name("unsaved")
