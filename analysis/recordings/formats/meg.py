"""MEG systems other than Neuromag's, whose files are FIF."""

import re
from dataclasses import replace
from pathlib import Path

import mne
import numpy as np

from syntrace.analysis.io.text_files import read_text
from syntrace.analysis.recordings.formats.opened import Mark, Opened, annotated

_BAD_TRIALS = re.compile(r"NAME:\s*BAD.*?TRIAL NUMBER([\s+\d]*)", re.DOTALL | re.IGNORECASE)


def open_ctf(path: Path) -> Opened:
    """A continuous recording too is stored as trials, so only the clock tells a pause."""
    opened = annotated(raw := mne.io.read_raw_ctf(path))
    length, rate = raw._raw_extras[0]["res4_nsamp"], raw.info["sfreq"]
    clock = [name for name in raw.ch_names if name.startswith("SCLK")][:1]
    opened.pause_at(
        at
        for at in range(length, raw.n_times, length)
        if not clock or abs(np.diff(raw.get_data(clock, at - 1, at + 1)).item() * rate - 1) > 2
    )
    for number, mark in enumerate(opened.marks):  # MNE counts these from their trial's start
        if found := re.fullmatch(r"bad_(\d+)", mark.text):
            onset = mark.onset + (int(found[1]) - 1) * length / rate
            opened.marks[number] = mark._replace(onset=onset)
    if (classes := path / "ClassFile.cls").is_file():
        trials = " ".join(_BAD_TRIALS.findall(read_text(classes))).split()
        opened.marks += [Mark(int(n) * length / rate, length / rate, "BAD") for n in trials]
    if grade := raw.compensation_grade:
        opened.notes.append(f"The signals were saved with gradient compensation of grade {grade}.")
    return opened


def open_kit(path: Path) -> Opened:
    return replace(annotated(mne.io.read_raw_kit(path)), triggers="lines")


def open_bti(path: Path) -> Opened:
    # In full, or MNE would take those in the working folder.
    config, shape = (path.absolute().with_name(name) for name in ("config", "hs_file"))
    opened = annotated(raw := mne.io.read_raw_bti(path, config, shape if shape.is_file() else None))
    opened.pause_at(np.cumsum([each["pts_in_epoch"] for each in raw._raw_extras[0]["epochs"]])[:-1])
    return opened


def open_fil_or_artemis(path: Path) -> Opened:
    if path.name.endswith("_meg.bin"):
        return annotated(mne.io.read_raw_fil(path))
    return annotated(mne.io.read_raw_artemis123(path, add_head_trans=False))
