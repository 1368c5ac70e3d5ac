"""How often an encoding model's verdict is significant, in studies whose truth is known.

In every study a control has an effect and correlates with the vectors, each participant lacks a
fifth of the trials, and the best of three layers is chosen. Only the last row has a true effect.
"""

import argparse

import numpy as np
from scipy import sparse
from scipy.signal import lfilter
from scipy.stats import ttest_1samp
from threadpoolctl import threadpool_limits
from timing import report, summary

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.encoding import HeldOut, reduced, trends
from syntrace.analysis.stats.encoding_scores import Pooled, set_shares
from syntrace.analysis.stats.gains import SegmentTable, gain_test
from syntrace.analysis.stats.regression_clusters import Flipping

PEOPLE, SETS, WORDS, WIDTH, LAYERS, FOLDS = 8, 24, 240, 12, 3, 4
SHAPE = 3, 4  # times and places
TRUTHS = "Noise", "Words and sets differ", "A story with drift", "A layer has an effect"


def slow(random: np.random.Generator, shape: tuple[int, ...], kept: float) -> np.ndarray:
    return lfilter([np.sqrt(1 - kept**2)], [1, -kept], random.normal(size=shape), axis=0)


def p_values(truth: str, seed: int) -> list[float]:
    """The verdict's on clusters and on one point, and that point's over participants alone."""
    random, go, is_story = np.random.default_rng(seed), Progress(), truth == TRUTHS[2]
    set_of, fold_of = (np.arange(WORDS) * count // WORDS for count in (SETS, FOLDS))
    layers = random.normal(size=(WORDS, LAYERS, WIDTH)) / np.arange(1, WIDTH + 1) ** 0.5
    layers += random.normal(size=(SETS, LAYERS, WIDTH))[set_of] / 2
    layers += slow(random, layers.shape, 0.98) * is_story
    control = layers[:, 0, :1] + random.normal(size=(WORDS, 1))
    shared = control[:, 0].copy()
    if truth != TRUTHS[0]:
        shared += random.normal(size=WORDS) + random.normal(size=SETS)[set_of] / 2
    shared += 2 * slow(random, (WORDS,), 0.98) * is_story
    shared += layers[:, 1, :3].sum(axis=1) / 2 * (truth == TRUTHS[3])
    features = [reduced(layers[:, layer], fold_of, 8, go) for layer in range(LAYERS)]
    people = []
    for _ in range(PEOPLE):
        own = np.flatnonzero(random.random(WORDS) > 0.2)
        data = shared[:, None, None] * random.normal(1, 0.3, SHAPE)
        data += 2 * random.normal(size=data.shape) + 2 * slow(random, data.shape, 0.98) * is_story
        drift = trends(set_of[own], own / 3) if is_story else None
        people.append((own, HeldOut(data[own], control[own], fold_of[own], drift)))
    merits = [
        [Pooled(held).of(each[:, own], go).merit for each in features] for own, held in people
    ]
    best = np.sum(merits, axis=(0, 3)).argmax(axis=0)
    chosen = np.array([features[layer][fold] for fold, layer in enumerate(best)])
    whole, point = SegmentTable(PEOPLE, SETS, SHAPE[::-1]), SegmentTable(PEOPLE, SETS, (1, 1))
    for own, held in people:
        counts = np.bincount(set_of[own], minlength=SETS)
        gains = set_shares(held, chosen[:, own], set_of[own], SETS, go)
        gains *= (len(own) / np.maximum(counts, 1))[:, None, None]
        whole.add(gains, counts)
        point.add(gains[:, :1, :1], counts)
    chain, how = sparse.csr_array(sparse.eye_array(SHAPE[1], k=1)), Flipping(0.01, 256, 200)
    lone = point.estimate()
    tests = gain_test(whole.estimate(), chain, how, go), gain_test(lone, None, how, go)
    verdicts = [np.maximum(test.p_participants, test.p_sets).min(initial=1) for test in tests]
    return [*verdicts, ttest_1samp(lone.slopes.ravel(), 0, alternative="greater").pvalue]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--truths", nargs="+", choices=TRUTHS, default=TRUTHS)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        for truth in arguments.truths:
            p = np.array([p_values(truth, seed) for seed in range(arguments.studies)])
            names = f"{truth}: clusters", "  one point", "  one point, over participants alone"
            for name, own in zip(names, p.T, strict=True):
                report(name, summary((own < 0.05).tolist()))


if __name__ == "__main__":
    main()
