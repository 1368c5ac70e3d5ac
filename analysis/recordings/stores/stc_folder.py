"""A participant stored as one MNE source estimate per trial."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.recordings.recording import Contents, Recording
from syntrace.analysis.recordings.store import Fetch, Store, fetcher, natural_order
from syntrace.analysis.spaces.maps import (
    WHOLE_ENDINGS,
    SourceMap,
    read_stc,
    read_with_subject,
    stc_files,
    stc_stem,
)
from syntrace.analysis.spaces.numbering import split

ESTIMATE_ENDINGS = ("-lh.stc", "-rh.stc", *WHOLE_ENDINGS)
MAGNITUDES = (
    "The volume's values are magnitudes, which are not linear in the signal and grow with noise. "
    'For signed currents, save them with pick_ori="vector", or give the inverse operator.'
)
_ONE_SIGN = (
    "Each voxel has one signed value, whose direction may differ between participants and cancel "
    'in a group. For fixed directions, save them with pick_ori="vector".'
)


def holds_estimates(folder: Path) -> bool:
    return any(file.name.endswith(ESTIMATE_ENDINGS) for file in folder.iterdir())


class StcFolderStore(Store):
    def __init__(self, recording: Recording) -> None:
        super().__init__(recording)
        # Hidden files include the "._" twins that macOS leaves on shared drives.
        found = [path for path in self._path.iterdir() if not path.name.startswith(".")]
        pairs = {stc_files(p)[0] for p in found if p.name.endswith(("-lh.stc", "-rh.stc"))}
        wholes = ([path for path in found if path.name.endswith(end)] for end in WHOLE_ENDINGS)
        self._trials = sorted(next(filter(None, [[*pairs], *wholes]), []), key=natural_order)
        if not self._trials:
            raise InputError(
                f"{self._path} holds no source estimates. It needs one <id>-lh.stc and one "
                "<id>-rh.stc file per trial, or one <id>-vl.stc or <id>-stc.h5."
            )
        self._files = [file for trial in self._trials for file in stc_files(trial)]
        if missing := [file for file in self._files if not file.is_file()]:
            raise InputError(f"{missing[0]} is missing. Restore it, or remove its partner.")

    def files(self) -> list[Path]:
        return self._files

    def contents(self) -> Contents:
        first, subject = self._first
        return Contents(
            trial_ids=tuple(map(stc_stem, self._trials)),
            left=first.left.tolist(),
            right=first.right.tolist(),
            start_ms=first.start_ms,
            step_ms=first.step_ms,
            samples=first.values.shape[1],
            subject=subject,
            simulated=first.simulated,
            warnings=_warnings(first),
        )

    def fetchers(self, wanted: Sequence[int]) -> Iterator[Fetch]:
        first, _ = self._first
        for index in wanted:
            trial = read_stc(self._trials[index])
            for what, same in (
                ("vertices", np.array_equal(trial.left, first.left)),
                ("vertices", np.array_equal(trial.right, first.right)),
                ("times", np.array_equal(trial.times_ms, first.times_ms)),
            ):
                if not same:
                    raise InputError(
                        f"{self._trials[index]} has other {what} than {self._trials[0].name}. "
                        f"Save all of a participant's trials with the same {what}."
                    )
            yield fetcher(trial.values)

    @cached_property
    def _first(self) -> tuple[SourceMap, str | None]:
        return read_with_subject(self._trials[0])


def _warnings(trial: SourceMap) -> tuple[str, ...]:
    deep = split(trial.right)[1]
    if not len(deep.voxel) or deep.directed:
        return ()
    return (_ONE_SIGN if (trial.values[-len(deep.voxel) :] < 0).any() else MAGNITUDES,)
