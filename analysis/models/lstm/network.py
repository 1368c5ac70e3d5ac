"""A word-level LSTM as plain arrays, with its vocabulary."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import replacing
from syntrace.analysis.models.lstm.architecture import COUNTS, Layer, find_parts

UNKNOWN, END = "<unk>", "<eos>"
_SPELLINGS = {UNKNOWN: ("<UNK>", "[UNK]"), END: ("<EOS>", "</s>")}
_UNITS = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")


@dataclass(frozen=True, eq=False)
class Network:
    """All weights are float32. Units count from 1 across layers."""

    name: str  # for messages
    words: tuple[str, ...] = field(repr=False)
    embedding: np.ndarray  # (words, embedding width)
    layers: tuple[Layer, ...]
    output_weights: np.ndarray  # (words, last width)
    output_bias: np.ndarray  # (words,)
    counts: np.ndarray | None = None  # (words,): occurrences in the training text
    card: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_state_dict(
        cls,
        tensors: Mapping[str, Any],
        words: Sequence[str],
        name: str,
        card: Mapping[str, str] | None = None,
        vocabulary_name: str = "its vocabulary",
    ) -> "Network":
        """From arrays or detached CPU tensors under torch's names, and optionally `counts`."""
        parts = find_parts(tensors, name)
        if len(words) != len(parts.embedding):
            raise InputError(
                f"{name} was trained on {len(parts.embedding):,} words, but {vocabulary_name} "
                f"has {len(words):,}. Choose the vocabulary that was saved with this model."
            )
        return cls(name, tuple(words), *parts, dict(card or {}))

    def state_dict(self) -> dict[str, np.ndarray]:
        """Under torch's names. Torch's two biases only ever act as their sum."""
        tensors = {"encoder.weight": self.embedding}
        for index, layer in enumerate(self.layers):
            tensors[f"rnn.weight_ih_l{index}"] = layer.w_ih
            tensors[f"rnn.weight_hh_l{index}"] = layer.w_hh
            tensors[f"rnn.bias_ih_l{index}"] = layer.bias
            tensors[f"rnn.bias_hh_l{index}"] = np.zeros_like(layer.bias)
        return tensors | {"decoder.weight": self.output_weights, "decoder.bias": self.output_bias}

    @property
    def widths(self) -> tuple[int, ...]:
        return tuple(layer.width for layer in self.layers)

    @property
    def units(self) -> int:
        """How many there are."""
        return sum(self.widths)

    def unit_place(self, unit: int) -> tuple[int, int]:
        """The layer and the unit within it, both counted from 1: 776 is (2, 126) in 2 x 650."""
        within = unit
        for layer, width in enumerate(self.widths, 1):
            if 1 <= within <= width:
                return layer, within
            within -= width
        raise InputError(f"{self.name} has no unit {unit}. Choose units from 1 to {self.units}.")

    def read_units(self, text: str, place: str) -> list[int]:
        """From text such as "1-20, 776"."""
        units: list[int] = []
        for part in re.findall(r"[^,;\s]+", re.sub(r"\s*[-–]\s*", "-", text)) or [""]:
            match = _UNITS.fullmatch(part)
            first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
            if not 1 <= first <= last <= self.units:
                raise InputError(
                    f'{place} has "{part}", but the units of {self.name} run from 1 to '
                    f"{self.units}. Give units or rising ranges, as in 1-3,{self.units}."
                )
            units += range(first, last + 1)
        return units

    def layer_units(self, layer: int) -> range:
        """The units of a layer, which counts from 1."""
        first = sum(self.widths[: layer - 1]) + 1
        return range(first, first + self.widths[layer - 1])

    @cached_property
    def index(self) -> Mapping[str, int]:
        """Each word's row. `<unk>` and `<eos>` also find a vocabulary's own spelling of them."""
        index = {word: row for row, word in enumerate(self.words)}
        for mark, spellings in _SPELLINGS.items():
            for spelling in spellings:
                if spelling in index:
                    index.setdefault(mark, index[spelling])
        return index

    def knows(self, word: str) -> bool:
        return word in self.index

    def unknown(self, words: Iterable[str]) -> tuple[str, ...]:
        """The distinct words outside the vocabulary, in order of appearance."""
        return tuple(dict.fromkeys(word for word in words if word not in self.index))

    def ids(self, words: Sequence[str]) -> list[int]:
        """Rows of the embedding; an unknown word is read as `<unk>`."""
        index = self.index
        if UNKNOWN not in index and (unknown := self.unknown(words)):
            raise InputError(
                f'{self.name} does not know "{unknown[0]}" and has no {UNKNOWN} to read in its '
                "place. Replace the word."
            )
        return [index[word if word in index else UNKNOWN] for word in words]


def write_network(path: Path, network: Network, card: Mapping[str, str]) -> None:
    """One safetensors file that holds the weights, the vocabulary, any counts and the card."""
    tensors = network.state_dict()
    if network.counts is not None:
        tensors[COUNTS] = network.counts
    metadata = {
        "vocabulary": json.dumps(network.words, ensure_ascii=False, separators=(",", ":")),
        "card": json.dumps(dict(card), ensure_ascii=False),
    }
    content = save({key: np.ascontiguousarray(array) for key, array in tensors.items()}, metadata)
    with replacing(path) as temporary:
        temporary.write_bytes(content)
