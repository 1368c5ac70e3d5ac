"""Measure the false positives and the power of encoding models, for docs/validation.md.

In every study a control has an effect and correlates with the vectors, each participant lacks a
fifth of the trials, and the best of three layers is chosen.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import sparse
from scipy.signal import lfilter
from scipy.stats import ttest_1samp
from validation_cases import measure, parser_of

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.encoding import HeldOut, reduced, trends
from syntrace.analysis.stats.encoding_scores import Pooled, set_shares
from syntrace.analysis.stats.gains import SegmentTable, gain_test
from syntrace.analysis.stats.regression_clusters import Flipping

PEOPLE, SETS, WORDS, WIDTH, LAYERS, FOLDS, COMPONENTS = 8, 24, 240, 12, 3, 4, 8
SHAPE = 3, 4  # times and places
SET_OF, FOLD_OF = (np.arange(WORDS) * count // WORDS for count in (SETS, FOLDS))


def slow(random: Generator, shape: tuple[int, ...], kept: float = 0.98) -> np.ndarray:
    return lfilter([np.sqrt(1 - kept**2)], [1, -kept], random.normal(size=shape), axis=0)


@dataclass(frozen=True)
class Study:
    words_differ: bool = True  # and sets, in ways that no vector predicts
    is_story: bool = False  # the vectors and the signal drift
    effect: float = 0.0

    def vectors(self, random: Generator, count: int) -> np.ndarray:
        """(count, words, width)."""
        each = random.normal(size=(WORDS, count, WIDTH)) / np.arange(1, WIDTH + 1) ** 0.5
        each += random.normal(size=(SETS, count, WIDTH))[SET_OF] / 2
        return np.swapaxes(each + slow(random, each.shape) * self.is_story, 0, 1)

    def people(
        self, random: Generator, true: np.ndarray, shape: tuple[int, int] = SHAPE
    ) -> Iterator[tuple[np.ndarray, HeldOut]]:
        """Each one's words and trials. Any effect is of the `true` vectors."""
        control = true[:, :1] + random.normal(size=(WORDS, 1))
        own = random.normal(size=WORDS) + random.normal(size=SETS)[SET_OF] / 2
        shared = control[:, 0] + own * self.words_differ + self.effect * true[:, :3].sum(axis=1)
        shared += 2 * slow(random, (WORDS,)) * self.is_story
        for _ in range(PEOPLE):
            words = np.flatnonzero(random.random(WORDS) > 0.2)
            data = shared[:, None, None] * random.normal(1, 0.3, shape)
            data += 2 * (random.normal(size=data.shape) + slow(random, data.shape) * self.is_story)
            drift = trends(SET_OF[words], words / 3) if self.is_story else None
            yield words, HeldOut(data[words], control[words], FOLD_OF[words], drift)


CASES = {
    "noise": Study(words_differ=False),
    "words and sets differ": Study(),
    "a story with drift": Study(is_story=True),
    "a layer has an effect": Study(effect=0.5),
}


def outcome(study: Study, random: Generator) -> dict[str, bool]:
    go, layers = Progress(), study.vectors(random, LAYERS)
    features = [reduced(layer, FOLD_OF, COMPONENTS, go) for layer in layers]
    people = [*study.people(random, layers[1])]
    merits = [
        [Pooled(held).of(each[:, own], go).merit for each in features] for own, held in people
    ]
    best = np.sum(merits, axis=(0, 3)).argmax(axis=0)
    chosen = np.array([features[layer][fold] for fold, layer in enumerate(best)])
    whole, point = SegmentTable(PEOPLE, SETS, SHAPE[::-1]), SegmentTable(PEOPLE, SETS, (1, 1))
    for own, held in people:
        counts = np.bincount(SET_OF[own], minlength=SETS)
        gains = set_shares(held, chosen[:, own], SET_OF[own], SETS, go)
        gains *= (len(own) / np.maximum(counts, 1))[:, None, None]
        whole.add(gains, counts)
        point.add(gains[:, :1, :1], counts)
    chain, how = sparse.csr_array(sparse.eye_array(SHAPE[1], k=1)), Flipping(0.01, 256, 200)
    lone = point.estimate()
    tests = gain_test(whole.estimate(), chain, how, go), gain_test(lone, None, how, go)
    p = [np.maximum(test.p_participants, test.p_sets).min(initial=1) for test in tests]
    p.append(ttest_1samp(lone.slopes.ravel(), 0, alternative="greater").pvalue)
    names = "a significant cluster", "one point is significant", "over participants alone"
    return {name: bool(own < 0.05) for name, own in zip(names, p, strict=True)}


if __name__ == "__main__":
    measure(CASES, outcome, parser_of(__doc__).parse_args())
