"""A very small study in which "weight" fits 20 ms after "size" does, a little way off."""

import numpy as np
from brain_making import CORE, SOURCES, WEIGHTS
from making import ICO3, IDS, SIZES, write_trials

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.influence.settings import InfluenceSettings
from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.effects.group_settings import GroupSettings
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.stimuli.items import Item, ItemTable

PEOPLE, TIMES, LAG = 7, 40, 2


def trials(person):
    random = np.random.default_rng(person)
    data = random.standard_normal((len(IDS), len(SOURCES), TIMES))
    on = random.random(TIMES + LAG) < 0.5
    for values, where, when in ((SIZES, CORE, on[LAG:]), (WEIGHTS, ~CORE, on[:-LAG])):
        mixture = np.column_stack([np.cos(values / 4.5), np.sin(values / 4.5)])
        patterns = 3 * when * random.standard_normal((2, where.sum(), TIMES))
        data[:, where] += np.tensordot(mixture, patterns, 1)
    return data.astype("f4")


def influence_study(folder):
    rows = zip(IDS, SIZES, WEIGHTS, strict=True)
    items = tuple(Item(name, values=(f"{size:g}", f"{weight:g}")) for name, size, weight in rows)
    recordings = [Recording(participant=f"p{n}", path=folder / f"p{n}") for n in range(PEOPLE)]
    for person, recording in enumerate(recordings):
        write_trials(recording.path, trials(person), vertices=(SOURCES, ICO3[:0]))
    return Study(
        items=ItemTable(items, ("size", "weight")),
        recordings=tuple(recordings),
        tested=("size", "weight"),
        searchlight=SearchlightSettings(radius_mm=20, radius_ms=0, noise="none"),
        group=GroupSettings(permutations=200),
        influence=InfluenceSettings(surrogates=200, starts=2, longest_lag_ms=40),
    )
