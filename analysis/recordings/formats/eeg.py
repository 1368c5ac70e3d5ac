"""EEG recorders whose files need only a little more than MNE's reader."""

import logging
import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import mne
import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.text_files import read_text
from syntrace.analysis.recordings.formats.axes import turn
from syntrace.analysis.recordings.formats.headers import header_values
from syntrace.analysis.recordings.formats.opened import PAUSE, Opened, annotated

_MIDLINE = re.compile(r"(?:FP|AF|F|FC|C|CP|P|PO|O)Z")


def open_brainvision(path: Path) -> Opened:
    raw = mne.io.read_raw_brainvision(path)
    by_channel = "VECTORIZED" in map(str.upper, header_values(path, "DataOrientation"))
    if by_channel and (stated := header_values(path, "DataPoints")) not in ([], [str(raw.n_times)]):
        raise InputError(  # MNE would slide the channels into one another
            f"{path} announces {stated[0]} samples, but its data file holds {raw.n_times}. "
            "Copy the recording again."
        )
    return annotated(raw)


def open_ant(path: Path) -> Opened:
    opened = annotated(raw := mne.io.read_raw_ant(path))
    if (segments := path.with_suffix(".seg")).is_file():  # the length of each but the first
        lengths = [int(line.split()[2]) for line in read_text(segments).splitlines()[1:] if line]
        opened.pause_at(raw.n_times - np.cumsum(lengths[::-1]))
    opened.rename("__", PAUSE)
    return opened


def open_egi(path: Path) -> Opened:
    import mffpy.reader

    # For every trial read, it would print that a continuous recording has no categories.
    vars(mffpy.reader)["print"] = logging.getLogger("mffpy").info
    opened = annotated(raw := mne.io.read_raw_egi(path))
    opened.triggers = "none"
    if path.is_dir():
        opened.pause_at(raw._raw_extras[0]["first_samps"])  # MNE marks only those after a gap
        return opened
    rate = raw.info["sfreq"]
    held = {(round(mark.onset * rate) + 1, mark.text) for mark in opened.marks}
    # MNE gives a mark for every sample that a code is on.
    opened.marks = [m for m in opened.marks if (round(m.onset * rate), m.text) not in held]
    opened.rename("epoc", PAUSE)
    return opened


def open_curry(path: Path) -> Opened:
    try:
        data = mne.io.read_raw_curry(path)
    except AssertionError as error:
        raise InputError(
            f"{path} lacks the positions of some sensors, without which MNE cannot open it. "
            "Give them positions in Curry, or export the recording as EDF or CNT."
        ) from error
    opened = annotated(data) if isinstance(data, mne.io.BaseRaw) else Opened(data)
    if not opened.continuous:
        stem = path.name.removesuffix(".dat")
        names = (f"{stem}.dap", f"{stem}.dpa", f"{stem}.dpo")
        [header, *_] = (file for file in path.parent.iterdir() if file.name in names)
        data.load_data().shift_time(1e-6 * float(header_values(header, "TriggerOffsetUsec")[0]))
    electrodes = [data.ch_names[row] for row in mne.pick_types(data.info, eeg=True, exclude=())]
    if electrodes and not any(point["kind"] == 2 for point in data.info["dig"]):
        turn(data.info, "lps", electrodes)  # MNE turns them only where there are head coils
    return opened


def open_nihon_kohden(path: Path) -> Opened:
    opened = annotated(raw := mne.io.read_raw_nihon(path))
    # MNE takes any name with a Z for no electrode.
    midline = dict.fromkeys(filter(_MIDLINE.fullmatch, raw.ch_names), "eeg")
    raw.set_channel_types(midline, on_unit_change="ignore")
    opened.loads_whole = True
    return opened


def open_persyst(path: Path) -> Opened:
    opened = annotated(raw := mne.io.read_raw_persyst(path))
    listing = read_text(path).partition("[SampleTimes]")[2].partition("[")[0]
    times = [(int(at), float(clock)) for at, clock in re.findall(r"(\d+)=([\d.]+)", listing)]
    opened.pause_at(
        at
        for (before, then), (at, now) in pairwise(times)
        if abs((now - then) * raw.info["sfreq"] - (at - before)) > 2
    )
    return opened


def open_nedf(path: Path) -> Opened:
    return replace(annotated(mne.io.read_raw_nedf(path)), loads_whole=True)


def open_nicolet(path: Path) -> Opened:
    return annotated(mne.io.read_raw_nicolet(path, "eeg"))


def open_eximia(path: Path) -> Opened:
    raw = mne.io.read_raw_eximia(path, preload=True)
    return annotated(raw.rescale({"eeg": 1e-6}))  # MNE gives its microvolts as volts


def open_bci2000(path: Path) -> Opened:
    opened = annotated(mne.io.read_raw_bci2k(path, preload=True))
    opened.warnings.append("MNE reads BCI2000 without its channels' names, gains and offsets.")
    return opened
