"""Model RDMs, condensed: one dissimilarity per pair of items, in the order of SciPy's `pdist`."""

import numpy as np

_COSINE_DECIMALS = 12  # so that equal vectors tie wherever they lie in a matrix product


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
