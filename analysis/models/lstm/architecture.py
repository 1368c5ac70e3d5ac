"""Telling which of a checkpoint's tensors are the embedding, the layers and the output."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed

COUNTS = "counts"

_FIRST_WEIGHTS = re.compile(r"(.*)weight_ih(_l\d+|)")
_EMBEDDING_NAME = re.compile("enc|emb|input|lookup", re.IGNORECASE)
_OUTPUT_NAME = re.compile("dec|out|head|fc|linear|dense|softmax|classif", re.IGNORECASE)
_OTHER_CELLS: dict[float, str] = {1: "a plain RNN", 3: "a GRU"}
_REMEDY = "Choose a word-level LSTM language model: an embedding, LSTM layers and a linear output."


@dataclass(frozen=True, eq=False)
class Layer:
    """Rows are in torch's order: input gate, forget gate, candidate, output gate."""

    w_ih: np.ndarray  # (4 x width, width below)
    w_hh: np.ndarray  # (4 x width, width)
    bias: np.ndarray  # (4 x width,)

    @property
    def width(self) -> int:
        return self.w_hh.shape[1]

    # BLAS multiplies a few rows by these a third faster than by transposed views.
    @cached_property
    def from_below(self) -> np.ndarray:
        return np.ascontiguousarray(self.w_ih.T)

    @cached_property
    def from_itself(self) -> np.ndarray:
        return np.ascontiguousarray(self.w_hh.T)


class Parts(NamedTuple):
    embedding: np.ndarray
    layers: tuple[Layer, ...]
    output_weights: np.ndarray
    output_bias: np.ndarray
    counts: np.ndarray | None


def find_parts(tensors: Mapping[str, Any], name: str) -> Parts:
    """Every tensor must find a place: one passed over would make this a different model."""
    left = {key: _checked(value, key, name) for key, value in tensors.items()}
    counts = left.pop(COUNTS, None)
    layers = _take_layers(left, name)
    signs = {key: _output_signs(key, left, layers) for key in left if left[key].ndim == 2}
    matrices = sorted(signs, key=signs.__getitem__)
    if not matrices:
        raise InputError(f"{name} has LSTM layers but no word embedding. {_REMEDY}")
    if len(matrices) > 2:
        raise InputError(f"{name} has too many matrices: {listed(matrices)}. {_REMEDY}")
    embedding, output = left[matrices[0]], left[matrices[-1]]  # one matrix: tied weights
    # Their order cannot decide: safetensors gives them in another each time.
    if signs[matrices[0]] == signs[matrices[-1]] and not np.array_equal(embedding, output):
        raise InputError(
            f"{name} does not show which of {listed(sorted(matrices))} is the embedding. "
            "Save them as encoder.weight for the embedding and decoder.weight for the output."
        )
    for key in matrices:
        del left[key]
    biases = [key for key in left if key.endswith("bias") and left[key].shape == (len(output),)]
    bias = left.pop(biases[0]) if biases else np.zeros(len(output), np.float32)
    if left:
        raise InputError(f"{name} has parts that a plain LSTM lacks: {listed(left)}. {_REMEDY}")
    given = [embedding.shape[1], *(layer.width for layer in layers)]
    taken = [*(layer.w_ih.shape[1] for layer in layers), output.shape[1]]
    if given != taken or len(output) != len(embedding):
        raise InputError(
            f"The parts of {name} do not fit: {len(embedding):,} words go in and {len(output):,} "
            f"come out; its stages give widths {given} and take {taken}. {_REMEDY}"
        )
    if counts is not None and (counts.shape != bias.shape or (counts < 0).any()):
        raise InputError(f"{name} does not have one count per word. Save the model again.")
    return Parts(embedding, layers, output, bias, counts)


def _output_signs(
    key: str, left: Mapping[str, np.ndarray], layers: tuple[Layer, ...]
) -> tuple[bool, bool, int]:
    """Greater for the output's matrix than the embedding. The surest sign comes first."""
    return (
        left[key].shape[1] != layers[0].w_ih.shape[1],
        key.removesuffix("weight") + "bias" in left,
        len(_OUTPUT_NAME.findall(key)) - len(_EMBEDDING_NAME.findall(key)),
    )


def _checked(value: Any, key: str, name: str) -> np.ndarray:
    with np.errstate(over="ignore", invalid="ignore"):
        array = np.array(np.asarray(value), np.float32, order="C")
    if not np.isfinite(array).all():
        raise InputError(
            f"{name}: {key} holds NaN or infinite values, as when training diverges. "
            "Choose an earlier checkpoint."
        )
    array.flags.writeable = False  # every cache relies on it
    return array


def _take_layers(left: dict[str, np.ndarray], name: str) -> tuple[Layer, ...]:
    if any(key.endswith("_reverse") for key in left):
        raise InputError(f"{name} is bidirectional, so it cannot predict the next word. {_REMEDY}")
    layers = []
    for key in sorted(left, key=lambda key: re.sub(r"\d+", lambda n: n[0].zfill(9), key)):
        if not (match := _FIRST_WEIGHTS.fullmatch(key)):
            continue
        owner, suffix = match.groups()
        w_ih, w_hh = left.pop(key), left.pop(f"{owner}weight_hh{suffix}", np.empty(0))
        biases = [left.pop(f"{owner}bias_{side}{suffix}", None) for side in ("ih", "hh")]
        if w_ih.ndim != 2 or w_hh.ndim != 2 or not w_hh.size or len(w_ih) != len(w_hh):
            raise InputError(f"{name}: {key} has no matching weight_hh. {_REMEDY}")
        if len(w_hh) != 4 * w_hh.shape[1]:
            kind = _OTHER_CELLS.get(len(w_hh) / w_hh.shape[1], "a network of another kind")
            raise InputError(f"{name} is {kind}, not an LSTM. {_REMEDY}")
        bias = np.zeros(len(w_hh), np.float32)
        for part in biases:
            if part is not None:
                if part.shape != bias.shape:
                    raise InputError(f"{name}: the bias of {key} has the wrong size. {_REMEDY}")
                bias += part
        layers.append(Layer(w_ih, w_hh, bias))
    if not layers:
        raise InputError(f"{name} holds no LSTM layers. {_REMEDY}")
    return tuple(layers)
