"""Results on disk: results/<key>/ appears whole, by a rename, and then never changes."""

import json
import shutil
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import fields
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar, get_type_hints
from zipfile import BadZipFile

import numpy as np
from pydantic import BaseModel, JsonValue, TypeAdapter, ValidationError

from syntrace.analysis.errors import InputError
from syntrace.analysis.files import cannot_write, flush
from syntrace.analysis.steps.step import Deferred
from syntrace.analysis.study.task import Task

R = TypeVar("R")

_RECORD, _ARRAYS = "result.json", "arrays.npz"


class Record(BaseModel, frozen=True):
    """How a result was made, and those of its values that are not arrays."""

    key: str
    slot: tuple[str, ...]
    revision: int
    settings: dict[str, JsonValue]
    inputs: dict[str, str]
    methods: str
    syntrace: str
    finished: float
    values: dict[str, JsonValue]


class ResultStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.cache = folder.parent / "cache"  # for what only saves time
        self._records: dict[str, Record] = {}

    def records(self) -> dict[str, Record]:
        """Every readable result by key, the oldest first."""
        found = {}
        for file in self._folder.glob(f"[!.]*/{_RECORD}"):
            with suppress(OSError, ValidationError):
                key = file.parent.name
                record = self._records.get(key) or Record.model_validate_json(file.read_bytes())
                if record.key == key:
                    found[key] = record
        self._records = found
        return dict(sorted(found.items(), key=lambda entry: entry[1].finished))

    def write(self, task: Task, result: Any) -> None:
        parts = {field.name: getattr(result, field.name) for field in fields(result)}
        arrays = {name: part for name, part in parts.items() if isinstance(part, np.ndarray)}
        record = Record(
            key=task.key,
            slot=task.slot,
            revision=task.step.revision,
            settings=task.settings.model_dump(mode="json"),
            inputs=task.inputs,
            methods=task.step.methods(task.settings),
            syntrace=version("syntrace"),
            finished=time.time(),
            values=json.loads(json.dumps({n: p for n, p in parts.items() if n not in arrays})),
        )
        target, draft = self._folder / task.key, self._folder / f".{uuid.uuid4().hex}"
        try:
            draft.mkdir(parents=True)
            np.savez(draft / _ARRAYS, allow_pickle=False, **arrays)
            (draft / _RECORD).write_text(record.model_dump_json(indent=2), "utf-8")
            for name in (_ARRAYS, _RECORD):
                flush(draft / name)
            shutil.rmtree(target, ignore_errors=True)  # a damaged one, or another run's twin
            draft.rename(target)
        except OSError as error:
            raise cannot_write(target, error) from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def by_participant(self, tasks: Iterable[Task], kind: type[R]) -> Deferred[R]:
        return Deferred({task.participant: partial(self.read, task.key, kind) for task in tasks})

    def read(self, key: str, kind: type[R]) -> R:
        folder = self._folder / key
        try:
            record = Record.model_validate_json((folder / _RECORD).read_bytes())
            hints = get_type_hints(kind)
            values = {n: TypeAdapter(hints[n]).validate_python(v) for n, v in record.values.items()}
            with (folder / _ARRAYS).open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                return kind(**values, **arrays)
        except (FileNotFoundError, KeyError, ValueError, TypeError, EOFError, BadZipFile) as error:
            shutil.rmtree(folder, ignore_errors=True)
            raise InputError(
                f"The result in {folder} was damaged. Run the study to compute it again."
            ) from error
        except OSError as error:
            raise InputError(f"{folder} could not be read ({error.strerror}).") from error
