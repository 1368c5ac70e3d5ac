"""Remake a file of resources/distance-probes, leaving the shipped depth probes as they are.

    python installer/build_distance_probes.py MODEL TRAIN DEV CACHE

TRAIN and DEV are English EWT's. It runs the distance half of `syntrace probe-train` with its
defaults, and keeps its word vectors in the folder CACHE, so that a stopped run resumes.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from safetensors.numpy import save_file

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.distance_probes import (
    DistanceCard,
    DistanceMaps,
    DistanceProbes,
    RandomUuas,
)
from syntrace.analysis.models.transformer.encoder import Encoder
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.analysis.models.transformer.probe_making import control_samples
from syntrace.analysis.models.transformer.probe_recipe import ProbeRecipe
from syntrace.analysis.models.transformer.scoring import arcs_found, scorable, score_chain, uuas
from syntrace.analysis.models.transformer.training import distance_fitting, train_probes
from syntrace.analysis.models.transformer.treebank import ParsedSentence, read_treebank
from syntrace.analysis.models.transformer.vector_store import VectorStore

TARGET = Path(__file__).parents[1] / "resources" / "distance-probes"
RECIPE = ProbeRecipe()
_DEEP = 13  # the control of a model with more layers gets half the usual sentences, for time


def trained(encoder: Encoder, treebank: Sequence[ParsedSentence], cache: Path) -> DistanceMaps:
    fittings = [distance_fitting(treebank, RECIPE)]
    [maps] = train_probes(encoder, treebank, fittings, cache, RECIPE.memory_gb, Progress())
    return DistanceMaps.rounded(maps)


def scored(
    encoder: Encoder, maps: DistanceMaps, treebank: Sequence[ParsedSentence], cache: Path
) -> tuple[float, ...]:
    store, counted = VectorStore(encoder, treebank, cache), scorable(treebank, "DEV")
    store.fill(Progress())
    wanted = set(counted)
    found = [
        arcs_found(treebank[index], maps.predict(vectors))
        for index, vectors in store.sentences(Progress())
        if treebank[index] in wanted
    ]
    return uuas(counted, found)


def control(
    folder: Path, training: Sequence[ParsedSentence], dev: Sequence[ParsedSentence], cache: Path
) -> RandomUuas:
    encoder = Encoder(folder, random_seed=RECIPE.seed)
    training, dev = control_samples(training, scorable(dev, "DEV"), RECIPE)
    if encoder.layers > _DEEP:
        training, dev = training[::2], dev[::2]
    found = scored(encoder, trained(encoder, training, cache), dev, cache)
    return RandomUuas(trained=len(training), scored=len(dev), uuas=found)


def build(model: str, train_file: Path, dev_file: Path, cache: Path) -> None:
    folder = fetch_model(model, Progress())
    training, dev = read_treebank(train_file), read_treebank(dev_file)
    random, encoder = control(folder, training, dev, cache), Encoder(folder)
    maps = trained(encoder, training, cache)
    card = DistanceCard(
        fingerprint=encoder.fingerprint,
        settings=RECIPE.distance_fitting,
        uuas=scored(encoder, maps, dev, cache),
        chain=score_chain(scorable(dev, "DEV")),
        random=random,
    )
    tensors, metadata = DistanceProbes(card, maps).stored()
    TARGET.mkdir(exist_ok=True)
    save_file(tensors, TARGET / f"{model.partition('/')[2]}.safetensors", metadata)
    print(card)


if __name__ == "__main__":
    build(sys.argv[1], *map(Path, sys.argv[2:]))
