"""The searchlight's inner loop: one patch's ranked correlations, window after window.

Overlapping windows share each sample's cross-products between items. Samples are taken in blocks
as long as a window, so that a window is the tail of one block plus the head of the next, and no
sample is ever subtracted. Each item's level is measured from its mean at the head's first sample,
which lies in the window. So an offset, a drift or an artefact elsewhere costs no precision.
"""

from typing import NamedTuple

import numpy as np

from syntrace.analysis.stats.ranking import RankingSpace, rank
from syntrace.analysis.stats.simd import (
    LANES,
    TILE_ROWS,
    add,
    aligned_zeros,
    greater,
    kernel,
    lane,
    lane_sum,
    lesser,
    load,
    load_one,
    multiply,
    multiply_add,
    multiply_strip,
    padded,
    repeat,
    store,
    subkernel,
    subtract,
)

# Correlations this near to 1 or -1 differ from it only by rounding, and must tie.
_PERFECT = 1 - 1e-14


class WindowSpace(NamedTuple):
    """Working memory. Cross-products are packed: each row starts at its diagonal's vector."""

    gathered: np.ndarray  # (vertices, items): the patch at one sample
    whitened: np.ndarray
    origins: np.ndarray  # (window, items): each sample's first vertex
    means: np.ndarray  # (window, items): each sample's mean, measured from its origin
    levels: np.ndarray  # (window, items): each mean less slot 0's, times the root of the size
    # (window + 1, packed). Up to the current slot, each sample's own cross-products; after it,
    # the last block's sums from there to its end; then zeros.
    tails: np.ndarray
    head: np.ndarray  # (packed,): the sum from the start of the current block
    centres: np.ndarray  # (items,): the window's summed levels, over the root of its length
    scales: np.ndarray  # (items,): one over each pattern's length, then a vector of NaN
    distances: np.ndarray  # (pairs,): minus the correlation
    ranks: np.ndarray  # (pairs,), padded with zeros like the models


def window_space(items: int, largest_patch: int, window: int) -> WindowSpace:
    width, pairs = padded(items), items * (items - 1) // 2
    packed = width * (width + LANES) // 2
    return WindowSpace(
        gathered=aligned_zeros(padded(largest_patch), width),
        whitened=aligned_zeros(padded(largest_patch), width),
        origins=aligned_zeros(window, width),
        means=aligned_zeros(window, width),
        levels=aligned_zeros(window, width),
        tails=aligned_zeros(window + 1, packed),
        head=aligned_zeros(packed),
        centres=aligned_zeros(width),
        scales=np.full(items + LANES, np.nan)[:items],
        distances=aligned_zeros(pairs),
        ranks=aligned_zeros(padded(pairs, 2 * LANES)),
    )


@kernel
def slide(
    signals: np.ndarray,
    patch: np.ndarray,
    whitener: np.ndarray,
    start: int,
    stop: int,
    models: np.ndarray,
    space: WindowSpace,
    ranking: RankingSpace,
    rows: np.ndarray,
    sums: np.ndarray,
    kept: np.ndarray,
) -> None:
    """Fill `sums` for the windows that end at samples `start` to `stop`, after earlier ones.

    signals: (vertices, samples, padded items). whitener: empty for none. models: (models, padded
    pairs), ranked. rows: (windows,), each one's row in the next two, or -1 to skip it. sums: (rows,
    models + 1), the products of the data's ranks with each model and with themselves; the row of a
    window without ranks is left as it is. kept: float32 (rows, pairs), which gets the ranks
    themselves; empty if they are not wanted.
    """
    window = len(space.levels)
    for sample in range(start, stop):
        slot = sample % window
        values = _centred_sample(signals, patch, whitener, sample, slot, space)
        if slot == 0 and sample:
            _close_block(len(patch), space)
        _extend_head(values, len(patch), slot, space)
        if sample < window - 1 or rows[sample - window + 1] < 0:
            continue
        low, high = _correlate(slot, space)
        if low < high:
            own = rows[sample - window + 1]
            sums[own, len(models)] = rank(space.distances, low, high, ranking, space.ranks)
            for pair in range(kept.shape[1]):
                kept[own, pair] = space.ranks[pair]
            for model in range(len(models)):
                even = odd = repeat(0.0)
                for pair in range(0, models.shape[1], 2 * LANES):
                    at = model * models.shape[1] + pair
                    even = multiply_add(load(models, at), load(space.ranks, pair), even)
                    odd = multiply_add(
                        load(models, at + LANES), load(space.ranks, pair + LANES), odd
                    )
                sums[own, model] = lane_sum(add(even, odd))


