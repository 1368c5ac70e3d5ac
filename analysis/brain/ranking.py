"""Exact ranks of a few thousand values, in about the time it takes to read them five times.

Values become 31-bit keys, and keys are dealt into ordered buckets. A value's rank is then the
start of its bucket plus the smaller keys in it, which one vector comparison counts without a
branch. Only values that share a key, or crowd a bucket, are sorted.
"""

from typing import NamedTuple

import numpy as np

from syntrace.analysis.brain.simd import LANES, count_below, subkernel

_KEY_BITS = 31
_BEYOND_KEYS = 2**_KEY_BITS - 1
# Counting within a bucket is quadratic, and from about this size slower than sorting.
_CROWDED = 256


class RankingSpace(NamedTuple):
    """Working memory for `rank`."""

    shift: int  # a key without this many low bits is its bucket
    keys: np.ndarray
    places: np.ndarray  # of each value within its bucket
    starts: np.ndarray  # of each bucket in `dealt`
    dealt: np.ndarray  # the keys, bucket by bucket
    below: np.ndarray  # for each value, how many are known to be smaller
    sharers: np.ndarray  # how many values have each count in `below`
    order: np.ndarray
    spare: np.ndarray


def ranking_space(count: int) -> RankingSpace:
    bucket_bits = count.bit_length()
    places, below, sharers, order, spare = np.zeros((5, count), np.uint32)
    return RankingSpace(
        shift=_KEY_BITS - bucket_bits,
        keys=np.zeros(count, np.int32),
        places=places,
        starts=np.zeros(2**bucket_bits + 1, np.uint32),
        dealt=np.full(count + LANES, _BEYOND_KEYS, np.int32),
        below=below,
        sharers=sharers,
        order=order,
        spare=spare,
    )


@subkernel
def rank(
    values: np.ndarray, low: float, high: float, space: RankingSpace, ranks: np.ndarray
) -> None:
    """Twice each value's mean rank, centred on zero: whole numbers, so that sums are exact.

    The values lie between `low` and `high`, which differ.
    """
    shift, keys, places, starts, dealt, below = space[:6]
    count = len(values)
    scale = (_BEYOND_KEYS - 2) / (high - low)
    for i in range(count):
        keys[i] = np.int32((values[i] - low) * scale)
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
        key = keys[i]
        dealt[np.uint32(starts[np.uint32(key >> shift)] + places[i])] = key

    for i in range(count):
        key = keys[i]
        own = np.uint32(key >> shift)
        start, stop = np.int64(starts[own]), np.int64(starts[np.uint32(own + 1)])
        # Keys past the end of the bucket are larger, so reading them does no harm.
        smaller = start + count_below(dealt, start, key)
        if stop - start > LANES:
            if stop - start > _CROWDED:
                smaller = start
            else:
                for position in range(start + LANES, stop, LANES):
                    smaller += count_below(dealt, position, key)
        below[i] = smaller

    total = 0
    for i in range(count):
        ranks[i] = np.int32(2 * below[i] + 1 - count)
        total += below[i]
    # Values that were not told apart all got the lowest of their ranks, which shows in the sum.
    if total != count * (count - 1) // 2:
        _settle(values, space, ranks)


@subkernel
def _settle(values: np.ndarray, space: RankingSpace, ranks: np.ndarray) -> None:
    """Correct the ranks of the values that their keys did not tell apart."""
    below, sharers, order = space.below, space.sharers, space.order
    count = len(values)
    for i in range(count):
        sharers[i] = 0
    for i in range(count):
        sharers[below[i]] += 1
    unsettled = 0
    for i in range(count):
        order[unsettled] = i
        unsettled += sharers[below[i]] > 1
    order = _merge_sort(values, order, space.spare, unsettled)

    first = group = 0
    while first < unsettled:
        if below[order[first]] != below[order[group]]:
            group = first
        stop = first + 1
        while stop < unsettled and values[order[stop]] == values[order[first]]:
            stop += 1
        smaller = below[order[first]] + first - group
        for tied in range(first, stop):
            ranks[order[tied]] = 2 * smaller + stop - first - count
        first = stop


@subkernel
def _merge_sort(values: np.ndarray, order: np.ndarray, spare: np.ndarray, count: int) -> np.ndarray:
    """`order[:count]` by rising value, in either array. numba's sorts take seconds to compile."""
    width = 1
    while width < count:
        for start in range(0, count, 2 * width):
            middle, stop = min(start + width, count), min(start + 2 * width, count)
            left, right = start, middle
            for place in range(start, stop):
                if right == stop or (left < middle and values[order[left]] <= values[order[right]]):
                    spare[place] = order[left]
                    left += 1
                else:
                    spare[place] = order[right]
                    right += 1
        order, spare = spare, order
        width *= 2
    return order
