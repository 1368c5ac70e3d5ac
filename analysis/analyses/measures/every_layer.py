"""A model's measure in every one of its layers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.stimuli.measure import Measure

# By layer, what computes the measure there, given the threads.
LayersRequest = Mapping[int, Callable[[int, Progress], Measure]]


@dataclass(frozen=True, eq=False)
class Layers:
    layers: Sequence[int]
    ids: Sequence[str]
    values: np.ndarray  # (layers, items) or (layers, items, components); NaN where blank
    notes: Sequence[str]

    def measures(self) -> list[Measure]:
        pairs = zip(self.layers, self.values, strict=True)
        return [Measure(str(layer), self.ids, values) for layer, values in pairs]


def _run(_: Settings, request: LayersRequest, threads: int, progress: Progress) -> Layers:
    found, faults = {}, {}
    for (layer, compute), part in progress.each(list(request.items())):
        try:
            measure = compute(threads, part)
            measure.check_varies()
            found[layer] = measure
        except InputError as error:  # the embedding of one word is the same in every sentence
            faults[layer] = str(error)
    if not found:
        raise InputError(faults[max(faults)])
    ids = next(iter(found.values())).ids
    values = [measure.of(ids) for measure in found.values()]
    if values[0].ndim == 2:  # layers may differ in width, and zeros change no cosine
        width = max(own.shape[1] for own in values)
        values = [np.pad(own, ((0, 0), (0, width - own.shape[1]))) for own in values]
    notes = [f"Layer {layer} is left out: {fault}" for layer, fault in faults.items()]
    return Layers(list(found), ids, np.array(values), notes)


EVERY_LAYER: Step[Settings, LayersRequest, Layers] = Step(
    "every layer", 1, Layers, one_by_one(_run), lambda _: "The measure was taken in every layer."
)
