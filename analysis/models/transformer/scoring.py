"""How well probes recover a treebank's depths and arcs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.distance_probes import DistanceMaps
from syntrace.analysis.models.transformer.probes import LayerScore, predict_depths
from syntrace.analysis.models.transformer.treebank import ParsedSentence
from syntrace.analysis.models.transformer.trees import spanning_trees
from syntrace.analysis.stats.correlation import unit_ranks

if TYPE_CHECKING:
    from syntrace.analysis.models.transformer.encoder import Encoder

SHORTEST, LONGEST = 5, 50


def scorable(treebank: Sequence[ParsedSentence], name: str) -> list[ParsedSentence]:
    sentences = [s for s in treebank if SHORTEST <= len(s.words) <= LONGEST and any(s.depths)]
    if not sentences:
        raise InputError(
            f"{name} has no sentence of {SHORTEST} to {LONGEST} words to score. "
            "Choose a larger treebank."
        )
    return sentences


def score_probes(
    encoder: "Encoder",
    depth_maps: np.ndarray,
    distance_maps: DistanceMaps | None,
    sentences: Sequence[ParsedSentence],
    progress: Progress,
) -> tuple[tuple[LayerScore, ...], tuple[float, ...]]:
    """By layer, the depth probes' scores and any distance probes' UUAS, from one reading."""
    words, texts = [s.words for s in sentences], [s.text for s in sentences]
    scores, found = [], []
    for index, vectors in encoder.encode(words, progress, texts):
        scores.append(score_sentence(sentences[index], predict_depths(depth_maps, vectors)))
        if distance_maps:
            found.append(arcs_found(sentences[index], distance_maps.predict(vectors)))
    roots, correlations = np.mean(scores, axis=0)
    by_layer = tuple(
        LayerScore(layer=layer, root_accuracy=roots[layer], spearman=correlations[layer])
        for layer in range(len(depth_maps))
    )
    return by_layer, uuas(sentences, found) if found else ()


def arcs_found(sentence: ParsedSentence, predicted: np.ndarray) -> np.ndarray:
    """(layers,) how many true arcs the trees of (layers, words, words) distances have."""
    arcs, heads = spanning_trees(predicted, sentence.punctuation), np.array(sentence.heads)
    return (heads[arcs] == arcs[..., ::-1]).any(axis=2).sum(axis=1)


def uuas(sentences: Sequence[ParsedSentence], found: Sequence[np.ndarray]) -> tuple[float, ...]:
    """The arcs found, as a share of all these sentences' arcs that touch no punctuation."""
    true = sum(
        head >= 0 and not (s.punctuation[word] or s.punctuation[head])
        for s in sentences
        for word, head in enumerate(s.heads)
    )
    return tuple((np.sum(found, axis=0) / max(true, 1)).tolist())


def score_chain(sentences: Sequence[ParsedSentence]) -> float:
    """A control that knows no words: the UUAS of joining each word to the next."""
    places = [np.arange(len(s.words)) for s in sentences]
    apart = (np.abs(np.subtract.outer(own, own))[None] for own in places)
    return uuas(sentences, list(map(arcs_found, sentences, apart)))[0]


def score_position(
    training: Sequence[ParsedSentence], scored: Sequence[ParsedSentence]
) -> LayerScore:
    """A control that knows no words: each position's mean depth in the training sentences."""
    positions = np.concatenate([np.arange(len(s.words)) for s in training])
    sums = np.bincount(positions, np.concatenate([s.depths for s in training]))
    means = sums / np.bincount(positions)
    guesses = (means[np.arange(len(s.words)).clip(max=len(means) - 1)][None] for s in scored)
    root, rho = np.mean(list(map(score_sentence, scored, guesses)), axis=0)[:, 0]
    return LayerScore(layer=0, root_accuracy=root, spearman=rho)


def score_sentence(sentence: ParsedSentence, predicted: np.ndarray) -> np.ndarray:
    """(2, layers): whether the shallowest word, punctuation aside, is the root; Spearman's rho."""
    depths = np.array(sentence.depths)
    shallowest = np.where(sentence.punctuation, np.inf, predicted).argmin(axis=1)
    correlations = np.nan_to_num(unit_ranks(predicted) @ unit_ranks(depths))  # 0 if flat
    return np.stack([depths[shallowest] == 0, correlations])
