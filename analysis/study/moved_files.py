"""The files that a study refers to and cannot find, and finding them in another folder."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.finding import relinked
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.study.state import BaseStudy


class Moves(NamedTuple):
    """From the old to the new, for what was found."""

    files: Mapping[Path, Path]
    recordings: Mapping[Recording, Recording]

    def changes_to(self, study: BaseStudy) -> dict[str, object]:
        recordings = [self.recordings.get(each, each) for each in study.recordings]
        return {name: self._moved(value) for name, value in study} | {"recordings": recordings}

    def _moved(self, value: Any) -> Any:
        if isinstance(value, BaseModel) and any(_files(value)):
            return value.model_copy(update={name: self._moved(part) for name, part in value})
        if type(value) is tuple:
            return tuple(map(self._moved, value))
        return self.files.get(value, value) if isinstance(value, Path) else value


def missing_files(study: BaseStudy) -> dict[Path, str]:
    """Each with what it is. Recordings are left to `missing_parts`."""
    return {path: title for path, title in _files(study) if not path.exists()}


def find_moved(study: BaseStudy, folder: Path, progress: Progress) -> Moves:
    """Each missing file is looked for in the folder, under the longest end of its old path."""
    files = {}
    for old in missing_files(study):
        places = [folder.joinpath(*old.parts[depth:]) for depth in range(1, len(old.parts))]
        if folder.name == old.name:
            places.append(folder)
        if new := next((place for place in places if place.exists()), None):
            files[old] = new
    # One namesake cannot stand for two files, such as the treebanks for training and for scoring.
    claims = Counter(files.values())
    files = {old: new for old, new in files.items() if claims[new] == 1}
    recordings = ((each, relinked(each, folder)) for each, _ in progress.each(study.recordings))
    return Moves(files, {old: new for old, new in recordings if new != old})


def _files(part: BaseModel) -> Iterator[tuple[Path, str]]:
    """A field that holds files says what they are in its title."""
    for name, field in type(part).model_fields.items():
        value = getattr(part, name)
        for each in value if type(value) is tuple else [value]:
            if isinstance(each, Path):
                yield each, field.title or name
            elif isinstance(each, BaseModel) and not isinstance(each, Recording):
                yield from _files(each)