@subkernel
def _centred_sample(
    signals: np.ndarray,
    patch: np.ndarray,
    whitener: np.ndarray,
    sample: int,
    slot: int,
    space: WindowSpace,
) -> np.ndarray:
    """The patch at one sample, whitened, less each item's mean; keeps the means and levels."""
    size, width = len(patch), signals.shape[2]
    values = space.gathered
    for vertex in range(size):
        source = (patch[vertex] * signals.shape[1] + sample) * width
        for item in range(0, width, LANES):
            store(values, vertex * width + item, load(signals, source + item))
    if len(whitener):
        for row in range(0, size, TILE_ROWS):
            multiply_strip(whitener, values, row, np.int64(0), size, space.whitened, row * width)
        values = space.whitened

    # Measured from its first vertex, a flat pattern is exactly zero.
    for item in range(0, width, LANES):
        origin, total = load(values, item), repeat(0.0)
        for vertex in range(size):
            total = add(total, subtract(load(values, vertex * width + item), origin))
        mean = multiply(total, repeat(1 / size))
        for vertex in range(size):
            at = vertex * width + item
            store(values, at, subtract(subtract(load(values, at), origin), mean))
        store(space.origins, slot * width + item, origin)
        store(space.means, slot * width + item, mean)
    _measure_level(size, slot, space)
    return values


@subkernel
def _measure_level(size: int, slot: int, space: WindowSpace) -> None:
    origins, means, width = space.origins, space.means, space.levels.shape[1]
    weight = repeat(np.sqrt(size))
    for item in range(0, width, LANES):
        at = slot * width + item
        coarse = subtract(load(origins, at), load(origins, item))
        fine = subtract(load(means, at), load(means, item))
        store(space.levels, at, multiply(add(coarse, fine), weight))


@subkernel
def _close_block(size: int, space: WindowSpace) -> None:
    """Sum the last block's cross-products from each slot to its end, at the new block's level."""
    tails, levels = space.tails, space.levels
    window, width = levels.shape
    packed = tails.shape[1]
    for slot in range(window - 1, 0, -1):
        _measure_level(size, slot, space)
        at = slot * packed
        for row in range(width):
            level = repeat(levels[slot, row])
            for column in range(slot * width + row - row % LANES, (slot + 1) * width, LANES):
                own = multiply_add(level, load(levels, column), load(tails, at))
                store(tails, at, add(own, load(tails, at + packed)))
                at += LANES


@subkernel
def _extend_head(values: np.ndarray, size: int, slot: int, space: WindowSpace) -> None:
    """Keep a centred sample's cross-products, and add them to the head with its level's."""
    tails, head, levels = space.tails, space.head, space.levels
    width, own, at = levels.shape[1], slot * tails.shape[1], 0
    for row in range(width):
        first = row - row % LANES
        if row % TILE_ROWS == 0:
            multiply_strip(values, values, row, first, size, tails, own + at)
        level = repeat(levels[slot, row])
        for column in range(slot * width + first, (slot + 1) * width, LANES):
            products = multiply_add(level, load(levels, column), load(tails, own + at))
            store(head, at, add(products, load(head, at)) if slot else products)
            at += LANES


@subkernel
def _correlate(slot: int, space: WindowSpace) -> tuple[float, float]:
    """Fill the distances of the window that ends at this slot, and give their range.

    The range is empty if some pattern is flat.
    """
    head, tails, levels, centres = space.head, space.tails, space.levels, space.centres
    scales, distances = space.scales, space.distances
    window, width = levels.shape
    items, tail = len(scales), (slot + 1) * tails.shape[1]
    for item in range(0, width, LANES):
        total = repeat(0.0)
        for sample in range(window):
            total = add(total, load(levels, sample * width + item))
        store(centres, item, multiply(total, repeat(1 / np.sqrt(window))))

    diagonal = 0
    for item in range(items):
        # Rounded just as the products below, so that identical items correlate perfectly.
        own = repeat(load_one(head, diagonal) + load_one(tails, tail + diagonal))
        squares = lane(multiply_add(repeat(-centres[item]), repeat(centres[item]), own), 0)
        if not 0 < squares < np.inf:
            return 0.0, 0.0
        scales[item] = 1 / np.sqrt(squares)
        diagonal += width + 1 - (item + 1) // LANES * LANES

    # A row's last vector overruns it with NaN, which the next row overwrites.
    lows, highs = repeat(np.inf), repeat(-np.inf)
    diagonal = pair = 0
    for item in range(items - 1):
        centre, scale = repeat(-centres[item]), repeat(-scales[item])
        for step in range(0, items - 1 - item, LANES):
            at, other = diagonal + 1 + step, item + 1 + step
            products = add(load(head, at), load(tails, tail + at))
            products = multiply_add(centre, load(centres, other), products)
            some = multiply(products, multiply(scale, load(scales, other)))
            store(distances, pair + step, some)
            lows, highs = lesser(some, lows), greater(some, highs)
        pair += items - 1 - item
        diagonal += width + 1 - (item + 1) // LANES * LANES

    low, high = np.inf, -np.inf
    for index in range(LANES):
        low, high = min(low, lane(lows, index)), max(high, lane(highs, index))
    if low < -_PERFECT or high > _PERFECT:
        for at in range(0, len(distances), LANES):
            some = lesser(load(distances, at), repeat(_PERFECT))
            store(distances, at, greater(some, repeat(-_PERFECT)))
    return max(low, -_PERFECT), min(high, _PERFECT)
