"""Edits that could not be saved in their study wait on this computer, each lot as a study."""

import os
import shutil
import time
from pathlib import Path
from typing import TypeVar

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import replacing
from syntrace.analysis.io.text_files import read_bytes
from syntrace.analysis.machine.preferences import preferences_file
from syntrace.analysis.study.copies import placed_study
from syntrace.analysis.study.folder import Folder, SavedElsewhere
from syntrace.analysis.study.merging import merged
from syntrace.analysis.study.state import BaseStudy, S

F = TypeVar("F", bound=Folder)

_ORIGIN = "origin.txt"  # the study's folder
_BEFORE = "before"  # the study as it was without the edits
_KEPT = "Your edits are kept on this computer, and the window offers them when it opens this study."


class EditsKept(InputError):
    """A save failed, but nothing is lost."""


def save_or_keep(folder: Folder, study: BaseStudy) -> None:
    """For a script, whose edits would end with it."""
    try:
        folder.save(study)
    except SavedElsewhere as error:
        keep_edits(folder, study)
        raise EditsKept(f"{error} {_KEPT}") from error


def keep_edits(folder: F, study: BaseStudy) -> F:
    """Always in a new place, so that two windows do not overwrite each other's."""
    kept = type(folder)(_shelf() / f"{time.time_ns()}-{folder.fingerprint}")
    try:
        with replacing(kept.path / _ORIGIN) as temporary:
            temporary.write_bytes(os.fsencode(folder.path))
        if folder.study:
            type(folder)(kept.path / _BEFORE).save(folder.study)
        kept.save(study)
    except InputError:
        discard_edits(kept)
        raise
    return kept


def kept_edits(folder: F) -> list[F]:
    """The newest first. A study that has been moved is known by its contents."""
    found = []
    for kept in map(type(folder), sorted(_shelf().glob("*-*"), reverse=True)):
        if kept.exists:
            origin, same = _origin(kept), kept.path.name.endswith(folder.fingerprint)
            if origin == folder.path or (same and not type(folder)(origin).exists):
                found.append(kept)
    return found


def load_edits(kept: Folder, folder: Folder, now: S) -> tuple[S, list[str]]:
    """The study `now` with those edits, and in words the later edits that they would replace."""
    origin, before = _origin(kept), type(kept)(kept.path / _BEFORE)

    def placed(study: S) -> S:
        stored = study.model_dump(mode="json", context={"folder": origin})
        return placed_study(type(study), {**dict(study), **stored}, folder.path, origin)

    edited = placed(kept.load())
    if before.exists:
        return merged(placed(before.load()), edited, now)
    return edited, [name.replace("_", " ") for name, own in edited if own != getattr(now, name)]


def _origin(kept: Folder) -> Path:
    return Path(os.fsdecode(read_bytes(kept.path / _ORIGIN)))


def discard_edits(kept: Folder) -> None:
    shutil.rmtree(kept.path, ignore_errors=True)


def _shelf() -> Path:
    return preferences_file().with_name("unsaved")
