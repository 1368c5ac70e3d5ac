"""RDMs to look at: the models', how alike they are, and one patch's."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.spatial.distance import pdist, squareform

from syntrace.analysis.analyses.rsa.recorded import Recorded
from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.analyses.rsa.step import FitRequest
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.rdm import model_rdm
from syntrace.analysis.stimuli.measure import Measure

NEARLY_THE_SAME = 0.9  # Spearman's ρ between two models' RDMs


def fit_label(partial: bool) -> str:
    return "Partial Spearman ρ" if partial else "Spearman ρ"


def square_model(measure: Measure, ids: Sequence[str]) -> np.ndarray:
    """(items, items) in that order; NaN for items with no value."""
    filled = measure.filled()
    own = [item for item in ids if item in filled]
    return _placed(model_rdm(measure.of(own)), own, ids)


def rank_correlation(one: np.ndarray, other: np.ndarray) -> float:
    """Spearman's ρ of two square RDMs, over the pairs that both have."""
    from scipy.stats import rankdata

    both = np.triu(np.isfinite(one + other), 1)
    if not both.any() or np.ptp(one[both]) == 0 or np.ptp(other[both]) == 0:
        return np.nan
    return float(np.corrcoef(rankdata(one[both]), rankdata(other[both]))[0, 1])


def model_correlations(
    measures: Sequence[Measure], ids: Sequence[str], progress: Progress
) -> np.ndarray:
    table = np.eye(len(measures))
    for (one, other), _ in progress.each(list(combinations(range(len(measures)), 2))):
        rdms = (square_model(measures[index], ids) for index in (one, other))
        table[one, other] = table[other, one] = rank_correlation(*rdms)
    return table


def near_twins(names: Sequence[str], correlations: np.ndarray) -> list[tuple[str, str, float]]:
    """The most alike first."""
    pairs = np.argwhere(np.triu(np.abs(correlations) >= NEARLY_THE_SAME, 1))
    found = [(names[one], names[other], float(correlations[one, other])) for one, other in pairs]
    return sorted(found, key=lambda twins: -abs(twins[2]))


@dataclass(frozen=True, eq=False)
class PatchPatterns:
    """One participant's patch over the epoch, normalised just as the searchlight has it."""

    ids: Sequence[str]
    values: np.ndarray  # (items, sources, samples)
    radius: int
    start_ms: float
    step_ms: float

    def rdm(self, time_ms: float, ids: Sequence[str]) -> np.ndarray:
        """(items, items) of 1 - Pearson in that order; NaN for what the participant lacks."""
        first, window = round((time_ms - self.start_ms) / self.step_ms), 2 * self.radius + 1
        if not 0 <= first <= self.values.shape[2] - window or not self.values.size:
            return np.full((len(ids), len(ids)), np.nan)
        patterns = self.values[:, :, first : first + window].reshape(len(self.ids), -1)
        return _placed(pdist(patterns, "correlation"), self.ids, ids)


def patch_patterns(
    settings: SearchlightSettings, request: FitRequest, recorded: Recorded, vertex: int
) -> PatchPatterns | None:
    """None if the participant has no usable source at that mesh vertex."""
    from syntrace.analysis.stats.searchlight import normalised

    used = recorded.only(recorded.shared_by([request.measure, *request.controls]))
    if not len(centre := np.flatnonzero(used.vertices == vertex)):
        return None
    values = normalised(used.data[:, used.patches[centre].indices], settings.noise)
    step_ms = request.participant.contents.step_ms
    return PatchPatterns(used.ids, values, used.radius, used.start_ms, step_ms)


def mean_rdm(patches: Sequence[PatchPatterns], time_ms: float, ids: Sequence[str]) -> np.ndarray:
    """Each pair's mean over the participants who have it."""
    total, count = np.zeros((2, len(ids), len(ids)))
    for patch in patches:
        rdm = patch.rdm(time_ms, ids)
        total += np.nan_to_num(rdm)
        count += np.isfinite(rdm)
    return total / np.where(count, count, np.nan)


def _placed(condensed: np.ndarray, own: Sequence[str], ids: Sequence[str]) -> np.ndarray:
    row_of = {item: row for row, item in enumerate(own)}
    rows = [row_of.get(item, -1) for item in ids]
    square = squareform(condensed, checks=False) if own else np.empty((0, 0))
    return np.pad(square, (0, 1), constant_values=np.nan)[np.ix_(rows, rows)]
