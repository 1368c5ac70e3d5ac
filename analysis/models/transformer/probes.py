"""Depth probes: per layer, a linear map whose squared output norm is a word's parse depth.

A file of them also holds the model's distance probes, unless an earlier Syntrace made it.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from syntrace import resources
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import digest, replacing
from syntrace.analysis.models.transformer.distance_probes import DistanceProbes, distance_probes_in
from syntrace.analysis.models.transformer.treebank import Scheme

# It starts the fingerprint of a model that does not split like BERT. Probes for such a model that
# lack it were trained on words that had lost their spaces, or gained some.
AS_WRITTEN = "text-"
NO_ARCS = (
    "These probes give depths but no arcs, since an earlier Syntrace trained them. For arcs, train "
    "them again under Train probes in the Layers panel, or with syntrace probe-train."
)


class LayerScore(BaseModel, frozen=True):
    layer: int
    root_accuracy: float
    spearman: float


def best_of(scores: Iterable[LayerScore]) -> LayerScore:
    return max(scores, key=lambda score: (score.root_accuracy, score.spearman))


class RandomControl(BaseModel, frozen=True):
    """Probes on the same architecture with random weights, and how many sentences they had."""

    trained: int
    scored: int
    scores: tuple[LayerScore, ...]


class ProbeCard(BaseModel, frozen=True):
    """What the probes were made for, from what, and how well they do."""

    model: str
    fingerprint: str
    trained_on: str
    scored_on: str
    settings: dict[str, float]
    scores: tuple[LayerScore, ...] = Field(min_length=1)
    scheme: Scheme = Scheme()
    position: LayerScore | None = None  # of depth predicted from a word's position alone
    random: RandomControl | None = None

    @property
    def best_layer(self) -> int:
        return best_of(self.scores).layer


@dataclass(frozen=True, eq=False)
class Probes:
    card: ProbeCard
    maps: np.ndarray  # (layers, rank, width)
    digest: str  # of the depth probes alone
    distances: DistanceProbes | None = None

    def for_arcs(self) -> DistanceProbes:
        if not self.distances:
            raise InputError(NO_ARCS)
        return self.distances

    @property
    def reads_as_written(self) -> bool:
        return self.card.fingerprint.startswith(AS_WRITTEN)

    def check_layer(self, layer: int) -> None:
        if layer >= len(self.maps):
            raise InputError(
                f"{self.card.model} has layers 0 to {len(self.maps) - 1}, so none is {layer}. "
                "Choose another layer."
            )


def predict_depths(maps: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """(layers, words) depths from (layers, words, width) vectors."""
    return np.square(vectors @ maps.transpose(0, 2, 1)).sum(axis=-1)


def write_probes(
    path: Path, card: ProbeCard, maps: np.ndarray, distances: DistanceProbes | None = None
) -> None:
    tensors, metadata = distances.stored() if distances else ({}, {})
    tensors["maps"], metadata["card"] = maps.astype(np.float16), card.model_dump_json()
    with replacing(path) as temporary:
        temporary.write_bytes(save(tensors, metadata))


def read_probes(path: Path, distances_file: Path | None = None) -> Probes:
    """The distance probes are in the same file, unless another is given."""
    try:
        with safe_open(path, "numpy") as file:
            card = ProbeCard.model_validate_json((file.metadata() or {}).get("card", ""))
            maps = file.get_tensor("maps").astype(np.float32)
        if maps.ndim != 3 or [score.layer for score in card.scores] != list(range(len(maps))):
            raise ValueError("its scores are not those of its maps")
        with safe_open(distances_file or path, "numpy") as file:
            distances = distance_probes_in(file, card.fingerprint, maps.shape)
        # Of the numbers alone, so that a fuller card leaves results current.
        numbers = digest([card.fingerprint, hashlib.sha256(maps.data).hexdigest()])
        return Probes(card, maps, numbers, distances)
    except (OSError, SafetensorError, ValueError) as error:
        raise InputError(
            f"{path} is not a probe file. Choose one that Syntrace has trained."
        ) from error


@cache
def shipped_probes() -> dict[str, Probes]:
    """The probes that come with Syntrace, by model name."""
    distances = {file.name: file for file in (resources.FOLDER / "distance-probes").glob("*")}
    files = sorted((resources.FOLDER / "probes").glob("*.safetensors"))
    found = (read_probes(file, distances.get(file.name)) for file in files)
    return {probes.card.model: probes for probes in found}
