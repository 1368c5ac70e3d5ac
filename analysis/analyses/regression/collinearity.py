"""Whether a model's other columns leave enough of a predictor to test."""

from collections.abc import Mapping

import numpy as np

from syntrace.analysis.analyses.regression.model import Term
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.stats.least_squares import basis_of, residual

MOST_INFLATION = 5  # of a slope's variance
_EXACT = 1e8  # a column that was copied to five digits leaves less than one part in so many


def collinearity(tested: Term, columns: Mapping[Term, np.ndarray]) -> str:
    """A warning that names the columns to blame, or "". Refuses one that they account for."""
    name, own = _named(tested), columns[tested][:, 0]
    if not np.ptp(own):
        raise InputError(
            f"{name} has only one value where it is tested, so it has no slope. Choose another "
            "predictor, or other levels."
        )
    own = own - own.mean()

    def inflation(parts: list[Term]) -> float:
        others = np.hstack([np.ones((len(own), 1)), *(columns[part] for part in parts)])
        left = residual(own, basis_of(others))
        return _EXACT if _EXACT * (left @ left) <= own @ own else float(own @ own / (left @ left))

    blamed = [part for part in columns if part != tested]
    if (whole := inflation(blamed)) <= MOST_INFLATION:
        return ""
    for part in list(blamed):  # keep only those without which most of it would go
        fewer = [other for other in blamed if other != part]
        if inflation(fewer) >= (whole if whole == _EXACT else max(MOST_INFLATION, whole / 2)):
            blamed = fewer
    others = " and ".join(map(_named, blamed))
    if whole == _EXACT:
        raise InputError(
            f"{name} is exactly collinear with {others}, so their effects cannot be told apart. "
            "Remove one of them."
        )
    return (
        f"{name} is nearly collinear with {others}: the other columns explain {1 - 1 / whole:.1%} "
        f"of its variance (inflation factor {whole:,.1f}). Only the rest is tested, so its "
        "estimate is imprecise."
    )


def _named(term: Term) -> str:
    return f'"{" × ".join(term)}"'
