"""Shuffles of a measure that leave in place what its controls predict of it."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

import numpy as np
from scipy.linalg import orth
from scipy.special import ndtri
from scipy.stats import rankdata

# Each term costs power. A vector control needs more of them, or its effect leaks through.
_OBSERVATIONS_PER_CURVE, _OBSERVATIONS_PER_COMPONENT = 3, 2
_HALVINGS, _TRIED, _TRIED_FOR_VECTORS = 7, 200, 17
_VALUES_AT_ONCE = 2**21
# Quantiles of a control. A vector's many columns add up to show curves that one number would hide.
_BENDS = (0.5, 0.25, 0.75, 0.1, 0.9)
_LEAST_COMPONENT = 0.001  # of a vector control's variance


def orders_given(
    values: np.ndarray, controls: Sequence[np.ndarray], sets: np.ndarray, orders: np.ndarray
) -> np.ndarray:
    """Orders of (items,) values that follow the controls as closely as the observed order does.

    The residuals are shuffled by `orders`, the fit is added back, and the items then take the
    measure's own values by rank. The sums themselves would not do: those of a two-valued or a
    skewed measure are so unlike it that the observed order would stand out.
    """
    scores = ndtri(rankdata(values) / (len(values) + 1))
    scores -= scores.mean()
    basis = _basis(controls, sets)
    fit = basis @ (scores @ basis)
    sizes = np.bincount(sets)[sets]
    by_value = np.lexsort((scores, sizes))  # values stay among the sets of one size

    def matched(weight: float, some: np.ndarray) -> np.ndarray:
        sums = fit + weight * (scores - fit)[some]
        found = np.empty_like(some)
        places = np.lexsort((sums, np.broadcast_to(sizes, sums.shape)))
        np.put_along_axis(found, places, by_value, axis=1)
        return found

    return _as_close_as_observed(matched, lambda found: (scores[found] @ fit).mean(), orders)


def categories_given(
    members: np.ndarray, controls: Sequence[np.ndarray], sets: np.ndarray, orders: np.ndarray
) -> np.ndarray:
    """As `orders_given`, for (items, categories) with one 1 in each row.

    Each category in turn goes to the items whose sums favour it most, and keeps its count.
    """
    basis, labels = _basis(controls, sets), members.argmax(axis=1)
    fit = basis @ (basis.T @ members)
    sizes = np.bincount(sets)[sets]

    def matched(weight: float, some: np.ndarray) -> np.ndarray:
        found = np.empty_like(some)
        for rows in (np.flatnonzero(sizes == size) for size in np.unique(sizes)):
            step = max(1, _VALUES_AT_ONCE // members[rows].size)
            for first in range(0, len(some), step):
                sums = fit[rows] + weight * (members - fit)[some[first : first + step, rows]]
                found[first : first + step, rows] = rows[_favoured(sums, labels[rows])]
        return found

    every = np.arange(len(labels))
    return _as_close_as_observed(matched, lambda found: fit[every, labels[found]].mean(), orders)


def _favoured(sums: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(orders, items): whose label each item takes, given (orders, items, categories)."""
    present = np.unique(labels)
    sums, found = sums[..., present], np.full(sums.shape[:2], -1)
    later = np.maximum.accumulate(sums[..., ::-1], axis=2)[..., ::-1]
    for at, label in enumerate(present):
        own = np.flatnonzero(labels == label)
        lead = sums[..., at] - later[..., min(at + 1, len(present) - 1)]
        best = np.argpartition(np.where(found < 0, -lead, np.inf), len(own) - 1, axis=1)
        np.put_along_axis(found, best[:, : len(own)], own, axis=1)
    return found


def _as_close_as_observed(
    matched: Callable[[float, np.ndarray], np.ndarray],
    closeness: Callable[[np.ndarray], float],
    orders: np.ndarray,
) -> np.ndarray:
    def is_close(weight: np.ndarray) -> np.ndarray:
        return np.array(
            closeness(matched(float(weight), orders[1:_TRIED])) >= closeness(orders[:1])
        )

    return np.vstack([orders[:1], matched(float(_greatest_weight(is_close)), orders[1:])])


