"""Shuffles of a measure that leave in place what its controls predict of it."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

import numpy as np
from scipy.linalg import orth
from scipy.special import ndtri
from scipy.stats import rankdata

# Each term costs power. A vector control needs more of them, or its effect leaks through.
_OBSERVATIONS_PER_CURVE, _OBSERVATIONS_PER_COMPONENT = 3, 2
_HALVINGS, _TRIED = 7, 200
_VALUES_AT_ONCE = 2**21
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
    """Taking values by rank loosens their tie to the controls, which smaller residuals restore."""
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        weight = (low + high) / 2
        closer = closeness(matched(weight, orders[1:_TRIED])) >= closeness(orders[:1])
        low, high = (weight, high) if closer else (low, weight)
    return np.vstack([orders[:1], matched(low, orders[1:])])


class VectorsGiven:
    """(items, k) values under other orders of their residuals, column by column."""

    def __init__(
        self, values: np.ndarray, controls: Sequence[np.ndarray], sets: np.ndarray
    ) -> None:
        self._values, self._basis = values, _basis(controls, sets)
        self._residuals = self._unexplained(values)

    def under(self, order: np.ndarray) -> np.ndarray:
        """The fit stays exactly as it was. With many terms, a shuffle would add much to it."""
        moved = self._unexplained(self._residuals[order])
        scale = np.linalg.norm(self._residuals) / (np.linalg.norm(moved) or 1)
        return np.asarray(self._values - self._residuals + scale * moved)

    def _unexplained(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(values - self._basis @ (self._basis.T @ values))


class OwnValuesGiven:
    """As `VectorsGiven`, but each column then takes its own values by rank, as in `orders_given`.

    Sums of a fit and residuals are unlike bounded or skewed columns, such as an LSTM's states, so
    the observed order would stand out.
    """

    def __init__(
        self, values: np.ndarray, controls: Sequence[np.ndarray], sets: np.ndarray
    ) -> None:
        scores = ndtri(rankdata(values, axis=0) / (len(values) + 1))
        self._values, self._scores = values, VectorsGiven(scores, controls, sets)
        sizes = np.bincount(sets)[sets]
        alike = (np.flatnonzero(sizes == size) for size in np.unique(sizes))
        self._sorted = [(rows, np.sort(values[rows], axis=0)) for rows in alike]

    def under(self, order: np.ndarray) -> np.ndarray:
        if (order == np.arange(len(order))).all():
            return self._values
        sums, found = self._scores.under(order), np.empty_like(self._values)
        for rows, own in self._sorted:  # values stay among the sets of one size
            np.put_along_axis(found, rows[np.argsort(sums[rows], axis=0)], own, axis=0)
        return found


def _basis(controls: Sequence[np.ndarray], sets: np.ndarray) -> np.ndarray:
    """Orthonormal (items, terms) for a regression on the controls. `sets` numbers each item's set.

    Sets' means and the differences within sets get slopes of their own. Otherwise a measure that
    is constant within sets would vary there once it is shuffled, and the observed order stand out.
    """
    ranked = zip_longest(*map(_terms, controls))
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


def _terms(control: np.ndarray) -> list[np.ndarray]:
    """The most important first: a number and curves of it, or a vector's principal components."""
    if control.ndim == 1:
        plain, ranks = _standard(control), _standard(rankdata(control))
        return [plain, plain**2, ranks, ranks**2]
    components, lengths, _ = np.linalg.svd(control - control.mean(axis=0), full_matrices=False)
    kept = max(1, int((lengths**2 > _LEAST_COMPONENT * (lengths**2).sum()).sum()))
    return [*map(_standard, components.T[:kept])]


def _standard(values: np.ndarray) -> np.ndarray:
    return np.asarray((values - values.mean()) / (values.std() or 1))
