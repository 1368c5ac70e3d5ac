"""A study on disk. Replacing study.json commits a save, so a crash leaves the old study whole."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import metadata
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from syntrace.analysis.errors import InputError
from syntrace.analysis.files import digest, replacing
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.sets import AgreementSet, TreeSet
from syntrace.analysis.study.migrations import FORMAT, migrated
from syntrace.analysis.study.scans import Scans
from syntrace.analysis.study.state import Study
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.upkeep import LOCK_FILE, check_contained, remove_abandoned_drafts
from syntrace.analysis.text_files import cannot_read, read_bytes

STUDY_FILE = "study.json"
_LARGEST_STUDY_FILE = 20_000_000
_TOO_LARGE = f"larger than {_LARGEST_STUDY_FILE // 10**6} MB"
_LOCK_SECONDS = 10


class _Part(NamedTuple):
    """A field of the study that is saved as a text file of its own."""

    name: str
    suffix: str
    field: str
    write: Callable[[Any], str]
    read: Callable[[str, str], object]

    def file_name(self, text: str) -> str:
        """By its contents, so the file that the old study.json names is never overwritten."""
        return f"{self.name}-{digest(text)[:12]}{self.suffix}"


_PARTS = (
    _Part("stimuli", ".tsv", "items", ItemTable.to_tsv, ItemTable.from_tsv),
    _Part("agreement", ".tsv", "agreement", attrgetter("text"), AgreementSet.from_text),
    _Part("trees", ".txt", "trees", attrgetter("text"), TreeSet.from_text),
)


class StudyFolder:
    """Many may have one study open. Each saves only over what it last loaded or saved itself."""

    def __init__(self, path: Path) -> None:
        self.path = (path.parent if path.name == STUDY_FILE else path).resolve()
        self.results = ResultStore(self.path / "results")
        self.scans = Scans(self.results.cache)
        self._file = self.path / STUDY_FILE
        self._parts: set[Path] = set()
        self._seen: bytes | None = None

    @property
    def exists(self) -> bool:
        return _is_file(self._file)

    @property
    def changed_elsewhere(self) -> bool:
        return self._content() != self._seen

    @property
    def fingerprint(self) -> str:
        """Of the study as it was last loaded or saved."""
        return digest(self._seen and self._seen.decode(errors="replace"))

    def check_in_place(self) -> None:
        """Or results would go into a new folder at the old place."""
        if self._seen is not None and not self.exists:
            raise InputError(
                f"The study in {self.path} has been moved, or its drive is away. Open it again."
            )

    def check_free(self) -> None:
        """A new study takes only a new or empty folder, so that it overwrites nothing."""
        if self.exists:
            raise InputError(f"{self.path} holds a study already. Open it, or choose a new name.")
        # What is left of a study whose making was cancelled is no obstacle.
        ours = {self.results.cache, self.path / LOCK_FILE}
        if self.path.exists() and (not self.path.is_dir() or set(self.path.iterdir()) - ours):
            raise InputError(f"{self.path} is not an empty folder. Choose a new name.")
        check_contained(self.path)

    def load(self) -> Study:
        """Takes no lock, so a read-only study opens and a refused one is untouched."""
        if (content := self._content()) is None:
            if not self.path.exists():
                raise InputError(
                    f"{self.path} does not exist. If the study was moved or renamed, or its drive "
                    "is away, open it from where it is now."
                )
            raise InputError(
                f"{self.path} is not a study: it has no {STUDY_FILE}. Choose a study's folder."
            )
        try:
            study, parts = self._parse(content)
        except InputError:
            if self._content() != content:  # saved meanwhile, which removes the older parts
                return self.load()
            raise
        check_contained(self.path)
        remove_abandoned_drafts(self.path)
        self._seen, self._parts = content, parts
        return study

    def save(self, study: Study) -> None:
        self._check_unchanged()  # before the lock too, whose file would be a change
        with self._locked():
            self._check_unchanged()
            try:
                self._commit(study)
            finally:
                self._remove_unnamed_parts()

    def _commit(self, study: Study) -> None:
        names = {part.name: self._write_part(part, study) for part in _PARTS}
        stored = study.model_dump(mode="json", context={"folder": self.path})
        head = {"format": FORMAT, "syntrace": metadata.version("syntrace")}
        text = json.dumps({**head, **names, **stored}, indent=2, ensure_ascii=False)
        content = f"{text}\n".encode()
        if len(content) > _LARGEST_STUDY_FILE:
            raise InputError(f"{self._file} would be {_TOO_LARGE}. Undo the last import.")
        with replacing(self._file) as temporary:
            temporary.write_bytes(content)
        self._seen, self._parts = content, {self.path / name for name in names.values() if name}

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """The system's lock, which ends with its holder. Everyone in a lab may take it."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.path / LOCK_FILE, _LOCK_SECONDS, 0o666, fallback_to_soft=False)
        with ExitStack() as held:
            try:
                held.enter_context(lock)
            except Timeout as error:
                raise InputError(
                    f"Another window or command is saving {self.path}. Try again in a moment."
                ) from error
            except OSError:
                pass  # a network drive without locks still saves; a read-only one fails on writing
            yield

    def _check_unchanged(self) -> None:
        self.check_in_place()
        if self.changed_elsewhere:
            raise InputError(
                f"The study in {self.path} was saved by another window or command, whose edits "
                "this would overwrite. Open it again."
            )

    def _write_part(self, part: _Part, study: Study) -> str | None:
        if not (text := part.write(getattr(study, part.field))):
            return None
        file = self.path / part.file_name(text)
        if file not in self._parts or not file.exists():
            with replacing(file) as temporary:
                temporary.write_bytes(text.encode())
        return file.name

    def _remove_unnamed_parts(self) -> None:
        """Those of earlier and unfinished saves. A user's file is not named by its contents."""
        for part in _PARTS:
            for file in set(self.path.glob(f"{part.name}-*{part.suffix}")) - self._parts:
                with suppress(OSError, InputError):
                    if file.name == part.file_name(_text_of(file)) and not self.changed_elsewhere:
                        file.unlink()

    def _parse(self, content: bytes) -> tuple[Study, set[Path]]:
        try:
            stored = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise self._damaged(str(error)) from error
        if not isinstance(stored, dict):
            raise self._damaged("it holds no settings")
        version = stored.pop("format", None)
        stored.pop("syntrace", None)  # which release saved it, for a migration to go by
        if isinstance(version, int) and version > FORMAT:
            raise InputError(
                f"{self._file} has format {version}, and this Syntrace reads up to {FORMAT}. "
                "Update Syntrace; the study was not changed."
            )
        if version not in range(1, FORMAT + 1):
            raise self._damaged('"format" is not a known version')
        stored = migrated(stored, version)
        files = {part: self._named_file(part, stored.pop(part.name, None)) for part in _PARTS}
        stored |= {p.field: p.read(_text_of(file), file.name) for p, file in files.items() if file}
        try:
            study = Study.model_validate(stored, context={"folder": self.path})
            study.model_dump_json()  # half a character passes for text, but cannot be saved
        except ValidationError as error:
            fault = error.errors()[0]
            # A later release may add fields and choices within this format.
            raise InputError(
                f"{self._file} cannot be read: {'.'.join(map(str, fault['loc']))}: {fault['msg']}. "
                "If a newer Syntrace saved it, update this one. Otherwise correct it or restore a "
                "backup."
            ) from error
        except ValueError as error:
            raise self._damaged("some of its text is not Unicode") from error
        return study, set(filter(None, files.values()))

    def _named_file(self, part: _Part, name: object) -> Path | None:
        if name is None:
            return None
        pattern = f"{part.name}-[0-9a-f]+{re.escape(part.suffix)}"
        if not isinstance(name, str) or not re.fullmatch(pattern, name):
            raise self._damaged(f'"{part.name}" does not name a {part.name} file')
        return self.path / name

    def _content(self) -> bytes | None:
        if not self.exists:
            return None
        try:
            if self._file.stat().st_size > _LARGEST_STUDY_FILE:
                raise self._damaged(f"it is {_TOO_LARGE}")
            return self._file.read_bytes()
        except OSError as error:
            raise self._damaged(str(error)) from error

    def _damaged(self, fault: str) -> InputError:
        return InputError(f"{self._file} cannot be read: {fault}. Correct it or restore a backup.")


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError as error:
        raise cannot_read(path, error) from error


def _text_of(file: Path) -> str:
    if not _is_file(file):
        raise InputError(f"{file} is missing from the study. Restore it from a backup.")
    try:
        return read_bytes(file).decode()
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8. Restore it from a backup.") from error
