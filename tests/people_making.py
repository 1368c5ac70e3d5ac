"""Small groups of EEG participants, and where they stand in a study."""

import mne
import numpy as np
import pandas as pd
from lab_making import cap_info
from scipy.signal import lfilter

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.group_settings import GroupSettings
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.scans import Scans
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.study.enrolment import enrol

IDS = [f"i{number}" for number in range(40)]


def eeg(seed, items=40, samples=70):
    """Noise of about unit size that is smooth over time and shared between channels."""
    random = np.random.default_rng(seed)
    mixing = np.eye(32) + 0.15 * random.standard_normal((32, 32))
    return 0.5 * lfilter([1], [1, -0.7], mixing @ random.standard_normal((items, 32, samples)))


def epochs_of(data, ids=IDS, rate=100, start=-0.1, **columns):
    metadata = pd.DataFrame(columns or {"id": list(ids)})
    return mne.EpochsArray(1e-6 * data, cap_info(rate), None, start, metadata=metadata)


def saved(folder, name, epochs):
    path = folder / f"{name}-epo.fif"
    path.parent.mkdir(parents=True, exist_ok=True)
    epochs.save(path, overwrite=True)
    return Recording(participant=name, path=path, space="sensors")


def people(folder, count):
    return [saved(folder, f"s{n}", epochs_of(eeg(n))) for n in range(1, count + 1)]


def study_of(recordings, **changes):
    items = tuple(Item(name, values=(str(number % 7),)) for number, name in enumerate(IDS))
    return Study(
        items=ItemTable(items, ("size",)),
        recordings=tuple(recordings),
        tested=("size",),
        searchlight=SearchlightSettings(radius_mm=60, radius_ms=10, noise="none"),
        group=GroupSettings(permutations=16),
    ).edited(**changes)


def roster_of(folder, recordings, **changes):
    return enrol(study_of(recordings, **changes), Scans(folder / "scans"), Progress())


def problems(folder, recordings, **changes):
    enrolments = roster_of(folder, recordings, **changes)
    return {each.recording.participant: each.problem for each in enrolments if each.problem}
