"""Reading the number of open nodes in a sentence's tree from hidden states."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.lstm.activity import activity_at
from syntrace.analysis.models.lstm.architecture import Layer
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.stats.fitting import numbered, standardised
from syntrace.analysis.stats.ridge import FOLDS, NestedFit, nested_ridge

SYNTAX_UNIT_Z = 3.0


@dataclass(frozen=True, eq=False)
class DepthRegression:
    r2: np.ndarray  # (folds,)
    untrained_r2: np.ndarray  # the same architecture with random weights, on the same folds
    frequency_r2: np.ndarray  # the covariate alone
    penalties: np.ndarray  # (folds,)
    weights: np.ndarray  # (units,) open nodes per standard deviation; mean of the folds
    weight_spread: np.ndarray  # (units,) standard deviation over the folds
    predicted: np.ndarray  # (points,) each by the fit that did not see it
    frequency_source: str  # for the methods text
    unknown_words: tuple[str, ...]
    warning: str = ""

    @property
    def mean_r2(self) -> tuple[float, float]:
        """Of the trained and the untrained network, over the folds that have one; else NaN."""
        trained, untrained = (r2[np.isfinite(r2)] for r2 in (self.r2, self.untrained_r2))
        return (trained.mean(), untrained.mean()) if len(trained) else (np.nan, np.nan)

    @property
    def z(self) -> np.ndarray:
        """(units,) Dead units stay at zero and do not narrow the others' spread."""
        z, live = np.zeros(len(self.weights)), self.weights != 0
        if live.any() and (spread := self.weights[live].std()):
            z[live] = (self.weights[live] - self.weights[live].mean()) / spread
        return z

    @property
    def syntax_units(self) -> list[int]:
        """Those whose weight lies beyond 3 standard deviations, the furthest first."""
        size = np.abs(self.z)
        return (1 + np.argsort(-size)[: np.count_nonzero(size > SYNTAX_UNIT_Z)]).tolist()


def regress_depth(
    network: Network,
    sentences: Sequence[Sequence[str]],
    depths: Sequence[Sequence[int]],
    warm_up: Sequence[str],
    *,
    points: Sequence[tuple[int, int]] | None = None,
    seed: int,
    threads: int,
    progress: Progress,
) -> DepthRegression:
    """`points` are (sentence, position), both from 0; by default, every word.

    Word frequency comes from the network, or else from the sentences.
    """
    if points is None:
        points = [(s, at) for s, words in enumerate(sentences) for at in range(len(words))]
    groups = numbered(tuple(sentences[s]) for s, _ in points)
    if (distinct := len(set(groups))) < FOLDS:
        raise InputError(
            f"The regression needs at least {FOLDS} different sentences, one for each fold, "
            f"but has {distinct}. Add sentences."
        )
    target = np.array([depths[s][at] for s, at in points], float)
    if not np.ptp(target):
        raise InputError("Every word has the same depth. Add sentences with other structures.")
    counts, source = _word_counts(network, sentences)
    frequency = np.log1p([[counts.get(sentences[s][at], 0)] for s, at in points])

    def fit(reader: Network, part: Progress) -> NestedFit:
        hidden = activity_at(reader, sentences, points, warm_up, threads, part.part(0, 0.2))
        features = np.hstack([hidden, frequency])
        return nested_ridge(features, target, groups, seed, threads, part.part(0.2, 1))

    progress.update(0, "Regressing depth on activity")
    trained = fit(network, progress.part(0, 0.5))
    progress.update(0.5, "Repeating it with the network untrained")
    baseline = fit(untrained(network, seed), progress.part(0.5, 0.99))
    covariate = nested_ridge(frequency, target, groups, seed, 1, progress.part(0.99, 1))
    return DepthRegression(
        trained.r2,
        baseline.r2,
        covariate.r2,
        trained.penalties,
        trained.weights[:, :-1].mean(axis=0),
        trained.weights[:, :-1].std(axis=0),
        trained.predicted,
        source,
        network.unknown(chain.from_iterable(sentences)),
    )


def decode_depth(
    hidden: np.ndarray,
    depths: Sequence[int],
    sentence_of: np.ndarray,
    new: np.ndarray,
    seed: int,
    threads: int,
    progress: Progress,
) -> tuple[np.ndarray, float]:
    """The folds' mean (rows,) open nodes for (rows, units) `new`, and their mean held-out R².

    It learns from the (words, units) `hidden` states of sentences that have trees.
    Word frequency is no covariate here: it would pass into the measure.
    """
    target = np.array(depths, float)
    if len(set(sentence_of)) < FOLDS or not np.ptp(target):
        raise InputError(
            f"Decoding depth needs at least {FOLDS} different tree sentences, with words at "
            "different depths. Add some in the Tree sentences panel."
        )
    fit, guesses = nested_ridge(hidden, target, sentence_of, seed, threads, progress), []
    for fold, weights in enumerate(fit.weights):
        train = fit.fold_of != fold
        centre, scale = hidden[train].mean(axis=0, dtype=np.float64), standardised(hidden[train])[1]
        guesses.append(((new - centre) * scale) @ weights + target[train].mean())
    scored = fit.r2[np.isfinite(fit.r2)]
    return np.mean(guesses, axis=0), float(scored.mean()) if len(scored) else np.nan


def untrained(network: Network, seed: int) -> Network:
    """The same shapes and words, with weights drawn as torch draws them before training."""
    random = np.random.default_rng(seed)

    def uniform(like: np.ndarray, width: int) -> np.ndarray:
        values = random.random(like.shape, np.float32)
        values -= 0.5
        values *= 2 / width**0.5
        return values

    layers = tuple(
        Layer(
            uniform(layer.w_ih, layer.width),
            uniform(layer.w_hh, layer.width),
            uniform(layer.bias, layer.width) + uniform(layer.bias, layer.width),
        )
        for layer in network.layers
    )
    return replace(
        network,
        name=f"{network.name}, untrained",
        embedding=random.standard_normal(network.embedding.shape, np.float32),
        layers=layers,
        output_weights=uniform(network.output_weights, network.widths[-1]),
        output_bias=uniform(network.output_bias, network.widths[-1]),
        card={},
    )


def _word_counts(
    network: Network, sentences: Sequence[Sequence[str]]
) -> tuple[Mapping[str, float], str]:
    if network.counts is not None:
        counts = dict(zip(network.words, network.counts.tolist(), strict=True))
        return counts, "the model's training text"
    return Counter(chain.from_iterable(sentences)), "the sentences themselves"
