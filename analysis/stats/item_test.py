"""The test over items, from the group's mean ranks. They arrive a block of places at a time."""

from copy import copy
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.cluster_kernels import empty_runs, join_runs
from syntrace.analysis.stats.clusters import cluster_test, earlier_neighbours, observed_clusters
from syntrace.analysis.stats.item_models import ItemDesign, Jackknifed, Shuffled
from syntrace.analysis.stats.verdict import least_flip_p, p_by_point, share_reaching, z_threshold

# Fits are in single precision. A shuffle that leaves the RDM as it was must still tie.
_SAME_MASS, _NO_SPREAD = 1e-4, 1e-6
_RUN = np.dtype([("place", "u4"), ("start", "u4"), ("stop", "u4"), ("mass", "f4")])


@dataclass(frozen=True, eq=False)
class ItemEvidence:
    p: np.ndarray  # (places, times): that of the point's cluster over items; 1 outside them
    least_p: float  # that these items and so many shuffles could give
    items: int  # that took part


@dataclass(frozen=True)
class Resampling:
    vertex_p: float
    count: int  # of the shuffles, or of the sets' sign flips
    seed: int
    threads: int


class MeasureTest:
    """Whether a measure fits better than it does with the items shuffled."""

    def __init__(self, values: np.ndarray, design: ItemDesign, how: Resampling) -> None:
        self._design, self._how = design, how
        self._null, self._least_p = ShuffleNull(how.vertex_p), 1.0
        self.turn_to(values)

    def turn_to(self, values: np.ndarray) -> None:
        """The next places are tested for these values, under the same shuffles."""
        self._shuffled = Shuffled(values, self._design, self._how.count, self._how.seed)

    def add(self, ranks: np.ndarray, progress: Progress) -> None:
        """(the next places, times, pairs)."""
        self._null.add(self._shuffled.fits(ranks, self._how.threads, progress))
        self._least_p = min(self._least_p, self._shuffled.least_p)

    def evidence(self, adjacency: sparse.csr_array, progress: Progress) -> ItemEvidence:
        return ItemEvidence(self._null.p(adjacency, progress), self._least_p, self._shuffled.items)


class DifferenceTest:
    """Whether one measure fits better than another, which no shuffle makes a null for.

    The sets' jackknife pseudo-values have the difference as their mean and its standard error over
    items, so they go through the cluster test as participants do.
    """

    def __init__(
        self, one: np.ndarray, other: np.ndarray, design: ItemDesign, how: Resampling
    ) -> None:
        self._jackknifed, self._how = Jackknifed(one, other, design, how.seed), how
        self._items, self._sign = len(one), 1
        self._blocks: list[np.ndarray] = []

    def reversed(self) -> "DifferenceTest":
        """Of the other measure less the one. It shares the values that are added to this test."""
        opposite = copy(self)
        opposite._sign = -1
        return opposite

    def add(self, ranks: np.ndarray, progress: Progress) -> None:
        """(the next places, times, pairs)."""
        if self._sign < 0:
            return
        fits = self._jackknifed.fits(ranks, self._how.threads, progress)
        whole, without = fits[0], fits[1:]
        self._blocks.append(whole + (len(without) - 1) * (without.mean(axis=0) - without))

    def evidence(self, adjacency: sparse.csr_array, progress: Progress) -> ItemEvidence:
        values, how = self._sign * np.concatenate(self._blocks, axis=1), self._how
        if len(values) < 2:
            return ItemEvidence(np.ones(values.shape[1:]), 1, self._items)
        test = cluster_test(
            values,
            adjacency,
            vertex_p=how.vertex_p,
            permutations=how.count,
            seed=how.seed,
            threads=how.threads,
            progress=progress,
        )
        least_p = least_flip_p(len(test.null), len(values))
        return ItemEvidence(p_by_point(test.labels, test.p), least_p, self._items)


class ShuffleNull:
    """Each point is standardised over the orders, and the observed z is clustered as each is."""

    def __init__(self, vertex_p: float) -> None:
        self._threshold = z_threshold(vertex_p)
        self._observed: list[np.ndarray] = []
        self._runs: list[list[np.ndarray]] = []  # by block, and then by order

    def add(self, fits: np.ndarray) -> None:
        """(orders, the next places, times), the observed order first. It is overwritten."""
        fits -= fits.mean(axis=0, dtype=np.float64).astype(np.float32)
        spread = np.sqrt(np.einsum("opt,opt->pt", fits, fits) / len(fits))
        fits /= np.where(spread > _NO_SPREAD, spread, np.inf)
        first = sum(map(len, self._observed))
        self._observed.append(fits[0].astype(np.float64))
        self._runs.append(_runs_above(fits, self._threshold, first))

    def p(self, adjacency: sparse.csr_array, progress: Progress) -> np.ndarray:
        """(places, times)."""
        z, edges = np.concatenate(self._observed), earlier_neighbours(adjacency)
        labels, masses = observed_clusters(z, self._threshold, edges)
        null = [np.inf]
        for blocks in list(zip(*self._runs, strict=True))[1:]:
            progress.check()
            null.append(_largest_mass(np.concatenate(blocks), len(z), edges))
        return p_by_point(labels, share_reaching(np.array(null), masses, _SAME_MASS))


def _runs_above(z: np.ndarray, threshold: float, first_place: int) -> list[np.ndarray]:
    """For each order."""
    _, places, times = z.shape
    points = np.flatnonzero(z > threshold)
    begins = np.flatnonzero((np.diff(points, prepend=-2) > 1) | (points % times == 0))
    rows, starts = np.divmod(points[begins], times)
    runs = np.empty(len(begins), _RUN)
    runs["place"], runs["start"] = first_place + rows % places, starts
    runs["stop"] = starts + np.diff(begins, append=len(points))
    runs["mass"] = np.add.reduceat(z.ravel()[points], begins)
    return np.split(runs, np.searchsorted(rows, places * np.arange(1, len(z))))


def _largest_mass(found: np.ndarray, places: int, edges: tuple[np.ndarray, np.ndarray]) -> float:
    if not len(found):
        return 0.0
    runs = empty_runs(1, places, len(found))
    runs.firsts[0] = np.searchsorted(found["place"], np.arange(places + 1))
    runs.starts[0], runs.stops[0], runs.masses[0] = found["start"], found["stop"], found["mass"]
    return float(join_runs(runs, 0, *edges, np.empty(len(found), np.uint32)))
