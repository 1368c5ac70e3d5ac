"""A participant stored as one MNE source estimate per trial."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.recordings.recording import Contents, Recording
from syntrace.analysis.recordings.store import (
    Fetch,
    Store,
    fetcher,
    natural_order,
    not_a_surface,
    refusing,
)
from syntrace.analysis.spaces.maps import SourceMap, read_stc, source_map_of, stc_pair, stc_stem

_VOLUME_ENDINGS = ("-vl.stc", "-vol.stc", "-vl.h5", "-vol.h5")
_HDF5_ENDING = "-stc.h5"
ESTIMATE_ENDINGS = ("-lh.stc", "-rh.stc", _HDF5_ENDING, *_VOLUME_ENDINGS)


def holds_estimates(folder: Path) -> bool:
    return any(file.name.endswith(ESTIMATE_ENDINGS) for file in folder.iterdir())


class StcFolderStore(Store):
    def __init__(self, recording: Recording) -> None:
        super().__init__(recording)
        # Hidden files include the "._" twins that macOS leaves on shared drives.
        found = [path for path in self._path.iterdir() if not path.name.startswith(".")]
        pairs = {stc_pair(path)[0] for path in found if path.name.endswith(("-lh.stc", "-rh.stc"))}
        whole = [path for path in found if path.name.endswith(_HDF5_ENDING)]
        self._trials = sorted(pairs or whole, key=natural_order)
        if not self._trials:
            for path in found:
                if path.name.endswith(_VOLUME_ENDINGS):
                    raise not_a_surface(path, "volume")
            raise InputError(
                f"{self._path} holds no source estimates. It needs one <id>-lh.stc and one "
                "<id>-rh.stc file per trial."
            )
        self._files = [f for t in self._trials for f in (stc_pair(t) if pairs else [t])]
        if missing := [file for file in self._files if not file.is_file()]:
            raise InputError(f"{missing[0]} is missing. Restore it, or remove its partner.")

    def files(self) -> list[Path]:
        return self._files

    def contents(self) -> Contents:
        first, subject = self._first
        return Contents(
            trial_ids=tuple(stc_stem(path).removesuffix(_HDF5_ENDING) for path in self._trials),
            left=first.left.tolist(),
            right=first.right.tolist(),
            start_ms=first.start_ms,
            step_ms=first.step_ms,
            samples=first.values.shape[1],
            subject=subject,
            simulated=first.simulated,
        )

    def fetchers(self, wanted: Sequence[int]) -> Iterator[Fetch]:
        first, _ = self._first
        for index in wanted:
            trial, _ = _read(self._trials[index])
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
        return _read(self._trials[0])


def _read(path: Path) -> tuple[SourceMap, str | None]:
    """The estimate, and its subject where the file names one."""
    import mne

    if not path.name.endswith(_HDF5_ENDING):
        return read_stc(path), None
    with refusing(f"{path} is not a readable source estimate", "Save it again from MNE."):
        estimate = mne.read_source_estimate(path)
    if isinstance(estimate, mne.MixedSourceEstimate | mne.MixedVectorSourceEstimate):
        raise not_a_surface(path, "mixed")
    if isinstance(estimate, mne.VolSourceEstimate | mne.VolVectorSourceEstimate):
        raise not_a_surface(path, "volume")
    if estimate.data.ndim != 2 or np.iscomplexobj(estimate.data):
        raise InputError(
            f"{path} holds vectors or complex numbers. Save one real value per source, "
            'as pick_ori="normal" gives.'
        )
    return source_map_of(estimate), estimate.subject
