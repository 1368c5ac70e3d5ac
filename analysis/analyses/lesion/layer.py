"""A layer of the LSTM at one word: intact, with chosen units lesioned, and with random ones."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations, product
from typing import Literal

import numpy as np

from syntrace.analysis.analyses.measures.lstm import (
    Units,
    check_layer,
    lstm_prefixes,
    named_units,
    spelled_units,
)
from syntrace.analysis.analyses.words.wording import unknown_note
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings, seed_setting, setting
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.io.files import digest
from syntrace.analysis.models.lstm.activity import activity_at
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.models.lstm.source import LstmSource
from syntrace.analysis.models.transformer.depth_table import Words
from syntrace.analysis.stats.fitting import DEAD_SPREAD
from syntrace.analysis.stimuli.items import Item


class Lesion(Settings, frozen=True):
    units: Units = setting((1,), "Units", "Those to lesion.", min_length=1)
    role: str = setting("MV", "Word", "The role of the word at which the layer is read.")
    layer: int = setting(1, "Layer", "Whose hidden state is fitted, from 1.", ge=1, le=1000)
    epoch: str = setting("", "Epoch", "Of the recordings.")
    method: Literal["ablate", "drop columns"] = setting(
        "ablate",
        "Method",
        "Ablation reruns the network without the units, from the warm-up. Dropping their columns "
        "from the intact layer is a control: the other units keep what they got from them.",
    )
    random: int = setting(
        100,
        "Random lesions",
        "Groups of as many other units, from the same layers. The least p is one over this "
        "number plus one.",
        ge=0,
        le=1000,
    )
    seed: int = seed_setting("the random lesions")

    @property
    def name(self) -> str:
        action = "Lesion of" if self.method == "ablate" else "Columns dropped,"
        return f"{action} {named_units(self.units)}: layer {self.layer} at {self.role}"

    @property
    def effect(self) -> EffectKey:
        return EffectKey(self.name, self.epoch)

    @property
    def methods(self) -> str:
        units = spelled_units(self.units)
        lesion = (
            f"It was then rerun from the warm-up with all weights into and out of {units} zeroed."
            if self.method == "ablate"
            else f"As a control, the columns of {units} were dropped, and nothing was rerun."
        )
        others = (
            f" The same was done for up to {self.random:,} distinct random groups of as many "
            f"other units from the same layers (seed {self.seed})."
        )
        return (
            f"The LSTM read the warm-up and each sentence up to {self.role}, where the hidden "
            f"state of layer {self.layer} was taken. {lesion}{others if self.random else ''}"
        )


@dataclass(frozen=True)
class LayerRequest:
    source: LstmSource
    prefixes: dict[str, Words]  # by id
    inputs: dict[str, str]  # digests of all that the result depends on


@dataclass(frozen=True, eq=False)
class LesionedLayer:
    name: str
    ids: Sequence[str]
    intact: np.ndarray  # (items, the layer's units)
    lesioned: np.ndarray  # (lesions, items, the layer's units): the chosen one first
    units: np.ndarray  # (lesions, units in each)
    notes: Sequence[str]


def request_layer(lesion: Lesion, items: Sequence[Item], source: LstmSource) -> LayerRequest:
    prefixes = lstm_prefixes(items, lesion.role)
    inputs = {
        "the LSTM": source.model_digest(),
        "the warm-up": digest(source.warm_up),
        "the sentences": digest(prefixes),
    }
    return LayerRequest(source, prefixes, inputs)


def check_lesion(lesion: Lesion, network: Network) -> None:
    check_layer(network, lesion.layer)
    for unit in lesion.units:
        layer = network.unit_place(unit)[0]
        if layer > lesion.layer:
            raise InputError(
                f"Unit {unit} is in layer {layer}, which sends nothing to layer {lesion.layer}. "
                f"Fit layer {layer}, or choose other units."
            )
        if layer < lesion.layer and lesion.method != "ablate":
            raise InputError(
                f"Unit {unit} is in layer {layer}, so layer {lesion.layer} has no column of it "
                f"to drop. Fit layer {layer}, or choose other units."
            )


def _run(lesion: Lesion, request: LayerRequest, threads: int, progress: Progress) -> LesionedLayer:
    network, prefixes = request.source.network(progress), list(request.prefixes.values())
    check_lesion(lesion, network)
    layer = network.layer_units(lesion.layer)
    ends = [(row, len(prefix) - 1) for row, prefix in enumerate(prefixes)]
    groups = [lesion.units, *matched_lesions(network, lesion.units, lesion.random, lesion.seed)]

    def read(off: Sequence[int], part: Progress) -> np.ndarray:
        warm_up = request.source.warm_up
        return activity_at(
            network, prefixes, ends, warm_up, threads, part, units=layer, ablated=off
        )

    progress.update(0, "Lesioning the LSTM")
    intact = read((), progress.part(0, 0))
    lesioned = np.array(
        [
            # For a cosine, a column of zeros is as good as none.
            read(group, part) if lesion.method == "ablate" else intact * ~np.isin(layer, group)
            for group, part in progress.each(groups)
        ]
    )
    for fault, spread in (
        ("The intact layer is the same for every item", np.ptp(intact, axis=0)),
        ("The lesion leaves the layer the same for every item", np.ptp(lesioned[0], axis=0)),
        ("The lesion changes nothing in the layer", np.abs(intact - lesioned[0])),
    ):
        if spread.max() < DEAD_SPREAD:
            raise InputError(f"{fault} at {lesion.role}. Choose other units, or another word.")
    unknown = unknown_note("Read as <unk>", network.unknown(chain.from_iterable(prefixes)))
    notes = [f"Model: {network.name}.", *unknown]
    return LesionedLayer(
        lesion.name, [*request.prefixes], intact, lesioned, np.array(groups), notes
    )


LESIONED_LAYER: Step[Lesion, LayerRequest, LesionedLayer] = Step(
    "lesioned layer", 1, LesionedLayer, one_by_one(_run), lambda lesion: lesion.methods
)


def matched_lesions(
    network: Network, units: Sequence[int], count: int, seed: int
) -> list[tuple[int, ...]]:
    """Distinct groups of other units, with as many from each layer; all, if there are no more."""
    sizes = sorted(Counter(network.unit_place(unit)[0] for unit in units).items())
    pools = [(sorted({*network.layer_units(layer)} - {*units}), size) for layer, size in sizes]
    if math.prod(math.comb(len(pool), size) for pool, size in pools) <= count:
        every = product(*(combinations(pool, size) for pool, size in pools))
        return [tuple(chain.from_iterable(parts)) for parts in every]
    random, drawn = np.random.default_rng(seed), dict[tuple[int, ...], None]()
    while len(drawn) < count:
        parts = (sorted(random.choice(pool, size, replace=False).tolist()) for pool, size in pools)
        drawn[tuple(chain.from_iterable(parts))] = None
    return list(drawn)
