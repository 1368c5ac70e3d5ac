"""A continuous signal at another rate and in a band, computed a block at a time.

Each clean stretch is resampled and filtered by itself, with its mirror image beyond its ends. So
nothing outside it reaches it, and where the blocks fall changes nothing.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from syntrace.analysis.recordings.recording import Stretch
from syntrace.analysis.recordings.store import Fetch

_REACH, _BETA = 10, 5.0  # SciPy's resampling filter: new samples each side, and Kaiser's beta
_PHASES = 1024  # a new sample lies on such a fraction of an old one
_MOST_VALUES = 2**22  # read from the file at once
_BLOCK = 4096
_SLACK = 1e-6


class Stream:
    """Its sample k lies at the file's sample `zero + k * step`; k may be negative."""

    def __init__(
        self,
        fetch: Fetch,
        rows: int,
        clean: Sequence[Stretch],
        zero: float,
        step: float,
        taps: np.ndarray | None,
    ) -> None:
        """`clean` is in the file's samples, rising. `taps` are a filter's at the new rate."""
        self._fetch, self._rows, self._zero, self._step, self._taps = fetch, rows, zero, step, taps
        pairs = [(own, on_grid(own, zero, step)) for own in clean]
        self._clean = [own for own, (first, stop) in pairs if first < stop]
        self.spans = [(first, stop) for _, (first, stop) in pairs if first < stop]
        self._last: tuple[int, Fetch] | None = None

    def read(self, first: int, stop: int) -> np.ndarray:
        """(rows, samples), with zeros outside the clean stretches."""
        data = np.zeros((self._rows, stop - first))
        for number in range(
            bisect_right(self.spans, first, key=lambda span: span[1]), len(self.spans)
        ):
            low, high = max(self.spans[number][0], first), min(self.spans[number][1], stop)
            if low >= high:
                break
            data[:, low - first : high - first] = self._stretch(number)(low, high)
        return data

    def _stretch(self, number: int) -> Fetch:
        if not self._last or self._last[0] != number:
            span, taps = self.spans[number], self._taps
            stored = mirrored(self._fetch, *self._clean[number])
            fetch = resampled(stored, self._rows, self._zero, self._step)
            size = _BLOCK if taps is None else max(_BLOCK, len(taps))
            fetch = _in_blocks(fetch, span, size)
            if taps is not None:
                fetch = _in_blocks(_filtered(mirrored(fetch, *span), taps), span, size)
            self._last = number, fetch
        return self._last[1]


def on_grid(stretch: Stretch, zero: float, step: float) -> Stretch:
    """The new samples that lie within a stretch of the file's."""
    first, last = ((sample - zero) / step for sample in (stretch[0], stretch[1] - 1))
    return math.ceil(first - _SLACK), math.floor(last + _SLACK) + 1


def mirrored(fetch: Fetch, low: int, high: int) -> Fetch:
    """`fetch` is asked only for the samples from `low` to before `high`."""

    def anywhere(first: int, stop: int) -> np.ndarray:
        if low <= first and stop <= high:
            return fetch(first, stop)
        length = high - low
        folded = (np.arange(first, stop) - low) % (2 * length)
        places = low + np.minimum(folded, 2 * length - 1 - folded)
        least = int(places.min())
        return fetch(least, int(places.max()) + 1)[:, places - least]

    return anywhere


def resampled(fetch: Fetch, rows: int, zero: float, step: float) -> Fetch:
    """By a windowed sinc at each new sample's exact time, so no ratio of rates can drift."""
    if step == 1 and zero == round(zero):
        return lambda first, stop: fetch(round(zero) + first, round(zero) + stop)
    weights = _sinc_weights(step)
    width = weights.shape[1]
    size = max(16, int(_MOST_VALUES / max(rows, 2 * _REACH) / step))

    def some(first: int, stop: int) -> np.ndarray:
        fractions = np.rint((zero + step * np.arange(first, stop)) * _PHASES).astype(np.int64)
        whole, phases = np.divmod(fractions, _PHASES)
        start = int(whole[0]) - width // 2 + 1
        known = fetch(start, start + int(whole[-1] - whole[0]) + width)
        columns = (whole - whole[0])[:, None] + np.arange(width)
        parts = weights[phases].ravel(), columns.ravel(), width * np.arange(len(whole) + 1)
        return (sparse.csr_array(parts, shape=(len(whole), known.shape[1])) @ known.T).T

    return lambda first, stop: np.hstack(
        [some(at, min(at + size, stop)) for at in range(first, stop, size)]
    )


@lru_cache(maxsize=4)
def _sinc_weights(step: float) -> np.ndarray:
    """(phases, old samples). Each row sums to 1, so that an offset leaves no ripple."""
    scale = max(step, 1)
    reach = math.ceil(_REACH * scale)
    apart = (np.arange(1 - reach, reach + 1) - np.arange(_PHASES)[:, None] / _PHASES) / scale
    window = np.i0(_BETA * np.sqrt((1 - (apart / _REACH) ** 2).clip(0)))
    weights = np.where(np.abs(apart) < _REACH, np.sinc(apart) * window, 0)
    return weights / weights.sum(axis=1, keepdims=True)


def _filtered(fetch: Fetch, taps: np.ndarray) -> Fetch:
    from scipy.signal import fftconvolve

    reach = len(taps) // 2

    def filtered(first: int, stop: int) -> np.ndarray:
        with np.errstate(invalid="ignore"):  # a dead channel's NaN stays in its own row
            return fftconvolve(fetch(first - reach, stop + reach), taps[None], "valid", axes=1)

    return filtered


def _in_blocks(fetch: Fetch, span: Stretch, size: int) -> Fetch:
    """The last few are kept, since reading goes forward in overlapping pieces."""
    low, high = span
    kept: dict[int, np.ndarray] = {}

    def blockwise(first: int, stop: int) -> np.ndarray:
        parts = []
        for at in range(first - (first - low) % size, stop, size):
            if at not in kept:
                if len(kept) == 3:
                    del kept[next(iter(kept))]
                kept[at] = fetch(at, min(at + size, high))
            parts.append(kept[at][:, max(first - at, 0) : stop - at])
        return np.hstack(parts)

    return blockwise


def without(stretches: Sequence[Stretch], gone: Sequence[Stretch]) -> list[Stretch]:
    """What is left of rising stretches. One of no length in `gone` splits the one that it is in."""
    left, cuts, at = [], sorted(gone), 0
    for low, high in stretches:
        while at < len(cuts) and cuts[at][0] < high:
            first, stop = cuts[at]
            if first > low:
                left.append((low, first))
            low = max(low, stop)
            if stop > high:  # it may reach the next one too
                break
            at += 1
        if low < high:
            left.append((low, high))
    return left
