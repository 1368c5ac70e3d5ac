"""From predictors as they were given to a model's: on one scale, with word onset."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from syntrace.analysis.stats.least_squares import NotEstimable
from syntrace.analysis.stats.response_functions.moments import Track

ONSET = 0  # its place in every model
_LEAST_BLANK = 20  # words without a value, from which they get a response of their own


class Inseparable(NotEstimable):
    """`predictor` is its number as given, or None for word onset."""

    def __init__(self, predictor: int | None) -> None:
        super().__init__(predictor)
        self.predictor = predictor


@dataclass(frozen=True, eq=False)
class Design:
    """Predictors are numbered as given, with those of words first."""

    tracks: list[Track]
    first: int  # the place of the first given one in the tracks, after word onset and the like
    scales: np.ndarray  # (given,): how much of a predictor is 1 in the tracks
    blank: int  # words that lack a value


def design_of(tracks: Sequence[Track], optional: Sequence[int] = ()) -> Design:
    """A word that lacks any value (NaN) counts for none of the predictors.

    Raises Inseparable for a predictor that never varies, unless it is `optional`.
    """
    words = np.vstack([track.values for track in tracks]).astype(float)
    signals = np.vstack([track.continuous for track in tracks]).astype(float)
    whole, count = np.isfinite(words).all(axis=1), words.shape[1]
    for at, given in enumerate([*words[whole].T, *signals.T]):
        if not (_varies(given) or at in optional):
            raise Inseparable(at)
    words -= words[whole].mean(axis=0)
    words[~whole] = 0
    signals -= signals.mean(axis=0)
    # Each then has the sum of squares of the onsets, so that one penalty suits all.
    squares = np.concatenate([np.square(each).sum(axis=0) for each in (words, signals)])
    scales, blank = np.sqrt(squares / len(words)), int((~whole).sum())
    scales[scales == 0] = 1
    fixed = np.column_stack([np.ones(len(words)), *([~whole] if blank >= _LEAST_BLANK else [])])
    words, signals = np.hstack([fixed, words / scales[:count]]), signals / scales[count:]
    split = zip(
        tracks,
        np.split(words, np.cumsum([len(track.onsets) for track in tracks])[:-1]),
        np.split(signals, np.cumsum([len(track.continuous) for track in tracks])[:-1]),
        strict=True,
    )
    ready = [replace(track, values=own, continuous=more) for track, own, more in split]
    return Design(ready, fixed.shape[1], scales, blank)


def _varies(values: np.ndarray) -> bool:
    return len(values) > 1 and bool(np.ptp(values) > 1e-12 * abs(values).max())
