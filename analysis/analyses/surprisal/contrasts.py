"""Tests on a table of means, (units, cells), whose factors vary within units or between them."""

from typing import NamedTuple

import numpy as np

_FLAT = 1e-5  # a smaller spread is a model's rounding, as at words that two sentences share


class Contrast(NamedTuple):
    n: int  # units
    test: str = ""  # blank if there can be none
    estimate: float = np.nan  # this and the next four only where one contrast is tested
    low: float = np.nan  # of the 95% interval
    high: float = np.nan
    t: float = np.nan
    d: float = np.nan  # for a difference of two cells: Cohen's d, or d_z if they are paired
    f: float = np.nan
    df_effect: int = 1
    df: float = np.nan
    p: float = np.nan

    @property
    def eta_squared(self) -> float:
        """Partial."""
        return self.f * self.df_effect / (self.f * self.df_effect + self.df)


def cell_means(
    values: np.ndarray, units: np.ndarray, cells: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    """(units, cells) from three (items,) arrays; NaN where a unit has no value in a cell."""
    known = np.isfinite(values)
    sums, counts = np.zeros(shape), np.zeros(shape)
    np.add.at(sums, (units[known], cells[known]), values[known])
    np.add.at(counts, (units[known], cells[known]), 1)
    return np.divide(sums, counts, out=np.full(shape, np.nan), where=counts > 0)


def contrast(means: np.ndarray, weights: np.ndarray) -> Contrast:
    """Whether the (contrasts, cells) weighted sums of the cells' means are all zero.

    This is the approximate Hotelling test of Zhang (2012). It is exactly the paired t-test or
    Hotelling's T² within units, and Welch's t-test between them.
    """
    from scipy import stats

    used = np.flatnonzero(weights.any(axis=0))
    means, weights, count = means[:, used], weights[:, used], len(weights)
    blocks = _blocks(means)
    holds = np.column_stack([np.isfinite(means[:, block]).all(axis=1) for block in blocks])
    n, sizes = int(holds.any(axis=1).sum()), holds.sum(axis=0)
    if not sizes.all():
        return Contrast(n)
    scores = [means[holds[:, b]][:, own] @ weights[:, own].T for b, own in enumerate(blocks)]
    sums = np.sum([own.mean(axis=0) for own in scores], axis=0)
    untested = Contrast(n, estimate=float(sums[0]) if count == 1 else np.nan, df_effect=count)
    if sizes.min() < 2:
        return untested
    parts = np.zeros((len(means), count))  # each unit's share in the sums' error
    for rows, own, size in zip(holds.T, scores, sizes, strict=True):
        parts[rows] += (own - own.mean(axis=0)) / np.sqrt(size * (size - 1))
    variances, directions = np.linalg.eigh(parts.T @ parts)
    if variances[0] * n < _FLAT**2:
        return untested
    whitening = directions / np.sqrt(variances)
    df = _degrees(parts @ whitening, holds) - count + 1
    if df <= 0:
        return untested
    f = float(np.sum((sums @ whitening) ** 2) * df / (count * (df + count - 1)))
    name = _name(count, len(blocks), len(used))
    found = untested._replace(test=name, f=f, df=df, p=float(stats.f.sf(f, count, df)))
    if count > 1:
        return found
    estimate, error = found.estimate, float(np.sqrt(variances[0]))
    margin = float(stats.t.isf(0.025, df)) * error
    spread = np.sqrt(np.mean([own.var(ddof=1) for own in scores]))
    d = float(estimate / spread) if len(used) == 2 else np.nan
    return found._replace(low=estimate - margin, high=estimate + margin, t=estimate / error, d=d)


def mean_intervals(means: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, bool]:
    """Each cell's mean, the half width of its 95% interval, and its units; and if it is paired.

    Where the same units fill all the cells, their own levels are taken out first (Cousineau 2005,
    Morey 2008), and only the complete units count, as in the tests.
    """
    from scipy import stats

    filled = np.flatnonzero(np.isfinite(means).any(axis=0))
    complete = np.isfinite(means[:, filled]).all(axis=1)
    paired = len(filled) > 1 and len(_blocks(means[:, filled])) == 1 and bool(complete.any())
    spread = means
    if paired:
        means = means[complete]
        own_level = means[:, filled].mean(axis=1, keepdims=True)
        spread = (means - own_level) * np.sqrt(len(filled) / (len(filled) - 1))
    counts = np.isfinite(means).sum(axis=0)
    centres, margins = np.full((2, means.shape[1]), np.nan)
    for cell in filled:
        centres[cell] = np.nanmean(means[:, cell])
        if (n := counts[cell]) > 1:
            error = np.nanstd(spread[:, cell], ddof=1) / np.sqrt(n)
            margins[cell] = stats.t.isf(0.025, n - 1) * error
    return centres, margins, counts, paired


def _blocks(means: np.ndarray) -> list[np.ndarray]:
    """The cells that are filled by mostly the same units, and so are compared within them."""
    from scipy.sparse.csgraph import connected_components

    known = np.isfinite(means).astype(float)
    both = known.T @ known
    either = both.diagonal()[:, None] + both.diagonal() - both
    count, labels = connected_components((2 * both >= either) & (both > 0), directed=False)
    return [np.flatnonzero(labels == label) for label in range(count)]


def _degrees(parts: np.ndarray, holds: np.ndarray) -> float:
    """Satterthwaite's, for a matrix. Units that fill the same blocks form a group."""
    patterns, groups = np.unique(holds, axis=0, return_inverse=True)
    total, count = 0.0, parts.shape[1]
    for group in np.flatnonzero(patterns.any(axis=1)):
        own = parts[groups.ravel() == group]
        share = own.T @ own
        total += (np.sum(share**2) + np.trace(share) ** 2) / max(len(own) - 1, 1)
    return round(float(count * (count + 1) / total), 9)


def _name(contrasts: int, blocks: int, cells: int) -> str:
    if blocks == 1:
        return "paired t" if contrasts == 1 else "Hotelling's T²"
    if contrasts > 1:
        return "approximate Hotelling's T²"
    return "Welch's t" if blocks == cells else "Welch's t on values within units"
