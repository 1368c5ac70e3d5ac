"""How often the two-way test at one point finds a slope, in simulated studies."""

import math
from typing import NamedTuple

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.regression import Estimate, Sample, Trials, TwoWay
from syntrace.analysis.stats.verdict import Tails

FEWEST_ITEMS, MOST_ITEMS = 8, 2000
_AT_ONCE = 2**21  # flips times studies
_SAME_T = 1e-4  # as in the test itself


class Population(NamedTuple):
    """In the data's unit. Each participant meets each item once."""

    slope: float
    participant_sd: float  # of their slopes
    item_sd: float  # of the response, beyond the predictor
    noise_sd: float


def predictor_values(items: int, sd: float, two_levels: bool) -> np.ndarray:
    """(items,): two levels in turn, or the quantiles of a normal distribution."""
    from scipy.special import ndtri

    if two_levels:
        return np.arange(items) % 2 - 0.5
    values = ndtri((np.arange(items) + 0.5) / items)
    return np.asarray(sd * values / values.std())


def simulated_estimates(
    population: Population,
    x: np.ndarray,
    participants: int,
    studies: int,
    seed: int,
    progress: Progress,
) -> Estimate:
    """Each study is one time of its one place."""
    random, shape = np.random.default_rng([seed, len(x)]), (len(x), 1, studies)
    items = population.item_sd * random.standard_normal(shape)
    sums = TwoWay(np.ones((participants, 1)), len(x), shape[1:])
    for _ in range(participants):
        progress.check()
        slopes = population.slope + population.participant_sd * random.standard_normal(studies)
        noise = population.noise_sd * random.standard_normal(shape)
        data = x[:, None, None] * slopes + items + noise
        sums.add(Trials(data, x, np.ones((len(x), 1)), np.arange(len(x))), 1, Progress())
    return sums.estimate()


def lone_p(t: np.ndarray, sample: Sample, flips: int, seed: int) -> np.ndarray:
    """(studies,): what `two_way_test` gives each of them alone, for a mean slope."""
    from syntrace.analysis.stats.clusters import sign_flips

    values, design = sample.values[:, 0].astype(float), sample.design[0, :, 0]
    signs, weights = sign_flips(len(values), flips, seed, Tails.TWO)[1:], sample.weights
    reached, step = np.ones(len(t)), max(1, _AT_ONCE // len(t))
    squares = weights @ values**2
    for first in range(0, len(signs), step):
        some = signs[first : first + step]
        slope, partner = (some * sample.solver[0]) @ values, (some * weights * design) @ values
        variance = squares - slope * (2 * partner - slope * (weights @ design**2))
        reached += (slope**2 >= (t * (1 - _SAME_T)) ** 2 * variance).sum(axis=0)
    return reached / (len(signs) + 1)


def spreads_of(estimate: Estimate, predictor_sd: float) -> dict[str, float]:
    """The `Population` that would give a lone mean slope's three variances, by their moments.

    One item then stands for one set with all its trials. Averages cannot part the three, so all
    is put down to the participants.
    """
    people = len(estimate.slopes)
    between, item, noise = float(estimate.slopes.var(ddof=1)), 0.0, 0.0
    if estimate.sets:
        sets, (_, over_sets, two_way) = len(estimate.sets.values), estimate.variances
        cells = (estimate.variances[0] + over_sets - two_way).item() * people * sets
        uneven = sets * float(np.square(estimate.sets.design).sum())
        if (free := 1 - uneven / sets - 1 / people) <= 0:
            return {}
        noise = max(0, cells - uneven * between - sets * over_sets.item()) / free
        between, item = between - noise / sets, sets * over_sets.item() - noise / people
    spreads = (math.sqrt(max(0, variance)) for variance in (between, item, noise))
    scales = 1, predictor_sd, predictor_sd
    found = Population(estimate.values.item(), *map(np.multiply, spreads, scales))
    return {name: float(v) for name, v in found._asdict().items()} | {"predictor_sd": predictor_sd}
