"""Exact ranks of a few thousand values, several times faster than sorting them.

Values become whole-number keys, whose high bits deal them into ordered buckets. A value's rank is
then the start of its bucket plus the smaller keys in it, which one vector comparison of their low
16 bits counts without a branch. Only values that share a key, or crowd a bucket, are sorted.
"""

from typing import NamedTuple

import numpy as np

from syntrace.analysis.brain.simd import (
    SHORT_LANES,
    aligned_zeros,
    bit_count,
    bits_below,
    load,
    repeat,
    subkernel,
)

_LOW_BITS = 16
_SIGN = 2 ** (_LOW_BITS - 1)  # flipped, so that the low bits keep their order as an int16
_MOST_BUCKETS = 2 ** (31 - _LOW_BITS)
# Counting within a bucket is quadratic, and from about this size slower than sorting.
_CROWDED = 512
_PROBES = 32  # medians of three values, from which the bulk is judged
_NARROWEST = 1e-200  # keeps the scale of an empty range finite


class RankingSpace(NamedTuple):
    """Working memory for `rank`."""

    keys: np.ndarray
    places: np.ndarray  # of each value within its bucket
    starts: np.ndarray  # of each bucket in `dealt`
    dealt: np.ndarray  # the keys' low bits, bucket by bucket
    below: np.ndarray  # for each value, how many are known to be smaller
    sharers: np.ndarray  # how many values have each count in `below`
    order: np.ndarray
    spare: np.ndarray


def ranking_space(count: int) -> RankingSpace:
    keys, places, below, sharers, order, spare = np.zeros((6, count), np.uint32)
    starts = np.zeros(min(count // 2 + 1, _MOST_BUCKETS) + 1, np.uint32)
    dealt = aligned_zeros(count, dtype=np.int16)
    return RankingSpace(keys, places, starts, dealt, below, sharers, order, spare)


@subkernel
def rank(
    values: np.ndarray, low: float, high: float, space: RankingSpace, ranks: np.ndarray
) -> float:
    """Fill `ranks` with twice each value's mean rank, centred on zero; gives their sum of squares.

    Being whole numbers, they have exact sums. `low` and `high` bound the values, and differ.
    """
    keys, places, starts, dealt = space.keys, space.places, space.starts, space.dealt
    below, count = space.below, len(values)
    _make_keys(values, low, high, (len(starts) - 1) << _LOW_BITS, keys)
    for bucket in range(len(starts)):
        starts[bucket] = 0
    for i in range(count):
        own = np.uint32(keys[i] >> _LOW_BITS)
        place = starts[own]
        places[i] = place
        starts[own] = place + 1
    total = 0
    for bucket in range(len(starts)):
        size = starts[bucket]
        starts[bucket] = total
        total += size
    for i in range(count):
        key = keys[i]
        places[i] += starts[np.uint32(key >> _LOW_BITS)]
    for i in range(count):
        dealt[places[i]] = keys[i] ^ _SIGN

    total = 0
    for i in range(count):
        own = np.uint32(keys[i] >> _LOW_BITS)
        key = repeat(np.int16(keys[i] ^ _SIGN))
        smaller = start = np.int64(starts[own])
        left = np.int64(starts[np.uint32(own + 1)]) - start
        if left > SHORT_LANES:
            if left > _CROWDED:
                left = np.int64(0)
            while left > SHORT_LANES:
                smaller += bit_count(bits_below(load(dealt, start), key))
                start += SHORT_LANES
                left -= SHORT_LANES
        smaller += bit_count(bits_below(load(dealt, start), key) & ((1 << left) - 1))
        below[i] = smaller
        total += smaller
    for i in range(count):
        ranks[i] = 2.0 * np.int32(below[i]) + (1.0 - count)

    squares = (count - 1.0) * count * (count + 1.0) / 3
    # Values that were not told apart all got the lowest of their ranks, which shows in the total.
    if total != count * (count - 1) // 2:
        squares -= _settle(values, space, ranks)
    return squares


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
        within = max(min(values[i], bulk_high), bulk_low) - bulk_low
        keys[i] = np.int32((values[i] - low) * scale + within * bulk_scale)


@subkernel
def _settle(values: np.ndarray, space: RankingSpace, ranks: np.ndarray) -> float:
    """Rank the values that their keys did not tell apart; gives the squares lost to ties."""
    below, sharers, order, groups = space.below, space.sharers, space.order, space.places
    count, found = len(values), 0
    for i in range(count):
        sharers[i] = 0
    for i in range(count):
        start = below[i]
        earlier = sharers[start]
        sharers[start] = earlier + 1
        order[np.uint32(start + earlier)] = i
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
