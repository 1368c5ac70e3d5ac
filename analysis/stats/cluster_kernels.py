"""The cluster test's inner loops.

A run is a stretch of consecutive times above threshold at one vertex. A cluster is a set of runs
that overlap in time at neighbouring vertices.
"""

from typing import NamedTuple

import numpy as np

from syntrace.analysis.stats.simd import (
    SHORT_LANES,
    add,
    aligned_zeros,
    bits_below,
    kernel,
    load,
    lowest_bit,
    padded,
    repeat,
    store,
    subkernel,
    subtract,
)

_WORD = 4 * SHORT_LANES  # times screened at once
_GROUP = 4  # participants whose signed sums are tabled together
_PATTERNS = 2**_GROUP
_INT16_LIMIT = 32_000
_ONE = np.uint64(1)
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


class Flips(NamedTuple):
    """Several labellings, and working memory for one vertex."""

    signs: np.ndarray  # (labellings, participants)
    rows: np.ndarray  # (labellings, groups): which of each group's sums the labelling takes
    scaled: np.ndarray  # (participants, padded times), with a sum of squares of 1 at each time
    coarse: np.ndarray  # the same in int16, padded to whole groups
    table: np.ndarray  # (groups * patterns, padded times): every signed sum of each group
    hits: np.ndarray  # (words, 3): a labelling, a word's first time, and a bit per time that passed
    owners: np.ndarray  # (points,): the labelling of each point that passed the screen
    moments: np.ndarray  # its time
    values: np.ndarray  # its t, or NaN if it fails in full precision
    counts: np.ndarray  # (labellings,): their runs so far


def prepare_flips(signs: np.ndarray, times: int) -> Flips:
    labellings, participants = signs.shape
    slots, width = padded(participants, _GROUP), padded(times, _WORD)
    flipped = np.pad(signs < 0, ((0, 0), (0, slots - participants)))
    patterns = (flipped.reshape(labellings, -1, _GROUP) << np.arange(_GROUP)).sum(axis=2)
    return Flips(
        signs=signs.astype(np.float64),
        rows=patterns + _PATTERNS * np.arange(slots // _GROUP),
        scaled=np.full((participants, width), np.nan),
        coarse=aligned_zeros(slots, width, dtype=np.int16),
        table=aligned_zeros(slots // _GROUP * _PATTERNS, width, dtype=np.int16),
        hits=np.empty((labellings * width // _WORD, 3), np.int64),
        owners=np.empty(labellings * width, np.uint32),
        moments=np.empty(labellings * width, np.uint32),
        values=np.empty(labellings * width),
        counts=np.empty(labellings, np.int64),
    )


@kernel
def find_runs(
    maps: np.ndarray, scales: np.ndarray, threshold: float, flips: Flips, runs: Runs
) -> bool:
    """Fill `runs` for each labelling; false if they need more room.

    Flips leave a point's sum of squares alone. `scales` make it 1, and t then rises with the
    signed sum alone. Sums in int16, with a margin for their worst error, rule out most points;
    the others are summed again in full precision.
    """
    participants, vertices, times = maps.shape
    firsts, starts, stops, masses = runs
    signs, scaled, coarse, counts = flips.signs, flips.scaled, flips.coarse, flips.counts
    owners, moments, values = flips.owners, flips.moments, flips.values
    cut = threshold * np.sqrt(participants / (participants - 1 + threshold * threshold))
    unit = _INT16_LIMIT / np.sqrt(participants)  # no signed sum exceeds that root
    coarse_cut = np.int16(max(cut * unit - participants - 1, -_INT16_LIMIT))
    for labelling in range(len(signs)):
        counts[labelling] = 0
    for vertex in range(vertices):
        for participant in range(participants):
            for time in range(times):
                value = maps[participant, vertex, time] * scales[vertex, time]
                scaled[participant, time] = value
                coarse[participant, time] = np.int32(value * unit if value == value else 0.0)
        _tabulate(coarse, flips.table)
        # Each stage has a loop of its own, so that a mispredicted branch stalls no arithmetic.
        found = _screen(flips, coarse_cut)
        for point in range(found):
            owner, moment, total = owners[point], moments[point], 0.0
            for participant in range(participants):
                total += signs[owner, participant] * scaled[participant, moment]
            scatter = participants - total * total
            passes = (total > cut) & (scatter > _NO_VARIANCE * participants)
            t = total * np.sqrt((participants - 1) / scatter)
            values[point] = t if passes else np.nan

        last_owner, last, start, mass = np.int64(-1), np.int64(0), np.int64(0), 0.0
        for point in range(found):
            if np.isnan(values[point]):
                continue
            owner, now = owners[point], np.int64(moments[point])
            is_new = (now != last + 1) | (owner != last_owner)
            counts[owner] += is_new
            if counts[owner] > starts.shape[1]:
                return False
            start = now if is_new else start
            mass = mass * (not is_new) + values[point]
            run = np.uint64(counts[owner] - 1)
            starts[owner, run] = start
            stops[owner, run] = now + 1
            masses[owner, run] = mass
            last_owner, last = np.int64(owner), now
        for labelling in range(len(signs)):
            firsts[labelling, vertex + 1] = counts[labelling]
    return True


@subkernel
def _screen(flips: Flips, coarse_cut: np.int16) -> np.int64:
    """List the points whose coarse sum passes, by labelling and then by time; gives their count."""
    rows, table, hits, owners, moments = (
        flips.rows,
        flips.table,
        flips.hits,
        flips.owners,
        flips.moments,
    )
    width, cut, words = table.shape[1], repeat(coarse_cut), np.uint64(0)
    for labelling in range(len(rows)):
        for word in range(0, width, _WORD):
            first = second = third = fourth = repeat(np.int16(0))
            for group in range(rows.shape[1]):
                at = rows[labelling, group] * width + word
                first = add(first, load(table, at))
                second = add(second, load(table, at + SHORT_LANES))
                third = add(third, load(table, at + 2 * SHORT_LANES))
                fourth = add(fourth, load(table, at + 3 * SHORT_LANES))
            bits = (
                bits_below(cut, first)
                | bits_below(cut, second) << SHORT_LANES
                | bits_below(cut, third) << 2 * SHORT_LANES
                | bits_below(cut, fourth) << 3 * SHORT_LANES
            )
            hits[words, 0], hits[words, 1], hits[words, 2] = labelling, word, bits
            words += np.uint64(bits != 0)
    found = np.uint64(0)
    for hit in range(words):
        labelling, word, bits = hits[hit, 0], hits[hit, 1], hits[hit, 2]
        while bits:
            owners[found], moments[found] = labelling, word + lowest_bit(bits)
            found += _ONE
            bits = np.int64(np.uint64(bits) & np.uint64(bits) - _ONE)
    return np.int64(found)


@subkernel
def _tabulate(coarse: np.ndarray, table: np.ndarray) -> None:
    """Bit k of a row's pattern negates the group's participant k."""
    width = coarse.shape[1]
    for group in range(len(coarse) // _GROUP):
        for time in range(0, width, SHORT_LANES):
            source, at = group * _GROUP * width + time, group * _PATTERNS * width + time
            total = repeat(np.int16(0))
            for member in range(_GROUP):
                total = add(total, load(coarse, source + member * width))
            store(table, at, total)
            for member in range(_GROUP):
                values = load(coarse, source + member * width)
                known = width << member
                for row in range(at, at + known, width):
                    store(table, row + known, subtract(subtract(load(table, row), values), values))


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
