"""Which Granger links exceed chance: the published surrogate test, and a calibrated one.

The published surrogates shuffle blocks of the sender's time course. They lose its smoothness and
the shape that all participants share, so either can pass for influence. The calibrated test sets
that shape aside, and its surrogates give each participant another's whole time course. Noise and
smoothing also give a true link an echo in the other direction, so it counts a link only if that is
stronger than the same link with time running backwards.
"""

import math
from dataclasses import dataclass
from itertools import permutations
from typing import Literal, get_args

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import single_threaded_blas, spread
from syntrace.analysis.stats.granger import Sender, information_criteria

Test = Literal["calibrated", "published"]
TESTS: tuple[Test, ...] = get_args(Test)

TAIL_P = 0.005
DIRECTION_P = 0.05
_TAIL_SHARE = 0.1
_BATCH = 50
_SAME = 1e-9  # statistics closer than this share differ only by rounding


@dataclass(frozen=True, eq=False)
class Links:
    criteria: np.ndarray  # Akaike's, for each order from 1
    causality: np.ndarray  # (from, to); NaN on the diagonal, as are the others
    p: np.ndarray
    direction_p: np.ndarray  # of being stronger than in reversed time; NaN in the published test
    q: np.ndarray  # p adjusted for the false discovery rate; 1 for a link with no direction

    @property
    def order(self) -> int:
        return 1 + int(self.criteria.argmin())


def find_links(
    series: np.ndarray,
    test: Test,
    *,
    most_order: int,
    surrogates: int,
    seed: int,
    threads: int,
    progress: Progress,
) -> Links:
    """Between each two of the (variables, participants, times) series."""
    from scipy.stats import false_discovery_control, ttest_rel

    variables, participants, _ = series.shape
    swapping = test == "calibrated"
    with single_threaded_blas():
        series = fluctuations(series) if swapping else series.astype(np.float64)
        criteria = information_criteria(series, most_order)
    order = 1 + int(criteria.argmin())
    pairings = math.factorial(min(participants, 20))
    listed = swapping and pairings - 1 <= surrogates
    causality, p, direction_p, q = np.full((4, variables, variables), np.nan)

    def send(sender: int) -> None:
        random, course = np.random.default_rng([seed, sender]), series[sender]
        model = Sender(series, sender, order)
        swaps = _swaps(participants, surrogates, listed, random) if swapping else None
        null = []
        for first in range(0, surrogates if swaps is None else len(swaps), _BATCH):
            progress.check()
            if swaps is None:
                versions = shuffled_blocks(course, order, min(_BATCH, surrogates - first), random)
            else:
                versions = course[swaps[first : first + _BATCH]]
            null.append(model.causality(versions))
        [observed], chance = model.causality(course[None]), np.concatenate(null)
        receivers = np.delete(np.arange(variables), sender)
        if swapping:
            backwards = Sender(series[:, :, ::-1], sender, order)
            pair = (each.by_participant()[:, receivers] for each in (model, backwards))
            direction_p[sender, receivers] = ttest_rel(*pair, alternative="greater").pvalue
        for receiver in receivers:
            causality[sender, receiver] = observed[receiver]
            found = p_value(observed[receiver], chance[:, receiver], refine=not listed)
            p[sender, receiver] = max(found, 1 / pairings) if swapping else found

    spread(send, range(variables), threads, progress)
    between = ~np.eye(variables, dtype=bool)
    q[between] = false_discovery_control(np.where(direction_p >= DIRECTION_P, 1, p)[between])
    return Links(criteria, causality, p, direction_p, q)


def fluctuations(series: np.ndarray) -> np.ndarray:
    """Each participant's course, less the level and multiple of the group's mean that fit it best.

    Otherwise an early effect would predict a late one, most of all in people with clean signals.
    """
    series = series - series.mean(axis=2, keepdims=True, dtype=np.float64)
    shape = series.mean(axis=1, keepdims=True)
    size = np.square(shape).sum(axis=2, keepdims=True).clip(np.finfo(float).tiny)
    return series - shape * (series * shape).sum(axis=2, keepdims=True) / size


def shuffled_blocks(
    course: np.ndarray, length: int, count: int, random: np.random.Generator
) -> np.ndarray:
    """(count, participants, times): each participant's blocks in an order of their own."""
    participants, times = course.shape
    blocks = math.ceil(times / length)
    order = random.permuted(np.tile(np.arange(blocks), (count, participants, 1)), axis=2)
    samples = (length * order[..., None] + np.arange(length)).ravel()
    samples = samples[samples < times].reshape(count, participants, times)  # the last may be short
    return course[np.arange(participants)[:, None], samples]


def p_value(observed: float, null: np.ndarray, *, refine: bool) -> float:
    """The share that reach it, itself included; if that is small, from the null's fitted tail."""
    p = (1 + int((null >= observed * (1 - _SAME)).sum())) / (1 + len(null))
    if p >= TAIL_P or not refine:
        return p
    ordered, count = np.sort(null), round(_TAIL_SHARE * len(null))
    start = ordered[-count - 1 : -count + 1].mean()
    shape, scale = pareto_tail(ordered[-count:] - start)
    beyond = (observed - start) / scale
    return count / len(null) * math.exp(-math.log1p(shape * beyond) / shape if shape else -beyond)


def pareto_tail(excesses: np.ndarray) -> tuple[float, float]:
    """The most likely shape and scale of a generalised Pareto distribution that has no end.

    A negative shape would end the tail, and give p = 0 to anything beyond; the statistic has none.
    """
    from scipy.optimize import minimize_scalar

    mean = float(excesses.mean())

    def shape_at(ratio: float) -> float:  # of shape to scale; the best shape for it has this form
        return float(np.log1p(ratio * excesses / mean).mean())

    def misfit(ratio: float) -> float:
        return math.log(shape_at(ratio) / ratio) + shape_at(ratio)

    best = minimize_scalar(misfit, bounds=(1e-6, 100), method="bounded", options={"xatol": 1e-7})
    if best.fun >= 0:  # an exponential tail, whose misfit is 0, is the most likely
        return 0.0, mean
    return shape_at(best.x), mean * shape_at(best.x) / best.x


def _swaps(participants: int, count: int, listed: bool, random: np.random.Generator) -> np.ndarray:
    """(surrogates, participants): whose time course each one gets."""
    if listed:
        return np.array(list(permutations(range(participants)))[1:])
    return random.permuted(np.tile(np.arange(participants), (count, 1)), axis=1)
