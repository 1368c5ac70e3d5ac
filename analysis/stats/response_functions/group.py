"""Each participant's model, and their kernels and gains over participants and segments."""

from collections.abc import Sequence

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import single_threaded_blas, spread
from syntrace.analysis.stats.gains import SegmentTable
from syntrace.analysis.stats.least_squares import NotEstimable
from syntrace.analysis.stats.regression import Estimate
from syntrace.analysis.stats.response_functions.design import ONSET, Design, Inseparable
from syntrace.analysis.stats.response_functions.moments import Moments
from syntrace.analysis.stats.response_functions.partial import Gain, gain_of, kernel_of
from syntrace.analysis.stats.response_functions.ridge import (
    PENALTIES,
    folds_of,
    held_out_r,
    nested_penalties,
)

_CHOOSING_PLACES = 64  # that choose the penalty, spread evenly over all
# A sound's envelope has too little fast power to tell a kernel's ripples from noise. A ripple of
# f Hz is penalised by (f / this)^4 of the envelope's mean power.
SMOOTHED_HZ = 50


def penalties_of(moments: Moments, threads: int, progress: Progress) -> np.ndarray:
    """(folds,): of the model that holds each one out. The moments' segments are folds."""
    varying = np.flatnonzero(moments.yy.sum(axis=0) > 0)
    some = moments.at(varying[:: max(1, -(-len(varying) // _CHOOSING_PLACES))])
    return nested_penalties(some, PENALTIES, threads, progress)


def percent_gained(moments: Moments, gain: Gain) -> np.ndarray:
    """(segments, places, 1): over the shuffled predictor, and of each place's whole variance."""
    explained = gain.intact - gain.shuffled
    variance = moments.yy.sum(axis=0) / moments.counts.sum()
    expected = np.outer(moments.counts, variance)
    return np.asarray(100 * explained / np.where(expected > 0, expected, np.nan))[:, :, None]


class Responses:
    """Participants arrive one at a time. Predictors have their numbers as given; None is onset."""

    def __init__(
        self,
        shape: tuple[int, int, int, int],
        rate: float,
        tested: Sequence[int],
        drawn: Sequence[int | None],
    ) -> None:
        """`shape` is (participants, segments, places, lags). Kernels are of those `drawn`."""
        people, segments, places, lags = shape
        self._smoothing = (rate / (2 * np.pi * SMOOTHED_HZ)) ** 4
        self._gains = {at: SegmentTable(people, segments, (places, 1)) for at in tested}
        self._kernels = {at: SegmentTable(people, segments, (places, lags)) for at in drawn}
        self._dependence: dict[int, list[float]] = {at: [] for at in tested}
        # By participant:
        self.penalties: list[float] = []  # the median over folds
        self.r: list[np.ndarray] = []  # (places,): the whole model's, averaged over folds

    def add(self, design: Design, halves: Moments, threads: int, progress: Progress) -> None:
        """`halves` are of the design's tracks once `halved`. Raises Inseparable."""
        moments = halves.rejoined()
        by_fold = moments.merged(folds := folds_of(len(moments.counts)))
        penalties = penalties_of(by_fold, threads, progress.part(0, 0.6))

        def fit(job: tuple[bool, int | None]) -> None:
            gain, at = job
            place = ONSET if at is None else design.first + at
            try:
                if gain and at is not None:
                    own = gain_of(moments, halves, place, folds, penalties)
                    self._gains[at].add(percent_gained(moments, own), moments.counts)
                    self._dependence[at].append(own.dependence)
                else:
                    is_continuous = place >= design.tracks[0].values.shape[1]
                    kernel = kernel_of(moments, place, self._smoothing if is_continuous else 0)
                    scale = 1 if at is None else design.scales[at]
                    kernel[:, ~moments.yy.any(axis=0)] = np.nan  # flat, and so no zero
                    self._kernels[at].add(kernel / scale, moments.counts)
            except NotEstimable:
                raise Inseparable(at) from None

        jobs = [*((False, at) for at in self._kernels), *((True, at) for at in self._gains)]
        spread(fit, jobs, threads, progress.part(0.6, 1))
        with single_threaded_blas():
            r = held_out_r(by_fold, penalties)
        self.r.append(r[by_fold.counts > 0].mean(axis=0))
        self.penalties.append(float(np.median(penalties[by_fold.counts > 0])))

    def gain(self, predictor: int) -> Estimate:
        """(places, 1), in percent of the signal's variance. It uses up the sums."""
        return self._gains.pop(predictor).estimate(float(np.mean(self._dependence[predictor])))

    def kernel(self, predictor: int | None) -> Estimate:
        """(places, lags). Every segment adds to it apart from the others."""
        return self._kernels.pop(predictor).estimate(dependence=1)
