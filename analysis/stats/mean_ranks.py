"""The group's mean data RDM, as ranks, on a coarser grid of places and times.

The mean fit is linear in each participant's normalised ranks, so a shuffle of the items is applied
once for the group and not once for each participant. Neighbouring patches and windows mostly
overlap, so one for each radius will do: any statistic is valid that treats all orders alike.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.item_cost import block_size, time_step
from syntrace.analysis.stats.item_models import ItemDesign
from syntrace.analysis.stats.searchlight import Noise, stream_ranks


@dataclass(frozen=True, eq=False)
class Grid:
    centres: np.ndarray  # (cells,): the sources whose patches stand for the others
    samples: np.ndarray  # (moments,): likewise the times
    cells: np.ndarray  # (sources,): the cell of each
    moments: np.ndarray  # (times,)
    adjacency: sparse.csr_array  # (cells, cells)

    @classmethod
    def over(
        cls,
        patches: sparse.csr_array,
        adjacency: sparse.csr_array,
        positions: np.ndarray,
        times: int,
        radius_samples: int,
    ) -> "Grid":
        """Every source lies in the patch of its cell's centre, and every time in a window."""
        cells, nearest = np.full(len(positions), -1), np.full(len(positions), np.inf)
        centres: list[int] = []
        for source in range(len(positions)):
            if cells[source] < 0:
                patch = patches.indices[patches.indptr[source] : patches.indptr[source + 1]]
                distances = np.linalg.norm(positions[patch] - positions[source], axis=1)
                nearer = distances < nearest[patch]
                cells[patch[nearer]], nearest[patch[nearer]] = len(centres), distances[nearer]
                centres.append(source)
        members = sparse.csr_array((np.ones(len(cells)), (np.arange(len(cells)), cells)))
        step = time_step(radius_samples)
        samples = np.arange(min(step, times - 1) // 2, times, step)
        moments = np.minimum(np.arange(times) // step, len(samples) - 1)
        return cls(np.array(centres), samples, cells, moments, members.T @ adjacency @ members)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """(sources, times) from (cells, moments)."""
        return values[np.ix_(self.cells, self.moments)]


@dataclass(frozen=True, eq=False)
class Person:
    data: np.ndarray  # (own items, own sources, samples)
    patches: sparse.csr_array  # (the grid's cells, own sources); empty where it lacks the centre
    items: np.ndarray  # each own item's row in the design, rising
    first_window: int = 0  # the one at the group's first time


def summed_ranks(
    read: Callable[[int, Progress], Person],
    participants: int,
    design: ItemDesign,
    grid: Grid,
    *,
    radius_samples: int,
    noise: Noise,
    shuffles: int,
    threads: int,
    progress: Progress,
) -> Iterator[tuple[int, np.ndarray]]:
    """For one block of cells after another: each count of participants, and the sum so far.

    A sum is float32 (cells, moments, pairs), and is reused. A pair that someone lacks adds zero.
    One person is held at a time, so each further block reads everyone again.
    """
    items, cells = len(design.sets), len(grid.centres)
    size = block_size(cells, len(grid.samples), items, shuffles)
    room = np.empty((size, len(grid.samples), items * (items - 1) // 2), np.float32)
    for start, block_part in progress.each(range(0, cells, size)):
        sums = room[: cells - start]
        sums.fill(0)
        for index, part in block_part.each(range(participants)):
            person = read(index, part.part(0, 0.3))
            pairs = slice(None) if len(person.items) == items else design.pairs_among(person.items)
            stream_ranks(
                person.data,
                person.patches[start : start + size],
                radius_samples,
                person.first_window + grid.samples,
                design.ranked_controls(person.items),
                partial(_add, sums, pairs),
                noise=noise,
                threads=threads,
                progress=part.part(0.3, 1),
            )
            del person  # before the next is read
            yield index + 1, sums


def _add(sums: np.ndarray, pairs: slice | np.ndarray, cell: int, ranks: np.ndarray) -> None:
    for total, own in zip(sums[cell], ranks, strict=True):
        total[pairs] += own
