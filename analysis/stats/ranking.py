"""Exact ranks of a few thousand values, several times faster than sorting them.

Values become whole-number keys, whose high bits deal them into ordered buckets. That nearly sorts
them, so a key's rank follows from comparing it with its few neighbours, sixteen keys at a time.
Only values that share a key, or crowd a bucket, are sorted.
"""

from typing import NamedTuple

import numpy as np

from syntrace.analysis.stats.simd import (
    SHORT_LANES,
    add,
    aligned_zeros,
    bits_below,
    load,
    masked,
    padded,
    repeat,
    store,
    subkernel,
    subtract,
    tally_below,
)

_KEY_BITS, _MOST_LOW_BITS = 30, 20
# Counting within a bucket is quadratic, and from about this size slower than sorting.
_CROWDED = 256
_MARGIN = _CROWDED + 2 * SHORT_LANES  # how far a comparison may reach past the keys
_STRIDE = 6  # neighbours compared between two looks at whether the buckets have ended
_PROBES = 32  # medians of three values, from which the bulk is judged
_NARROWEST = 1e-200  # keeps the scale of an empty range finite


class RankingSpace(NamedTuple):
    """Working memory for `rank`."""

    low_bits: int  # of a key; the others are its bucket
    keys: np.ndarray
    places: np.ndarray  # of each value among the dealt keys
    starts: np.ndarray  # of each bucket there
    dealt: np.ndarray  # the keys bucket by bucket, between margins of lower and higher ones
    below: np.ndarray  # for each dealt key, how many are known to be smaller
    sharers: np.ndarray  # how many values have each count in `below`
    order: np.ndarray
    spare: np.ndarray


def ranking_space(count: int) -> RankingSpace:
    keys, places, sharers, order, spare = np.zeros((5, count), np.uint32)
    low_bits = min(_KEY_BITS - count.bit_length(), _MOST_LOW_BITS)
    dealt = aligned_zeros(count + 2 * _MARGIN, dtype=np.int32)
    dealt[:_MARGIN], dealt[-_MARGIN:] = -1, (count + np.arange(_MARGIN)) << low_bits
    below = aligned_zeros(padded(count, SHORT_LANES), dtype=np.int32)
    starts = np.zeros(count + 1, np.uint32)
    return RankingSpace(low_bits, keys, places, starts, dealt, below, sharers, order, spare)


@subkernel
def rank(
    values: np.ndarray, low: float, high: float, space: RankingSpace, ranks: np.ndarray
) -> float:
    """Fill `ranks` with twice each value's mean rank, centred on zero; gives their sum of squares.

    Being whole numbers, they have exact sums. `low` and `high` bound the values, and differ.
    """
    keys, places, starts, dealt = space.keys, space.places, space.starts, space.dealt
    below, count, shift = space.below, len(values), np.uint32(space.low_bits)
    _make_keys(values, low, high, count << space.low_bits, keys)
    for bucket in range(len(starts)):
        starts[bucket] = 0
    for i in range(count):
        own = np.uint32(keys[i] >> shift)
        place = starts[own]
        places[i] = place
        starts[own] = place + 1
    total = 0
    for bucket in range(len(starts)):
        size = starts[bucket]
        starts[bucket] = total
        total += size
    for i in range(count):
        places[i] += starts[np.uint32(keys[i] >> shift)]
    for i in range(count):
        dealt[np.uint64(places[i]) + np.uint64(_MARGIN)] = keys[i]
    _count_smaller(space)
    for i in range(count):
        keys[i] = below[places[i]]
    counted = np.int64(0)
    for i in range(count):
        smaller = np.int32(keys[i])
        ranks[i] = 2.0 * smaller + (1.0 - count)
        counted += smaller

    squares = (count - 1.0) * count * (count + 1.0) / 3
    # Values that were not told apart all got the lowest of their ranks, which shows in the sum.
    if counted != count * (count - 1) // 2:
        squares -= _settle(values, space, ranks)
    return squares


