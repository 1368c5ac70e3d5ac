"""A study on disk. Replacing study.json commits a save, so a crash leaves the old study whole."""

import json
import os
import re
import sys
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any, Generic

from pydantic import ValidationError

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import digest, replacing
from syntrace.analysis.io.text_files import read_bytes
from syntrace.analysis.models.known_models import KNOWN_MODELS_FILE
from syntrace.analysis.recordings.scans import Scans
from syntrace.analysis.study.copies import STUDY_FILE, placed_study
from syntrace.analysis.study.folder_checks import check_contained, remove_abandoned_drafts
from syntrace.analysis.study.migrations import FORMAT, migrated
from syntrace.analysis.study.save_lock import LOCK_FILE, turn_to_save
from syntrace.analysis.study.state import BaseStudy, S
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.text_parts import PARTS, Part, is_file

_LARGEST_STUDY_FILE = 20_000_000
_TOO_LARGE = f"larger than {_LARGEST_STUDY_FILE // 10**6} MB"


class SavedElsewhere(InputError):
    pass


class Folder(Generic[S]):
    """Many may have one study open. Each saves only over what it last loaded or saved itself."""

    kind: type[S]  # the study with all its analyses

    def __init__(self, path: Path) -> None:
        self.path = (path.parent if path.name == STUDY_FILE else path).resolve()
        self.results = ResultStore(self.path / "results")
        self.scans = Scans(self.results.cache)
        self._file = self.path / STUDY_FILE
        self.study: S | None = None  # as it was last loaded or saved
        self._seen: bytes | None = None

    @property
    def exists(self) -> bool:
        return is_file(self._file)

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
        if self.path.is_relative_to(sys.prefix) and any(Path(sys.prefix).glob("Uninstall*.exe")):
            raise InputError(
                f"{self.path} is inside Syntrace's own folder, which uninstalling deletes. "
                "Choose another place, such as Documents."
            )
        # What is left of a study whose making was cancelled is no obstacle.
        ours = {self.results.cache, self.path / LOCK_FILE, self.path / KNOWN_MODELS_FILE}
        if self.path.exists() and (not self.path.is_dir() or set(self.path.iterdir()) - ours):
            raise InputError(f"{self.path} is not an empty folder. Choose a new name.")
        check_contained(self.path)

    def load(self) -> S:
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
            study = self._parse(content)
        except InputError:
            if self._content() != content:  # saved meanwhile, which removes the older parts
                return self.load()
            raise
        check_contained(self.path)
        remove_abandoned_drafts(self.path)
        self._seen, self.study = content, study
        return study

    def save(self, study: BaseStudy) -> None:
        self._check_unchanged()  # before the lock too, which would make a moved study's folder
        with turn_to_save(self.path):
            self._check_unchanged()
            try:
                self._commit(study)
            finally:
                self._remove_unnamed_parts()

    def _commit(self, study: Any) -> None:
        names = {part.name: part.write(self.path, getattr(study, part.field)) for part in PARTS}
        outside: list[Path] = []
        stored = study.model_dump(mode="json", context={"folder": self.path, "outside": outside})
        head = {"format": FORMAT, "syntrace": metadata.version("syntrace")}
        if outside:  # otherwise it is of no use, and would only name the study's owner
            head["folder"] = self.path.as_posix()
        text = json.dumps({**head, **names, **stored}, indent=2, ensure_ascii=False)
        content = f"{text}\n".encode()
        if len(content) > _LARGEST_STUDY_FILE:
            raise InputError(f"{self._file} would be {_TOO_LARGE}. Undo the last import.")
        with replacing(self._file) as temporary:
            temporary.write_bytes(content)
            self._check_unchanged()  # a computer that slept during the save has lost its turn
        self._seen, self.study = content, study

    def _check_unchanged(self) -> None:
        self.check_in_place()
        if self.changed_elsewhere:
            raise SavedElsewhere(
                f"The study in {self.path} was saved by another window or command, whose edits "
                "this would overwrite. Open it again."
            )

    def _remove_unnamed_parts(self) -> None:
        """Those of earlier and unfinished saves.

        A tool that synchronises folders keeps the loser of two saves under a name like study.json.
        """
        with suppress(OSError, InputError):
            named = b"".join(map(read_bytes, filter(is_file, self.path.glob("study*.json"))))
            for part in PARTS:
                for file in self.path.glob(f"{part.name}-*{part.suffix}"):
                    with suppress(OSError, InputError):
                        unused = os.fsencode(file.name) not in named and part.is_intact(file)
                        if unused and not self.changed_elsewhere:
                            file.unlink()

    def _parse(self, content: bytes) -> S:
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
        if not isinstance(saved_in := stored.pop("folder", ""), str) or "\0" in saved_in:
            raise self._damaged('"folder" is not a path')
        stored = migrated(stored, version)
        files = {part: self._named_file(part, stored.pop(part.name, None)) for part in PARTS}
        stored |= {part.field: part.read(file) for part, file in files.items() if file}
        try:
            study = placed_study(self.kind, stored, self.path, Path(saved_in) if saved_in else None)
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
        return study

    def _named_file(self, part: Part, name: object) -> Path | None:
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
