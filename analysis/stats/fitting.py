"""What fitting a model to activity takes: folds that keep like with like, and a common scale."""

import re
from collections.abc import Hashable, Iterable

import numpy as np

# A unit whose standard deviation is below this is dead: what varies is float32 rounding.
DEAD_SPREAD = 1e-6
_SINGULARS = {"children": "child", "people": "person", "are": "is", "were": "was", "have": "has"}


def numberless(word: str) -> str:
    """The same for an English word's singular and plural. It need not be a word."""
    word = _SINGULARS.get(word.casefold(), word.casefold())
    return re.sub("[es]+$", "", re.sub("men$", "man", re.sub("ies?$", "y", word)))


def numbered(things: Iterable[Hashable]) -> np.ndarray:
    """Equal things get the same number, from 0 in order of appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(thing, len(numbers)) for thing in things], int)


def deal_folds(
    groups: np.ndarray, folds: int, seed: int, strata: np.ndarray | None = None
) -> np.ndarray:
    """(observations,) folds, from 0. Groups are shuffled, then dealt out stratum by stratum."""
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    order = np.random.default_rng(seed).permutation(len(first))
    if strata is not None:
        order = order[np.argsort(strata[first[order]], kind="stable")]
    return (np.argsort(order) % folds)[group_of]


def standardised(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (rows, units) values in SDs, and the (units,) factors, which for a dead unit are 0."""
    centred = values - values.mean(axis=0, dtype=np.float64)
    deviation = centred.std(axis=0)
    scale = np.divide(1, deviation, out=np.zeros_like(deviation), where=deviation >= DEAD_SPREAD)
    return centred * scale, scale
