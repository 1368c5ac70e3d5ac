"""Which recordings are processed copies of each other: their trials share even their noise."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.signature import Signature

_WIDTHS = (1, 3)  # in bins: changes at about 9 Hz and 3 Hz, of which a filter leaves one or both
_FEWEST_IDS, _FEWEST_VALUES = 6, 200  # with fewer, chance could make two people alike
_SHARE = 0.4  # of what the response to the items leaves unexplained; real strangers share 0.1
_CERTAIN = 0.98  # a likeness that no shared response explains, whatever the others have
_SAME_VALUES, _FEWEST_SAME = 0.9999, 20  # where a trial is one value, or a few
_UNKNOWN = 0.8  # what a shared response is allowed where there is nobody to compare with


def find_copies(signatures: Sequence[Signature], progress: Progress) -> dict[int, int]:
    """Each later copy, with the first recording that it is a copy of."""
    pairs = list(combinations(range(len(signatures)), 2))
    alike = np.full((len(signatures), len(signatures)), np.nan)
    for (one, other), _ in progress.each(pairs):
        alike[one, other] = alike[other, one] = likeness(signatures[one], signatures[other])
    copies: dict[int, int] = {}
    for one, other in pairs:
        if _is_copy(alike, one, other):
            copies.setdefault(other, one)
    return copies


def _is_copy(alike: np.ndarray, one: int, other: int) -> bool:
    own = alike[one, other]
    if not own > _SHARE:
        return False
    return bool(own > min(_CERTAIN, _SHARE + (1 - _SHARE) * _expected(alike, one, other)))


def _expected(alike: np.ndarray, one: int, other: int) -> float:
    """The likeness of two people whose responses are as clear as the others show theirs to be."""
    rest = np.flatnonzero(np.isfinite(alike[one] + alike[other]))
    if not len(rest):
        return _UNKNOWN
    first, second = np.median(alike[[one, other]][:, rest], axis=1)
    among = alike[np.ix_(rest, rest)]
    known = among[np.isfinite(among)]
    # As in a model with one common factor: r(a, b) = r(a, c) r(b, d) / r(c, d).
    modelled = first * second / max(np.median(known), 0.05) if len(known) else 0
    return float(max(first, second, modelled))


@lru_cache(maxsize=2**15)  # every edit of a study asks again
def likeness(one: Signature, other: Signature) -> float:
    """From 0 for unrelated noise to 1 for the same; NaN if they have too little in common."""
    if one.exact and one.exact == other.exact:
        return 1.0
    both = np.array([_shared(one, other), _shared(other, one)], float)
    both = both[:, :, np.isfinite(both).all(axis=(0, 3)).sum(axis=0) > both.shape[1] / 2]
    both = both[:, np.isfinite(both).all(axis=(0, 2, 3))]
    if both.shape[1] < (2 if one.averaged else _FEWEST_IDS) or not both.size:
        return math.nan
    if both.shape[2] > 1:
        both = np.diff(both, axis=2)  # between channels, which no reference alters
    views = [_changes(both, width) for width in _WIDTHS if both.shape[3] >= 2 * width] or [both]
    found = [_correlation(view) for view in views if view[0].size >= _FEWEST_VALUES]
    if not found and both.shape[1] >= _FEWEST_SAME:
        # Noise cannot be told from response here, so only the same values count, in any unit.
        return 1.0 if _plain_correlation(both) > _SAME_VALUES else math.nan
    most = max(filter(math.isfinite, found), default=math.nan)
    # Averages have lost most of their noise, and strangers share the rest: the effects.
    return most if most > _CERTAIN or not one.averaged else math.nan


def _plain_correlation(both: np.ndarray) -> float:
    one, other = both - both.mean(axis=1, keepdims=True)
    return float(np.vdot(one, other) / (np.linalg.norm(one) * np.linalg.norm(other) or 1))


def _shared(own: Signature, other: Signature) -> np.ndarray:
    def places(mine: Sequence[object], theirs: Sequence[object]) -> np.ndarray:
        known = set(theirs)  # both list what they share in the same order
        return np.flatnonzero([name in known for name in mine])

    ids, rows = places(own.ids, other.ids), places(own.rows, other.rows)
    return own.means[np.ix_(ids, rows, places(own.bins, other.bins))]


def _changes(both: np.ndarray, width: int) -> np.ndarray:
    """From one stretch of time to the next, which no baseline or slow drift alters."""
    stretches = both[..., : both.shape[3] // width * width].reshape(*both.shape[:3], -1, width)
    return np.diff(stretches.sum(axis=4), axis=3)


def _correlation(both: np.ndarray) -> float:
    """Of (2, ids, rows, times), less the evoked response, and whitened across the ids.

    Whitened, a strong effect of the items or a large artefact is only one dimension among many.
    """
    both = both - both.mean(axis=1, keepdims=True)
    spread = both.std(axis=(1, 3), keepdims=True)
    varying = (spread > 0).all(axis=0).ravel()
    if not varying.any():
        return math.nan
    both = (both[:, :, varying] / spread[:, :, varying]).reshape(2, both.shape[1], -1)
    sizes, axes = np.linalg.eigh(both @ both.mT)
    weights = np.where(sizes > 1e-9 * sizes[:, -1:], sizes, np.inf) ** -0.5
    one, other = (axes * weights[:, None]) @ axes.mT @ both
    return float(abs(np.vdot(one, other)) / (np.linalg.norm(one) * np.linalg.norm(other)))
