"""Model RDMs, condensed: one dissimilarity per pair of items, in the order of SciPy's `pdist`."""

import numpy as np
from scipy.spatial.distance import pdist


def model_rdm(values: np.ndarray) -> np.ndarray:
    """Absolute differences of (items,) scalars, or cosine distances of (items, k) vectors.

    A vector of zeros has no direction, so its distances are NaN.
    """
    values = np.asarray(values, dtype=np.float64)
    if values.ndim == 1:
        return pdist(values[:, None], "cityblock")
    return pdist(values, "cosine")
