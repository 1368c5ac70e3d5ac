"""Results on disk: results/<key>/ appears whole, by a rename, and then never changes."""

import json
import re
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar, get_type_hints
from zipfile import ZipFile

import numpy as np
from pydantic import BaseModel, FiniteFloat, JsonValue, PydanticUserError, TypeAdapter

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Deferred
from syntrace.analysis.io.files import cannot_write, digest, draft_in, flush, replacing
from syntrace.analysis.io.text_files import read_bytes
from syntrace.analysis.stats.verdict import Verdict
from syntrace.analysis.study.migrations import migrated_result, superseded
from syntrace.analysis.study.result_arrays import check_arrays, checksums, read_arrays
from syntrace.analysis.study.task import Task

R = TypeVar("R")

_RECORD, _ARRAYS = "result.json", "arrays.npz"
_KEY = re.compile("[0-9a-f]{20}")
_STAMPS = TypeAdapter(set[str])


class Record(BaseModel, frozen=True, extra="ignore"):
    """How a result was made, and those of its values that are not arrays.

    A later release may record more. Its results must not pass for damaged, and be cleared.
    """

    key: str
    slot: tuple[str, ...]
    revision: int
    settings: dict[str, JsonValue]
    inputs: dict[str, str]
    methods: str
    syntrace: str
    finished: FiniteFloat
    values: dict[str, JsonValue]

    @property
    def superseded(self) -> str:
        return superseded("".join(self.slot[:1]), self.values)


class _Damaged(InputError):
    pass


