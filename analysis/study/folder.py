"""A study on disk. Replacing study.json commits a save, so a crash leaves the old study whole."""

import json
import re
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from syntrace.analysis.errors import InputError
from syntrace.analysis.files import digest, replacing
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.sets import AgreementSet, TreeSet
from syntrace.analysis.study.scans import Scans
from syntrace.analysis.study.state import Study
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.text_files import read_bytes

FORMAT = 1
STUDY_FILE = "study.json"
_LARGEST_STUDY_FILE = 20_000_000


class _Part(NamedTuple):
    """A field of the study that is saved as a text file of its own."""

    name: str
    suffix: str
    field: str
    write: Callable[[Any], str]
    read: Callable[[str, str], object]


_PARTS = (
    _Part("stimuli", ".tsv", "items", ItemTable.to_tsv, ItemTable.from_tsv),
    _Part("agreement", ".tsv", "agreement", attrgetter("text"), AgreementSet.from_text),
    _Part("trees", ".txt", "trees", attrgetter("text"), TreeSet.from_text),
)


class StudyFolder:
    def __init__(self, path: Path) -> None:
        self.path = (path.parent if path.name == STUDY_FILE else path).resolve()
        self.results = ResultStore(self.path / "results")
        self.scans = Scans(self.results.cache)
        self._file = self.path / STUDY_FILE
        self._parts: set[Path] = set()

    @property
    def exists(self) -> bool:
        return self._file.is_file()

    def check_free(self) -> None:
        """A new study takes only a new or empty folder, so that it overwrites nothing."""
        if self.exists:
            raise InputError(f"{self.path} holds a study already. Open it, or choose a new name.")
        # The cache of a study whose making was cancelled is no obstacle.
        if self.path.exists() and (
            not self.path.is_dir() or set(self.path.iterdir()) - {self.results.cache}
        ):
            raise InputError(f"{self.path} is not an empty folder. Choose a new name.")

    def load(self) -> Study:
        stored = self._read_json()
        version = stored.pop("format", None)
        if isinstance(version, int) and version > FORMAT:
            raise InputError(
                f"{self._file} has format {version}, and this Syntrace reads up to {FORMAT}. "
                "Update Syntrace; the study was not changed."
            )
        if version != FORMAT:
            raise self._damaged('"format" is not a known version')
        files = {part: self._named_file(part, stored.pop(part.name, None)) for part in _PARTS}
        stored |= {part.field: _read_part(part, file) for part, file in files.items() if file}
        try:
            study = Study.model_validate(stored, context={"folder": self.path})
        except ValidationError as error:
            fault = error.errors()[0]
            raise self._damaged(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from error
        self._parts = set(filter(None, files.values()))
        return study

    def save(self, study: Study) -> None:
        names = {part.name: self._write_part(part, study) for part in _PARTS}
        stored = study.model_dump(mode="json", context={"folder": self.path})
        with replacing(self._file) as temporary:
            whole = {"format": FORMAT, **names, **stored}
            temporary.write_text(json.dumps(whole, indent=2, ensure_ascii=False) + "\n", "utf-8")
        named = {self.path / name for name in names.values() if name}
        for file in self._parts - named:
            file.unlink(missing_ok=True)
        self._parts = named

    def _write_part(self, part: _Part, study: Study) -> str | None:
        if not (text := part.write(getattr(study, part.field))):
            return None
        # Named by its contents, so the file that the old study.json names is never overwritten.
        file = self.path / f"{part.name}-{digest(text)[:12]}{part.suffix}"
        if file not in self._parts or not file.exists():
            with replacing(file) as temporary:
                temporary.write_bytes(text.encode())
        return file.name

    def _named_file(self, part: _Part, name: object) -> Path | None:
        if name is None:
            return None
        pattern = f"{part.name}-[0-9a-f]+{re.escape(part.suffix)}"
        if not isinstance(name, str) or not re.fullmatch(pattern, name):
            raise self._damaged(f'"{part.name}" does not name a {part.name} file')
        return self.path / name

    def _read_json(self) -> dict[str, object]:
        if not self.exists:
            raise InputError(
                f"{self.path} is not a study: it has no {STUDY_FILE}. Choose a study's folder."
            )
        try:
            if self._file.stat().st_size > _LARGEST_STUDY_FILE:
                raise self._damaged(f"it is larger than {_LARGEST_STUDY_FILE // 10**6} MB")
            stored = json.loads(self._file.read_bytes())
        except (OSError, ValueError, RecursionError) as error:
            raise self._damaged(str(error)) from error
        if not isinstance(stored, dict):
            raise self._damaged("it holds no settings")
        return stored

    def _damaged(self, fault: str) -> InputError:
        return InputError(f"{self._file} cannot be read: {fault}. Correct it or restore a backup.")


def _read_part(part: _Part, file: Path) -> object:
    try:
        return part.read(read_bytes(file).decode(), file.name)
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8. Restore it from a backup.") from error
