"""A participant stored as MNE epochs, taken to the cortex by an inverse operator."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from syntrace.analysis.brain.recordings import Contents, Recording
from syntrace.analysis.errors import InputError
from syntrace.analysis.wording import listed

SNR = 3


class EpochsReader:
    def __init__(self, recording: Recording) -> None:
        if recording.inverse is None:
            raise InputError(
                f"{recording.path} holds sensor data. Give its inverse operator (NAME-inv.fif) too."
            )
        if not recording.inverse.is_file():
            raise InputError(f"The inverse operator {recording.inverse} was not found.")
        self._recording = recording
        self._inverse_path = recording.inverse

    def files(self) -> list[Path]:
        # MNE continues a file of over 2 GB in NAME-epo-1.fif and so on.
        path = self._recording.path
        parts = (path.with_stem(f"{path.stem}-{number}") for number in range(1, 20))
        return [path, *filter(Path.exists, parts), self._inverse_path]

    def contents(self) -> Contents:
        info, spaces = self._epochs.info, self._inverse["src"]
        channels = self._inverse["info"]["ch_names"]
        if lacking := [name for name in channels if name not in info["ch_names"]]:
            raise InputError(
                f"{self._inverse_path} needs channels that {self._recording.path.name} lacks "
                f"({listed(lacking)}). Choose this participant's own inverse operator."
            )
        return Contents(
            trial_ids=self._ids(),
            left=spaces[0]["vertno"].tolist(),
            right=spaces[1]["vertno"].tolist(),
            start_ms=1000 * self._epochs.tmin,
            step_ms=1000 / info["sfreq"],
            samples=len(self._epochs.times),
            subject=spaces[0].get("subject_his_id"),
            needs_average_reference=_needs_average_reference(self._epochs, channels),
        )

    def trials(self, wanted: Sequence[int]) -> Iterator[np.ndarray]:
        import mne

        fixed = self._inverse["source_ori"] == mne.io.constants.FIFF.FIFFV_MNE_FIXED_ORI
        rereference = self._recording.average_reference and self.contents().needs_average_reference
        try:
            epochs = mne.read_epochs(self._recording.path, verbose="error")[list(wanted)]
            if rereference:
                epochs.set_eeg_reference("average", projection=True, verbose="error")
            # In batches, since MNE's generator logs whatever its `verbose` says.
            for first in range(0, len(epochs), 32):
                for estimate in mne.minimum_norm.apply_inverse_epochs(
                    epochs[first : first + 32],
                    self._inverse,
                    lambda2=1 / SNR**2,
                    method="MNE",
                    pick_ori=None if fixed else "normal",
                    verbose="error",
                ):
                    yield estimate.data
        except (ValueError, RuntimeError, OSError) as error:
            raise InputError(
                f"MNE could not apply {self._inverse_path.name} to {self._recording.path} "
                f"({error}). Make a fixed or loose inverse operator from these epochs."
            ) from error

    def _ids(self) -> tuple[str, ...]:
        columns = _metadata(self._epochs, self._recording.path)
        wanted = self._recording.id_column
        alike = [name for name in columns if name.strip().casefold() == wanted.strip().casefold()]
        if not alike:
            raise InputError(
                f'The metadata of {self._recording.path} has no column "{wanted}". '
                f"Name the one that holds the item ids: {listed(columns, 20)}."
            )
        return tuple(text.strip() for text in columns[wanted if wanted in alike else alike[0]])

    @cached_property
    def _epochs(self) -> Any:
        return _open_epochs(self._recording.path)

    @cached_property
    def _inverse(self) -> Any:
        import mne

        try:
            inverse = mne.minimum_norm.read_inverse_operator(self._inverse_path, verbose="error")
        except Exception as error:  # MNE fails with many classes on a wrong file
            raise InputError(
                f"{self._inverse_path} is not an inverse operator ({error}). "
                "Choose the NAME-inv.fif file that MNE wrote."
            ) from error
        if inverse["src"].kind != "surface":
            raise InputError(
                f"{self._inverse_path} has a {inverse['src'].kind} source space. "
                "Make the inverse operator on a surface source space."
            )
        return inverse


@dataclass(frozen=True)
class Preview:
    """What the user needs to know of an epochs file to choose how it is read."""

    metadata: dict[str, list[str]]
    needs_average_reference: bool


def preview_epochs(path: Path) -> Preview:
    epochs = _open_epochs(path)
    return Preview(_metadata(epochs, path), _needs_average_reference(epochs, epochs.ch_names))


def _needs_average_reference(epochs: Any, channels: Sequence[str]) -> bool:
    info = epochs.info
    averaged = any(projector["desc"].startswith("Average EEG") for projector in info["projs"])
    has_eeg = "eeg" in epochs.get_channel_types(picks=channels)
    return has_eeg and (bool(info["custom_ref_applied"]) or not averaged)


def _metadata(epochs: Any, path: Path) -> dict[str, list[str]]:
    if epochs.metadata is None:
        raise InputError(
            f"{path} has no metadata, so its trials cannot be joined to items. "
            "Save the epochs with a metadata column of item ids."
        )
    return {
        str(name): [_text(value) for value in column.astype(object).where(column.notna(), "")]
        for name, column in epochs.metadata.items()
    }


def _text(value: object) -> str:
    # One gap turns a column of whole numbers into floats; 7.0 is still item 7.
    if isinstance(value, float) and math.isfinite(value) and value.is_integer():
        return str(int(value))
    return str(value)


def _open_epochs(path: Path) -> Any:
    import mne

    try:
        return mne.read_epochs(path, preload=False, verbose="error")
    except Exception as error:  # MNE fails with many classes on a wrong file
        raise InputError(
            f"{path} is not an epochs file ({error}). Choose the NAME-epo.fif file that MNE wrote."
        ) from error