class ResultStore:
    """Any number of processes may read and add at once. Only `remove` deletes a sound result."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.cache = folder.parent / "cache"  # for what only saves time
        self.damaged: set[str] = set()  # keys, as `records` last found them
        self._known: dict[str, Record | None] = {}  # by stamp; None if it is damaged
        self._test_p: dict[str, float] = {}
        # The stamps of results that were read to the end, so that gigabytes are checked only once.
        self._checked_file = self.cache / "checked-results.json"

    def records(self, progress: Progress | None = None) -> dict[str, Record]:
        """Every sound result by key, the oldest first."""
        stamps = {key: self._stamp(key) for key in self._keys()}
        if new := [key for key, stamp in stamps.items() if stamp not in self._known]:
            checked = self._checked()
            for key in new:
                (progress or Progress()).check()
                with suppress(InputError), self._opened(key) as (record, archive):
                    if stamps[key] not in checked:
                        check_arrays(archive)
                    self._known[stamps[key]] = record
            if (sound := set(filter(self._known.get, stamps.values()))) != checked:
                self._remember(sound)
        self.damaged = {key for key, stamp in stamps.items() if not self._known.get(stamp, True)}
        found = filter(None, map(self._known.get, stamps.values()))
        return {record.key: record for record in sorted(found, key=lambda each: each.finished)}

    def write(self, task: Task, result: Any) -> None:
        parts = {field.name: getattr(result, field.name) for field in fields(result)}
        arrays = {name: part for name, part in parts.items() if isinstance(part, np.ndarray)}
        record = Record(
            key=task.key,
            slot=task.slot,
            revision=task.step.revision,
            settings=task.settings.model_dump(mode="json"),
            inputs=task.inputs,
            methods=f"{task.step.methods(task.settings)} {parts.get('run_methods', '')}".strip(),
            syntrace=version("syntrace"),
            finished=time.time(),
            values=json.loads(json.dumps({n: p for n, p in parts.items() if n not in arrays})),
        )
        target, draft = self._place(task.key), draft_in(self._folder)
        try:
            draft.mkdir(parents=True)
            np.savez(draft / _ARRAYS, allow_pickle=False, **arrays)
            stored = json.loads(record.model_dump_json())
            with ZipFile(draft / _ARRAYS) as archive:
                stored["checksum"] = digest([stored, checksums(archive)])
            (draft / _RECORD).write_text(json.dumps(stored, indent=2, ensure_ascii=False), "utf-8")
            for name in (_ARRAYS, _RECORD):
                flush(draft / name)
            if target.exists() and not self._is_sound(task.key):
                self.remove([task.key])
            draft.rename(target)
        except OSError as error:
            if not self._is_sound(task.key):  # or else another run has stored its twin
                raise cannot_write(target, error) from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def by_participant(self, tasks: Iterable[Task], kind: type[R]) -> Deferred[R]:
        return Deferred({task.participant: partial(self.read, task.key, kind) for task in tasks})

    def read(self, key: str, kind: type[R]) -> R:
        try:
            with self._opened(key) as (record, archive):
                arrays = read_arrays(archive)
        except _Damaged:
            self._remember(self._checked() - {self._stamp(key)})  # so that the next process knows
            raise
        hints = get_type_hints(kind)
        try:
            values = {n: TypeAdapter(hints[n]).validate_python(v) for n, v in record.values.items()}
            return kind(**migrated_result(kind, values | arrays))
        except (LookupError, ValueError, TypeError, PydanticUserError) as error:
            raise InputError(
                f"The result in {self._place(key)} is not of the kind {kind.__name__}. "
                "If it should be, delete that folder and run the study."
            ) from error

    def holds(self, key: str) -> bool:
        return self._place(key).is_dir()

    def test_p(self, key: str, kind: type[Verdict]) -> float:
        """A stored test's least p. It is remembered, since every table's correction asks for it."""
        if key not in self._test_p:
            self._test_p[key] = self.read(key, kind).test_p
        return self._test_p[key]

    def size(self, keys: Iterable[str]) -> int:
        """In bytes."""
        return sum(file.stat().st_size for key in keys for file in self._place(key).glob("*"))

    def remove(self, keys: Iterable[str]) -> None:
        """Each goes whole, as it came."""
        for key in keys:
            place, aside = self._place(key), draft_in(self._folder)
            try:
                place.rename(aside)
            except FileNotFoundError:
                continue
            except OSError as error:
                raise cannot_write(place, error) from error
            shutil.rmtree(aside, ignore_errors=True)

    @contextmanager
    def _opened(self, key: str) -> Iterator[tuple[Record, ZipFile]]:
        place, stamp = self._place(key), self._stamp(key)
        try:
            stored = json.loads(read_bytes(place / _RECORD))
            checksum = stored.pop("checksum")
            record = Record.model_validate(stored)
            with (place / _ARRAYS).open("rb") as file, ZipFile(file) as archive:
                if record.key != key or checksum != digest([stored, checksums(archive)]):
                    raise ValueError("it is not as it was written")
                yield record, archive
        except MemoryError:
            raise
        except Exception as error:  # JSON, zip and NumPy each fail with many classes
            if isinstance(cause := error.__cause__ or error, PermissionError):
                raise InputError(f"{place} could not be read ({cause.strerror}).") from error
            self._known[stamp] = None
            state = "was damaged" if place.exists() else "is gone"
            raise _Damaged(
                f"The result in {place} {state}. Run the study to compute it again."
            ) from error

    def _is_sound(self, key: str) -> bool:
        with suppress(InputError), self._opened(key) as (record, archive):
            check_arrays(archive)
            self._known.pop(self._stamp(key), None)  # its drive may have been away for a moment
            return not record.superseded
        return False

    def _keys(self) -> list[str]:
        return [path.name for path in self._folder.glob("*") if _KEY.fullmatch(path.name)]

    def _place(self, key: str) -> Path:
        if not _KEY.fullmatch(key):
            raise InputError(f'"{key}" is not the key of a result.')
        return self._folder / key

    def _stamp(self, key: str) -> str:
        """Changes when either of its files does."""
        with suppress(OSError):
            facts = [(self._folder / key / name).stat() for name in (_RECORD, _ARRAYS)]
            return digest([key, [(f.st_size, f.st_mtime_ns, f.st_ctime_ns) for f in facts]])
        return key

    def _checked(self) -> set[str]:
        with suppress(InputError, ValueError):
            return _STAMPS.validate_json(read_bytes(self._checked_file))
        return set()

    def _remember(self, checked: set[str]) -> None:
        if self._folder.is_dir():  # a study that was moved away is not made anew
            with suppress(InputError), replacing(self._checked_file) as temporary:
                temporary.write_bytes(_STAMPS.dump_json(checked))
