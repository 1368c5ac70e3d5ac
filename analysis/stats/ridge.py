"""Ridge regression on standardised columns, its penalty chosen by nested cross-validation."""

from dataclasses import dataclass

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import spread
from syntrace.analysis.stats.fitting import deal_folds, standardised

FOLDS = 5
PENALTIES = np.logspace(-2, 5, 15)


@dataclass(frozen=True, eq=False)
class NestedFit:
    fold_of: np.ndarray  # (rows,) from 0
    r2: np.ndarray  # (folds,); NaN where the fold's targets are all equal
    penalties: np.ndarray  # (folds,)
    weights: np.ndarray  # (folds, columns), per standard deviation; zero for a dead column
    predicted: np.ndarray  # (rows,), each by the fit that did not see it


def nested_ridge(
    features: np.ndarray,
    target: np.ndarray,
    groups: np.ndarray,
    seed: int,
    threads: int,
    progress: Progress,
) -> NestedFit:
    """Of (rows, columns) on (rows,). No group is split between training and test in any fold."""
    fold_of = deal_folds(groups, FOLDS, seed)
    splits = {}  # (outer fold, inner fold or -1 for none): training rows, test rows
    for fold in range(FOLDS):
        rest = np.flatnonzero(fold_of != fold)
        splits[fold, -1] = rest, np.flatnonzero(fold_of == fold)
        inner_of = deal_folds(groups[rest], FOLDS, seed)
        for inner in range(inner_of.max() + 1):
            splits[fold, inner] = rest[inner_of != inner], rest[inner_of == inner]
    errors = np.zeros((FOLDS, FOLDS, len(PENALTIES)))
    weights = np.empty((FOLDS, features.shape[1], len(PENALTIES)))
    predicted = np.empty((len(target), len(PENALTIES)))

    def fit(split: tuple[int, int]) -> None:
        (fold, inner), (train, test) = split, splits[split]
        path, guesses = _every_penalty(features[train], target[train], features[test], progress)
        if inner < 0:
            weights[fold], predicted[test] = path, guesses
        else:
            errors[fold, inner] = np.square(guesses - target[test, None]).sum(axis=0)

    spread(fit, list(splits), threads, progress)
    best = errors.sum(axis=1).argmin(axis=1)
    guessed = predicted[np.arange(len(target)), best[fold_of]]
    r2 = [_r2(target[fold_of == fold], guessed[fold_of == fold]) for fold in range(FOLDS)]
    chosen = weights[np.arange(FOLDS), :, best]
    return NestedFit(fold_of, np.array(r2), PENALTIES[best], chosen, guessed)


def _every_penalty(
    train: np.ndarray, target: np.ndarray, test: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """(columns, penalties) weights and (test rows, penalties) guesses, from one decomposition."""
    standard, scale = standardised(train)
    products = standard.T @ standard
    progress.check()
    strengths, axes = np.linalg.eigh(products)
    along = axes.T @ ((target - target.mean()) @ standard)
    weights = axes @ (along[:, None] / (strengths[:, None] + PENALTIES))
    weights[scale == 0] = 0
    centred = test - train.mean(axis=0, dtype=np.float64)
    return weights, (centred * scale) @ weights + target.mean()


def _r2(target: np.ndarray, guessed: np.ndarray) -> float:
    return 1 - np.square(target - guessed).mean() / target.var() if np.ptp(target) else np.nan
