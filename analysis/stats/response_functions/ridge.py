"""The whole model's held-out scores, and the choice of its penalty inside the training folds.

Here the moments' segments are folds. One decomposition of a training set serves every penalty, and
scores come from the held-out cross-products, so no prediction is ever made sample by sample.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import spread
from syntrace.analysis.stats.least_squares import NotEstimable
from syntrace.analysis.stats.response_functions.moments import Moments

FOLDS = 10
LEAST_FOLDS = 3  # one to test, one to choose the penalty, and one to train
# As shares of a column's mean sum of squares in the training data, so that units do not matter.
PENALTIES = np.logspace(-3, 1.5, 10)


class Scores(NamedTuple):
    """Each (segments, penalties, places); NaN for a segment without samples, or a flat place."""

    r: np.ndarray  # of the held-out signal with its prediction
    explained: np.ndarray  # how much smaller the prediction makes its sum of squares


def folds_of(segments: int) -> np.ndarray:
    """(segments,): each one's fold, from 0. A fold's segments follow each other."""
    return np.arange(segments) * min(FOLDS, segments) // segments


def mean_square(xx: np.ndarray) -> float:
    return float(np.trace(xx)) / len(xx)


def solved(xx: np.ndarray, xy: np.ndarray, penalty: float | np.ndarray) -> np.ndarray:
    """(columns, places) weights. The penalty is absolute: one for all, or one for each column."""
    from scipy.linalg import lapack

    penalised = xx.copy()
    penalised.flat[:: len(xx) + 1] += penalty
    _, weights, failed = lapack.dposv(penalised.T, xy, overwrite_a=True)
    if failed:
        raise NotEstimable
    return np.asarray(weights)


def cross_validated(
    moments: Moments, penalties: np.ndarray, threads: int, progress: Progress
) -> Scores:
    """Each segment's, from a model of all the others: one level of `nested_penalties`."""
    shape = len(moments.counts), len(penalties), moments.yy.shape[1]
    scores = Scores(np.full(shape, np.nan), np.full(shape, np.nan))

    def score(segment: int) -> None:
        scores.r[segment], scores.explained[segment] = next(_scored(moments, [segment], penalties))

    spread(score, np.flatnonzero(moments.counts).tolist(), threads, progress)
    return scores


def nested_penalties(
    moments: Moments, penalties: np.ndarray, threads: int, progress: Progress
) -> np.ndarray:
    """(segments,): for each, the penalty that cross-validation among the others finds best."""
    count = len(moments.counts)
    explained = np.zeros((count, count, len(penalties), moments.yy.shape[1]))

    def score(pair: tuple[int, int]) -> None:
        """Without two segments, a model scores each for the fold that holds out the other."""
        for outer, scores in zip(pair[::-1], _scored(moments, pair, penalties), strict=True):
            explained[outer, sum(pair) - outer] = scores.explained

    spread(score, [*combinations(np.flatnonzero(moments.counts).tolist(), 2)], threads, progress)
    squares = moments.yy.sum(axis=0) - moments.yy
    return np.array([best(penalties, *each) for each in zip(explained, squares, strict=True)])


def best(penalties: np.ndarray, explained: np.ndarray, squares: np.ndarray) -> float:
    """That which explains the largest share of the (places,) squares, with all places alike."""
    varying = squares > 0
    shares = np.nansum(explained, axis=0)[:, varying] / squares[varying]
    return float(penalties[shares.sum(axis=1).argmax()])


def held_out_r(moments: Moments, penalties: np.ndarray) -> np.ndarray:
    """(segments, places), each under its own penalty. Unlike the rest, it takes any basis."""
    r = np.full(moments.yy.shape, np.nan)
    for at in np.flatnonzero(moments.counts).tolist():
        xx, xy = moments.pooled([at])
        weights = solved(xx, xy, penalties[at] * mean_square(xx))
        both = moments.by_place(weights, moments.xx[at] @ weights) * moments.yy[at]
        r[at] = moments.by_place(weights, moments.xy[at]) / np.sqrt(
            np.where(both > 0, both, np.nan)
        )
    return r


def _scored(moments: Moments, held: Sequence[int], penalties: np.ndarray) -> Iterator[Scores]:
    """For each of those segments, (penalties, places) scores of a model without any of them."""
    from scipy.linalg import lapack

    # Single precision is twice as fast, and good to 1e-5 once all is scaled to about 1.
    (xx, xy), sizes = moments.pooled(held), np.sqrt(moments.yy.sum(axis=0))
    scale, sizes = mean_square(xx), np.where(sizes > 0, sizes, 1)

    def scaled(xx: np.ndarray, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return xx.astype(np.float32) / scale, (xy / (sizes * scale**0.5)).astype(np.float32)

    # A tridiagonal form serves every penalty as eigenvalues would, in a third of the time.
    (xx, xy), room = scaled(xx, xy), 64 * len(xx)
    mirrors, middle, beside, factors, _ = lapack.ssytrd(xx.T, lower=True, lwork=room)
    turn = np.eye(len(xx), dtype=np.float32)
    turn[1:, 1:] = lapack.sorgqr(mirrors[1:, :-1], factors, room)[0]
    turned = xy.T @ turn
    each = [lapack.sgtsv(beside, middle + own, beside, turned.T)[3].T for own in penalties.tolist()]
    weights = (turn @ np.vstack(each).T).reshape(len(xx), len(penalties), -1)
    for at in held:
        own = _scores(weights, *scaled(moments.xx[at], moments.xy[at]), moments.yy[at] / sizes**2)
        yield own._replace(explained=own.explained * sizes**2)


def _scores(weights: np.ndarray, xx: np.ndarray, xy: np.ndarray, yy: np.ndarray) -> Scores:
    """Of (columns, penalties, places) weights."""
    turned = (xx @ weights.reshape(len(xx), -1)).reshape(weights.shape)
    product, square = (
        np.einsum("ckp,cp->kp", weights, xy),
        np.einsum("ckp,ckp->kp", weights, turned),
    )
    both = square * yy
    return Scores(product / np.sqrt(np.where(both > 0, both, np.nan)), 2 * product - square)
