"""Spearman and partial Spearman correlations, from the products of ranks."""

import numpy as np

from syntrace.analysis.stats.simd import LANES, aligned_zeros, padded

# With less than this share of its variance left by the controls, an RDM has no fit of its own.
_NOTHING_LEFT = 1e-10


class RankedModels:
    """Model and control RDMs, ranked once for all patches."""

    def __init__(self, models: np.ndarray, controls: np.ndarray | None, items: int) -> None:
        pairs = items * (items - 1) // 2
        rdms = [*models, *(() if controls is None else controls)]
        self.count = len(models)
        # The models and then the controls, padded with zeros to whole vectors.
        self.ranks = aligned_zeros(len(rdms), padded(pairs, 2 * LANES))
        for row, rdm in enumerate(rdms):
            if np.shape(rdm) != (pairs,):
                raise ValueError(f"{items} items need RDMs of {pairs} pairs, not {np.shape(rdm)}")
            if np.isnan(rdm).any():
                raise ValueError(f"RDM {row} holds NaN; cut its blank items first")
            self.ranks[row, :pairs] = centred_ranks(rdm)

        modelled, controlled = np.split(self.ranks, [self.count])
        # An orthonormal basis for the controls, which may be constant or repeat each other.
        variances, directions = np.linalg.eigh(controlled @ controlled.T)
        kept = variances > 1e-13 * variances.max(initial=0)
        self._to_basis = directions[:, kept] / np.sqrt(variances[kept])
        self._basis = self._to_basis.T @ controlled
        self._explained = modelled @ controlled.T @ self._to_basis
        self._lengths = _length_left(np.einsum("mp,mp->m", modelled, modelled), self._explained)

    def correlations(self, sums: np.ndarray) -> np.ndarray:
        """(..., models), from a data RDM's products with each row of `ranks` and with itself."""
        explained = sums[..., self.count : -1] @ self._to_basis
        products = sums[..., : self.count] - explained @ self._explained.T
        return products / (_length_left(sums[..., -1], explained)[..., None] * self._lengths)

    def lengths(self, sums: np.ndarray) -> np.ndarray:
        """Of a data RDM's ranks once the controls are removed, from the same sums."""
        return _length_left(sums[..., -1], sums[..., self.count : -1] @ self._to_basis)

    def direction(self, rdm: np.ndarray) -> np.ndarray:
        """A further model's ranks less the controls, of length 1; zeros if nothing is left.

        Its product with a data RDM's ranks, over `lengths`, is their correlation.
        """
        return self.direction_of_ranks(centred_ranks(rdm))

    def direction_of_ranks(self, ranks: np.ndarray) -> np.ndarray:
        """Likewise for (..., pairs) of `centred_ranks`, in their own precision."""
        squares = np.einsum("...p,...p", ranks, ranks)
        controlled = self._basis[:, : ranks.shape[-1]].astype(ranks.dtype, copy=False)
        explained = ranks @ controlled.T
        scales = np.nan_to_num(1 / _length_left(squares, explained))[..., None]
        return np.asarray((ranks - explained @ controlled if len(controlled) else ranks) * scales)


def centred_ranks(values: np.ndarray) -> np.ndarray:
    """Of (pairs,) values: twice the mean ranks, centred on zero."""
    _, level, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (2 * np.cumsum(ties) - ties - len(values)).astype(float)[level]


def _length_left(squares: np.ndarray, explained: np.ndarray) -> np.ndarray:
    left = squares - (explained**2).sum(axis=-1)
    return np.sqrt(np.where(left > _NOTHING_LEFT * squares, left, np.nan))
