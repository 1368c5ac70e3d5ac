"""What is left of an RDM once all that a smooth effect of the controls could match is gone."""

import numpy as np
from scipy.linalg import pinvh
from scipy.spatial.distance import squareform

_NOTHING_LEFT = 1e-5  # of the length


class BeyondControls:
    """One regression on the controls' RDMs and on every product of two of their terms.

    No shuffle holds that part of a vector's RDM quite still, and a control's effect lies in it.
    """

    def __init__(self, basis: np.ndarray, rdms: np.ndarray) -> None:
        """Orthonormal (items, terms), with a constant among them; and (controls, pairs)."""
        self._basis = basis
        self._to_diagonal = pinvh(np.eye(len(basis)) - (basis @ basis.T) ** 2, 1e-8)
        self._rdms = np.empty((0, rdms.shape[1]))
        for rdm in rdms:
            self._rdms = np.vstack([self._rdms, self.direction(rdm)])

    def direction(self, rdm: np.ndarray) -> np.ndarray:
        """(pairs,) residuals of length 1; zeros if nothing is left."""
        basis, square = self._basis, squareform(rdm.astype(float))
        inner = basis.T @ square @ basis
        # An RDM has no diagonal. It is given the one that the fit would have, which moves nothing.
        diagonal = self._to_diagonal @ ((basis @ inner) * basis).sum(axis=1)
        square -= basis @ (inner + (basis.T * diagonal) @ basis) @ basis.T
        left = squareform(square, checks=False)
        left -= (self._rdms @ left) @ self._rdms
        length = np.linalg.norm(left)
        return np.asarray(
            left / length if length > _NOTHING_LEFT * np.linalg.norm(rdm) else 0 * left
        )
