"""Removing a model's other columns from one of them, and telling when nothing is left of it."""

import numpy as np

# Less than this share of a column's length is what rounding to single precision could leave.
_LEFT = 1e-6


class NotEstimable(Exception):
    """The model's other columns account for all of a predictor."""


def basis_of(columns: np.ndarray) -> np.ndarray:
    """(rows, rank): orthonormal, and spanning the (rows, columns), whatever their units."""
    lengths = np.linalg.norm(columns, axis=0)
    if not lengths.any():
        return np.empty((len(columns), 0))
    vectors, sizes, _ = np.linalg.svd(columns[:, lengths > 0] / lengths[lengths > 0], False)
    return np.asarray(vectors[:, sizes > _LEFT / 10])


def residual(values: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """(rows, ...), less their part in the basis."""
    return np.asarray(values - basis @ (basis.T @ values))


def separable(column: np.ndarray, basis: np.ndarray) -> bool:
    return bool(np.linalg.norm(residual(column, basis)) > _LEFT * np.linalg.norm(column))


def unit_residuals(values: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """(rows, columns): each one's residual at length 1, or zeros where nothing is left of it."""
    left = residual(values.astype(float), basis)
    lengths = np.linalg.norm(left, axis=0)
    return np.asarray(
        left / np.where(lengths > _LEFT * np.linalg.norm(values, axis=0), lengths, np.inf)
    )


def coefficient(
    data: np.ndarray, column: np.ndarray, others: np.ndarray, baseline: np.ndarray | None
) -> np.ndarray:
    """(places, times): the column's, in a fit of (trials, places, times) data. It is for display.

    `baseline` is (trials, places). Any other column that would leave nothing of it is dropped.
    """
    if not separable(column, basis := basis_of(others)):
        kept = column[:, None]
        for other in others.T:
            kept = np.column_stack([kept, other]) if separable(other, basis_of(kept)) else kept
        basis = basis_of(kept[:, 1:])
    left = residual(column, basis)
    if baseline is None:
        return np.tensordot((left / (left @ left)).astype(data.dtype), data, 1)
    extra = unit_residuals(baseline, basis)
    own = left[:, None] - extra * (left @ extra)
    squares = np.square(own).sum(axis=0)
    weights = (own / np.where(squares > 0, squares, np.nan)).astype(data.dtype)
    return np.asarray(np.einsum("nv,nvt->vt", weights, data))
