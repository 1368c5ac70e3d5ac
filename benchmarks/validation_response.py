"""Measure the false positives and the power of response functions, for docs/validation.md."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.random import Generator
from scipy import sparse
from scipy.signal import lfilter
from validation_cases import measure, parser_of

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.group_settings import GroupSettings
from syntrace.analysis.stats.gains import gain_test
from syntrace.analysis.stats.regression_clusters import Flipping
from syntrace.analysis.stats.response_functions.design import design_of
from syntrace.analysis.stats.response_functions.group import Responses
from syntrace.analysis.stats.response_functions.moments import Stretch, Track, halved, moments_of
from syntrace.analysis.stats.response_functions.ridge import folds_of

RATE, SECONDS, SEGMENTS, SENSORS, LAGS, FLIPS = 12, 240, 20, 4, range(-1, 9), 400
SAMPLES = RATE * SECONDS
NULL = (
    "correlated 0.8 with the true one",
    "position in the story",
    "slow",
    "skewed, and larger where noise is smaller",
    "envelope",
)
_ROW = sparse.csr_array(sparse.eye_array(SENSORS, k=1))
_MIXING = np.linalg.cholesky(0.6 ** abs(np.arange(SENSORS) - np.arange(SENSORS)[:, None]))
_LAGS = np.array(LAGS)
_ONSET, _TRUE = np.sin(_LAGS.clip(0) * np.pi / 4), -np.exp(-(((_LAGS - 5) / 1.5) ** 2))


def following(random: Generator, shape: int | tuple[int, ...], r: float) -> np.ndarray:
    """With an SD of 1, and that correlation between neighbours along the last axis."""
    noise = random.normal(size=shape)
    noise[..., 1:] *= np.sqrt(1 - r**2)
    return lfilter([1], [1, -r], noise)


def evoked(onsets: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """(samples,) from (words, lags)."""
    return np.bincount((onsets[:, None] + _LAGS).ravel(), responses.ravel(), SAMPLES)


@dataclass(frozen=True)
class Story:
    """Sizes are in SDs of a participant's fast noise. Only the first predictor has a response."""

    participants: int = 7
    effect: float = 1.0
    item_sd: float = 0.5  # of each word's own response, which is the same for everyone
    drift: float = 3.0

    def __call__(self, random: Generator) -> Iterator[Track]:
        onsets = 2 + np.cumsum(random.geometric(0.4, SAMPLES) + 1)
        onsets = onsets[onsets < SAMPLES - LAGS[-1]]
        count, times = len(onsets), np.linspace(-1, 1, SAMPLES)
        true, calm = following(random, count, 0.5), following(random, count, 0.9)
        skewed = np.exp(following(random, count, 0.3)) * np.exp(calm / 2)
        copy = 0.8 * true + 0.6 * following(random, count, 0.7)
        slow = following(random, count, 0.98)
        values = np.column_stack([true, copy, np.arange(count), slow, skewed])
        loudness = (3 + true[:, None] / 2) * np.exp(-abs(_LAGS - 1))
        envelope = evoked(onsets, loudness) + following(random, SAMPLES, 0.9) / 2
        items = following(random, (SENSORS, len(LAGS), count), 0.5) * np.exp(-calm / 4)
        items = self.item_sd * lfilter([0.7], [1, -0.7], items, axis=1)
        shared = _MIXING @ [evoked(onsets, own.T) for own in items]
        edges = np.linspace(0, SAMPLES, SEGMENTS + 1).astype(int).tolist()
        gaps = len(LAGS) * np.diff(folds_of(SEGMENTS), prepend=0)
        stretches = [Stretch(at, a + gaps[at], b) for at, (a, b) in enumerate(pairwise(edges))]
        for _ in range(self.participants):
            size = self.effect * random.normal(1, 0.3)
            signal = shared + evoked(onsets, _ONSET + size * true[:, None] * _TRUE)
            wander = np.cumsum(random.normal(size=(SENSORS, SAMPLES)), axis=1) / np.sqrt(10 * RATE)
            wander += 3 * random.normal(size=(SENSORS, 3)) @ [times, times**2, np.sin(9 * times)]
            signal += _MIXING @ (following(random, (SENSORS, SAMPLES), 0.7) + self.drift * wander)
            good = np.repeat(random.random(SECONDS) > 0.05, RATE)
            signal[:, ~good] = 1e4

            def read(start: int, stop: int, signal: np.ndarray = signal) -> np.ndarray:
                return signal[:, start:stop]

            yield Track(onsets, values, envelope[:, None], good, stretches, read)


CASES = {
    "drift, and words differ": Story(),
    "words differ greatly": Story(effect=3, item_sd=2, drift=0.5),
    "a weak response in noise": Story(effect=0.25, item_sd=0, drift=1),
    "one participant": Story(participants=1),
}


def outcome(story: Story, random: Generator) -> dict[str, bool | float]:
    tested, usual = range(1 + len(NULL)), GroupSettings()
    responses = Responses(
        (story.participants, SEGMENTS, SENSORS, len(LAGS)), RATE, tested, [0, None]
    )
    for track in story(random):
        design, shape = design_of([track]), (2 * SEGMENTS, SENSORS)
        halves = moments_of(halved(design.tracks, SEGMENTS), LAGS, shape, 10 * RATE, Progress())
        responses.add(design, halves, 1, Progress())
    found: dict[str, bool | float] = {}
    for at, name in enumerate(["true predictor", *NULL]):
        how = Flipping(usual.vertex_p, FLIPS, FLIPS)
        test = gain_test(responses.gain(at), _ROW, how, Progress())
        found[name] = bool((np.fmax(test.p_participants, test.p_sets) < usual.cluster_p).any())
    kernel = responses.kernel(0)
    found["its kernel's r with the planted one"] = np.corrcoef(kernel.values[0], _TRUE)[0, 1]
    error = kernel.values[0, 6] - story.effect * _TRUE[6]
    if story.participants > 1:
        found["its interval misses the peak"] = bool(abs(error) > kernel.margin[0, 6])
        onset = responses.kernel(None)  # the response to an average word
        error = onset.values[0] - _ONSET - story.effect * track.values[:, 0].mean() * _TRUE
        found["word onset's misses it"] = bool(abs(error[3]) > onset.margin[0, 3])
    return found


if __name__ == "__main__":
    measure(CASES, outcome, parser_of(__doc__).parse_args())