def _greatest_weight(is_close: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Taking values by rank loosens their tie to the controls, which smaller residuals restore."""
    low, high = np.array(0.0), np.array(1.0)
    for _ in range(_HALVINGS):
        weight = (low + high) / 2
        close = is_close(weight)
        low, high = np.where(close, weight, low), np.where(close, high, weight)
    return low


class VectorsGiven:
    """As `orders_given`, for each column of (items, k) values, with a weight for each column."""

    def __init__(
        self,
        values: np.ndarray,
        controls: Sequence[np.ndarray],
        sets: np.ndarray,
        orders: np.ndarray,
    ) -> None:
        scores = ndtri(rankdata(values, axis=0) / (len(values) + 1))
        scores -= scores.mean(axis=0)
        self._values, self.basis = values, _basis(controls, sets, _BENDS)
        self._residuals = self._unexplained(scores)
        self._fit = scores - self._residuals
        sizes = np.bincount(sets)[sets]
        # Values stay among the sets of one size.
        self._alike = [np.flatnonzero(sizes == size) for size in np.unique(sizes)]
        self._sorted, own_scores = (
            [np.sort(each[rows], axis=0) for rows in self._alike] for each in (values, scores)
        )
        tried = orders[1:_TRIED_FOR_VECTORS]

        def is_close(weights: np.ndarray) -> np.ndarray:
            total = sum(self._by_rank(own_scores, order, weights) for order in tried)
            return np.asarray(((total - len(tried) * scores) * self._fit).sum(axis=0) >= 0)

        self._weights = _greatest_weight(is_close)

    def under(self, order: np.ndarray) -> np.ndarray:
        if (order == np.arange(len(order))).all():
            return self._values
        return self._by_rank(self._sorted, order, self._weights)

    def _by_rank(self, own: list[np.ndarray], order: np.ndarray, weights: np.ndarray) -> np.ndarray:
        # With many terms, shuffled residuals would add much to the fit.
        moved = self._unexplained(self._residuals[order])
        scale = np.linalg.norm(self._residuals) / (np.linalg.norm(moved) or 1)
        sums, found = self._fit + weights * scale * moved, np.empty_like(self._values)
        for rows, rising in zip(self._alike, own, strict=True):
            np.put_along_axis(found, rows[np.argsort(sums[rows], axis=0)], rising, axis=0)
        return found

    def _unexplained(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(values - self.basis @ (self.basis.T @ values))


def _basis(
    controls: Sequence[np.ndarray], sets: np.ndarray, bends: Sequence[float] = ()
) -> np.ndarray:
    """Orthonormal (items, terms) for a regression on the controls. `sets` numbers each item's set.

    Sets' means and the differences within sets get slopes of their own. Otherwise a measure that
    is constant within sets would vary there once it is shuffled, and the observed order stand out.
    """
    ranked = zip_longest(*(_terms(control, bends) for control in controls))
    terms = np.column_stack([term for rank in ranked for term in rank if term is not None])
    sizes = np.bincount(sets)
    means = np.column_stack([(np.bincount(sets, term) / sizes)[sets] for term in terms.T])
    wide = any(control.ndim > 1 for control in controls)
    per_term = _OBSERVATIONS_PER_COMPONENT if wide else _OBSERVATIONS_PER_CURVE
    between, within = (
        max(len(controls), freedom // per_term)
        for freedom in (len(sizes) - 1, len(sets) - len(sizes))
    )
    design = np.column_stack([np.ones(len(sets)), means[:, :between], (terms - means)[:, :within]])
    return np.asarray(orth(design, rcond=1e-8))


def _terms(control: np.ndarray, bends: Sequence[float]) -> list[np.ndarray]:
    """The most important first: a number and curves of it, or a vector's principal components."""
    if control.ndim == 1:
        plain, ranks = _standard(control), _standard(rankdata(control))
        bent = (_standard(np.abs(plain - at)) for at in np.quantile(plain, bends))
        return [plain, plain**2, ranks, ranks**2, *bent]
    components, lengths, _ = np.linalg.svd(control - control.mean(axis=0), full_matrices=False)
    kept = max(1, int((lengths**2 > _LEAST_COMPONENT * (lengths**2).sum()).sum()))
    return [*map(_standard, components.T[:kept])]


def _standard(values: np.ndarray) -> np.ndarray:
    return np.asarray((values - values.mean()) / (values.std() or 1))
