"""A few people's EEG with unequal numbers of trials, and a dip in one condition."""

import numpy as np
from people_making import epochs_of, saved


def erp_people(folder, count=4):
    """Their recordings, and their epochs."""
    everyone = []
    for number in range(count):
        random, trials = np.random.default_rng(number), 14 + 3 * number
        odd = np.arange(trials) % 3 == 0
        data = random.normal(size=(trials, 32, 36))
        data[odd, :, 20:31] -= 3
        columns = {"kind": np.where(odd, "odd", "even"), "cloze": random.random(trials).round(4)}
        everyone.append(epochs_of(data, rate=50, **columns))
    return tuple(saved(folder, f"p{n}", own) for n, own in enumerate(everyone)), everyone
