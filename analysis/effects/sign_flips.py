"""The published cluster test over participants' maps. It is one half of the verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import check_memory
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.group_settings import ONE_PARTICIPANT, GroupSettings
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.stats.cluster_cost import cluster_memory
from syntrace.analysis.stats.verdict import Tails, too_few_flips

PARTICIPANTS_ONLY = (
    "This generalises over participants alone, for these very items, so it calls no cluster "
    "significant."
)


@dataclass(frozen=True)
class MapsRequest:
    maps: Mapping[str, SourceMap]  # by participant
    space: Space
    tails: Tails = Tails.ONE


@dataclass(frozen=True, eq=False, kw_only=True)
class Clusters(SourceMap):
    """The values are t."""

    mesh: str  # its digest
    participants: list[str]
    threshold: float
    labellings: int
    labels: np.ndarray  # (sources, times): 0, or a cluster's number, from 1 by falling size of mass
    masses: np.ndarray  # (clusters,): the sum of t, which has the sign of the cluster
    p_participants: np.ndarray
    effect_sizes: np.ndarray  # the maps' mean over the cluster's points and the participants
    cohens_d: np.ndarray  # that mean over its SD across participants
    notes: Sequence[str]

    def period_of(self, samples: np.ndarray, source: int, peak: int) -> tuple[float, float, float]:
        """In ms: the start, end and peak of a cluster with those samples, which peaks there."""
        start, end, highest = self.times_ms[[samples.min(), samples.max(), peak]].tolist()
        return start, end, highest


def check_group(settings: GroupSettings, participants: int, points: int) -> None:
    """Refuse what would not fit in memory. `points` are one map's sources times its samples."""
    check_memory(
        cluster_memory(participants, points, settings.permutations, settings.vertex_p),
        f"The cluster test of {counted(participants, 'participant')}",
        "Choose a shorter period, a lower sampling rate or a coarser grid.",
    )


def sign_flips(
    settings: GroupSettings, request: MapsRequest, threads: int, progress: Progress
) -> Clusters:
    from syntrace.analysis.stats.clusters import cluster_test

    if len(request.maps) < 2:
        raise InputError(f"{ONE_PARTICIPANT} Add more participants.")
    maps = dict(request.maps)  # any that were deferred are loaded once
    points = max(each.values.size for each in maps.values())
    check_group(settings, len(maps), points)
    progress.update(0, "Cluster test")
    vertices, times, values, notes = common_points(MapsRequest(maps, request.space))
    test = cluster_test(
        values,
        request.space.adjacency(vertices),
        vertex_p=settings.vertex_p,
        permutations=settings.permutations,
        seed=settings.seed,
        threads=threads,
        progress=progress,
        tails=request.tails,
    )
    if untested := int(np.isnan(test.t).sum()):
        notes.append(f"Left out {counted(untested, 'point')} that are NaN or never vary.")
    if warning := too_few_flips(len(test.null), len(values), settings.cluster_p, request.tails):
        notes.append(warning)
    means, d = effect_sizes(values, test.labels)
    return Clusters(
        **request.space.stored(vertices),
        start_ms=float(times[0]),
        step_ms=next(iter(maps.values())).step_ms,
        values=test.t,
        simulated=any(each.simulated for each in maps.values()),
        mesh=request.space.digest,
        participants=list(maps),
        threshold=float(test.threshold),
        labellings=len(test.null),
        labels=test.labels,
        masses=test.masses,
        p_participants=test.p,
        effect_sizes=means,
        cohens_d=d,
        notes=notes,
    )


def effect_sizes(maps: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cluster's mean of (participants, places, times) maps, and Cohen's d of that mean."""
    own = cluster_means(maps, labels)
    return own.mean(axis=0), cohens_d(own)


def cluster_means(maps: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(maps, clusters)."""
    inside = labels > 0
    clusters = labels[inside] - 1
    return np.array([np.bincount(clusters, each[inside]) for each in maps]) / np.bincount(clusters)


def cohens_d(values: np.ndarray) -> np.ndarray:
    """Of (participants, ...) values against zero; NaN where they do not vary."""
    spread = values.std(axis=0, ddof=1)
    return values.mean(axis=0) / np.where(spread > 0, spread, np.nan)


def common_points(request: MapsRequest) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[str]]:
    """The places and ms that all have, (participants, places, times) values, and what was lost."""
    maps, space = dict(request.maps), request.space
    own = {name: space.sources_of(each, name) for name, each in maps.items()}
    vertices = np.flatnonzero(np.bincount(np.concatenate([*own.values()])) == len(maps))
    if not len(vertices):
        raise InputError("The participants share no source. Morph them to one mesh.")
    first_name, first = next(iter(maps.items()))
    offsets = {}
    for name, each in maps.items():
        offset = (each.start_ms - first.start_ms) / first.step_ms
        if abs(each.step_ms / first.step_ms - 1) > 1e-5 or abs(offset - round(offset)) > 0.01:
            raise InputError(
                f"{name} has samples every {each.step_ms:g} ms from {each.start_ms:g} ms, but "
                f"{first_name} every {first.step_ms:g} ms from {first.start_ms:g} ms. "
                "Resample the recordings to the same times."
            )
        offsets[name] = round(offset)
    start = max(offsets.values())
    stop = min(offsets[name] + each.values.shape[1] for name, each in maps.items())
    if stop <= start:
        raise InputError("The participants share no time point. Cut their epochs alike.")
    kind = reduce(np.promote_types, (each.values.dtype for each in maps.values()))
    values = np.empty((len(maps), len(vertices), stop - start), kind)
    for row, (name, each) in enumerate(maps.items()):
        period = each.values[:, start - offsets[name] : stop - offsets[name]]
        whole = len(own[name]) == len(vertices)
        values[row] = period if whole else period[np.isin(own[name], vertices)]
    times, notes = first.times_ms[start:stop], []
    if (most := max(map(len, own.values()))) > len(vertices):
        notes.append(f"Used the {len(vertices):,} vertices common to all; some have {most:,}.")
    if any(each.values.shape[1] > len(times) for each in maps.values()):
        notes.append(f"Used the period common to all, {times[0]:g} to {times[-1]:g} ms.")
    return vertices, times, values, notes


def _methods(settings: GroupSettings) -> str:
    return f"{settings.methods()} {PARTICIPANTS_ONLY}"


# For maps alone, which is all that `syntrace clusters` has. No study stores it.
SIGN_FLIPS = Step("sign flips", 1, Clusters, one_by_one(sign_flips), _methods, remote=True)
