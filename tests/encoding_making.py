"""Readers of a few model-written sentences, whose responses follow some vectors of the words."""

from itertools import product

import mne
import numpy as np
import pandas as pd

from syntrace.analysis import api

PARTS = (
    ("The boy", "A girl", "The farmer", "Some doctors"),
    ("saw", "met", "helped"),
    ("the old man", "a young woman"),
)
SENTENCES = {f"s{at:02}": " ".join(parts) for at, parts in enumerate(product(*PARTS))}
CHANNELS, BACK = ["Fz", "Cz", "P3", "Pz", "P4"], ["P3", "Pz", "P4"]


def study_of(folder, vectors, people=6, repeats=0):
    """From 40 ms on, the back follows the (words, width) vectors. Everyone lacks other words."""
    study = api.Study(folder / "study", create=True)
    stimuli = pd.DataFrame({"id": [*SENTENCES], "sentence": [*SENTENCES.values()]})
    study.change(stimuli=stimuli, propose_sets=False, item_test={"shuffles": 200})
    words = pd.DataFrame({"id": np.repeat([*SENTENCES], 6), "word_pos": [*range(1, 7)] * 24})
    info = mne.create_info(CHANNELS, 50, "eeg").set_montage("biosemi16")
    where = np.outer(np.isin(CHANNELS, BACK), [0, 0, 1, 1])
    for person in range(people):
        random = np.random.default_rng(person)
        signal = vectors @ random.normal(size=vectors.shape[1])
        rows = np.resize(random.permutation(len(words))[20:], len(words) - 20 + repeats)
        data = np.multiply.outer(signal[rows] / signal.std(), where)
        data += random.normal(size=data.shape)
        epochs = mne.EpochsArray(1e-6 * data, info, metadata=words.iloc[rows], verbose="warning")
        epochs.save(path := folder / f"p{person}-epo.fif", verbose="warning")
        study.add_recording(f"p{person}", path, space="sensors")
    return study
