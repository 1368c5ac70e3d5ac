"""From sensors to the cortex or a volume by the participant's own inverse operator."""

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
from syntrace.analysis.recordings.store import refusing
from syntrace.analysis.spaces.numbering import two_lists
from syntrace.analysis.spaces.source_spaces import grid_of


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
        inverse, spaces = self._inverse, self._inverse["src"]
        vertices = [part["vertno"] for part in spaces]
        left, right = two_lists(vertices, spaces.kind, directed=not _is_fixed(inverse))
        deep = spaces.kind != "surface"
        return {
            "left": tuple(left.tolist()),
            "right": tuple(right.tolist()),
            "subject": spaces[0].get("subject_his_id"),
            "grid": grid_of(self._path, spaces, inverse["mri_head_t"]).mark if deep else (),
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
    """(sources, channels). Signed estimates are linear, so MNE's answer to the identity is all.

    A voxel has no normal. Its magnitude would not be linear, and any one direction would be blind
    to the currents across it, so it has a row for each of the head's three axes.
    """
    import mne

    identity = np.eye(len(info.ch_names))[None]
    epochs = mne.EpochsArray(identity, info.copy(), proj=False, verbose="warning")
    if average:
        epochs.set_eeg_reference("average", projection=True, verbose="warning")
    free = "normal" if inverse["src"].kind == "surface" else "vector"
    direction = None if _is_fixed(inverse) else free
    [estimate] = mne.minimum_norm.apply_inverse_epochs(
        epochs, inverse, 1 / snr**2, method, pick_ori=direction, verbose="warning"
    )
    if direction != "vector":
        return estimate.data
    normals = _normals(inverse)
    cortex, volume = np.split(estimate.data, [len(normals)])
    along_normals = np.einsum("sd,sdc->sc", normals, cortex)
    return np.concatenate([along_normals, volume.reshape(-1, volume.shape[2])])


def _is_fixed(inverse: Any) -> bool:
    import mne

    return bool(inverse["source_ori"] == mne.io.constants.FIFF.FIFFV_MNE_FIXED_ORI)


def _normals(inverse: Any) -> np.ndarray:
    """(cortical sources, 3) in head coordinates. A loose operator's are its third axes."""
    own = [part["nn"][part["vertno"]] for part in inverse["src"] if part["type"] == "surf"]
    normals = np.concatenate([np.empty((0, 3)), *own])
    axes = inverse["source_nn"].reshape(-1, 3, 3)[: len(normals)]
    return normals if np.allclose(axes, np.eye(3), atol=1e-6) else axes[:, 2]
