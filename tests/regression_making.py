"""Small studies for regression, whose effects are known."""

import mne
import numpy as np
import pandas as pd
from lab_making import cap_info

TIMES = np.arange(-4, 12) * 10.0
EARLY, LATE = (TIMES >= 10) & (TIMES <= 40), (TIMES >= 70) & (TIMES <= 110)
BACK = ["Pz", "P3", "P4", "CP1", "CP2", "Cz"]


def trial_rows(people=8, items=48, seed=0):
    """One value a trial. The slope of x is -2 in controls and -1 in patients, and B adds 1."""
    random = np.random.default_rng(seed)
    x = 5 + random.normal(size=items)
    length = np.round(x + random.normal(size=items), 2)
    frames = []
    for person in range(people):
        condition = np.array(["A", "B", "A", "B", "C"])[(np.arange(items) + person) % 5]
        slope = (-1 if person % 2 else -2) + random.normal() / 10
        frames.append(
            pd.DataFrame(
                {
                    "subject": f"s{person}",
                    "id": [f"i{n}" for n in range(items)],
                    "pair": np.arange(items) // 2,
                    "x": x,
                    "length": length,
                    "condition": condition,
                    "group": "patients" if person % 2 else "controls",
                    "value": slope * x
                    + length / 2
                    + (condition == "B")
                    + random.normal(size=items),
                }
            )
        )
    return pd.concat(frames, ignore_index=True)


def write_epochs(path, seed, *, drift=0.0):
    """The slope of x at the back is +2 µV early and -3 µV late. Gives the trials in µV, and x."""
    random, info = np.random.default_rng(seed), cap_info()
    x = np.random.default_rng(99).normal(size=40)
    planted = np.outer(np.isin(info.ch_names, BACK), 2 * EARLY - 3 * LATE)
    data = x[:, None, None] * planted + random.normal(size=(40, *planted.shape))
    data += drift * (x[:, None, None] + random.normal(size=(40, 32, 1)))
    metadata = pd.DataFrame({"id": [f"i{n:02}" for n in range(40)], "x": x})
    metadata["condition"] = np.where(x > 0, "Violation", "Control")
    epochs = mne.EpochsArray(1e-6 * data, info, tmin=-0.04, metadata=metadata, verbose="warning")
    epochs.save(path, fmt="double", verbose="warning")
    return data, x
