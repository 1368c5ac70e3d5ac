"""The verdict on a table of participants and segments, such as one of held-out gains.

The table is tested as a regression's is. But a segment's gain comes from a model that was trained
on the other segments, so each pair of segments counts twice, and the spread of their gains
understates the variance of the mean by up to half (Nadeau and Bengio 2003).
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.regression import Estimate, Trials, TwoWay, critical_t
from syntrace.analysis.stats.regression_clusters import Flipping, TwoWayTest, two_way_test
from syntrace.analysis.stats.verdict import Tails

SHARED_TRAINING = 2.0  # what the variance over segments is multiplied by, whatever the model


class SegmentTable:
    """Participants arrive one at a time, so the whole table is never held."""

    def __init__(self, participants: int, segments: int, shape: Sequence[int]) -> None:
        """`shape` is (places, times)."""
        self._sums = TwoWay(np.ones((participants, 1)), segments, shape)

    def add(self, values: np.ndarray, weights: np.ndarray | None = None) -> None:
        """The next participant's (segments, places, times), whose weighted mean is their own.

        `weights` is (segments,), such as their counts of samples. A weight of 0 leaves one out.
        """
        weights = np.ones(len(values)) if weights is None else weights
        kept = np.flatnonzero(weights > 0)
        roots = np.sqrt(weights[kept] / weights.mean())
        rows = Trials(values[kept] * roots[:, None, None], roots, np.empty((len(kept), 0)), kept)
        self._sums.add(rows, 1, Progress())

    def estimate(self, dependence: float = SHARED_TRAINING) -> Estimate:
        """Once everyone is added. `dependence` is 1 for segments that are independent."""
        found = self._sums.estimate()
        if len(found.variances) == 1:
            variances = [dependence * found.variances[0]]
        else:
            # Participants share no training data, so the spread of their means is as it should be.
            people, segments, both = found.variances
            variances = [people, dependence * segments, people + dependence * (both - people)]
        se = np.where(np.isnan(found.se), np.nan, np.sqrt(np.max(variances, axis=0)))
        margin = np.maximum(found.margin, critical_t(found.df) * se)
        return replace(found, se=se, margin=margin, variances=variances)


def gain_test(
    gains: Estimate, adjacency: sparse.csr_array | None, how: Flipping, progress: Progress
) -> TwoWayTest:
    """One-tailed, since a model that predicts worse is no evidence of anything."""
    return two_way_test(gains, adjacency, replace(how, tails=Tails.ONE), progress)
