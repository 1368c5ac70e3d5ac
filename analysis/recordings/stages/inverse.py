"""From sensors to the cortex by the participant's own inverse operator."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.recordings.choices import Method
from syntrace.analysis.recordings.formats.listening import heeding
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.stages.interpolation import (
    check_enough,
    interpolated_note,
    interpolation,
    some_channels,
)
from syntrace.analysis.recordings.stages.stage import SensorStage
from syntrace.analysis.recordings.store import not_a_surface, refusing


class InverseStage(SensorStage):
    def __init__(self, recording: Recording, info: Any) -> None:
        import mne

        path = recording.inverse
        if path is None:
            raise InputError(
                f"{recording.path} holds sensor data. Give its inverse operator (NAME-inv.fif), "
                "or analyse it on the sensors."
            )
        if recording.reference:
            raise InputError(
                f"{path} needs the average reference, and not {listed(recording.reference)}. "
                "Leave that out."
            )
        self._recording, self.info, self._path = recording, info, path
        self._warnings: list[str] = []
        remedy = "Choose the NAME-inv.fif file that MNE wrote."
        with refusing(f"{path} is not an inverse operator", remedy), heeding(self._warnings):
            self._inverse = mne.minimum_norm.read_inverse_operator(path)
        if self._inverse["src"].kind != "surface":
            raise not_a_surface(path, self._inverse["src"].kind)
        # Those that MNE applies it to: the noise covariance leaves out the operator's bad ones.
        self._channels: list[str] = self._inverse["noise_cov"].ch_names
        if lacking := [name for name in self._channels if name not in info.ch_names]:
            raise InputError(
                f"{path} needs channels that {recording.path.name} lacks "
                f"({listed(lacking)}). Choose this participant's own inverse operator."
            )
        self.averages = "eeg" in info.get_channel_types(picks=self._channels)
        # The operator would spread a bad channel over the cortex, and cannot work without it.
        self._bad: list[str] = []
        self.rows = self._rows_of(self._channels)
        bad = [name for name in info["bads"] if name in self._channels]
        self._notes = (self._interpolate(bad, "bad"),) if bad else ()

    def changes(self) -> dict[str, Any]:
        left, right = self._inverse["src"]
        return {
            "left": tuple(left["vertno"].tolist()),
            "right": tuple(right["vertno"].tolist()),
            "subject": left.get("subject_his_id"),
            "needs_average_reference": self._needs_average_reference,
            "notes": self._notes,
            "warnings": tuple(self._warnings),
        }

    def apply(self, trial: np.ndarray) -> np.ndarray:
        return self._kernel @ trial[self.rows]

    def do_without(self, dead: Sequence[str]) -> str:
        return self._interpolate(dead, "flat or NaN")

    def _interpolate(self, names: Sequence[str], fault: str) -> str:
        self._bad += names
        self.rows = self._rows_of([name for name in self._channels if name not in self._bad])
        vars(self).pop("_kernel", None)
        remedy = "Make the inverse operator without the bad ones."
        check_enough(self._recording.path, len(self.rows), len(self._channels), remedy)
        return interpolated_note(names, fault, self.info.get_channel_types(picks=list(names)))

    def _rows_of(self, names: Sequence[str]) -> list[int]:
        return [self.info.ch_names.index(name) for name in names]

    @property
    def _needs_average_reference(self) -> bool:
        averaged = any(each["desc"].startswith("Average EEG") for each in self.info["projs"])
        return self.averages and (bool(self.info["custom_ref_applied"]) or not averaged)

    @cached_property
    def _kernel(self) -> np.ndarray:
        recording, rows = self._recording, self._rows_of(self._channels)
        with refusing(
            f"MNE could not apply {self._path.name} to {recording.path}",
            "Make a fixed or loose inverse operator from this recording.",
        ):
            average = recording.average_reference and self._needs_average_reference
            kernel = kernel_of(self._inverse, self.info, recording.method, recording.snr, average)
        if not self._bad:
            return kernel[:, rows]
        info = some_channels(self.info, self._channels)
        return kernel[:, rows] @ interpolation(info, self._bad, recording.path)


def kernel_of(inverse: Any, info: Any, method: Method, snr: float, average: bool) -> np.ndarray:
    """(sources, channels). Signed estimates are linear, so MNE's answer to the identity is all."""
    import mne

    fixed = inverse["source_ori"] == mne.io.constants.FIFF.FIFFV_MNE_FIXED_ORI
    identity = np.eye(len(info.ch_names))[None]
    epochs = mne.EpochsArray(identity, info.copy(), proj=False, verbose="warning")
    if average:
        epochs.set_eeg_reference("average", projection=True, verbose="warning")
    [estimate] = mne.minimum_norm.apply_inverse_epochs(
        epochs, inverse, 1 / snr**2, method, pick_ori=None if fixed else "normal", verbose="warning"
    )
    return estimate.data
