"""The searchlight's inner loop: one patch's ranked correlations, window after window.

A window's cross-products are those within each of its samples, which overlapping windows share,
plus those between the samples' means. Samples are taken in blocks as long as a window, so that a
window is the tail of one block plus the head of the next. Nothing large is ever subtracted:
an offset, a drift or an artefact in another window costs no precision.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from syntrace.analysis.brain.ranking import RankingSpace, rank
from syntrace.analysis.brain.simd import (
    LANES,
    TILE_ROWS,
    add,
    aligned_zeros,
    kernel,
    load,
    multiply_strip,
    padded,
    store,
    subkernel,
    subtract,
    zeros,
)

# Correlations this near to 1 or -1 differ from it only by rounding, and must tie.
_PERFECT = 1 - 1e-14


class WindowSpace(NamedTuple):
    """Working memory. Cross-products are upper triangles, packed as strips of four rows."""

    gathered: np.ndarray  # (vertices, items): the patch at one sample
    whitened: np.ndarray
    origins: np.ndarray  # (window, items): each sample's first vertex
    means: np.ndarray  # (window, items): each sample's mean, measured from its origin
    between: np.ndarray  # (window, items): those means, centred over the window
    tails: np.ndarray  # (window, packed): sums from each sample to the end of its block
    head: np.ndarray  # (1, packed): the sum from the start of the current block
    strip: np.ndarray  # (4, items)
    scales: np.ndarray  # (items,): one over each pattern's length
    distances: np.ndarray  # (pairs,): minus the correlation
    ranks: np.ndarray  # (pairs,)


def window_space(items: int, largest_patch: int, window: int) -> WindowSpace:
    width, pairs = padded(items), items * (items - 1) // 2
    packed = width * (width + LANES) // 2
    return WindowSpace(
        gathered=aligned_zeros(padded(largest_patch), width),
        whitened=aligned_zeros(padded(largest_patch), width),
        origins=aligned_zeros(window, width),
        means=aligned_zeros(window, width),
        between=aligned_zeros(window, width),
        tails=aligned_zeros(window, packed),
        head=aligned_zeros(1, packed),
        strip=aligned_zeros(TILE_ROWS, width),
        scales=aligned_zeros(items),
        distances=aligned_zeros(pairs),
        ranks=aligned_zeros(pairs),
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
    sums: np.ndarray,
) -> None:
    """Fill `sums` for the windows that end at samples `start` to `stop`, after earlier ones.

    signals: (vertices, samples, padded items). whitener: empty for none. models: (models, pairs),
    ranked. sums: (windows, models + 1), the products of the data's ranks with each model and with
    themselves; the row of a window without ranks is left as it is.
    """
    window = len(space.tails)
    for sample in range(start, stop):
        slot = sample % window
        _take_sample(signals, patch, whitener, sample, slot, space)
        if sample >= window - 1 and _correlate(len(patch), slot, space):
            low, high = _extremes(space.distances)
            if low < high:
                rank(space.distances, low, high, ranking, space.ranks)
                _products(models, space.ranks, sums[sample - window + 1])
        if slot == window - 1:
            _close_block(space.tails, space.head)


@subkernel
def _take_sample(
    signals: np.ndarray,
    patch: np.ndarray,
    whitener: np.ndarray,
    sample: int,
    slot: int,
    space: WindowSpace,
) -> None:
    """Whiten and centre the patch at one sample, and keep its means and cross-products."""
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
    means = space.means[slot]
    for item in range(0, width, LANES):
        origin, total = load(values, item), zeros()
        for vertex in range(size):
            total = add(total, subtract(load(values, vertex * width + item), origin))
        store(space.origins, slot * width + item, origin)
        store(means, item, total)
        for lane in range(item, item + LANES):
            means[lane] /= size
        mean = load(means, item)
        for at in range(item, size * width, width):
            store(values, at, subtract(subtract(load(values, at), origin), mean))

    at = slot * space.tails.shape[1]
    within = 0
    for row in range(0, width, TILE_ROWS):
        first = row - row % LANES
        multiply_strip(values, values, row, first, size, space.tails, at + within)
        end = within + TILE_ROWS * (width - first)
        for k in range(within, end, LANES):
            so_far = load(space.head, k) if slot else zeros()
            store(space.head, k, add(so_far, load(space.tails, at + k)))
        within = end


@subkernel
def _close_block(tails: np.ndarray, head: np.ndarray) -> None:
    """Turn the block's cross-products into sums from each sample to its end."""
    window, packed = tails.shape
    for slot in range(window - 2, 0, -1):
        for at in range(slot * packed, (slot + 1) * packed, LANES):
            store(tails, at, add(load(tails, at), load(tails, at + packed)))


@subkernel
def _correlate(size: int, slot: int, space: WindowSpace) -> bool:
    """The distances in the window that ends at this slot; false if some pattern is flat."""
    between, origins, means, strip = space.between, space.origins, space.means, space.strip
    window, width = between.shape
    scales, items = space.scales, len(space.scales)
    centre = strip[0]
    for item in range(width):
        centre[item] = 0.0
    for sample in range(window):
        for item in range(width):
            between[sample, item] = origins[sample, item] - origins[0, item] + means[sample, item]
            centre[item] += between[sample, item]
    weight, share = np.sqrt(size), 1 / window
    for sample in range(window):
        for item in range(width):
            between[sample, item] = (between[sample, item] - centre[item] * share) * weight

    # From the last row up, so that the lengths of all later items are already known.
    packed = space.tails.shape[1]
    within, pair = packed, len(space.distances)
    for row in range(width - TILE_ROWS, -1, -TILE_ROWS):
        first = row - row % LANES
        length = width - first
        within -= TILE_ROWS * length
        multiply_strip(between, between, row, first, window, strip, np.int64(0))
        for k in range(0, TILE_ROWS * length, LANES):
            total = add(load(strip, k), load(space.head, within + k))
            if slot < window - 1:
                total = add(total, load(space.tails, (slot + 1) * packed + within + k))
            store(strip, k, total)
        products = strip.reshape(-1)
        for item in range(min(row + TILE_ROWS, items) - 1, row - 1, -1):
            diagonal = (item - row) * length + item - first
            if not 0 < products[diagonal] < np.inf:
                return False
            scale = scales[item] = 1 / np.sqrt(products[diagonal])
            later = items - 1 - item
            pair -= later
            for k in range(later):
                r = products[np.uint64(diagonal + 1 + k)] * (
                    scale * scales[np.uint64(item + 1 + k)]
                )
                space.distances[np.uint64(pair + k)] = -max(min(r, _PERFECT), -_PERFECT)
    return True


@subkernel
def _extremes(values: np.ndarray) -> tuple[float, float]:
    low = high = values[0]
    for i in range(len(values)):
        low, high = min(low, values[i]), max(high, values[i])
    return low, high


@njit(fastmath=True, no_cfunc_wrapper=True, no_cpython_wrapper=True)
def _products(models: np.ndarray, ranks: np.ndarray, sums: np.ndarray) -> None:
    """Sums of whole numbers, so their order is free."""
    for model in range(len(models)):
        total = 0.0
        for pair in range(len(ranks)):
            total += models[model, pair] * ranks[pair]
        sums[model] = total
    total = 0.0
    for pair in range(len(ranks)):
        total += ranks[pair] * ranks[pair]
    sums[len(models)] = total
