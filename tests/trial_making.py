"""Small studies whose trials carry columns, or are words."""

import mne
import numpy as np
import pandas as pd
from lab_making import cap_info
from people_making import saved

from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.scans import Scans
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.study.enrolment import enrol
from syntrace.analysis.study.plan import Plan

SENTENCES = {
    "a": "The owl saw the mouse.",
    "b": "Rain fell all night.",
    "c": "Nobody fed our old dog today.",
    "d": "Two ships left early.",
    "e": "She painted every door green.",
}
ITEMS = ItemTable(
    tuple(
        Item(name, "", "odd" if n % 2 else "even", text, {"critical": 2}, values=(str(n * n),))
        for n, (name, text) in enumerate(SENTENCES.items())
    ),
    ("size",),
)
WORDS = [(i, at, word) for i, text in SENTENCES.items() for at, word in enumerate(text.split(), 1)]


def trials_with(folder, name, data=None, **columns):
    """An epochs file with that metadata. `data` are (trials, 32, samples) in µV."""
    metadata = pd.DataFrame(columns)
    if data is None:
        data = np.random.default_rng(list(name.encode())).normal(size=(len(metadata), 32, 6))
    epochs = mne.EpochsArray(1e-6 * data, cap_info(), metadata=metadata)
    return saved(folder, name, epochs)


def planned(folder, recordings, items=ITEMS, **changes):
    study = Study(items=items, recordings=tuple(recordings), **changes)
    enrolments = enrol(study, Scans(folder / "scans"), Progress())
    return Plan(study, enrolments, StudyFolder(folder / "study").results)
