"""Reading a recording on the sensors, as a study would."""

import mne
import numpy as np
from lab_making import CAP, cap_info, enrolled

from syntrace.analysis.recordings.choices import Cut
from syntrace.analysis.recordings.reading import Run
from syntrace.analysis.recordings.recording import Recording

CODES = [str(code) for code in range(1, 13)]
SHORT = Cut(start_ms=0, end_ms=200, baseline_ms=0, rate_hz=0)
NAMES = cap_info().ch_names
EVERY_SECOND = [(100 * code, code) for code in range(1, 13)]  # at 100 Hz


def volts(seed=0, samples=1400):
    return 1e-5 * np.random.default_rng(seed).normal(size=(len(NAMES), samples))


def write_fif(path, data=None, marks=(), rate=100):
    """An event each second, and `marks` of an onset, a duration and a text."""
    raw = mne.io.RawArray(volts() if data is None else data, cap_info(rate), first_samp=333)
    every = [*((code, 0, str(code)) for code in range(1, 13)), *marks]
    raw.set_annotations(mne.Annotations(*zip(*every, strict=True))).save(path, fmt="double")
    return path


def run_of(path, **choices):
    choices = {"space": "sensors", "id_column": "event"} | choices
    return Run(Recording(participant="p", path=path, **choices))


def on_sensors(path, ids=CODES, **choices):
    usual = {"space": "sensors", "montage": CAP, "id_column": "event", "cut": SHORT}
    return enrolled(path, ids, **usual | choices)


def in_file_order(person, data, names=NAMES):
    """Syntrace sorts the channels by name. `data` is (items, channels, samples)."""
    return data[:, [person.space.channels.index(name) for name in names]]