@subkernel
def _count_smaller(space: RankingSpace) -> None:
    """Fill `below`. In a crowded bucket, every key counts only the earlier buckets."""
    dealt, below, starts = space.dealt, space.below, space.starts
    span, crowded = 1 << space.low_bits, False
    for lane in range(SHORT_LANES):
        below[lane] = lane
    lanes = load(below, 0)
    for place in range(0, len(below), SHORT_LANES):
        at, reach = place + _MARGIN, 0
        own = load(dealt, at)
        floor = masked(own, repeat(np.int32(-span)))
        under, over = subtract(floor, repeat(np.int32(1))), add(floor, repeat(np.int32(span)))
        earlier = later = repeat(np.int32(0))
        while True:
            for step in range(1, _STRIDE + 1):
                earlier = tally_below(load(dealt, at - reach - step), own, earlier)
                later = tally_below(load(dealt, at + reach + step), own, later)
            reach += _STRIDE
            behind, ahead = load(dealt, at - reach - 1), load(dealt, at + reach + 1)
            if not bits_below(under, behind) | bits_below(ahead, over):
                break
            if reach >= _CROWDED:
                crowded = True
                break
        # All that lie further back are smaller, and none that lie further on.
        further = add(lanes, repeat(np.int32(place - reach)))
        store(below, place, add(further, add(earlier, later)))
    if crowded:
        for bucket in range(len(starts) - 1):
            if starts[bucket + 1] - starts[bucket] > _CROWDED:
                for place in range(starts[bucket], starts[bucket + 1]):
                    below[place] = starts[bucket]


@subkernel
def _make_keys(values: np.ndarray, low: float, high: float, limit: int, keys: np.ndarray) -> None:
    """Keys below `limit` that never fall as the values rise.

    Half of their range goes to the bulk of the values, so that outliers do not crowd the buckets.
    """
    count, bulk_low, bulk_high = len(values), high, low
    third = count // 3
    for i in range(0, third, third // _PROBES + 1):
        one, two, three = values[i], values[i + third], values[count - 1 - i]
        median = max(min(one, two), min(max(one, two), three))
        bulk_low, bulk_high = min(bulk_low, median), max(bulk_high, median)
    margin = (bulk_high - bulk_low) / 4
    bulk_low, bulk_high = max(low, bulk_low - margin), min(high, bulk_high + margin)
    scale = (limit / 2 - 1) / max(high - low, _NARROWEST)
    bulk_scale = (limit / 2 - 1) / max(bulk_high - bulk_low, _NARROWEST)
    for i in range(count):
        value = values[i]
        within = value if value < bulk_high else bulk_high  # min and max would look out for NaN
        within = within if within > bulk_low else bulk_low
        keys[i] = np.int32((value - low) * scale + (within - bulk_low) * bulk_scale)


@subkernel
def _settle(values: np.ndarray, space: RankingSpace, ranks: np.ndarray) -> float:
    """Rank the values that their keys did not tell apart; gives the squares lost to ties."""
    below, sharers, order, groups = space.below, space.sharers, space.order, space.keys
    count, found, owners = len(values), 0, space.spare
    for i in range(count):
        sharers[i] = 0
        owners[space.places[i]] = i
    for place in range(count):
        start = np.uint32(below[place])
        earlier = sharers[start]
        sharers[start] = earlier + 1
        order[np.uint32(start + earlier)] = owners[place]
        if earlier == 1:
            groups[found] = start
            found += 1

    lost = 0.0
    for group in range(found):
        first = np.int64(groups[group])
        end = first + sharers[first]
        _merge_sort(values, order, space.spare, first, end)
        while first < end:
            stop = first + 1
            while stop < end and values[order[stop]] == values[order[first]]:
                stop += 1
            for place in range(first, stop):
                ranks[order[place]] = first + stop - count
            tied = float(stop - first)
            lost += (tied - 1) * tied * (tied + 1) / 3
            first = stop
    return lost


@subkernel
def _merge_sort(
    values: np.ndarray, order: np.ndarray, spare: np.ndarray, first: int, end: int
) -> None:
    """Put `order[first:end]` in order of value. numba's own sorts take seconds to compile."""
    width = 1
    while width < end - first:
        for place in range(first, end):
            spare[place] = order[place]
        for start in range(first, end, 2 * width):
            middle, stop = min(start + width, end), min(start + 2 * width, end)
            left, right = start, middle
            for place in range(start, stop):
                if right == stop or (left < middle and values[spare[left]] <= values[spare[right]]):
                    order[place] = spare[left]
                    left += 1
                else:
                    order[place] = spare[right]
                    right += 1
        width *= 2
