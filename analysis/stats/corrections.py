"""Corrections across several tests."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

Correction = Literal["Holm", "Bonferroni", "false discovery rate", "none"]


def corrected(p: Sequence[float], method: Correction) -> list[float]:
    """A NaN stays one, and counts as a test that found nothing."""
    values, count = np.nan_to_num(np.array(p, float), nan=1), len(p)
    if method == "Bonferroni":
        values *= count
    elif method == "Holm":
        order = np.argsort(values)
        values[order] = np.maximum.accumulate(values[order] * np.arange(count, 0, -1))
    elif method == "false discovery rate":
        from scipy.stats import false_discovery_control

        values = false_discovery_control(values)
    return np.where(np.isnan(p), np.nan, values.clip(max=1)).tolist()


def corrected_clusters(p: np.ndarray, others: Sequence[float], method: Correction) -> np.ndarray:
    """One test's clusters, given each other test's least p.

    All grow by the factor of the test's least p, so a weaker cluster gets no milder correction.
    """
    least = float(p.min(initial=1))
    return np.asarray(np.minimum(p / least * corrected([least, *others], method)[0], 1))
