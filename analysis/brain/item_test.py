"""The item test: the null is the largest cluster after shuffling the measure over the items.

Each shuffle is one more model in the searchlight, the same for all participants. Their maps are
never kept. A block of vertices at a time, participants add to a running mean and scatter, and
then only the runs above threshold remain. So a further block costs another reading of the
recordings, and no patch is computed twice.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial.distance import squareform
from scipy.special import stdtrit

from syntrace.analysis.brain.clusters import (
    ClusterTest,
    earlier_neighbours,
    observed_clusters,
    share_reaching,
)
from syntrace.analysis.brain.item_cost import block_size
from syntrace.analysis.brain.rdm import model_rdm
from syntrace.analysis.brain.runs import empty_runs, join_runs
from syntrace.analysis.brain.searchlight import Noise, stream_fits
from syntrace.analysis.brain.spearman import RankedModels
from syntrace.analysis.errors import InputError
from syntrace.analysis.progress import Progress
from syntrace.analysis.threads import single_threaded_blas

# Shuffles are fitted in single precision. One that leaves the RDM as it was must still tie.
_SAME_MASS = 1e-4
_RUN = np.dtype([("vertex", "u4"), ("start", "u4"), ("stop", "u4"), ("mass", "f4")])


@dataclass(frozen=True, eq=False)
class Person:
    data: np.ndarray  # (own items, own vertices, samples)
    patches: sparse.csr_array  # (the group's vertices, own vertices)
    items: np.ndarray  # the row of the measure for each own item
    controls: np.ndarray | None = None  # (controls, own pairs); they are not shuffled
    first_window: int = 0  # the one at the group's first time


def item_test(
    data: Sequence[np.ndarray],
    patches: sparse.csr_array,
    radius_samples: int,
    values: np.ndarray,
    adjacency: sparse.csr_array,
    *,
    noise: Noise,
    vertex_p: float,
    shuffles: int,
    seed: int,
    threads: int,
    progress: Progress,
) -> ClusterTest:
    """The whole test, for participants who all have every item.

    data: (items, vertices, samples) for each. values: the measure, (items,) or (items, k).
    `shuffles` counts the observed order.
    """
    everything = np.arange(len(values))
    people = [Person(own, patches, everything) for own in data]
    threshold = abs(float(stdtrit(len(data) - 1, vertex_p)))
    t, null = shuffled_masses(
        lambda index, _: people[index],
        len(people),
        values,
        shuffled_orders(len(values), shuffles, seed),
        adjacency,
        radius_samples=radius_samples,
        times=data[0].shape[2] - 2 * radius_samples,
        noise=noise,
        threshold=threshold,
        threads=threads,
        progress=progress,
    )
    labels, masses = observed_clusters(t, threshold, earlier_neighbours(adjacency))
    return ClusterTest(t, threshold, labels, masses, item_p(null, masses), null)


def shuffled_orders(items: int, shuffles: int, seed: int) -> np.ndarray:
    """(shuffles, items): whose value each item takes. The observed order comes first."""
    random = np.random.default_rng(seed)
    return np.array([np.arange(items), *(random.permutation(items) for _ in range(shuffles - 1))])


def item_p(null: np.ndarray, masses: np.ndarray) -> np.ndarray:
    return share_reaching(np.append(np.inf, null[1:]), masses, _SAME_MASS)


@single_threaded_blas()  # once: taking the limit for each person would outlast a small study
def shuffled_masses(
    read: Callable[[int, Progress], Person],
    participants: int,
    values: np.ndarray,
    orders: np.ndarray,
    adjacency: sparse.csr_array,
    *,
    radius_samples: int,
    times: int,
    noise: Noise,
    threshold: float,
    threads: int,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray]:
    """The first order's t, and each order's largest cluster mass. One person is held at a time."""
    if participants < 2:
        raise InputError(f"The item test needs at least 2 participants, but has {participants}.")
    vertices, models = adjacency.shape[0], _Models(values, orders)
    size = block_size(vertices, times, len(orders))
    first_t = np.empty((vertices, times))
    runs: list[list[np.ndarray]] = [[] for _ in orders]
    for start, block_part in progress.part(0, 0.98).each(range(0, vertices, size)):
        block = slice(start, min(start + size, vertices))
        moments = _Moments(block.stop - start, times, len(orders))
        for index, part in block_part.each(range(participants)):
            person = read(index, part.part(0, 0.1))
            moments.begin(person.first_window)
            stream_fits(
                person.data,
                person.patches[block],
                radius_samples,
                *models.of(person, part),
                moments.add,
                noise=noise,
                threads=threads,
                progress=part.part(0.1, 1),
            )
            del person  # before the next is read
        for order, t in enumerate(moments.t_maps()):
            progress.check()
            runs[order].append(_runs_above(t, threshold, start))
            if order == 0:
                first_t[block] = t
        del moments
    edges = earlier_neighbours(adjacency)
    each = progress.part(0.98, 1).each(runs)
    return first_t, np.array([_largest(np.concatenate(own), vertices, edges) for own, _ in each])


class _Models:
    """The shuffled RDMs over one person's items; people who have the same items share them."""

    def __init__(self, values: np.ndarray, orders: np.ndarray) -> None:
        self._square, self._orders = squareform(model_rdm(values), checks=False), orders
        self._key = b""
        self._made: tuple[np.ndarray, RankedModels] | None = None

    def of(self, person: Person, progress: Progress) -> tuple[np.ndarray, RankedModels]:
        key = person.items.tobytes() + (
            b"" if person.controls is None else person.controls.tobytes()
        )
        if key != self._key or self._made is None:
            self._made = None
            rows, columns = np.triu_indices(len(person.items), 1)
            directions = np.empty((len(self._orders), len(rows)), np.float32)
            controls = RankedModels(directions[:0], person.controls, len(person.items))
            for direction, order in zip(directions, self._orders[:, person.items], strict=True):
                progress.check()
                direction[:] = controls.direction(self._square[order[rows], order[columns]])
            self._key, self._made = key, (directions, controls)
        return self._made


