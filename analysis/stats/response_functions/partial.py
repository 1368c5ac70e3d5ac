"""One predictor beyond all the others: its kernel, and what it adds to held-out prediction.

For a gain, only its own columns are penalised. Were the others shrunk too, a predictor that goes
with one of them would take up what shrinking leaves, and gain from it with no response of its own.

Fitting any predictor costs some held-out accuracy, so it is set against a shuffled self. Shuffling
its values over words would change that cost wherever it is slow, or goes with the noise's size.
So its signs are shuffled: what the others leave of it is reversed in one half of every segment,
which keeps all else about it (Winkler et al. 2014). The mean over all such shuffles is exact.
"""

from typing import NamedTuple

import numpy as np

from syntrace.analysis.stats.least_squares import NotEstimable
from syntrace.analysis.stats.response_functions.moments import Moments
from syntrace.analysis.stats.response_functions.ridge import mean_square, solved

# The penalty of what is not to be shrunk. It only keeps smooth or repeated columns solvable.
FLOOR = 1e-4
_LEAST_LEFT = 20 * FLOOR  # of a predictor's squares, once the others are removed


class Gain(NamedTuple):
    # Each (segments, places): the held-out squares that it explains beyond the others.
    intact: np.ndarray
    shuffled: np.ndarray  # never above zero
    dependence: float  # see `SegmentTable.estimate`


def kernel_of(moments: Moments, predictor: int, smoothing: float = 0) -> np.ndarray:
    """(segments, places, lags): estimates whose mean by samples is the kernel, per unit.

    Ridge would leave some of each neighbouring word's response in it, alike in everyone and so
    outside any interval. `smoothing` penalises only its curvature. Raises NotEstimable.
    """
    own, rest = moments.columns(predictor)
    xx, xy = moments.pooled()
    apart, fit = _apart(xx, own, rest)
    gram = apart.T @ xx[:, own]
    if mean_square(gram) <= _LEAST_LEFT * mean_square(xx[np.ix_(own, own)]):
        raise NotEstimable
    scale, bends = mean_square(gram), np.diff(np.eye(len(own)), 2)
    solver = solved(gram + smoothing * scale * bends @ bends.T, apart.T, FLOOR * scale)
    kernel, weights = solver @ xy, np.zeros(xy.shape)
    weights[own] = kernel
    weights[rest] = fit @ (xy[rest] - xx[np.ix_(rest, own)] @ kernel)
    # How each segment's residuals pull on the kernel gives its variance over segments.
    both = zip(moments.xy, moments.xx, strict=True)
    pulls = np.array([solver @ own_xy - (solver @ own_xx) @ weights for own_xy, own_xx in both])
    shares = moments.counts / moments.counts.sum()
    pulls = pulls / np.where(shares > 0, shares, np.nan)[:, None, None] - pulls.sum(axis=0)
    each = (kernel + pulls).transpose(0, 2, 1)
    return np.asarray(each if moments.basis is None else moments.basis @ each)


def gain_of(
    moments: Moments, halves: Moments, predictor: int, folds: np.ndarray, penalties: np.ndarray
) -> Gain:
    """`folds` is (segments,), and `penalties` has that of the model which holds each fold out."""
    own, rest = moments.columns(predictor)
    intact, shuffled, shrunk = np.zeros(moments.yy.shape), np.zeros(moments.yy.shape), []
    flipped = _flipped_products(moments, halves, own, rest)
    for fold in np.unique(folds[moments.counts > 0]).tolist():
        xx, xy = moments.pooled(held_out := np.flatnonzero(folds == fold).tolist())
        apart, fit = _apart(xx, own, rest)
        sizes, vectors = np.linalg.eigh(apart.T @ xx[:, own])
        if sizes.mean() <= 1e-9 * mean_square(xx):
            continue  # it varies only in this fold, so nothing was learnt
        penalised = sizes + penalties[fold] * sizes.mean()
        solver = (vectors / penalised) @ vectors.T
        weights, others = solver @ (apart.T @ xy), fit @ xy[rest]
        # Over all shuffles, products of different segments cancel, and only each one's own remain.
        pulls = solver @ flipped[folds != fold]
        for at in held_out:
            turned = apart.T @ moments.xx[at]
            held, gram = apart.T @ moments.xy[at] - turned[:, rest] @ others, turned @ apart
            intact[at] = moments.by_place(weights, 2 * held - gram @ weights)
            shuffled[at] = -moments.by_place(np.vstack(pulls), np.vstack(gram @ pulls))
        shrunk.append(sizes / penalised)
    return Gain(intact, shuffled, _dependence(np.array(shrunk)))


def _flipped_products(
    moments: Moments, halves: Moments, own: np.ndarray, rest: np.ndarray
) -> np.ndarray:
    """(segments, own, signals): of what the rest leave of both, with one half reversed."""
    xx, xy = moments.pooled()
    apart, fit = _apart(xx, own, rest)
    products = apart.T @ halves.xy - (apart.T @ halves.xx)[:, :, rest] @ (fit @ xy[rest])
    return np.asarray(products[::2] - products[1::2])


def _dependence(left: np.ndarray) -> float:
    """Given the share c of each direction that ridge leaves, if the predictor has no response.

    A direction's summed gain is then 2c(z² - 1) - c²z², for one standard normal z. Its variance is
    2c²(2 - c)², of which the spread between segments shows 4c².
    """
    if not left.size:
        raise NotEstimable
    return max(1.0, float(np.sum(left**2 * (2 - left) ** 2) / (2 * np.sum(left**2))))


def _apart(xx: np.ndarray, own: np.ndarray, rest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(columns, own): the sums of columns that are those with the rest removed.

    Also (rest, rest), which turns products with the rest into their weights.
    """
    apart, among = np.zeros((len(xx), len(own))), xx[np.ix_(rest, rest)]
    fit = solved(among, np.eye(len(rest)), FLOOR * mean_square(among))
    apart[own, np.arange(len(own))] = 1
    apart[rest] = -fit @ xx[np.ix_(rest, own)]
    return apart, fit
