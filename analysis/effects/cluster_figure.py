"""The numbers behind the figure of some clusters, and behind a region's time course."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.effects.group import Group


@dataclass(frozen=True, eq=False)
class RegionTrace:
    name: str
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
    return group.values.sum(axis=0, where=group.labels == cluster)


def region_traces(
    group: Group, clusters: Sequence[int], rows: dict[str, np.ndarray]
) -> list[RegionTrace]:
    """Of the regions that the clusters reach; the one that holds most of them comes first."""
    inside, traces = np.isin(group.labels, clusters), []
    for name, own in rows.items():
        if (period := inside[own].any(axis=0)).any():
            t = group.values[own]
            mass, held = np.nanmean(t[:, period], axis=0).sum(), t[inside[own]].sum()
            traces.append(RegionTrace(name, np.fmax.reduce(t), period, float(mass), float(held)))
    return sorted(traces, key=lambda trace: -trace.held)


@dataclass(frozen=True, eq=False)
class Peak:
    """Where the mean of participants' time courses is highest."""

    sample: int
    values: np.ndarray  # each participant's, there
    held_out: np.ndarray  # each participant's at the peak of the others, which it did not choose

    @classmethod
    def of(cls, courses: np.ndarray) -> "Peak | None":
        """courses: (participants, times). None if no time has a value for everyone."""
        total = np.nan_to_num(courses.sum(axis=0), nan=-np.inf)
        if len(courses) < 2 or not np.isfinite(total).any():
            return None
        sample, others = int(total.argmax()), (total - np.nan_to_num(courses)).argmax(axis=1)
        return cls(sample, courses[:, sample], courses[np.arange(len(courses)), others])


def cohens_d(values: np.ndarray) -> float:
    """Against zero; NaN if the values do not vary."""
    spread = values.std(ddof=1)
    return float(values.mean() / spread) if spread > 0 else np.nan
