"""Bad channels as weighted sums of the good ones, with MNE's weights."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.recordings.store import refusing
from syntrace.analysis.spaces.sensors import sphere_centre

_HELMET_ORIGIN = (0.0, 0.0, 0.04)


def check_enough(path: Path, good: int, wanted: int, remedy: str) -> None:
    if 2 * good < wanted:
        raise InputError(
            f"{path} has only {good} good channels of {wanted}, too few to interpolate the rest. "
            f"{remedy}"
        )


def some_channels(info: Any, names: Collection[str]) -> Any:
    """MNE's info of those, in that order."""
    import mne

    return mne.pick_info(info, [info.ch_names.index(name) for name in names], verbose="warning")


def interpolation(info: Any, bad: Collection[str], path: Path) -> np.ndarray:
    """(channels, good channels), in the order of `info`."""
    import mne

    matrix, kinds = np.eye(len(info.ch_names)), np.array(info.get_channel_types())
    for eeg, members in ((True, kinds == "eeg"), (False, np.isin(kinds, ["mag", "grad"]))):
        rows = np.flatnonzero(members)
        if not (bads := [info.ch_names[row] for row in rows if info.ch_names[row] in bad]):
            continue
        with refusing(
            f"MNE could not interpolate {listed(bads)} in {path}",
            "Save it with every channel's position. Or turn interpolation off, on the sensors, or "
            "make the inverse operator without those channels.",
        ):
            part = mne.pick_info(info, rows, verbose="warning")
            part["bads"] = bads
            points = np.array([channel["loc"][:3] for channel in part["chs"]])
            if not (np.isfinite(points).all() and points.any(axis=1).all()):
                raise ValueError("some channels have no position")
            origin = tuple(sphere_centre(points)) if eeg else _HELMET_ORIGIN
            identity = mne.EvokedArray(np.eye(len(rows)), part, verbose="warning")
            identity.interpolate_bads(origin=origin, verbose="warning")
        matrix[np.ix_(rows, rows)] = identity.data
    return matrix[:, [name not in bad for name in info.ch_names]]


def interpolated_note(names: Collection[str], fault: str, kinds: Collection[str]) -> str:
    """For the methods. `kinds` are MNE's channel types."""
    ways = sorted({"spherical splines" if kind == "eeg" else "field mapping" for kind in kinds})
    channels = counted(len(names), f"{fault} channel")
    return f"Interpolated {channels} by {' and '.join(ways)}: {listed(names, 20)}."
