"""The group test: a cluster permutation test over participants' sign flips."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import spread
from syntrace.analysis.stats.cluster_cost import BYTES_PER_RUN, RUN_BYTES, expected_runs
from syntrace.analysis.stats.cluster_kernels import empty_runs, find_runs, join_runs, prepare_flips
from syntrace.analysis.stats.verdict import Tails, share_reaching, t_threshold

# Labellings that share one reading of the maps, and the most multiplications that they may take,
# so that Cancel is soon heard.
_BATCH = 256
_BATCH_WORK = 2 * 10**10
# Masses closer than this share differ only in the order of their sums.
_SAME_MASS = 1e-10
# Up to this many participants, MNE draws flips as numbers; beyond it, sign by sign.
_NUMBERED_FLIPS = 20
_VALUES_AT_ONCE = 2**19

Edges = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class ClusterTest:
    t: np.ndarray  # (vertices, times); NaN where a value is missing or none varies
    threshold: float  # what the size of a point's t must exceed
    labels: np.ndarray  # (vertices, times), int32: 0 for none, then from 1 by falling size of mass
    masses: np.ndarray  # (clusters,): the sum of t, and so negative for a cluster below zero
    p: np.ndarray  # (clusters,)
    null: np.ndarray  # each labelling's largest size of mass, the observed one first


def cluster_test(
    maps: np.ndarray,
    adjacency: sparse.csr_array,
    *,
    vertex_p: float,
    permutations: int,
    seed: int,
    threads: int,
    progress: Progress,
    tails: Tails = Tails.ONE,
) -> ClusterTest:
    """Where (participants, vertices, times) maps exceed zero, or with two tails differ from it.

    Clusters join points of one sign: neighbours in `adjacency` at one time, and consecutive times
    at one vertex. Two tails share `vertex_p` between them.
    """
    _check(maps, adjacency, vertex_p, permutations)
    maps = np.ascontiguousarray(maps, np.float32 if maps.dtype == np.float32 else np.float64)
    participants = len(maps)
    threshold = t_threshold(vertex_p, participants, tails)
    edges = earlier_neighbours(adjacency)
    t, scales = t_and_scales(maps, threads, progress.part(0, 0))
    labels, masses = signed_clusters(t, threshold, edges, tails)

    signs = sign_flips(participants, permutations, seed, tails)
    # A labelling's clusters below zero are those above zero of its mirror image.
    every = np.vstack([sign * signs for sign in tails.signs])
    largest = largest_masses(maps, scales, every, threshold, vertex_p, edges, threads, progress)
    null = largest.reshape(-1, len(signs)).max(axis=0)
    null[np.isin(signs.sum(axis=1) / participants, tails.signs)] = abs(masses).max(initial=0)
    p = tails.adjusted(share_reaching(null, abs(masses), _SAME_MASS))
    return ClusterTest(t, threshold, labels, masses, p, null)


def sign_flips(
    participants: int, permutations: int, seed: int, tails: Tails = Tails.ONE
) -> np.ndarray:
    """(labellings, participants) of 1 and -1: the observed labelling, then those that MNE takes.

    For one tail, MNE chooses among all flips but the one that negates everybody. So the observed
    labelling can come up again, and does whenever all are listed; that makes p larger by at most
    one labelling. For two, it takes only one of a flip and its mirror image.
    """
    random = np.random.RandomState(seed)  # the generator behind MNE's `seed`
    free = participants - 1 if tails is Tails.TWO else participants
    choices = 2**free - 1
    if choices < permutations or participants <= _NUMBERED_FLIPS:
        if choices < permutations:
            numbers = np.arange(choices)
        else:
            numbers = random.choice(choices, permutations - 1, replace=False)
        kept = (numbers[:, None] + 1) >> np.arange(participants)[::-1] & 1
    else:
        drawn: dict[bytes, None] = {}
        while len(drawn) < permutations - 1:
            flip = (random.uniform(size=free) < 0.5).tobytes().ljust(participants, b"\0")
            if tails is Tails.TWO and flip not in drawn:
                random.uniform()  # MNE's choice between the two images, which have the same mass
            drawn[flip] = None
        kept = np.frombuffer(b"".join(drawn), bool).reshape(-1, participants)
    return np.vstack([np.ones(participants, np.int8), 2 * kept.astype(np.int8) - 1])


def t_and_scales(
    maps: np.ndarray, threads: int, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Each point's t, and one over the root of its sum of squares; both NaN if it has no t."""
    t, scales = np.empty(maps.shape[1:]), np.empty(maps.shape[1:])
    step = math.ceil(_VALUES_AT_ONCE / maps[:, 0].size)

    def describe(start: int) -> None:
        some = slice(start, start + step)
        values = maps[:, some].astype(np.float64)
        usable = np.isfinite(values).all(axis=0) & (values != values[0]).any(axis=0)
        values[:, ~usable] = np.nan
        t[some] = values.mean(axis=0) / np.sqrt(values.var(axis=0, ddof=1) / len(maps))
        scales[some] = 1 / np.sqrt(np.einsum("pvt,pvt->vt", values, values))

    spread(describe, range(0, len(t), step), threads, progress)
    return t, scales


