"""Small simulated studies in which four units of the bundled LSTM drive a region."""

from functools import cache

import numpy as np
from numpy.random import Generator
from validation_studies import CLUSTER_TIMES, FLIPS, Outcome, Study, cortex

from syntrace import resources
from syntrace.analysis.brain.clusters import cluster_test
from syntrace.analysis.brain.losses import LossMoments, cluster_losses
from syntrace.analysis.progress import Progress
from syntrace.analysis.steps.lesioned_layer import (
    LESIONED_LAYER,
    LayerRequest,
    Lesion,
    LesionedLayer,
    request_layer,
)
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.study.lstm_state import LstmState

UNITS, RANDOM, STRENGTH = 4, 39, 0.3
_WORD = Lesion(role="V1", layer=2)


@cache
def _request() -> LayerRequest:
    items = ItemTable.from_tsv((resources.FOLDER / "example-stimuli.tsv").read_text("utf-8"), "")
    return request_layer(_WORD, items.items[::2], LstmState().source)


def _layer(units: np.ndarray, random: Generator, count: int = RANDOM) -> LesionedLayer:
    changed = {
        "units": sorted(units.tolist()),
        "seed": int(random.integers(2**31)),
        "random": count,
    }
    lesion = Lesion(**{**dict(_WORD), **changed})
    [layer] = LESIONED_LAYER.run(lesion, [_request()], 1, Progress())
    return layer


def lesions(random: Generator) -> Outcome:
    """The driving units and four others are drawn from the half of layer 2 that varies most."""
    every = np.array(_request().source.network(Progress()).layer_units(2))
    intact = _layer(every[:UNITS], random, 0).intact
    drawn = random.choice(np.argsort(-intact.std(axis=0))[: len(every) // 2], 2 * UNITS, False)
    layers = [_layer(every[own], random) for own in np.split(drawn, 2)]
    study = Study(random, CLUSTER_TIMES, [intact[:, drawn[:UNITS]]])
    study.plant(0, STRENGTH, (40, 100))
    study.measures = [intact, *layers[0].lesioned, *layers[1].lesioned]
    fits, outcome = study.run().fits, Outcome()
    for name, lesioned in zip(("driving", "others"), np.split(fits[1:], 2), strict=True):
        paired, both = _tests(fits[0] - lesioned)
        outcome |= {f"{name}: a cluster": paired, f"{name}: and beyond random lesions": both}
    return {**outcome, "intact fit": study.peak_fit(0)}


def _tests(losses: np.ndarray) -> tuple[bool, bool]:
    """losses: (lesions, participants, sources, times), the chosen one first."""
    adjacency, (_, people, sources, times) = cortex().adjacency, losses.shape
    test = cluster_test(
        losses[0],
        adjacency,
        vertex_p=0.01,
        permutations=FLIPS,
        seed=0,
        threads=1,
        progress=Progress(),
    )
    moments = LossMoments(sources, times, RANDOM)
    for person, source in np.ndindex(people, sources):
        moments.add(person, source, losses[1:, person, source].T)
    null = moments.largest_losses(people, np.isfinite(test.t), adjacency, 0.01, Progress())
    found = cluster_losses(test.labels, losses[0].mean(axis=0))[test.p < 0.05]
    return bool(len(found)), any((1 + (null >= own).sum()) / (1 + RANDOM) < 0.05 for own in found)
