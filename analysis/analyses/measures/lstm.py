"""What the LSTM holds or expects at a word of the stimuli, as a measure."""

from collections.abc import Sequence
from itertools import chain, groupby
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, PositiveInt, model_validator

from syntrace.analysis.analyses.measures.word_measure import (
    Found,
    WordMeasure,
    WordRequest,
    heard_prefixes,
    word_request,
)
from syntrace.analysis.analyses.words.wording import unknown_note
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import seed_setting, setting
from syntrace.analysis.core.wording import counted
from syntrace.analysis.io.files import digest
from syntrace.analysis.models.lstm.activity import Signal, activity_at, surprisals
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.models.lstm.source import LstmSource
from syntrace.analysis.models.lstm.syntax import decode_depth
from syntrace.analysis.models.lstm.texts import split_text
from syntrace.analysis.models.transformer.depth_table import Words
from syntrace.analysis.stats.fitting import numbered
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.stimuli.sets import TreeSet
from syntrace.analysis.stimuli.trees import balanced_sample

SIGNAL_WORDS: dict[Signal, str] = {
    "hidden": "hidden state",
    "cell": "cell",
    "input": "input gate",
    "forget": "forget gate",
    "output": "output gate",
    "candidate": "candidate",
}
Units = Annotated[tuple[PositiveInt, ...], AfterValidator(lambda units: (*sorted({*units}),))]
_LONGEST_LIST = 40  # characters of a name


