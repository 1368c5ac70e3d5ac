"""A path that is absolute in memory, and relative on disk when it lies inside the study folder.

The context holds the `folder`. Its list `outside`, if any, is given the paths that lead out of
that folder, as they are stored, and its mapping `moved` says where to read those from.
"""

import errno
from pathlib import Path, PureWindowsPath
from stat import S_ISDIR, S_ISREG
from typing import Annotated, Any

from pydantic import AfterValidator, PlainSerializer, SerializationInfo, ValidationInfo


def _absolute(path: Path, info: ValidationInfo) -> Path:
    if not info.context:
        return path.absolute()
    _note_if_outside(path, info.context)
    whole: Path = info.context.get("moved", {}).get(path) or info.context["folder"] / path
    try:
        mode = whole.stat().st_mode
    except OSError as error:  # it may only be away, and can be relinked
        if error.errno == errno.ENAMETOOLONG:
            raise ValueError("the path is too long") from error
        return whole
    if not (S_ISREG(mode) or S_ISDIR(mode)):  # reading a device or a pipe may never end
        raise ValueError(f"{whole} is neither a file nor a folder")
    return whole


def _portable(path: Path, info: SerializationInfo) -> str:
    """With forward slashes, so that another system can still tell its parts and relink it."""
    if info.context and path.is_relative_to(info.context["folder"]):
        path = path.relative_to(info.context["folder"])
    _note_if_outside(path, info.context or {})
    return path.as_posix()


def _note_if_outside(stored: Path, context: dict[str, Any]) -> None:
    if "outside" in context and (PureWindowsPath(stored).anchor or ".." in stored.parts):
        context["outside"].append(stored)


StoredPath = Annotated[Path, AfterValidator(_absolute), PlainSerializer(_portable)]
