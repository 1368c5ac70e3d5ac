"""Where and when the clusters of two effects meet. It describes, and tests nothing."""

from dataclasses import dataclass

import numpy as np

from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.spaces.space import Space


@dataclass(frozen=True, eq=False)
class Overlap:
    vertices: np.ndarray  # the sources that both effects have
    in_space: np.ndarray  # (sources,): in a cluster of each, at any times
    times_ms: np.ndarray  # that both have; none if their clocks differ
    lesser_t: np.ndarray  # (sources, times): NaN unless in a cluster of each at that time

    @property
    def counts(self) -> np.ndarray:
        """Of shared sources, at each time."""
        return np.isfinite(self.lesser_t).sum(axis=0)


def overlap(one: SourceMap, other: SourceMap, space: Space, same_clock: bool) -> Overlap:
    """The maps hold t inside their clusters and NaN elsewhere."""
    own = [space.sources_of(each) for each in (one, other)]
    vertices, rows, other_rows = np.intersect1d(own[0], own[1], return_indices=True)
    first, second = one.values[rows], other.values[other_rows]
    in_space = np.isfinite(first).any(axis=1) & np.isfinite(second).any(axis=1)
    other_times = other.times_ms if same_clock else np.empty(0)
    times, samples, other_samples = np.intersect1d(one.times_ms, other_times, return_indices=True)
    return Overlap(
        vertices, in_space, times, np.minimum(first[:, samples], second[:, other_samples])
    )
