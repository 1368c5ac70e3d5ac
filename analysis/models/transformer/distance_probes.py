"""Distance probes: per layer, a linear map under which squared distances are those in the tree."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from syntrace.analysis.io.files import digest
from syntrace.analysis.models.transformer.trees import squared_distances

_CARD, _STEPS, _SCALES = "distance card", "distance_steps", "distance_scales"


class RandomUuas(BaseModel, frozen=True):
    """Of probes on the same architecture with random weights, and how many sentences they had."""

    trained: int
    scored: int
    uuas: tuple[float, ...]


class DistanceCard(BaseModel, frozen=True):
    """UUAS is the share of a treebank's arcs that the predicted trees have, punctuation aside."""

    fingerprint: str  # of the model
    settings: dict[str, float]
    uuas: tuple[float, ...] = Field(min_length=1)  # by layer
    chain: float  # of the tree that joins each word to the next
    random: RandomUuas | None = None

    @property
    def best_layer(self) -> int:
        return int(np.argmax(self.uuas))


@dataclass(frozen=True, eq=False)
class DistanceMaps:
    """Held as they are saved, at a byte a number, so that what is scored is what is used."""

    steps: np.ndarray  # (layers, rank, width) int8
    # (layers, 1, width). Each column has its own, since BERT's dimensions differ widely in size.
    scales: np.ndarray

    @classmethod
    def rounded(cls, maps: np.ndarray) -> "DistanceMaps":
        scales = np.abs(maps).max(axis=1, keepdims=True).clip(min=1e-30).astype(np.float32) / 127
        return cls(np.round(maps / scales).astype(np.int8), scales)

    @cached_property
    def values(self) -> np.ndarray:
        return self.steps * self.scales

    def predict(self, vectors: np.ndarray) -> np.ndarray:
        """(layers, words, words) distances in the tree, from (layers, words, width) vectors."""
        return squared_distances(vectors @ self.values.transpose(0, 2, 1))


@dataclass(frozen=True, eq=False)
class DistanceProbes:
    card: DistanceCard
    maps: DistanceMaps

    @cached_property
    def digest(self) -> str:
        numbers = hashlib.sha256(self.maps.steps.tobytes() + self.maps.scales.tobytes())
        return digest([self.card.fingerprint, numbers.hexdigest()])

    def stored(self) -> tuple[dict[str, np.ndarray], dict[str, str]]:
        """Its tensors and its metadata, for a safetensors file."""
        tensors = {_STEPS: self.maps.steps, _SCALES: self.maps.scales}
        return tensors, {_CARD: self.card.model_dump_json()}


def distance_probes_in(
    file: Any, fingerprint: str, shape: tuple[int, ...]
) -> DistanceProbes | None:
    """Of an open safetensors file. They must suit the depth probes, which have that shape."""
    if not (text := (file.metadata() or {}).get(_CARD)):
        return None
    card = DistanceCard.model_validate_json(text)
    steps, scales = file.get_tensor(_STEPS), file.get_tensor(_SCALES).astype(np.float32)
    layers, _, width = shape
    series = [card.uuas, *([card.random.uuas] if card.random else [])]
    if (
        card.fingerprint != fingerprint
        or (steps.dtype, steps.ndim, steps.shape[::2]) != (np.int8, 3, (layers, width))
        or scales.shape != (layers, 1, width)
        or not np.isfinite(scales).all()
        or any(len(scores) != layers for scores in series)
    ):
        raise ValueError("its distance probes do not suit its depth probes")
    return DistanceProbes(card, DistanceMaps(steps, scales))
