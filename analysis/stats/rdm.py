"""Model RDMs, condensed: one dissimilarity per pair of items, in the order of SciPy's `pdist`."""

import numpy as np

from syntrace.analysis.stats.fitting import DEAD_SPREAD

_COSINE_DECIMALS = 12  # so that equal vectors tie wherever they lie in a matrix product
# A dimension is dead if its SD is below this share of its own size, or of the dimensions' usual SD.
_ROUNDING, _QUIET = 1e-5, 1e-3


def model_rdm(values: np.ndarray) -> np.ndarray:
    """Absolute differences of (items,) scalars, or cosine distances of (items, k) vectors.

    A vector of zeros has no direction, so its distances are NaN.
    """
    from scipy.spatial.distance import pdist

    values = np.asarray(values, dtype=np.float64)
    if values.ndim == 1:
        return pdist(values[:, None], "cityblock")
    return pdist(values, "cosine")


def rdm_to_rank(values: np.ndarray) -> np.ndarray:
    """With the ranks of `model_rdm`, but faster. A vector of zeros is at right angles to all."""
    from scipy.spatial.distance import squareform

    if values.ndim == 1:
        return model_rdm(values)
    values = np.asarray(values, np.float64)
    lengths = np.linalg.norm(values, axis=1, keepdims=True)
    units = values / np.where(lengths > 0, lengths, 1)
    return np.asarray(-squareform(units @ units.T, checks=False).round(_COSINE_DECIMALS))


def standardised(states: np.ndarray) -> np.ndarray:
    """(items, k), with each dimension at mean 0 and SD 1 over the items that are not NaN.

    A few large dimensions would otherwise decide every cosine (Timkey and van Schijndel 2021). One
    that hardly varies becomes 0, since scaling it up would make a signal of rounding error.
    """
    states = np.asarray(states, np.float64)
    known = states[np.isfinite(states).all(axis=1)]
    if not len(known):
        return states
    spread = known.std(axis=0)
    floor = np.maximum(_ROUNDING * abs(known).max(axis=0), _QUIET * np.sqrt(np.mean(spread**2)))
    alive = spread > np.maximum(floor, DEAD_SPREAD)
    return np.asarray((states - known.mean(axis=0)) / np.where(alive, spread, np.inf))


def first_component(states: np.ndarray) -> tuple[np.ndarray, float]:
    """(items,) scores in SDs on that of the `standardised` states, and its share of the variance.

    The dimension that loads most loads positively.
    """
    states = standardised(states)
    known = states[np.isfinite(states).all(axis=1)]
    if not known.any():
        return states[:, 0], 0.0
    _, sizes, directions = np.linalg.svd(known, full_matrices=False)
    # Rounded, since two dimensions always load equally, and rounding must not choose the sign.
    sign = np.sign(directions[0, abs(directions[0]).round(6).argmax()])
    scores = states @ directions[0] * sign * np.sqrt(len(known)) / sizes[0]
    return scores, float(sizes[0] ** 2 / np.square(sizes).sum())
