"""The numbers behind the figure of some clusters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.effects.group import Group


@dataclass(frozen=True, eq=False)
class RegionTrace:
    name: str
    rows: np.ndarray  # its sources in the group's map
    peak_t: np.ndarray  # (times,): the highest t of all its sources
    period: np.ndarray  # (times,): whether a cluster includes any of them
    mass: float  # its mean t, summed over that period
    held: float  # the part of the clusters' mass that lies in it

    @property
    def onset(self) -> int:
        return int(self.period.argmax())


def vertex_mass(group: Group, clusters: Sequence[int]) -> np.ndarray:
    """(sources,): t summed over each source's times in the clusters; NaN if it has none."""
    inside = np.isin(group.labels, clusters)
    return np.where(inside.any(axis=1), group.values.sum(axis=1, where=inside), np.nan)


def mass_over_time(group: Group, cluster: int) -> np.ndarray:
    """(times,): t summed over the cluster's sources."""
    return group.values.sum(axis=0, where=group.labels == cluster)


def region_traces(
    group: Group, clusters: Sequence[int], rows: dict[str, np.ndarray]
) -> list[RegionTrace]:
    """Of the regions that the clusters reach; the one that holds most of them comes first."""
    inside, traces = np.isin(group.labels, clusters), []
    for name, own in rows.items():
        if (period := inside[own].any(axis=0)).any():
            t = group.values[own]
            mass, held = float(np.nanmean(t[:, period], axis=0).sum()), float(t[inside[own]].sum())
            traces.append(RegionTrace(name, own, np.fmax.reduce(t), period, mass, held))
    return sorted(traces, key=lambda trace: -trace.held)
