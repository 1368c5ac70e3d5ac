"""The LSTM cell, compiled: NumPy would pass over the gates eight times, holding the GIL between."""

import numpy as np
from numba import njit
from numpy.polynomial import Polynomial

_kernel = njit(nogil=True, cache=True, error_model="numpy", fastmath={"contract"})
_ONE, _HALF = np.float32(1), np.float32(0.5)
_SATURATED = np.float32(9.5)  # from here on, tanh rounds to 1


def _lambert(terms: int) -> tuple[np.ndarray, np.ndarray]:
    """tanh(x) / x = 1 / (1 + x² / (3 + x² / (5 + …))) as polynomials in x², highest power first."""
    above, below = Polynomial([0]), Polynomial([1])
    for odd in range(2 * terms - 1, 0, -2):
        above, below = below, odd * below + Polynomial([0, 1]) * above
    first = below.coef[0]
    return (above.coef[::-1] / first).astype("f4"), (below.coef[::-1] / first).astype("f4")


_ABOVE, _BELOW = map(tuple, _lambert(14))  # enough that only float32's rounding is left


@_kernel
def tanh(x: np.float32) -> np.float32:
    """The C library's cannot be vectorised."""
    x = _SATURATED if x > _SATURATED else -_SATURATED if x < -_SATURATED else x
    square, above, below = x * x, _ABOVE[0], _BELOW[0]
    for coefficient in _ABOVE[1:]:
        above = above * square + coefficient
    for coefficient in _BELOW[1:]:
        below = below * square + coefficient
    y = x * above / below
    return _ONE if y > _ONE else -_ONE if y < -_ONE else y


@_kernel
def step(
    recurrent: np.ndarray,
    before: np.ndarray,
    parent_of: np.ndarray,
    inputs: np.ndarray,
    input_of: np.ndarray,
    bias: np.ndarray,
    kept: np.ndarray,
    gates: np.ndarray,
    hidden: np.ndarray,
    cell: np.ndarray,
) -> None:
    """Fills `gates`, `hidden` and `cell` by node. `kept` and `gates` may have one row for all.

    `recurrent` holds the parents' sums and `before` their cells; `kept` is 0 for an ablated unit.
    """
    width = hidden.shape[1]
    for node in range(len(hidden)):
        own, mask = gates[node % len(gates)], kept[node % len(kept)]
        for gate in range(4):
            # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2, so that one loop serves all four gates.
            scale = _ONE if gate == 2 else _HALF
            start, stop, out = gate * width, (gate + 1) * width, own[gate]
            beside, below = (
                recurrent[parent_of[node], start:stop],
                inputs[input_of[node], start:stop],
            )
            offset = bias[start:stop]
            for unit in range(width):
                summed = (beside[unit] + below[unit] + offset[unit]) * mask[unit]
                out[unit] = tanh(summed * scale) * scale + (_ONE - scale)
        old, new, shown = before[parent_of[node]], cell[node], hidden[node]
        for unit in range(width):
            new[unit] = own[1, unit] * old[unit] + own[0, unit] * own[2, unit]
        for unit in range(width):
            shown[unit] = own[3, unit] * tanh(new[unit])
