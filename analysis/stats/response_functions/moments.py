"""The cross-products of lagged predictors and a signal, summed for each segment of a story.

They are all that a fit and its scores need, so memory does not grow with the recording. A model's
columns are each predictor's lags in turn: first the predictors of words, then the continuous ones.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from syntrace.analysis.core.progress import Progress

_VALUES_AT_ONCE = 2**22
_BLOCK = 1000  # samples that are multiplied at once, where no drift is removed


class Stretch(NamedTuple):
    segment: int
    start: int  # samples
    stop: int


@dataclass(frozen=True, eq=False)
class Track:
    """One unbroken part of a recording. Beyond its ends, every predictor is zero."""

    onsets: np.ndarray  # (words,) samples, rising
    values: np.ndarray  # (words, predictors of words): the sizes of their impulses
    continuous: np.ndarray  # (samples, continuous predictors)
    good: np.ndarray  # (samples,): those that count
    stretches: Sequence[Stretch]
    read: Callable[[int, int], np.ndarray]  # (signals, samples), from a start up to a stop


@dataclass(frozen=True, eq=False)
class Moments:
    """Each segment's are about its own means. Without a basis, signals are places."""

    lags: range  # samples
    counts: np.ndarray  # (segments,) of good samples
    xx: np.ndarray  # (segments, columns, columns)
    xy: np.ndarray  # (segments, columns, signals)
    yy: np.ndarray  # (segments, places)
    x: np.ndarray  # (segments, columns): the means, which are zero once drift is removed
    y: np.ndarray  # (segments, signals)
    basis: np.ndarray | None = None  # (places, signals): sources are mixtures of a few signals

    def columns(self, predictor: int) -> tuple[np.ndarray, np.ndarray]:
        """Its own, and all the rest."""
        own = np.arange(self.xx.shape[1]) // len(self.lags) == predictor
        return np.flatnonzero(own), np.flatnonzero(~own)

    def at(self, places: np.ndarray) -> "Moments":
        xy, y = (
            each[..., places] if self.basis is None else each @ self.basis[places].T
            for each in (self.xy, self.y)
        )
        return replace(self, xy=np.ascontiguousarray(xy), yy=self.yy[:, places], y=y, basis=None)

    def by_place(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """(places,): the sums of products of two (rows, signals)."""
        if self.basis is None:
            return np.asarray(np.einsum("rp,rp->p", one, other))
        return np.asarray(np.einsum("ps,ps->p", self.basis @ (one.T @ other), self.basis))

    def merged(self, groups: np.ndarray) -> "Moments":
        """`groups` is (segments,): the number from 0 of the larger one that each joins."""
        members = np.equal.outer(np.arange(groups.max() + 1), groups).astype(float)
        counts, shares = members @ self.counts, members * self.counts
        xx, xy, yy = (np.tensordot(members, each, 1) for each in (self.xx, self.xy, self.yy))
        x, y = (shares @ each / np.maximum(counts, 1)[:, None] for each in (self.x, self.y))
        for at, own in enumerate(shares[:, :, None] if self.x.any() else ()):
            apart, above = self.x - x[at], self.y - y[at]
            xx[at] += apart.T @ (own * apart)
            xy[at] += apart.T @ (own * above)
            yy[at] += self.by_place(above, own * above)
        return Moments(self.lags, counts, xx, xy, yy, x, y, self.basis)

    def rejoined(self) -> "Moments":
        """Of the segments that were `halved`."""
        return self.merged(np.arange(len(self.counts)) // 2)

    def pooled(self, without: Sequence[int] = ()) -> tuple[np.ndarray, np.ndarray]:
        """The xx and xy of all other segments together, under one intercept."""
        kept = np.ones(len(self.counts))
        kept[list(without)] = 0
        xx, xy = (
            (kept @ each.reshape(len(kept), -1)).reshape(each.shape[1:])
            for each in (self.xx, self.xy)
        )
        if self.x.any():
            counts = kept * self.counts
            x = self.x - counts @ self.x / counts.sum()
            xx += (x.T * counts) @ x
            xy += (x.T * counts) @ self.y
        return xx, xy


def moments_memory(segments: int, columns: int, signals: int) -> int:
    """In bytes, for segments, their halves and their folds, with the copies that fitting makes."""
    return 8 * columns * (4 * segments + 16) * (columns + signals) + 2**28


def halved(tracks: Sequence[Track], segments: int) -> list[Track]:
    """Segment s becomes 2s and 2s + 1, each with half of its good samples."""
    left = np.zeros(segments, int)  # to go into the first half
    for track in tracks:
        for segment, start, stop in track.stretches:
            left[segment] += track.good[start:stop].sum()
    left //= 2

    def halves(track: Track) -> Iterator[Stretch]:
        for segment, start, stop in track.stretches:
            so_far = np.cumsum(track.good[start:stop])
            middle = start + int(np.searchsorted(so_far, left[segment], "right"))
            left[segment] -= so_far[-1] if stop > start else 0
            yield Stretch(2 * segment, start, middle)
            yield Stretch(2 * segment + 1, middle, stop)

    return [replace(t, stretches=[s for s in halves(t) if s.stop > s.start]) for t in tracks]


def moments_of(
    tracks: Sequence[Track],
    lags: range,
    shape: tuple[int, int],
    drift: int | None,
    progress: Progress,
    basis: np.ndarray | None = None,
) -> Moments:
    """`shape` is (segments, places).

    In every block of about `drift` samples, a straight line is removed from the signal and from
    each column alike. That leaves kernels as they are, and slow predictors no drift to match.
    """
    segments, places = shape
    width = len(lags) * (tracks[0].values.shape[1] + tracks[0].continuous.shape[1])
    signals = places if basis is None else basis.shape[1]
    sizes = (), (width, width), (width, signals), (places,), (width,), (signals,)
    counts, xx, xy, yy, x, y = (np.zeros((segments, *size)) for size in sizes)
    sums = Moments(lags, counts, xx, xy, yy, x, y, basis)
    total, done = sum(s.stop - s.start for track in tracks for s in track.stretches), 0
    for track in tracks:
        for stretch in track.stretches:
            stop = done + stretch.stop - stretch.start
            _add_stretch(sums, track, stretch, drift, progress.part(done / total, stop / total))
            done = stop
    for at in np.flatnonzero(counts) if drift is None else ():
        x[at] /= counts[at]
        y[at] /= counts[at]
        xx[at] -= counts[at] * np.outer(x[at], x[at])
        xy[at] -= counts[at] * np.outer(x[at], y[at])
        yy[at] -= counts[at] * sums.by_place(y[at, None], y[at, None])
    return sums


def _add_stretch(
    sums: Moments, track: Track, stretch: Stretch, drift: int | None, progress: Progress
) -> None:
    at, lags, signals = stretch.segment, sums.lags, sums.y.shape[1]
    of_words, removed = len(lags) * track.values.shape[1], []
    xx = sums.xx[at]
    for start, signal in _blocks(track, stretch, drift or _BLOCK, signals, progress):
        good = track.good[start : start + signal.shape[1]]
        y = np.where(good, signal, 0).T.astype(float, order="C")
        if drift is None:
            slow = good[:, None].astype(float)
        else:
            slow = _line_basis(good)
            y[good] -= y[good.argmax()]  # so that a flat channel leaves exactly nothing
            y -= slow @ (slow.T @ y)
        lagged = _lagged(track.continuous, lags, start, len(y)) * good[:, None]
        beside = np.hstack([y, slow, lagged])
        products = np.vstack([_word_products(track, lags, start, beside), lagged.T @ beside])
        with_y, with_slow, with_lagged = np.split(products, [signals, signals + slow.shape[1]], 1)
        sums.xy[at] += with_y
        sums.yy[at] += sums.by_place(y, y)
        sums.counts[at] += good.sum()
        xx[:, of_words:] += with_lagged
        xx[of_words:, :of_words] += with_lagged[:of_words].T
        if drift is None:
            sums.x[at] += with_slow[:, 0]
            sums.y[at] += y.sum(axis=0)
        else:
            removed.append(with_slow)
    xx[:of_words, :of_words] += _word_gram(track, stretch, lags)
    if removed:
        lines = np.hstack(removed)
        xx -= lines @ lines.T


def _blocks(
    track: Track, stretch: Stretch, length: int, signals: int, progress: Progress
) -> Iterator[tuple[int, np.ndarray]]:
    """Those with a good sample: each one's start and its (signals, samples)."""
    count = max(1, round((stretch.stop - stretch.start) / length))
    edges = np.linspace(stretch.start, stretch.stop, count + 1).round().astype(int).tolist()
    at_once = max(1, _VALUES_AT_ONCE // (length * signals))
    for first, _ in progress.each(range(0, count, at_once)):
        some = edges[first : first + at_once + 1]
        if not track.good[some[0] : some[-1]].any():
            continue
        signal = track.read(some[0], some[-1])
        for start, stop in pairwise(some):
            if track.good[start:stop].any():
                yield start, signal[:, start - some[0] : stop - some[0]]


def _line_basis(good: np.ndarray) -> np.ndarray:
    """(samples, 2): an orthonormal level and slope over the good samples."""
    times = np.arange(len(good))
    basis = np.column_stack([good, (times - times[good].mean()) * good])
    return np.asarray(basis / np.maximum(np.linalg.norm(basis, axis=0), 1e-9))


def _lagged(values: np.ndarray, lags: range, start: int, count: int) -> np.ndarray:
    """(count, predictors * lags), from that sample on."""
    if not values.shape[1]:
        return np.empty((count, 0))
    needed = np.arange(start - lags[-1], start + count - lags[0])
    inside = (needed >= 0) & (needed < len(values))
    padded = values.take(needed, 0, mode="clip") * inside[:, None]
    return sliding_window_view(padded, len(lags), 0)[:, :, ::-1].reshape(count, -1)


def _reaching(track: Track, lags: range, start: int, stop: int) -> slice:
    """The words with a lag among those samples."""
    return slice(*np.searchsorted(track.onsets, [start - lags[-1], stop - lags[0]]))


def _word_products(track: Track, lags: range, start: int, signals: np.ndarray) -> np.ndarray:
    """(predictors * lags, columns), with (samples, columns) that begin at that sample."""
    words, (count, columns) = _reaching(track, lags, start, start + len(signals)), signals.shape
    padded, values = np.zeros((count + 2 * len(lags), columns)), track.values[words]
    padded[len(lags) : -len(lags)] = signals
    epochs = sliding_window_view(padded.ravel(), len(lags) * columns)[::columns]
    rows = track.onsets[words] - start + lags[0] + len(lags)
    products = np.zeros((values.shape[1], epochs.shape[1]))
    step = max(1, _VALUES_AT_ONCE // epochs.shape[1])
    for first in range(0, len(rows), step):
        products += values[first : first + step].T @ epochs[rows[first : first + step]]
    return products.reshape(-1, columns)


def _word_gram(track: Track, stretch: Stretch, lags: range) -> np.ndarray:
    """A word at one lag meets a word that came so much later at a lag that much shorter."""
    words, width = _reaching(track, lags, stretch.start, stretch.stop), len(lags)
    onsets, values = track.onsets[words], track.values[words]
    rows, count = onsets[:, None] + np.array(lags), values.shape[1]
    good = track.good.take(rows, mode="clip") & (rows >= stretch.start) & (rows < stretch.stop)
    first, stop = np.searchsorted(onsets, onsets), np.searchsorted(onsets, onsets + width)
    one = np.repeat(np.arange(len(onsets)), stop - first)
    other = np.arange(len(one)) - np.repeat(np.cumsum(stop - first) - stop, stop - first)
    order = np.argsort(onsets[other] - onsets[one], kind="stable")
    one, other, gram = one[order], other[order], np.zeros((count, width, count, width))
    edges = np.searchsorted(onsets[other] - onsets[one], np.arange(width + 1)).tolist()
    products = (values[one, :, None] * values[other, None]).reshape(len(one), count**2)
    by_gap = np.zeros((width, width, count**2))  # and by the first word's lag
    for gap, (begin, end) in enumerate(pairwise(edges)):
        if end > begin:
            np.matmul(good[one[begin:end]].T, products[begin:end], out=by_gap[gap])
    longer, shorter = np.tril_indices(width)
    summed = by_gap[longer - shorter, longer].reshape(-1, count, count)
    gram[:, longer, :, shorter], gram[:, shorter, :, longer] = summed, summed.transpose(0, 2, 1)
    return gram.reshape(count * width, -1)