class _Moments:
    """Welford's running mean and scatter across participants, which single precision can hold."""

    def __init__(self, vertices: int, times: int, orders: int) -> None:
        self._mean, self._scatter = np.zeros((2, vertices, times, orders), np.float32)
        self._added = np.zeros(vertices, int)
        self._count = self._first = 0

    def begin(self, first_window: int) -> None:
        self._count, self._first = self._count + 1, first_window

    def add(self, vertex: int, fits: np.ndarray) -> None:
        mean = self._mean[vertex]
        fits = fits[self._first : self._first + len(mean)]
        step = fits - mean
        mean += step / np.float32(self._count)
        self._scatter[vertex] += step * (fits - mean)
        self._added[vertex] += 1

    def t_maps(self) -> Iterator[np.ndarray]:
        """(vertices, times) for each order; NaN where someone has no fit or none varies."""
        t, count = self._mean, self._count
        for own, scatter, added in zip(t, self._scatter, self._added, strict=True):
            scatter[~(scatter > 0) | (added < count)] = np.nan
            own /= np.sqrt(scatter / (count * (count - 1)))
        # A cache line's worth of orders at a time, since they are the innermost axis.
        for first in range(0, t.shape[2], 16):
            yield from np.ascontiguousarray(np.moveaxis(t[..., first : first + 16].copy(), -1, 0))


def _runs_above(t: np.ndarray, threshold: float, first_vertex: int) -> np.ndarray:
    above = t > threshold
    vertices, times = np.nonzero(np.diff(above, axis=1, prepend=False, append=False))
    runs = np.empty(len(times) // 2, _RUN)
    runs["vertex"] = first_vertex + vertices[::2]
    runs["start"], runs["stop"] = times[::2], times[1::2]
    runs["mass"] = np.bincount(np.arange(len(runs)).repeat(times[1::2] - times[::2]), t[above])
    return runs


def _largest(found: np.ndarray, vertices: int, edges: tuple[np.ndarray, np.ndarray]) -> float:
    runs = empty_runs(1, vertices, len(found))
    runs.firsts[0] = np.searchsorted(found["vertex"], np.arange(vertices + 1))
    runs.starts[0], runs.stops[0], runs.masses[0] = found["start"], found["stop"], found["mass"]
    return float(join_runs(runs, 0, *edges, np.empty(len(found), np.uint32)))
