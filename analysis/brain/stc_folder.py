"""A participant stored as one <id>-lh.stc and <id>-rh.stc pair per trial."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from syntrace.analysis.brain.maps import SourceMap, read_stc, stc_pair, stc_stem
from syntrace.analysis.brain.recordings import Contents
from syntrace.analysis.errors import InputError


class StcFolderReader:
    def __init__(self, folder: Path) -> None:
        # Hidden files include the "._" twins that macOS leaves on shared drives.
        found = (path for path in folder.glob("*-[lr]h.stc") if not path.name.startswith("."))
        self._pairs = sorted({stc_pair(path) for path in found})
        if not self._pairs:
            raise InputError(
                f"{folder} holds no source estimates. It needs one <id>-lh.stc and one "
                "<id>-rh.stc file per trial."
            )
        if missing := [file for file in self.files() if not file.is_file()]:
            raise InputError(f"{missing[0]} is missing. Restore it, or remove its partner.")

    def files(self) -> list[Path]:
        return [file for pair in self._pairs for file in pair]

    def contents(self) -> Contents:
        return Contents(
            trial_ids=tuple(stc_stem(left) for left, _ in self._pairs),
            left=self._first.left.tolist(),
            right=self._first.right.tolist(),
            start_ms=self._first.start_ms,
            step_ms=self._first.step_ms,
            samples=self._first.values.shape[1],
            simulated=self._first.simulated,
        )

    def trials(self, wanted: Sequence[int]) -> Iterator[np.ndarray]:
        for index in wanted:
            trial = read_stc(self._pairs[index][0])
            for what, same in (
                ("vertices", np.array_equal(trial.left, self._first.left)),
                ("vertices", np.array_equal(trial.right, self._first.right)),
                ("times", np.array_equal(trial.times_ms, self._first.times_ms)),
            ):
                if not same:
                    raise InputError(
                        f"{self._pairs[index][0]} has other {what} than {self._pairs[0][0].name}. "
                        f"Save all of a participant's trials with the same {what}."
                    )
            yield trial.values

    @cached_property
    def _first(self) -> SourceMap:
        return read_stc(self._pairs[0][0])
