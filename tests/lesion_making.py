"""A small study in which two units of a random LSTM drive the sources around CENTRE."""

import numpy as np
from brain_making import CORE, SOURCES
from lstm_making import WARM_UP, WORDS, random_tensors, torch_run
from making import ICO3, write_trials

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.lesion.settings import Lesion
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.effects.group_settings import GroupSettings
from syntrace.analysis.models.lstm.network import Network, write_network
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.stimuli.items import Item, ItemTable

_TENSORS = random_tensors(3, widths=(6, 14))
_TENSORS["rnn.weight_hh_l1"] *= 0.2  # or losing any unit would change the driving ones too
NETWORK = Network.from_state_dict(_TENSORS, WORDS, "random")
LAYER = slice(6, 20)
IDS = [f"s{number:02}" for number in range(24)]
SENTENCES = np.random.default_rng(0).choice(WORDS[3:], (len(IDS), 3)).tolist()
PEOPLE, PLANTED = 8, slice(4, 10)
LAYER_MEASURE = LstmMeasure(kind="layer", layer=2)


def hidden(ablated=()):
    """(items, units) at the last word, by torch."""
    return np.array([torch_run(NETWORK, [*WARM_UP, *words], ablated)[1][-1] for words in SENTENCES])


def lesion_study(folder):
    """With everyone's (items, sources, samples), by name. The first lacks the first item."""
    states = hidden()
    ranked = 7 + np.argsort(-states[:, LAYER].std(axis=0))
    driving, others = (tuple(units.tolist()) for units in (ranked[:2], ranked[-2:]))
    code = states[:, ranked[:2] - 1] - states[:, ranked[:2] - 1].mean(axis=0)
    data, recordings = {}, []
    for person in range(PEOPLE):
        random, first = np.random.default_rng(person), int(person == 0)
        trials = random.standard_normal((len(IDS), len(SOURCES), 14))
        patterns = random.standard_normal((2, CORE.sum(), 6))
        trials[:, CORE, PLANTED] += np.tensordot(code / code.std(), patterns, 1)
        own = data[f"p{person}"] = trials[first:].astype("f4")
        path = write_trials(folder / f"p{person}", own, IDS[first:], vertices=(SOURCES, ICO3[:0]))
        recordings.append(Recording(participant=f"p{person}", path=path))
    write_network(model := folder / "random.safetensors", NETWORK, {})
    noisy = code[:, 0] + code.std() * np.random.default_rng(1).standard_normal(len(IDS))
    columns = {"true": code[:, 0], "noisy": noisy, "gappy": np.append(noisy[:-3], [np.nan] * 3)}
    items = tuple(
        Item(
            name,
            sentence=" ".join(words),
            roles={"MV": 2},
            values=tuple(f"{own[n]:.6f}".replace("nan", "") for own in columns.values()),
        )
        for n, (name, words) in enumerate(zip(IDS, SENTENCES, strict=True))
    )
    study = Study(
        items=ItemTable(items, tuple(columns)),
        recordings=tuple(recordings),
        word_measures=(LAYER_MEASURE,),
        lstm=Study().lstm.edited(model=model, warm_up=" ".join(WARM_UP)),
        lesions=[Lesion(units=units, layer=2, random=24) for units in (driving, others)],
        searchlight=SearchlightSettings(radius_mm=20, radius_ms=10, noise="none"),
        group=GroupSettings(permutations=300),
    )
    return study, data
