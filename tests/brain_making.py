"""Very small studies with planted effects: in two epochs near CENTRE, and on sensors."""

import mne
import numpy as np
import pandas as pd
from making import CENTRE, ICO3, IDS, SIZES, write_trials

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.effects.group_settings import GroupSettings, ItemSettings
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.stimuli.items import Item, ItemTable

SOURCES = np.intersect1d(fsaverage().within(np.array([CENTRE]), 55).indices, ICO3)
CORE = np.isin(SOURCES, fsaverage().within(np.array([CENTRE]), 30).indices)
WEIGHTS = np.random.default_rng(11).permutation(12).astype(float)
PEOPLE = 7
LEFT_SENSORS = ("T7", "C3", "CP5", "FC5")
# In the MV epoch alone, at 100 Hz: "size" from 30 to 70 ms and "weight" from 70 to 110 ms.
PLANTINGS = ((SIZES, slice(3, 8)), (WEIGHTS, slice(7, 12)))


def trials(person, epoch):
    random = np.random.default_rng([person, len(epoch), ord(epoch[0])])
    data = random.standard_normal((12, len(SOURCES), 14))
    for values, samples in PLANTINGS * (epoch == "MV"):
        mixture = np.column_stack([np.cos(values / 4.5), np.sin(values / 4.5)])
        data[:, CORE, samples] += 2 * np.tensordot(
            mixture, random.standard_normal((2, CORE.sum(), 5)), 1
        )
    return data.astype("f4")


def two_epoch_study(folder):
    """Participant 0 lacks the first item, and participant 1 has a flat last source."""
    columns = ("size", "weight", "twice size", "MV onset", "MV uniqueness point", "MV offset")
    items = tuple(
        Item(
            name,
            condition="AB"[n % 2],
            values=tuple(f"{v:g}" for v in (size, weight, 2 * size, 900, 950 + n, 990 + 2 * n)),
        )
        for n, (name, size, weight) in enumerate(zip(IDS, SIZES, WEIGHTS, strict=True))
    )
    recordings = []
    for person in range(PEOPLE):
        for epoch in ("V1", "MV"):
            data, first = trials(person, epoch), int(person == 0)
            data[:, -1] *= person != 1
            path = folder / epoch / f"p{person}"
            write_trials(path, data[first:], IDS[first:], vertices=(SOURCES, ICO3[:0]))
            recordings.append(Recording(participant=f"p{person}", epoch=epoch, path=path))
    return Study(
        items=ItemTable(items, columns),
        recordings=tuple(recordings),
        tested=("size", "weight"),
        searchlight=SearchlightSettings(radius_mm=20, radius_ms=10),
        group=GroupSettings(permutations=200),
        item_test=ItemSettings(shuffles=50),
    )


def sensor_study(folder):
    """EEG in which "size" shows at LEFT_SENSORS from 30 to 70 ms. The patch radius is too small."""
    montage = mne.channels.make_standard_montage("biosemi32")
    info = mne.create_info(montage.ch_names, 100, "eeg").set_montage(montage)
    left = [montage.ch_names.index(name) for name in LEFT_SENSORS]
    mixture = np.column_stack([np.cos(SIZES / 4.5), np.sin(SIZES / 4.5)])
    recordings = []
    for person in range(PEOPLE):
        random, path = np.random.default_rng(person), folder / f"p{person}-epo.fif"
        data = random.standard_normal((12, 32, 14))
        data[:, left, 3:8] += 3 * np.tensordot(mixture, random.standard_normal((2, 4, 5)), 1)
        trials = pd.DataFrame({"id": IDS})
        mne.EpochsArray(1e-6 * data, info, metadata=trials, verbose="error").save(
            path, verbose="error"
        )
        recordings.append(Recording(participant=f"p{person}", path=path, space="sensors"))
    items = tuple(Item(name, values=(f"{size:g}",)) for name, size in zip(IDS, SIZES, strict=True))
    return Study(
        items=ItemTable(items, ("size",)),
        recordings=tuple(recordings),
        tested=("size",),
        searchlight=SearchlightSettings(radius_ms=10),
    )
