"""The cluster test's inner loops. A run is a stretch of consecutive times above threshold at one
vertex; a cluster is a set of runs that overlap in time at neighbouring vertices."""

from typing import NamedTuple

import numpy as np

from syntrace.analysis.brain.simd import (
    LANES,
    TILE_ROWS,
    bits_above,
    kernel,
    load,
    lowest_bit,
    multiply_strip,
)

_WORD = 64
# With less than this share of its squares left as variance, a point has none but rounding error.
_NO_VARIANCE = 1e-14


class Runs(NamedTuple):
    """The runs of several labellings, each ordered by vertex and then by time."""

    firsts: np.ndarray  # (labellings, vertices + 1): where each vertex's runs begin
    starts: np.ndarray  # (labellings, room)
    stops: np.ndarray
    masses: np.ndarray


def empty_runs(labellings: int, vertices: int, room: int) -> Runs:
    starts, stops = np.empty((2, labellings, room), np.uint32)
    firsts = np.zeros((labellings, vertices + 1), np.uint32)
    return Runs(firsts, starts, stops, np.empty((labellings, room)))


@kernel
def find_runs(
    maps: np.ndarray,
    scales: np.ndarray,
    signs: np.ndarray,
    threshold: float,
    scaled: np.ndarray,
    sums: np.ndarray,
    runs: Runs,
) -> bool:
    """Fill `runs` for each column of `signs`; false if they need more room.

    Flips leave a point's sum of squares alone. `scales` make it 1, and t then rises with the
    signed sum alone. `scaled` (participants, padded times) and `sums` (4, padded times) are
    working memory.
    """
    participants, vertices, times = maps.shape
    firsts, starts, stops, masses = runs
    labellings, room = starts.shape
    width = scaled.shape[1]
    cut = threshold * np.sqrt(participants / (participants - 1 + threshold * threshold))
    for vertex in range(vertices):
        for participant in range(participants):
            for time in range(times):
                scaled[participant, time] = maps[participant, vertex, time] * scales[vertex, time]
        for labelling in range(labellings):
            row = labelling % TILE_ROWS
            if row == 0:
                origin = np.int64(0)
                multiply_strip(signs, scaled, labelling, origin, participants, sums, origin)
            count = np.int64(firsts[labelling, vertex])
            if count + times > room:
                return False
            last, start, mass = -2, 0, 0.0
            for word in range(0, width, _WORD):
                above = np.uint64(0)
                for bit in range(0, min(_WORD, width - word), LANES):
                    above |= bits_above(load(sums, row * width + word + bit), cut) << np.uint64(bit)
                while above:
                    time = word + lowest_bit(above)
                    above &= above - np.uint64(1)
                    total = sums[row, time]
                    scatter = participants - total * total
                    if scatter <= _NO_VARIANCE * participants:
                        continue
                    is_new = time != last + 1
                    count += is_new
                    start = time if is_new else start
                    mass = mass * (not is_new) + total * np.sqrt((participants - 1) / scatter)
                    run = np.uint64(count - 1)
                    starts[labelling, run] = start
                    stops[labelling, run] = time + 1
                    masses[labelling, run] = mass
                    last = time
            firsts[labelling, vertex + 1] = count
    return True


@kernel
def join_runs(
    runs: Runs, labelling: int, edge_starts: np.ndarray, earlier: np.ndarray, roots: np.ndarray
) -> float:
    """The largest cluster mass. Each run gets its cluster's first run in `roots`, and that first
    run gets the cluster's mass.

    `earlier[edge_starts[v] : edge_starts[v + 1]]` are the neighbours of v with lower numbers.
    """
    firsts, starts = runs.firsts[labelling], runs.starts[labelling]
    stops, masses = runs.stops[labelling], runs.masses[labelling]
    count = firsts[len(firsts) - 1]
    for run in range(count):
        roots[run] = run
    for vertex in range(len(firsts) - 1):
        first, end = np.uint64(firsts[vertex]), np.uint64(firsts[vertex + 1])
        if first == end:
            continue
        for edge in range(edge_starts[vertex], edge_starts[vertex + 1]):
            neighbour = earlier[edge]
            own, other = first, np.uint64(firsts[neighbour])
            other_end = np.uint64(firsts[neighbour + 1])
            while (own < end) & (other < other_end):
                if max(starts[own], starts[other]) < min(stops[own], stops[other]):
                    one, two = roots[own], roots[other]
                    while one != two:  # climb from the later of the two, and hang it on the other
                        if one < two:
                            one, two = two, one
                        parent = roots[one]
                        roots[one] = min(parent, two)
                        one = two if parent == one else parent
                own_ends_first = stops[own] < stops[other]
                own += np.uint64(own_ends_first)
                other += np.uint64(not own_ends_first)
    largest = 0.0
    for run in range(count):
        root = roots[run] = roots[roots[run]]
        if root != run:
            masses[root] += masses[run]
        largest = max(largest, masses[root])
    return largest
