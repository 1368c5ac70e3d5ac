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


def intercept(data: np.ndarray, columns: np.ndarray, baseline: np.ndarray | None) -> np.ndarray:
    """(places, times): the fit of (trials, places, times) data where every column is zero.

    `columns` has no ones, and `baseline` is (trials, places). A column that never varies is
    taken where it is.
    """
    means = columns.mean(axis=0)
    centred = (columns - means) * (np.ptp(columns, axis=0) > 0)
    lengths = np.linalg.norm(centred, axis=0)
    lengths[lengths == 0] = 1
    weights = 1 / len(data) - means / lengths @ np.linalg.pinv(centred / lengths, _LEFT / 10)
    if baseline is None:
        return np.tensordot(weights.astype(data.dtype), data, 1)
    extra = unit_residuals(baseline, basis_of(np.column_stack([np.ones(len(data)), centred])))
    reach = (extra * baseline).sum(axis=0)
    own = weights[:, None] - extra * (weights @ baseline) / np.where(reach > 0, reach, np.inf)
    return np.asarray(np.einsum("nv,nvt->vt", own.astype(data.dtype), data))
