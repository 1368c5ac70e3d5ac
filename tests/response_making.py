"""A short story in which one predictor has a known response, and another only resembles it."""

import mne
import numpy as np
import pandas as pd

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.recordings.story_simulation import CHANNELS, MONTAGE
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.own_words import ONSET, OwnWords

RATE, SECONDS, NAMES = 20, 60, list(CHANNELS[:5])
LAGS = {"start_ms": -50, "end_ms": 400}
_SENTENCES = (
    "the boy near the cars greets the friend",
    "a doctor behind those trees knows the farmers",
    "the women beside the table like a girl",
)


def planted(lags_ms):
    """At Cz and Pz, in µV per unit of x."""
    return -2 * np.exp(-0.5 * ((np.asarray(lags_ms) - 200) / 70) ** 2) * (np.asarray(lags_ms) >= 0)


def words():
    """From RandomState, whose stream NumPy never changes."""
    random = np.random.RandomState(0)
    onsets = 0.5 + np.cumsum(random.randint(3, 8, 400)) / RATE
    count = int((onsets < SECONDS - 2).sum())
    x, other = random.standard_normal((2, count))
    texts = " ".join(random.choice(_SENTENCES, count)).split()[:count]
    columns = {"onset": onsets[:count], "word": texts, "x": 5 + x, "copy": x + other / 2}
    return pd.DataFrame(columns | {"kind": random.choice(["a", "b", "c"], count)}).round(3)


def write_listener(path, seed, x=None):
    """With drift, and a bad stretch that would ruin any fit."""
    table, random = words(), np.random.RandomState(seed)
    x = table["x"].to_numpy() if x is None else x
    data = random.standard_normal((len(NAMES), RATE * SECONDS))
    data += np.cumsum(random.standard_normal(data.shape), axis=1) / 10
    at, lags = np.round(table["onset"] * RATE).astype(int), 1000 * np.arange(9) / RATE
    for sizes, kernel in ((x - x.mean(), planted(lags)), (np.ones(len(x)), np.sin(lags / 64))):
        data[:2] += np.convolve(np.bincount(at, sizes, data.shape[1]), kernel)[: data.shape[1]]
    data[:, 20 * RATE + 2 : 21 * RATE - 2] += 900
    raw = mne.io.RawArray(1e-6 * data, mne.create_info(NAMES, RATE, "eeg"), verbose="warning")
    raw.set_montage(MONTAGE).set_annotations(mne.Annotations([20], [1], ["BAD_cough"]))
    raw.save(path, verbose="warning")
    return path


def story_study(folder, people=6, x_of=lambda study: None):
    """`x_of` may give other sizes of the response, from the study with its words."""
    table = words()
    items = ItemTable((Item("tale", sentence=" ".join(table["word"])),))
    columns = {ONSET: (1000 * table["onset"]).round(), **table[["x", "copy", "kind"]]}
    cells = {
        name: {f"tale#{at}": str(cell) for at, cell in enumerate(own, 1)}
        for name, own in columns.items()
    }
    api.Study(folder / "study", create=True).save()
    home = StudyFolder(folder / "study")
    home.save(home.load().edited(items=items, own_words=OwnWords().with_cells(cells, items)))
    study = api.Study(folder / "study")
    x, starts = x_of(study), [{"part": "tale", "event": "start of file"}]
    for seed in range(1, people + 1):
        path = write_listener(folder / f"p{seed}_raw.fif", seed, x)
        study.add_recording(f"p{seed}", path, space="sensors", story={}, starts=starts)
    study.change(item_test={"shuffles": 200})
    return study