def earlier_neighbours(adjacency: sparse.csr_array) -> Edges:
    joined = sparse.csr_array(adjacency != 0)
    lower = sparse.tril(joined + joined.T, k=-1, format="csr")
    return lower.indptr.astype(np.uint32), lower.indices.astype(np.uint32)


def observed_clusters(
    t: np.ndarray, threshold: float, edges: Edges
) -> tuple[np.ndarray, np.ndarray]:
    """The `labels` and `masses` of the clusters above zero in a (vertices, times) t map."""
    above = t > threshold
    changes = np.diff(above, axis=1, prepend=False, append=False)
    vertices, times = np.nonzero(changes)
    starts, stops = times[::2], times[1::2]
    run_of_point = np.repeat(np.arange(len(starts)), stops - starts)
    runs = empty_runs(1, len(t), len(starts))
    runs.firsts[0] = np.searchsorted(vertices[::2], np.arange(len(t) + 1))
    runs.starts[0], runs.stops[0] = starts, stops
    runs.masses[0] = np.bincount(run_of_point, t[above])
    roots = np.empty(len(starts), np.uint32)
    join_runs(runs, 0, *edges, roots)

    clusters = np.unique(roots)
    clusters = clusters[np.argsort(-runs.masses[0, clusters], kind="stable")]
    numbers = np.zeros(len(roots), np.int32)
    numbers[clusters] = np.arange(1, len(clusters) + 1)
    labels = np.zeros(t.shape, np.int32)
    labels[above] = numbers[roots[run_of_point]]
    return labels, runs.masses[0, clusters]


def signed_clusters(
    t: np.ndarray, threshold: float, edges: Edges, tails: Tails
) -> tuple[np.ndarray, np.ndarray]:
    labels, masses = observed_clusters(t, threshold, edges)
    if tails is not Tails.TWO:
        return labels, masses
    below, sizes = observed_clusters(-t, threshold, edges)
    labels = np.where(below > 0, below + len(masses), labels)
    masses = np.append(masses, -sizes)
    order = np.argsort(-abs(masses), kind="stable")
    return np.append(0, 1 + np.argsort(order)).astype(np.int32)[labels], masses[order]


def largest_masses(
    maps: np.ndarray,
    scales: np.ndarray,
    signs: np.ndarray,
    threshold: float,
    vertex_p: float,
    edges: Edges,
    threads: int,
    progress: Progress,
) -> np.ndarray:
    vertices, times = maps.shape[1:]
    largest = np.empty(len(signs))
    room = times + expected_runs(vertices * times, vertex_p)  # doubled when short
    most = min(_BATCH, _BATCH_WORK // maps.size, RUN_BYTES // (BYTES_PER_RUN * room * threads))
    # Equal shares, so that no thread is left with a last batch of its own.
    rounds = math.ceil(len(signs) / (max(most, 1) * threads))
    batch = math.ceil(len(signs) / (rounds * threads))

    def flip(first: int) -> None:
        nonlocal room
        some = signs[first : first + batch]
        flips = prepare_flips(some, times)
        runs = empty_runs(len(some), vertices, room)
        while not find_runs(maps, scales, threshold, flips, runs):
            progress.check()
            room = max(room, 2 * runs.starts.shape[1])
            runs = empty_runs(len(some), vertices, room)
        roots = np.empty(runs.starts.shape[1], np.uint32)
        for labelling in range(len(some)):
            progress.check()
            largest[first + labelling] = join_runs(runs, labelling, *edges, roots)

    spread(flip, range(0, len(signs), batch), threads, progress)
    return largest


def _check(
    maps: np.ndarray, adjacency: sparse.csr_array, vertex_p: float, permutations: int
) -> None:
    if maps.ndim != 3 or 0 in maps.shape[1:]:
        raise ValueError(f"maps must be (participants, vertices, times), not {maps.shape}")
    if adjacency.shape != (maps.shape[1],) * 2:
        raise ValueError(f"adjacency is {adjacency.shape}, but maps have {maps.shape[1]} vertices")
    if len(maps) < 2:
        raise InputError(f"A group test needs at least 2 participants, but has {len(maps)}.")
    if not 0 < vertex_p <= 0.5:
        raise InputError(
            f"The cluster threshold is a one-tailed p above 0 and up to 0.5, not {vertex_p}."
        )
    if permutations < 1:
        raise InputError(f"A group test needs at least 1 permutation, not {permutations}.")
