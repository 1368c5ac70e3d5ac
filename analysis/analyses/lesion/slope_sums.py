"""How much of a predictor's slope is lost when a lesioned version of it takes its place.

A lesion changes surprisal's scale, so slopes are per SD of what the other columns leave of each
version. Two such versions have a sum and a difference that are orthogonal, and the two slopes
differ just as far as the data follow the difference (as in Hotelling's test of two correlations).
So the loss is a coefficient in a model with both, and has the usual two-way test.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from syntrace.analysis.analyses.lesion.loss_sums import LossMoments, cluster_losses
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.least_squares import NotEstimable, basis_of, unit_residuals
from syntrace.analysis.stats.regression import Estimate, Trials, TwoWay
from syntrace.analysis.stats.regression_clusters import Flipping, TwoWayTest, two_way_test
from syntrace.analysis.stats.verdict import least_within, p_by_point

_VALUES_AT_ONCE = 2**22
_LEAST_CHANGE = 1e-10  # the mean square of a difference that rounding alone could give


@dataclass(frozen=True, eq=False)
class SlopeLoss:
    """In the data's unit per SD. A loss is positive where the slope has moved toward zero."""

    loss: Estimate
    test: TwoWayTest  # of the loss, with only its clusters above zero; a lone point always stays
    intact_t: np.ndarray  # (places, times)
    slopes: np.ndarray  # (2, participants, places, times): intact and lesioned, with their signs
    losses: np.ndarray  # these three are as in `BeyondRandom`
    random_losses: np.ndarray
    intact_p: np.ndarray


class SlopeLosses:
    """Participants arrive one at a time. `sets` and `shape` are as for `TwoWay`."""

    def __init__(self, people: int, sets: int, shape: Sequence[int], random: int) -> None:
        self._intact, self._loss = (TwoWay(np.ones((people, 1)), sets, shape) for _ in range(2))
        self._random = LossMoments(shape[0], shape[1], random)
        self._per_sd, self._added = np.empty((people, *shape), np.float32), 0

    def add(self, trials: Trials, lesioned: np.ndarray, threads: int, progress: Progress) -> None:
        """`trials` has the intact predictor. `lesioned` is (trials, lesions), the chosen first."""
        self._intact.add(trials, threads, progress.part(0, 0.3))
        data, count, basis = trials.data, len(trials.data), basis_of(trials.others)
        if trials.baseline is not None:  # each place has its own, so it is taken from the data
            extra = unit_residuals(trials.baseline, basis).astype(data.dtype)
            fitted = extra[..., None] * np.einsum("nv,nvt->vt", extra, data)
            data = np.subtract(data, fitted, out=fitted)
        each = unit_residuals(np.column_stack([trials.predictor, lesioned]), basis) * np.sqrt(count)
        intact, differences = each[:, 0], each[:, :1] - each[:, 1:]
        if (size := np.square(differences[:, 0]).mean()) < _LEAST_CHANGE:
            raise NotEstimable
        # Where the controls account for all of the lesioned one, there is no sum beside it.
        others = np.column_stack([trials.others, (intact + each[:, 1]) * each[:, 1].any()])
        own = Trials(data, differences[:, 0] / size, others, trials.sets)
        self._loss.add(own, threads, progress.part(0.3, 0.6))
        weights = np.column_stack([intact, differences[:, 1:]]) / count
        step = max(1, _VALUES_AT_ONCE // (data.shape[2] * max(weights.shape)))
        for first, _ in progress.part(0.6, 1).each(range(0, data.shape[1], step)):
            some = slice(first, first + step)
            slopes = np.tensordot(data[:, some], weights, (0, 0))
            self._per_sd[self._added, some] = slopes[..., 0]
            self._random.add(self._added, some, slopes[..., 1:])
        self._added += 1

    def tested(
        self, adjacency: sparse.csr_array | None, how: Flipping, progress: Progress
    ) -> SlopeLoss:
        """Once everyone is added. The data give the loss its direction, so both tails count."""
        intact, loss = self._intact.estimate(), self._loss.estimate()
        slopes = np.array([self._per_sd, self._per_sd - loss.slopes], np.float32)
        signs = np.where(intact.values < 0, -1, 1)
        assert loss.participants and loss.sets and loss.participants.values is loss.slopes
        for values in (loss.values, loss.slopes, loss.sets.values):
            values *= signs
        whole = two_way_test(intact, adjacency, how, progress.part(0, 0.4))
        test = _losses_only(two_way_test(loss, adjacency, how, progress.part(0.4, 0.8)))
        places = len(signs)
        random_losses = self._random.largest_losses(
            self._added,
            np.isfinite(loss.t),
            sparse.csr_array((places, places)) if adjacency is None else adjacency,
            how.point_p / 2,
            progress.part(0.8, 1),
            signs,
        )
        intact_p = p_by_point(whole.labels, np.maximum(whole.p_participants, whole.p_sets))
        return SlopeLoss(
            loss,
            test,
            intact.t,
            slopes,
            cluster_losses(test.labels, loss.values),
            random_losses,
            least_within(test.labels, intact_p),
        )


def _losses_only(test: TwoWayTest) -> TwoWayTest:
    lost = test.masses > 0
    if test.labels.size == 1:
        one, other = np.where(lost, [test.p_participants, test.p_sets], 1.0)
        return replace(test, p_participants=one, p_sets=other)
    return replace(
        test,
        labels=np.append(0, np.cumsum(lost) * lost).astype(test.labels.dtype)[test.labels],
        masses=test.masses[lost],
        p_participants=test.p_participants[lost],
        p_sets=test.p_sets[lost],
    )
