"""A study that was copied or moved along with files outside its folder reads those beside it."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.text_files import read_bytes
from syntrace.analysis.models.shared_models import readable
from syntrace.analysis.study.state import S
from syntrace.analysis.study.text_parts import is_file

STUDY_FILE = "study.json"
_LEVELS_SEARCHED = 3


def placed_study(kind: type[S], stored: dict[str, Any], folder: Path, saved_in: Path | None) -> S:
    """From settings whose paths were written in the folder `saved_in`, if that is known."""
    outside: list[Path] = []
    study = kind.model_validate(stored, context={"folder": folder, "outside": outside})
    origin = saved_in or _original_of(folder, outside)
    if not origin or origin == folder:
        return study
    moved = _places(outside, origin, folder)
    return kind.model_validate(stored, context={"folder": folder, "moved": moved})


def _places(paths: Collection[Path], origin: Path, folder: Path) -> dict[Path, Path]:
    """A folder of data that came along is used whole, so a gap in it is never filled from afar."""
    places: dict[Path, Path] = {}
    branches: dict[Path, dict[Path, Path]] = {}
    levels = {Path(os.path.realpath(old)): new for old, new in _levels(origin, folder)}
    for path in dict.fromkeys(paths):
        old = path if path.anchor or ".." not in path.parts else origin / path
        old = Path(os.path.normpath(old))
        places[path] = folder / old
        # By real paths, since a study's folder is known by its own and the data may not be.
        for above in old.parents:
            if beside := levels.get(Path(os.path.realpath(above))):
                rest = old.relative_to(above)
                branches.setdefault(beside / rest.parts[0], {})[path] = beside / rest
                break
    for branch in branches.values():
        if any(map(readable, branch.values())):
            places |= branch
    return places


def _levels(origin: Path, folder: Path) -> Iterator[tuple[Path, Path]]:
    return zip((origin, *origin.parents), (folder, *folder.parents), strict=False)


def _original_of(folder: Path, paths: Collection[Path]) -> Path | None:
    """Format 1 does not say where it was saved, but its original may still lie beside the data."""
    for beside in folder.parents[:_LEVELS_SEARCHED]:
        for path in paths:
            for above in path.parents:
                if above == beside or not readable(beside / path.relative_to(above)):
                    continue
                for file in (above / folder.parent.relative_to(beside)).glob(f"*/{STUDY_FILE}"):
                    if file.parent.resolve() != folder and _names(file, path):
                        return file.parent
    return None


def _names(file: Path, path: Path) -> bool:
    with suppress(InputError):
        return is_file(file) and f'"{path.as_posix()}"'.encode() in read_bytes(file)
    return False
