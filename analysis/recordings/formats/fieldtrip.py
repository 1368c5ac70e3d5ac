"""FieldTrip's sensor data: reference sensors, and the coordinate system."""

from pathlib import Path

import mne
import numpy as np

from syntrace.analysis.recordings.formats.axes import are_axes, turn
from syntrace.analysis.recordings.formats.opened import Opened
from syntrace.analysis.recordings.variables import inventory

_AXES = dict.fromkeys(("ctf", "4d", "bti", "eeglab", "eeglab-hj", "yokogawa", "kit", "asa"), "als")
_AXES |= dict.fromkeys(("neuromag", "itab", "captrak", "acpc", "mni", "spm", "tal"), "ras")
_AXES |= {"fsaverage": "ras", "scanras": "ras", "scanlps": "lps", "dicom": "lps"}
_MOST_VOLTS = 0.05  # no EEG varies so much


def open_fieldtrip(path: Path, variable: str) -> Opened:
    variables = inventory(path)
    unbroken = len(variables.shapes.get(f"{variable}.trial", ())) == 2
    unbroken &= np.size(variables.small.get(f"{variable}.label", ())) > 1
    read = mne.io.read_raw_fieldtrip if unbroken else mne.read_epochs_fieldtrip
    opened = Opened(data := read(path, None, variable))
    kinds = mne.io.constants.FIFF
    references = kinds.FIFFV_COIL_MAGNES_REF_MAG, kinds.FIFFV_COIL_MAGNES_REF_GRAD
    for channel in data.info["chs"]:  # MNE gives them the coils of references, but not the kind
        if channel["coil_type"] in references:
            channel["kind"] = kinds.FIFFV_REF_MEG_CH
    eeg = mne.pick_types(data.info, eeg=True, misc=True, exclude=())
    if len(eeg) and np.nanmedian(data.get_data(eeg).std(axis=-1)) > _MOST_VOLTS:
        data.apply_function(lambda microvolts: 1e-6 * microvolts, eeg)
        opened.notes.append("Its EEG was taken to be in µV, as is usual in FieldTrip.")
    for part in ("elec", "grad"):
        if (labels := variables.small.get(f"{variable}.{part}.label")) is None:
            continue
        system = str(variables.small.get(f"{variable}.{part}.coordsys", "")).casefold()
        if not system and str(variables.small.get(f"{variable}.{part}.type")).startswith("ctf"):
            system = "ctf"
        if are_axes(axes := _AXES.get(system, system)):
            turn(data.info, axes, set(labels.ravel().tolist()))
        elif system:
            opened.warnings.append(
                f'Its sensors have the coordinate system "{system}", which does not say where '
                "the nose is. Scalp maps may be turned."
            )
    return opened
