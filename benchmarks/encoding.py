"""Time encoding models of 16 participants beside himalaya, on one thread and in equal settings.

Both get the same nested folds and penalties, and reduce the vectors once for everyone. Each
participant lacks a different tenth of the words.
"""

import argparse
from collections.abc import Iterator
from functools import partial

import numpy as np
from himalaya.ridge import Ridge, RidgeCV
from sklearn.decomposition import PCA
from sklearn.model_selection import PredefinedSplit
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits
from timing import report, report_machine, require, timed

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.encoding import PENALTIES, HeldOut, reduced

FOLDS, WIDTH = 5, 768


def participants(vectors: np.ndarray, count: int, shape: tuple[int, int]) -> Iterator[tuple]:
    """Each one's words, and their (trials, times, places) data. The signal grows with time."""
    for seed in range(count):
        random = np.random.default_rng(seed)
        own = np.flatnonzero(random.random(len(vectors)) > 0.1)
        weights = random.normal(size=(WIDTH, *shape)) * np.linspace(0, 0.01, shape[0])[:, None]
        data = np.tensordot(vectors[own], weights.astype(np.float32), 1)
        yield own, data + random.standard_normal(data.shape, np.float32)


def ours(features: np.ndarray, data: np.ndarray, fold_of: np.ndarray) -> np.ndarray:
    found, held = np.empty_like(data), HeldOut(data, np.empty((len(data), 0)), fold_of)
    for fold, added in held.added(features, Progress()):
        found[fold.rows] = data[fold.rows] - fold.left + added.predicted
    return found


def their_reduction(vectors: np.ndarray, fold_of: np.ndarray, components: int) -> np.ndarray:
    found = []
    for train in (fold_of != fold for fold in range(FOLDS)):
        standard = StandardScaler().fit(vectors[train]).transform(vectors.astype(float))
        own = PCA(components, svd_solver="covariance_eigh").fit(standard[train]).transform(standard)
        found.append(own / own[train].std())
    return np.array(found, np.float32)


def theirs(
    features: np.ndarray, data: np.ndarray, fold_of: np.ndarray, by_time: bool
) -> np.ndarray:
    """One fit for each time has Syntrace's penalties. One for all gives each target its own."""
    targets = data.swapaxes(0, 1) if by_time else data.reshape(1, len(data), -1)
    found = np.empty_like(targets)
    for fold, own in enumerate(features):
        train, options = fold_of != fold, {"local_alpha": not by_time, "n_targets_batch": 256}
        for y, predicted in zip(targets, found, strict=True):
            inner = PredefinedSplit(fold_of[train])
            ridge = RidgeCV(PENALTIES, fit_intercept=True, cv=inner, solver_params=options)
            predicted[~train] = ridge.fit(own[train], y[train]).predict(own[~train])
    return found.swapaxes(0, 1).reshape(data.shape)


def gap_under_one_penalty(
    features: np.ndarray, data: np.ndarray, fold_of: np.ndarray, predicted: np.ndarray
) -> float:
    """For one time, with himalaya given whichever penalty comes nearest in each fold."""
    gaps = []
    for fold, own in enumerate(features):
        train = fold_of != fold
        fits = (Ridge(each, fit_intercept=True).fit(own[train], data[train]) for each in PENALTIES)
        gaps.append(min(abs(fit.predict(own[~train]) - predicted[~train]).max() for fit in fits))
    return float(max(gaps))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=16)
    parser.add_argument("--words", type=int, default=1500)
    parser.add_argument("--channels", type=int, default=32)
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--components", type=int, default=50)
    arguments = parser.parse_args()
    report_machine()
    words, shape = arguments.words, (arguments.times, arguments.channels)
    size = f"{arguments.participants} x {words:,} x {shape[0]} x {shape[1]}"
    report("Participants, words, times and channels", size)
    random, fold_of = np.random.default_rng(0), np.arange(words) * FOLDS // words
    mixing = random.normal(size=(WIDTH, WIDTH)) / np.sqrt(7 * np.arange(1, WIDTH + 1))[:, None]
    vectors = (random.normal(size=(words, WIDTH)) @ mixing).astype(np.float32)
    with threadpool_limits(1):
        own = timed(lambda: reduced(vectors, fold_of, arguments.components, Progress()))
        other = timed(lambda: their_reduction(vectors, fold_of, arguments.components))
        seconds, gaps = np.array([own.processor, other.processor, other.processor]), []
        for rows, data in participants(vectors, arguments.participants, shape):
            mine = own.result[:, rows], data, fold_of[rows]
            peers = other.result[:, rows], data, fold_of[rows]
            runs = [timed(partial(ours, *mine))]
            runs += [timed(partial(theirs, *peers, by)) for by in (True, False)]
            seconds += [each.processor for each in runs]
            gaps += (latest := abs(runs[0].result - runs[1].result).max(axis=(0, 2))).tolist()
            for at in np.flatnonzero(latest >= 1e-4):
                one = peers[0], data[:, at], peers[2], runs[0].result[:, at]
                require(gap_under_one_penalty(*one) < 1e-4, "the predictions under one penalty")
    report("Syntrace", f"{seconds[0]:.2f} s")
    report("himalaya, with a penalty for each time", f"{seconds[1]:.2f} s")
    report("himalaya, with a penalty for each target", f"{seconds[2]:.2f} s")
    report("Syntrace is faster than the quicker by", f"{seconds[1:].min() / seconds[0]:.1f}x")
    equal = np.array(gaps) < 1e-4
    report("Predictions within 1e-4", f"{equal.sum()} of {len(equal)} participants' times")
    report("Largest difference", f"{max(gaps):.1e}")
    # In single precision, two penalties can predict the inner folds equally well.
    require(equal.mean() > 0.95, "the chosen penalties")


if __name__ == "__main__":
    main()
