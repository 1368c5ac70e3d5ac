"""Which units a transformer has and what they are called, from its config.json alone."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, overload

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import Stamp, stamp_of
from syntrace.analysis.io.text_files import read_bytes
from syntrace.analysis.models.language_model import Unit
from syntrace.analysis.models.shared_models import readable
from syntrace.analysis.models.units.families import family_of, not_understood

Ablation = Literal["mean", "zero"]
MEANS_APART = "a sequence's first piece, and a masked model's last, each had a mean of their own"

HEAD, NEURON = "head", "neuron"
ATTENTION_BLOCK, FEED_FORWARD_BLOCK = "attention block", "feed-forward block"
# Units are numbered in this order, and within a kind layer by layer. Studies store the numbers.
_MARKS = {HEAD: "H", ATTENTION_BLOCK: "attn", FEED_FORWARD_BLOCK: "ffn", NEURON: "N"}
KINDS = tuple(_MARKS)
BLOCKS = (ATTENTION_BLOCK, FEED_FORWARD_BLOCK)
_KIND_OF = {mark.casefold(): kind for kind, mark in _MARKS.items()}
_LABEL = re.compile(r"l(\d{1,9})(?:(attn|ffn)|([hn])(\d{1,9})(?:-(\d{1,9}))?)")
_MOST_UNITS = 10**8


@dataclass(frozen=True)
class UnitLayout(Sequence[Unit]):
    """All of a model's units in the order of their numbers. Each is made when it is asked for."""

    layers: int
    heads: int  # in each layer
    neurons: int  # in each layer
    width: int  # of the residual stream
    model_type: str

    @classmethod
    def from_config(cls, config: Mapping[str, Any], name: str) -> "UnitLayout":
        keys = family_of(config.get("model_type"), name).sizes
        sizes = {key: config.get(key) for key in keys}
        if sizes.get("n_inner", 0) is None and isinstance(width := sizes["n_embd"], int):
            sizes["n_inner"] = 4 * width
        layers, heads, neurons, width = (_size(key, sizes[key], name) for key in keys)
        if layers * (heads + neurons) > _MOST_UNITS:
            raise not_understood(name, f"its config.json gives it over {_MOST_UNITS:,} units")
        return cls(layers, heads, neurons, width, config["model_type"])

    def per_layer(self, kind: str) -> int:
        return {HEAD: self.heads, NEURON: self.neurons}.get(kind, 1)

    def numbers(self, kind: str) -> range:
        """Of all the units of that kind."""
        first = 1 + self.layers * sum(map(self.per_layer, KINDS[: KINDS.index(kind)]))
        return range(first, first + self.layers * self.per_layer(kind))

    def of_kind(self, *kinds: str) -> list[Unit]:
        return [self[number - 1] for kind in kinds for number in self.numbers(kind)]

    def unit(self, kind: str, layer: int, index: int = 1) -> Unit:
        """The layer and the index count from 1."""
        if not (1 <= layer <= self.layers and 1 <= index <= self.per_layer(kind)):
            raise IndexError(f"there is no {kind} {index} in layer {layer}")
        label = f"L{layer}{_MARKS[kind]}{'' if kind in BLOCKS else index}"
        number = self.numbers(kind)[(layer - 1) * self.per_layer(kind) + index - 1]
        return Unit(kind, layer, index, label, number)

    def read(self, text: str, place: str) -> list[Unit]:
        """From text such as "L8H5, L9N120-125, L3attn, L3ffn"."""
        tidy = re.sub(r"\s*[-–]\s*", "-", text)
        parts = re.findall(r"[^,;\s]+", tidy) or [""]
        return [unit for part in parts for unit in self._named(part, place)]

    def _named(self, part: str, place: str) -> Iterable[Unit]:
        if match := _LABEL.fullmatch(part.casefold()):
            layer, kind, first = int(match[1]), _KIND_OF[match[2] or match[3]], int(match[4] or 1)
            last = int(match[5] or first)
            if 1 <= layer <= self.layers and 1 <= first <= last <= self.per_layer(kind):
                return (self.unit(kind, layer, index) for index in range(first, last + 1))
        top = f"L{self.layers}"
        raise InputError(
            f'{place} has "{part[:40]}", which is no unit of this model. Give heads from L1H1 to '
            f"{top}H{self.heads}, neurons from L1N1 to {top}N{self.neurons}, or whole blocks such "
            f"as {top}attn and {top}ffn."
        )

    def __len__(self) -> int:
        return self.numbers(KINDS[-1])[-1]

    @overload
    def __getitem__(self, at: int) -> Unit: ...

    @overload
    def __getitem__(self, at: slice) -> list[Unit]: ...

    def __getitem__(self, at: int | slice) -> Unit | list[Unit]:
        if isinstance(at, slice):
            return [self[each] for each in range(len(self))[at]]
        number = range(1, len(self) + 1)[at]
        kind = next(kind for kind in KINDS if number in self.numbers(kind))
        layer, index = divmod(number - self.numbers(kind).start, self.per_layer(kind))
        return self.unit(kind, layer + 1, index + 1)


def read_layout(folder: Path, name: str) -> UnitLayout:
    """A model of another architecture is refused by its `name`."""
    if not readable(file := folder / "config.json"):
        raise InputError(
            f"{folder} has no config.json. Choose a folder with config.json, the tokenizer's "
            "files and model.safetensors."
        )
    return _read(stamp_of(file), name)


@lru_cache(16)
def _read(stamp: Stamp, name: str) -> UnitLayout:
    try:
        config = json.loads(read_bytes(stamp.path))
    except (ValueError, RecursionError):
        config = None
    if not isinstance(config, dict):
        raise InputError(f"{stamp.path} is damaged. Copy or download the model again.")
    return UnitLayout.from_config(config, name)


def _size(key: str, size: object, name: str) -> int:
    if type(size) is not int or size < 1:
        raise not_understood(name, f"its config.json has no usable {key}")
    return size
