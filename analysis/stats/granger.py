"""Pairwise-conditional Granger causality between time courses, with participants as trials.

Series are (variables, participants, times). Matrices are (from, to).
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from syntrace.analysis.core.errors import InputError

OBSERVATIONS_PER_COEFFICIENT = 10
_FEWEST_BLOCKS = 3  # as long as the order, or the published surrogates have little to shuffle
_DEPENDENT = 1e-6  # a column's own part, as a share of its length


def highest_order(variables: int, participants: int, times: int) -> int:
    """That leaves ten observations for each coefficient of an equation; 0 if none does."""
    each = OBSERVATIONS_PER_COEFFICIENT
    supported = (participants * times - each) // (each * variables + participants)
    return max(0, min(supported, times // _FEWEST_BLOCKS))


def information_criteria(series: np.ndarray, most: int) -> np.ndarray:
    """(most,): Akaike's criterion for orders 1 to `most`, all judged on the same observations."""
    variables = len(series)
    past = lagged(series, most).transpose(1, 0, 2).reshape(variables * most, -1)
    present = series[:, :, most:].reshape(variables, -1)
    # Columns go by lag, so each order's residuals can be read from one triangle.
    triangle = _triangle(np.vstack([np.ones(past.shape[1]), past, present]).T)
    observations, criteria = past.shape[1], []
    for order in range(1, most + 1):
        coefficients = 1 + variables * order
        left = triangle[coefficients:, -variables:]
        spread = np.linalg.slogdet(left.T @ left / observations)[1]
        criteria.append(spread + 2 * variables * coefficients / observations)
    return np.array(criteria)


def lagged(series: np.ndarray, order: int) -> np.ndarray:
    """(..., participants, times) as (..., lags from 1, observations); none spans two people."""
    windows = sliding_window_view(series[..., :-1], order, axis=-1)[..., ::-1]
    return np.moveaxis(windows, -1, -3).reshape(*series.shape[:-2], order, -1)


class Sender:
    """What one variable's past, or a stand-in for it, adds to the past of all the others."""

    def __init__(self, series: np.ndarray, sender: int, order: int) -> None:
        self._order, self._course = order, series[sender]
        others = lagged(np.delete(series, sender, axis=0), order)
        others = others.reshape(-1, others.shape[-1])
        basis = np.linalg.qr(np.vstack([np.ones(others.shape[1]), others]).T)[0]
        present = series[:, :, order:].reshape(len(series), -1).T
        unexplained = present - basis @ (basis.T @ present)
        self._columns = np.hstack([basis, unexplained / np.linalg.norm(unexplained, axis=0)])
        self._known = basis.shape[1]

    def causality(self, courses: np.ndarray) -> np.ndarray:
        """(versions, receivers) for (versions, participants, times) of the sender's course.

        Each is the log of the receiver's residual variance without that past, over that with it.
        """
        past = lagged(courses - courses.mean(axis=(1, 2), keepdims=True), self._order)
        products = (past.reshape(-1, past.shape[2]) @ self._columns).reshape(*past.shape[:2], -1)
        shared, useful = products[..., : self._known], products[..., self._known :]
        own = past @ past.transpose(0, 2, 1) - shared @ shared.transpose(0, 2, 1)
        explained = (useful * np.linalg.solve(own, useful)).sum(axis=1)
        return -np.log1p(-explained)

    def by_participant(self) -> np.ndarray:
        """(participants, receivers): the group model's causality in each one's own residuals."""
        basis, without = np.split(self._columns, [self._known], axis=1)
        past = lagged(self._course, self._order).T
        own = np.linalg.qr(past - basis @ (basis.T @ past))[0]
        before, after = (
            np.square(left).reshape(len(self._course), -1, left.shape[1]).sum(axis=1)
            for left in (without, without - own @ (own.T @ without))
        )
        return np.log(before / after)


def _triangle(columns: np.ndarray) -> np.ndarray:
    triangle = np.asarray(np.linalg.qr(columns, mode="r"))
    if not (np.abs(triangle.diagonal()) > _DEPENDENT * np.linalg.norm(columns, axis=0)).all():
        raise InputError(
            "One factor's time course is flat or follows exactly from the others, so influence "
            "is undefined. Choose two measures that differ, or fewer factors."
        )
    return triangle
