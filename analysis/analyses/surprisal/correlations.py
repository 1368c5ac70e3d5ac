"""Correlations of points that come in units, such as the words of a sentence, and in groups."""

from typing import NamedTuple

import numpy as np

FEWEST_UNITS = 5
_FLAT = 1e-10


class Correlation(NamedTuple):
    n: int  # points
    units: int
    r: float = np.nan
    low: float = np.nan  # of the 95% interval
    high: float = np.nan
    p: float = np.nan
    slope: float = np.nan  # of y on x


def correlate(
    x: np.ndarray, y: np.ndarray, units: np.ndarray, groups: np.ndarray | None = None
) -> Correlation:
    """Pearson's r of (points,) arrays. With `groups`, each one's means are taken out first.

    Unless every point is a unit of its own, its error comes from leaving out each unit in turn.
    """
    from scipy import stats

    units = np.unique(units, return_inverse=True)[1]
    groups = np.unique(np.zeros(len(x)) if groups is None else groups, return_inverse=True)[1]
    found = Correlation(len(x), len(set(units.tolist())))
    if found.n < len(set(groups.tolist())) + 2 or min(x.var(), y.var()) < _FLAT:
        return found
    x, y = x - x.mean(), y - y.mean()
    sums = np.zeros((found.units, groups.max() + 1, 6))
    np.add.at(sums, (units, groups), np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y]))
    r, slope = map(float, _from_sums(sums.sum(axis=0)))
    found = found._replace(r=r, slope=slope)
    if found.units < FEWEST_UNITS or not abs(r) < 1:
        return found
    z = np.arctanh(r)
    if found.units == found.n:
        df = found.n - sums.shape[1] - 1
        p = 2 * stats.t.sf(abs(r) * np.sqrt(df / (1 - r * r)), df)
        margin = stats.norm.isf(0.025) / np.sqrt(df - 1) if df > 1 else np.inf
    else:
        rest = _from_sums(sums.sum(axis=0) - sums)[0]
        if not (np.abs(rest) < 1).all():
            return found
        df = found.units - 1
        error = max(np.sqrt(df * np.arctanh(rest).var()), _FLAT)
        p, margin = 2 * stats.t.sf(abs(z) / error, df), stats.t.isf(0.025, df) * error
    low, high = np.tanh([z - margin, z + margin]).tolist()
    return found._replace(low=low, high=high, p=float(p))


def _from_sums(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """r and the slope from (..., groups, 6) sums of 1, x, y, x², y² and xy."""
    n, x, y, xx, yy, xy = np.moveaxis(sums, -1, 0)
    n = np.maximum(n, 1)
    xx, yy, xy = (
        (ab - a * b / n).sum(axis=-1) for ab, a, b in ((xx, x, x), (yy, y, y), (xy, x, y))
    )
    xx, yy = (np.where(own > _FLAT, own, np.nan) for own in (xx, yy))
    return np.clip(xy / np.sqrt(xx * yy), -1, 1), xy / xx
