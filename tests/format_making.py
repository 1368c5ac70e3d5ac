"""Small recordings in the formats that MNE reads: `WRITERS[name](folder, made_for(name))`.

A writer returns what a user would pick. Give each recording a folder of its own. Files are as the
recorder writes them, also where MNE misreads that; each writer says what is special to it. The
sensors come first, in the order given, and any reference or trigger channels after them.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import clinic_format_making as clinic
import eeg_format_making as eeg
import meg_format_making as meg
import mne
import numpy as np
from format_parts import Made

WRITERS: dict[str, Callable[[Path, Made], Path]] = {
    "fif": eeg.fif,
    "brainvision": eeg.brainvision,
    "brainvision-vectorised": partial(eeg.brainvision, vectorised=True),
    "eeglab": eeg.eeglab,
    "eeglab-one-file": partial(eeg.eeglab, fdt=False),
    "edf": clinic.edf,
    "bdf": clinic.bdf,
    "gdf": clinic.gdf,
    "egi-raw": eeg.egi_raw,
    "mff": eeg.mff,
    "cnt-16": partial(eeg.neuroscan, width=2),
    "cnt-32": partial(eeg.neuroscan, width=4),
    "ant": eeg.ant,
    "curry-7": partial(eeg.curry, version=7),
    "curry-8": partial(eeg.curry, version=8),
    "nedf": eeg.nedf,
    "nihon-kohden": clinic.nihon_kohden,
    "persyst": clinic.persyst,
    "nicolet": clinic.nicolet,
    "eximia": eeg.eximia,
    "bci2000": eeg.bci2000,
    "ctf": meg.ctf,
    "ctf-trials": partial(meg.ctf, trials=True),
    "kit": meg.kit,
    "kit-sqd": partial(meg.kit, suffix=".sqd"),
    "kit-resting-low": partial(meg.kit, resting_high=False),
    "fil": meg.fil,
    "bti": meg.bti,
    "artemis": meg.artemis,
}
MEG = {"ctf", "ctf-trials", "kit", "kit-sqd", "kit-resting-low", "fil", "bti", "artemis"}
# In these the LOST samples from a pause on are not stored, and read as zeros. Elsewhere no sample
# is lost. Either way, every other sample keeps its number.
FILLS_PAUSES = {"fif", "mff"}
MARKS_PAUSES = FILLS_PAUSES | {
    "brainvision",
    "brainvision-vectorised",
    "eeglab",
    "eeglab-one-file",
    "edf",
    "bdf",
    "gdf",
    "egi-raw",
    "cnt-16",
    "cnt-32",
    "ant",
    "nihon-kohden",
    "persyst",
    "ctf-trials",
    "bti",
}
TEN_TWENTY = "Fp1 Fp2 F7 F3 Fz F4 F8 T7 C3 Cz C4 T8 P7 P3 Pz P4 P8 O1 O2"

_READERS = {
    "egi-raw": mne.io.read_raw_egi,
    # Not read_raw: when the Neuroscan reader fails it tries antio, which crashes Python.
    "cnt-16": partial(mne.io.read_raw_cnt, data_format="int16"),
    "cnt-32": partial(mne.io.read_raw_cnt, data_format="int32"),
    "ant": mne.io.read_raw_ant,
    "nicolet": partial(mne.io.read_raw_nicolet, ch_type="eeg"),
    "bci2000": mne.io.read_raw_bci2k,
    "kit-resting-low": partial(mne.io.read_raw_kit, slope="+"),
    "fil": mne.io.read_raw_fil,
    "bti": mne.io.read_raw_bti,
    "artemis": partial(mne.io.read_raw_artemis123, add_head_trans=False),
}


def read_with_mne(name, path, preload=True):
    return _READERS.get(name, mne.io.read_raw)(path, preload=preload, verbose=False)


def made_for(name, pauses=(), seed=0):
    """2,000 samples of noise that the format can hold, with six events."""
    names, rate, size = TEN_TWENTY.split(), 250.0, 2e-5
    if name in MEG:
        names, size = [f"MEG{n:03}" for n in range(1, 31)], 2e-13
    elif name == "eximia":
        names, rate = [f"E{n}" for n in range(1, 61)], 1450.0
    data = np.random.default_rng(seed).normal(0, size, (len(names), 2000))
    events = [(153, 1), (451, 2), (702, 12), (1107, 1), (1404, 130), (1751, 2)]
    return Made(names, data, rate, events, list(pauses))