def unit_ranges(units: Sequence[int]) -> str:
    """Such as "1-20, 776", which `Network.read_units` reads."""
    runs = ([u for _, u in run] for _, run in groupby(enumerate(units), lambda at: at[1] - at[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def spelled_units(units: Sequence[int]) -> str:
    return f"{'units' if len(units) > 1 else 'unit'} {unit_ranges(units)}"


def named_units(units: Sequence[int]) -> str:
    text = spelled_units(units)
    return text if len(text) <= _LONGEST_LIST else f"{len(units)} units #{digest(units)[:6]}"


class LstmMeasure(WordMeasure, frozen=True):
    source: Literal["lstm"] = "lstm"
    kind: Literal["units", "layer", "depth", "surprisal"] = setting(
        "layer", "Kind", "What is read from the network."
    )
    signal: Signal = setting("hidden", "Signal", "Of the units or the layer.")
    units: Units = setting((), "Units", "One gives a number, and more a vector.")
    layer: int = setting(1, "Layer", "Counted from 1.", ge=1, le=1000)
    ablated: Units = setting((), "Ablated units", "Off from before the warm-up.")
    seed: int = seed_setting("the sample and the folds of the depth decoder")

    @model_validator(mode="after")
    def _has_units(self) -> Self:
        if self.kind == "units" and not self.units:
            raise ValueError("a measure of units needs at least one")
        return self

    @property
    def name(self) -> str:
        what = {
            "units": f"{named_units(self.units)} {SIGNAL_WORDS[self.signal]}",
            "layer": f"layer {self.layer} {SIGNAL_WORDS[self.signal]}",
            "depth": f"decoded depth (seed {self.seed})" if self.seed else "decoded depth",
            "surprisal": "surprisal",
        }[self.kind]
        lesion = f", without {named_units(self.ablated)}" if self.ablated else ""
        return f"LSTM {what} at {self.role}{lesion}"

    @property
    def is_vector(self) -> bool:
        return self.kind == "layer" or (self.kind == "units" and len(self.units) > 1)

    @property
    def methods(self) -> str:
        signal = SIGNAL_WORDS[self.signal]
        what = {
            "units": f"the {signal} of {spelled_units(self.units)} just after that word",
            "layer": f"the {signal} of every unit in layer {self.layer} just after that word",
            "depth": "the number of open nodes at that word, as decoded from all hidden states: "
            "the mean prediction of five ridge regressions, fitted to the same network's states on "
            f"the tree sentences in nested 5-fold validation (seed {self.seed})",
            "surprisal": "that word's surprisal in nats, left blank for an unknown word",
        }[self.kind]
        text = (
            f"The LSTM read the warm-up and then each sentence up to {self.role}, with punctuation "
            f"and clitics split off and unknown words as <unk>. The measure was {what}."
        )
        if self.ablated:
            units = spelled_units(self.ablated)
            text += f" All weights into and out of {units} were zeroed beforehand."
        return text


def request_lstm(
    measure: LstmMeasure, items: Sequence[Item], source: LstmSource, trees: TreeSet
) -> WordRequest:
    read = lstm_prefixes(items, measure.role)
    inputs = {"the LSTM": source.model_digest(), "the warm-up": digest(source.warm_up)}
    if measure.kind == "depth":
        if not trees.sentences:
            raise InputError(
                "Decoded depth is learned from tree sentences. Generate some in the Tree "
                "sentences panel of the LSTM workspace."
            )
        inputs["the tree sentences"] = trees.digest

    def find(threads: int, progress: Progress) -> Found:
        network, distinct = source.network(progress), sorted(set(read.values()))
        reader = _Reader(measure, network, source.warm_up, threads)
        values, notes, columns = reader.values(distinct, trees, progress)
        notes += unknown_note("Read as <unk>", network.unknown(chain.from_iterable(distinct)))
        if lost := sum(not network.knows(tokens[-1]) for tokens in read.values()):
            notes.append(f"{measure.role} itself is unknown in {counted(lost, 'item')}.")
        of_prefix = dict(zip(distinct, values, strict=True))
        by_item = {item: of_prefix[tokens] for item, tokens in read.items()}
        return Found(by_item, [f"Model: {network.name}.", *notes], columns)

    return word_request(items, read, inputs, find)


def lstm_prefixes(items: Sequence[Item], role: str) -> dict[str, Words]:
    return {item: _tokens(words) for item, words in heard_prefixes(items, role).items()}


def _tokens(words: Words) -> Words:
    """Up to the part that stands for the last word."""
    tokens, standing = split_text(words)
    return tuple(tokens[: standing[-1] + 1])


def check_layer(network: Network, layer: int) -> None:
    if layer > len(network.layers):
        raise InputError(
            f"{network.name} has layers 1 to {len(network.layers)}, so none is {layer}. "
            "Choose another layer."
        )


class _Reader:
    def __init__(
        self, measure: LstmMeasure, network: Network, warm_up: Words, threads: int
    ) -> None:
        self._measure, self._network = measure, network
        self._warm_up, self._threads = warm_up, threads

    def values(
        self, prefixes: Sequence[Words], trees: TreeSet, progress: Progress
    ) -> tuple[np.ndarray, list[str], list[str]]:
        """At each prefix's last token; with notes, and the columns of a vector."""
        measure, network = self._measure, self._network
        ends = [(row, len(tokens) - 1) for row, tokens in enumerate(prefixes)]
        if measure.kind == "surprisal":
            found = surprisals(
                network, prefixes, self._warm_up, measure.ablated, self._threads, progress
            )
            return np.array([each[-1] for each in found]), [], []
        if measure.kind == "depth":
            hidden = self._at(prefixes, ends, progress.part(0, 0.1))
            return *self._depths(hidden, [at for _, at in ends], trees, progress.part(0.1, 1)), []
        if measure.kind == "layer":
            check_layer(network, measure.layer)
        units = measure.units if measure.kind == "units" else network.layer_units(measure.layer)
        values = self._at(prefixes, ends, progress, measure.signal, units)
        if len(units) == 1:
            return values[:, 0], [], []
        return values, [], [f"unit {unit}" for unit in units]

    def _at(
        self,
        sentences: Sequence[Sequence[str]],
        points: Sequence[tuple[int, int]],
        progress: Progress,
        signal: Signal = "hidden",
        units: Sequence[int] | None = None,
    ) -> np.ndarray:
        return activity_at(
            self._network,
            sentences,
            points,
            self._warm_up,
            self._threads,
            progress,
            signal=signal,
            units=units,
            ablated=self._measure.ablated,
        )

    def _depths(
        self, hidden: np.ndarray, places: Sequence[int], trees: TreeSet, progress: Progress
    ) -> tuple[np.ndarray, list[str]]:
        known, seed, notes = trees.sentences, self._measure.seed, []
        try:
            points = list(balanced_sample(known, seed))
        except InputError:
            points = [(row, at) for row, tree in enumerate(known) for at in range(len(tree.words))]
            notes.append("The decoder learned from every word, so position may stand in for depth.")
        depths, r2 = decode_depth(
            self._at([tree.words for tree in known], points, progress.part(0, 0.3)),
            [known[row].depths[at] for row, at in points],
            numbered(tuple(known[row].words) for row, _ in points),
            hidden,
            seed,
            self._threads,
            progress.part(0.3, 1),
        )
        notes.append(f"The decoder's held-out R² on the tree sentences is {r2:.2f}.")
        if not set(places) <= (learned := {at for _, at in points}):
            notes.append(
                f"It learned from words {min(learned) + 1} to {max(learned) + 1} of a sentence, "
                f"and extrapolates where {self._measure.role} lies outside them."
            )
        unknown = self._network.unknown(chain.from_iterable(tree.words for tree in known))
        return depths, notes + unknown_note("Read as <unk> in the tree sentences", unknown)
