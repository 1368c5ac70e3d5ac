"""How well probes recover a treebank's depths."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.probes import LayerScore, predict_depths
from syntrace.analysis.models.transformer.treebank import ParsedSentence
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
    encoder: "Encoder", maps: np.ndarray, sentences: Sequence[ParsedSentence], progress: Progress
) -> tuple[LayerScore, ...]:
    words, texts = [s.words for s in sentences], [s.text for s in sentences]
    scores = [
        score_sentence(sentences[index], predict_depths(maps, vectors))
        for index, vectors in encoder.encode(words, progress, texts)
    ]
    roots, correlations = np.mean(scores, axis=0)
    return tuple(
        LayerScore(layer=layer, root_accuracy=roots[layer], spearman=correlations[layer])
        for layer in range(len(maps))
    )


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
