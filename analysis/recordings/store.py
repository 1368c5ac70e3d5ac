"""Trials as a file holds them, before any cutting, inverse or morph."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.io.tables import Table
from syntrace.analysis.recordings.recording import Contents, Recording

FILE_NAME = "file name"
EVENT, TRIGGER_CODE = "event", "trigger code"  # what epochs have even without metadata
CONDITION = "condition"  # an average's comment

# (first, stop): those samples of one trial, as (rows, samples).
Fetch = Callable[[int, int], np.ndarray]


class Store:
    def __init__(self, recording: Recording) -> None:
        self._recording, self._path = recording, recording.path

    def files(self) -> list[Path]:
        """Quick, since every edit of a study asks for them."""
        raise NotImplementedError

    def contents(self) -> Contents:
        """The ids that count come from `table`."""
        raise NotImplementedError

    def table(self) -> Table:
        """What the file says about each trial, or each event: at the least its name."""
        return Table(str(self._path), [FILE_NAME], [[name] for name in self.contents().trial_ids])

    def fetchers(self, wanted: Sequence[int]) -> Iterator[Fetch]:
        raise NotImplementedError


def fetcher(trial: np.ndarray) -> Fetch:
    return lambda first, stop: trial[:, first:stop]


def natural_order(path: Path | str) -> tuple[list[str | int], str]:
    """s2 before s10, which matters wherever files pair with a log by order."""
    parts = re.split(r"([0-9]+)", str(path))
    return [int(part) if n % 2 else part.casefold() for n, part in enumerate(parts)], str(path)


def holds_averages(path: Path) -> bool:
    return bool(re.search(r"[-_]ave\.fif(\.gz)?$", path.name, re.IGNORECASE))


def cell_text(value: object) -> str:
    # One gap turns a column of whole numbers into floats; 7.0 is still item 7.
    if isinstance(value, float) and (math.isnan(value) or value.is_integer()):
        return "" if math.isnan(value) else str(int(value))
    return str(value).strip()


@contextmanager
def refusing(fault: str, remedy: str) -> Iterator[None]:
    """Around a library's reader: they fail with many classes on a wrong file."""
    try:
        yield
    except (InputError, Cancelled, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"{fault} ({_reason(error)}). {remedy}") from error


def _reason(error: Exception) -> str:
    text = " ".join(str(error).split())
    if "does not start with a file id tag" in text:
        return "it does not begin as a FIF file does"
    if isinstance(error, IndexError):  # "list index out of range" tells a user nothing
        return "a part of it is missing"
    text = re.sub(r"(?:Posix|Windows)Path\((['\"].*?['\"])\)", r"\1", text)
    return text[:300] or type(error).__name__


def foreign_volume(path: Path, kind: str) -> InputError:
    return InputError(
        f"{path} has a {kind} source space, which is read only from MNE's files. Give MNE's source "
        "estimates, or the epochs with their inverse operator."
    )
