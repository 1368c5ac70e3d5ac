"""Positions turned to MNE's axes: x to the right, y to the nose, z upwards."""

from collections.abc import Collection
from typing import Any

import numpy as np

NAMES_THAT_ARE_PLACES = "colin27_1005"  # the montage for names of the 10-20 system
_TOWARDS = {"r": (1, 0, 0), "a": (0, 1, 0), "s": (0, 0, 1)}
_TOWARDS |= {"l": (-1, 0, 0), "p": (0, -1, 0), "i": (0, 0, -1)}


def are_axes(letters: str) -> bool:
    """Such as "als": x is anterior, y is left and z is superior."""
    return sorted(letters.translate(str.maketrans("lpi", "ras"))) == ["a", "r", "s"]


def turn(info: Any, letters: str, names: Collection[str]) -> None:
    """Those channels, whose positions have those axes. In place."""
    import mne

    matrix = np.array([_TOWARDS[letter] for letter in letters], float)
    electrodes = {}
    for channel, kind in zip(info["chs"], info.get_channel_types(), strict=True):
        if channel["ch_name"] in names:
            channel["loc"] = (channel["loc"].reshape(4, 3) @ matrix).ravel()  # a place and 3 axes
            if kind == "eeg":
                electrodes[channel["ch_name"]] = channel["loc"][:3]
    if electrodes:  # the ears and nasion that MNE made up for the old axes are made anew
        montage = mne.channels.make_dig_montage(electrodes, coord_frame="head")
        info.set_montage(montage, on_missing="ignore")
