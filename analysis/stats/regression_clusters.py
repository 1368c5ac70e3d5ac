"""Clusters of a two-way t, each with its p under flips of participants and of sets.

A flip is a wild bootstrap (Cameron, Gelbach and Miller 2008): its t is worked out as the observed
one is, with each unit's own share of the estimate taken away. A plain one-sample t of the flipped
sums would have lighter tails than that wherever a few sets hold most of a predictor.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import spread
from syntrace.analysis.stats import clusters
from syntrace.analysis.stats.cluster_cost import BYTES_PER_RUN, RUN_BYTES, expected_runs
from syntrace.analysis.stats.cluster_kernels import Runs, empty_runs
from syntrace.analysis.stats.regression import Estimate, Sample, critical_t
from syntrace.analysis.stats.regression_kernels import (
    MARKS_AT_ONCE,
    extend_runs,
    join_all,
    weigh_values,
)
from syntrace.analysis.stats.simd import padded
from syntrace.analysis.stats.verdict import Tails, share_reaching

_BATCH, _POINTS_AT_ONCE = 512, 256  # so that a batch's sums stay near the processor
_SAME_MASS = 1e-4  # the flips are in single precision
_WORTH_TABLES = 64  # points, from which the kernel for equal weights is the faster


@dataclass(frozen=True)
class Flipping:
    point_p: float  # shared between the tails; one lone point has no threshold
    participants: int  # flips, the observed one included
    sets: int
    participants_seed: int = 0
    sets_seed: int = 0
    threads: int = 1
    tails: Tails = Tails.TWO


@dataclass(frozen=True, eq=False)
class TwoWayTest:
    threshold: float
    labels: np.ndarray  # (places, times): 0 for none, then from 1 by falling size of mass
    masses: np.ndarray  # (clusters,): the sum of t
    p_participants: np.ndarray  # (clusters,); NaN for one participant
    p_sets: np.ndarray  # NaN for averages
    participant_flips: int  # that were made; 0 where there was no such test
    set_flips: int


def two_way_test(
    estimate: Estimate, adjacency: sparse.csr_array | None, how: Flipping, progress: Progress
) -> TwoWayTest:
    """Without `adjacency`, no places are neighbours. A lone point is one cluster."""
    t = estimate.t
    threshold = (
        critical_t(estimate.df, 2 * how.point_p / len(how.tails.signs)) if t.size > 1 else 0.0
    )
    apart = sparse.csr_array((len(t), len(t)))
    edges = clusters.earlier_neighbours(apart if adjacency is None else adjacency)
    labels, masses = clusters.signed_clusters(t, threshold, edges, how.tails)
    nulls = (
        (estimate.participants, how.participants, how.participants_seed),
        (estimate.sets, how.sets, how.sets_seed),
    )
    p, flips = [], []
    for (sample, count, seed), part in progress.each(nulls):
        null = np.empty(0)
        if sample:
            signs = clusters.sign_flips(len(sample.values), count, seed, how.tails)
            null = np.full(len(signs), np.inf)  # the observed signs give at least the two-way t
            if len(masses) and len(signs) > 1:
                null[1:] = _largest_masses(sample, signs[1:], threshold, edges, how, part)
        reached = share_reaching(null, abs(masses), _SAME_MASS) if sample else masses * np.nan
        p.append(reached)
        flips.append(len(null))
    return TwoWayTest(threshold, labels, masses, p[0], p[1], flips[0], flips[1])


def _largest_masses(
    sample: Sample,
    signs: np.ndarray,
    threshold: float,
    edges: clusters.Edges,
    how: Flipping,
    progress: Progress,
) -> np.ndarray:
    """(labellings,), of either sign if there are two tails."""
    units, places, times = sample.values.shape
    share, sides = how.point_p / len(how.tails.signs), len(how.tails.signs)
    plain = sample.design.shape[2] == 1 and np.allclose(sample.weights * units * (units - 1), 1)
    if plain and np.allclose(sample.design, 1) and places * times >= _WORTH_TABLES:
        _, scales = clusters.t_and_scales(sample.values, how.threads, progress.part(0, 0))
        both = np.vstack([signs, -signs][:sides])
        found = clusters.largest_masses(
            sample.values, scales, both, threshold, share, edges, how.threads, progress
        )
        return np.asarray(found.reshape(sides, -1).max(axis=0))

    factors, largest = _factors(sample), np.empty(2 * len(signs))
    step, room = math.ceil(_POINTS_AT_ONCE / times), times + expected_runs(places * times, share)
    most = max(1, min(_BATCH, RUN_BYTES // (2 * BYTES_PER_RUN * room * how.threads)))
    batch = math.ceil(len(signs) / (math.ceil(len(signs) / (most * how.threads)) * how.threads))
    firsts, done = range(0, len(signs), batch), 0

    def flip(first: int) -> None:
        nonlocal done
        some = signs[first : first + batch].astype(np.float32)
        runs = empty_runs(2 * len(some), places, room)
        marks = np.zeros(padded(step * times, MARKS_AT_ONCE), np.uint8)
        for place in range(0, places, step):
            shape = units, factors.shape[2], min(step, places - place), times
            block = np.empty(shape, np.float32)
            weigh_values(sample.values, factors, sample.weights, place, block)
            sums = (some @ block.reshape(units, -1)).reshape(len(some), shape[1], -1)
            while not extend_runs(sums, times, place, threshold, marks, runs):
                runs = _roomier(runs)
            done += shape[2]
            progress.update(min(1, done / (places * len(firsts))))
        join_all(runs, *edges, largest[2 * first : 2 * (first + len(some))])

    spread(flip, firsts, how.threads, progress.part(0, 0))
    return np.asarray(largest.reshape(-1, 2)[:, :sides].max(axis=1))


def _factors(sample: Sample) -> np.ndarray:
    """(1 or places, units, 2 * coefficients): what the values are multiplied by, and then summed.

    The first sums are the coefficients. The residuals' weighted squares are those of the values,
    which no flip changes, less the product of each coefficient with its partner among the rest.
    """
    solver, weighted = sample.solver.T, sample.weights[:, None] * sample.design
    partners = 2 * weighted - solver @ (sample.design.transpose(0, 2, 1) @ weighted)
    return np.concatenate([np.broadcast_to(solver, partners.shape), partners], axis=2)


def _roomier(runs: Runs) -> Runs:
    return Runs(runs.firsts, *(np.hstack([each, each]) for each in runs[1:]))
