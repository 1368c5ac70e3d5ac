"""What any method gives: a map for each participant, and the verdict on their clusters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from syntrace.analysis.effects.sign_flips import Clusters
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.stats.verdict import Verdict

FITS_INPUT = "the fits"  # of a group's task: the digest of its participants' keys, in their order


@dataclass(frozen=True, eq=False, kw_only=True)
class ParticipantMap(SourceMap):
    """The result of a first level."""

    mesh: str  # its digest
    radius_mm: float  # of the patch behind each value
    items: int
    controls: Sequence[str]
    notes: Sequence[str]


@dataclass(frozen=True, eq=False, kw_only=True)
class Group(Clusters, Verdict):
    signed: ClassVar[bool] = False  # whether clusters below zero count too

    least_p_items: float  # that the items and the shuffles allow

    @property
    def marks(self) -> list[str]:
        """What limits it, for every figure and table to say."""
        return []

    @property
    def further_columns(self) -> dict[str, str]:
        """For its table of clusters, each with one value."""
        return {}

    @property
    def correction_remedy(self) -> str:
        """A sentence, where its own design keeps its p from passing a correction."""
        return ""

    def vertex_mass(self, clusters: Sequence[int]) -> np.ndarray:
        """(sources,): t summed over each source's times in the clusters; NaN if it has none."""
        inside = np.isin(self.labels, clusters)
        return np.where(inside.any(axis=1), self.values.sum(axis=1, where=inside), np.nan)

    def mass_over_time(self, cluster: int) -> np.ndarray:
        """(times,): t summed over the cluster's sources."""
        return self.values.sum(axis=0, where=self.labels == cluster)
