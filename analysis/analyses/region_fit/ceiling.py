"""A region as one pattern: its RDMs over time, their fits, and the noise ceiling."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.spearman import RankedModels


def window_rdms(patterns: np.ndarray, radius: int, progress: Progress) -> np.ndarray:
    """(windows, pairs) of 1 - Pearson, from (items, sources, samples); NaN if a pattern is flat."""
    items, window = len(patterns), 2 * radius + 1
    rdms, upper = [], np.triu_indices(items, 1)
    for first, _ in progress.each(range(patterns.shape[2] - window + 1)):
        with np.errstate(invalid="ignore", divide="ignore"):
            rdms.append(
                1 - np.corrcoef(patterns[..., first : first + window].reshape(items, -1))[upper]
            )
    return np.array(rdms)


@dataclass(frozen=True, eq=False)
class RegionRdms:
    """One participant's."""

    rows: np.ndarray  # its items' places among everyone's, rising
    ranks: np.ndarray  # (windows, pairs), as z-scores; zeros where there is no RDM
    controls: RankedModels

    @classmethod
    def of(cls, rows: np.ndarray, rdms: np.ndarray, controls: np.ndarray | None) -> "RegionRdms":
        plain, none = RankedModels(rdms[:0], None, len(rows)), np.zeros(rdms.shape[1])
        ranks = [plain.direction(rdm) if np.isfinite(rdm).all() else none for rdm in rdms]
        scores = np.array(ranks, np.float32) * np.float32(np.sqrt(rdms.shape[1]))
        return cls(rows, scores, RankedModels(rdms[:0], controls, len(rows)))

    def fits(self, models: Sequence[np.ndarray]) -> np.ndarray:
        """(models, windows) of Spearman's ρ, partial where there are controls."""
        directions = np.array([self._direction(model) for model in models])
        return np.array([directions @ self._direction(own) for own in self.ranks]).T

    def fit_at(self, window: int, model: np.ndarray) -> float:
        return float(self._direction(model) @ self._direction(self.ranks[window]))

    def _direction(self, rdm: np.ndarray) -> np.ndarray:
        direction = self.controls.direction(rdm)
        return direction if direction.any() and np.isfinite(rdm).all() else direction + np.nan


def noise_ceiling(people: Sequence[RegionRdms], items: int, progress: Progress) -> np.ndarray:
    """(2, participants, windows): each one's fit to the others' mean ranks, then to everyone's.

    Their means bound from below and above what the true model would reach (Nili et al. 2014). A
    pair of items that nobody else has gets the middle rank.
    """
    from scipy.spatial.distance import squareform

    numbers = squareform(np.arange(items * (items - 1) // 2), checks=False)
    places = [squareform(numbers[np.ix_(own.rows, own.rows)], checks=False) for own in people]
    bounds = np.empty((2, len(people), len(people[0].ranks)))
    for window, _ in progress.each(range(bounds.shape[2])):
        total, count = np.zeros((2, items * (items - 1) // 2))
        for own, pairs in zip(people, places, strict=True):
            total[pairs] += own.ranks[window]
            count[pairs] += own.ranks[window].any()
        for person, (own, pairs) in enumerate(zip(people, places, strict=True)):
            others = (total[pairs] - own.ranks[window]) / np.maximum(count[pairs] - 1, 1)
            everyone = total[pairs] / np.maximum(count[pairs], 1)
            bounds[:, person, window] = [own.fit_at(window, each) for each in (others, everyone)]
    return bounds
