"""A linear step from one set of rows to another: a choice of channels, an inverse or a morph."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from syntrace.analysis.core.errors import InputError


class Stage:
    def changes(self) -> dict[str, Any]:
        """The fields of `Contents` afterwards. Quick, and refuses what cannot work."""
        raise NotImplementedError

    def apply(self, trial: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class SensorStage(Stage):
    """The first one of sensor data."""

    info: Any  # MNE's, of the file
    rows: list[int]  # those of the file's channels that it reads
    averages: bool  # whether it refers the EEG to its average
    reference: Sequence[int] = ()  # or else the rows, if any, to whose mean it does

    def do_without(self, dead: Sequence[str]) -> str:
        """Stop reading these channels, and give the same rows as before. Says what was done."""
        raise NotImplementedError


def check_present(path: Path, what: str) -> Path:
    if not path.exists():
        raise InputError(f"The {what} {path} was not found. Put it back, or relink the recording.")
    return path
