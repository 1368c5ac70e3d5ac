"""MNE's averages, opened as epochs with one for each condition."""

from pathlib import Path

import mne
import numpy as np
import pandas as pd

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.recordings.formats.opened import Opened
from syntrace.analysis.recordings.store import CONDITION


def open_averages(path: Path) -> Opened:
    entries = mne.read_evokeds(path, proj=False)
    if not (averages := [each for each in entries if each.kind == "average"]):
        kinds = listed(dict.fromkeys(each.kind.replace("_", " ") for each in entries))
        raise InputError(f"{path} holds no average, only: {kinds}. Save the averages themselves.")
    first = averages[0]
    for each in averages:
        if len(each.times) != len(first.times) or not np.allclose(each.times, first.times, 0, 1e-6):
            raise InputError(
                f'"{each.comment}" in {path} has other times than "{first.comment}". Crop them '
                "alike, and save them again."
            )
    columns = {CONDITION: [e.comment.strip() for e in averages], "nave": [e.nave for e in averages]}
    data = np.array([each.data for each in averages])
    epochs = mne.EpochsArray(data, first.info, proj=False, metadata=pd.DataFrame(columns))
    # EpochsArray's own tmin is rounded to a whole number of samples.
    opened = Opened(epochs.shift_time(first.times[0], relative=False), averaged=True)
    others = (f"{e.comment} ({e.kind.replace('_', ' ')})" for e in entries if e.kind != "average")
    if named := listed(others):
        opened.notes.append(f"Left out what is not an average: {named}.")
    return opened
