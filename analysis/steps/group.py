"""The group cluster test over participants' maps."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import count

import numpy as np

from syntrace.analysis.brain.cluster_cost import cluster_memory
from syntrace.analysis.brain.maps import SourceMap
from syntrace.analysis.brain.mesh import Mesh
from syntrace.analysis.errors import InputError
from syntrace.analysis.processor import check_memory
from syntrace.analysis.progress import Progress
from syntrace.analysis.settings import Settings, seed_setting, setting
from syntrace.analysis.steps.step import Step
from syntrace.analysis.wording import counted

ONE_PARTICIPANT = (
    "There is no group test for one participant: the test asks whether a fit is consistent "
    "across people, so it needs at least two, and six or more to reach p < 0.05."
)

GENERALISES = "Sign flips generalise over participants, for these very items."


class GroupSettings(Settings, frozen=True):
    vertex_p: float = setting(
        0.01,
        "Vertex threshold p",
        "Points whose one-tailed t passes this p join clusters. Published: 0.01.",
        gt=0,
        le=0.5,
    )
    permutations: int = setting(
        5000,
        "Permutations",
        "Sign flips, the observed one included; all of them where fewer exist. Published: 5,000.",
        ge=2,
        le=1_000_000,
    )
    cluster_p: float = setting(
        0.05,
        "Cluster p",
        "Clusters below this p are significant. Published: 0.05.",
        rare=True,
        gt=0,
        le=1,
    )
    seed: int = seed_setting("the random sign flips")

    def warnings(self) -> list[str]:
        if self.permutations * self.cluster_p > 1:
            return []
        return [
            f"With {self.permutations} permutations, no cluster can have p < {self.cluster_p:g}. "
            "Thousands are usual."
        ]

    def threshold(self, participants: int) -> float:
        from scipy.special import stdtrit

        return float(-stdtrit(participants - 1, self.vertex_p))


@dataclass(frozen=True)
class GroupRequest:
    maps: Mapping[str, SourceMap]  # by participant
    mesh: Mesh


@dataclass(frozen=True, eq=False, kw_only=True)
class Group(SourceMap):
    """The values are t."""

    mesh: str  # its digest
    participants: Sequence[str]
    threshold: float
    cluster_p: float
    labellings: int
    labels: np.ndarray  # (sources, times): 0, or a cluster's number, from 1 by falling mass
    masses: np.ndarray
    p: np.ndarray
    notes: Sequence[str]

    @property
    def significant(self) -> np.ndarray:
        """The numbers of the significant clusters."""
        return 1 + np.flatnonzero(self.p < self.cluster_p)

    def marginal(self, below: float) -> np.ndarray:
        """The numbers of the clusters that are not significant, yet have a p below that."""
        return 1 + np.flatnonzero((self.p >= self.cluster_p) & (self.p < below))

    def verdict(self) -> str:
        people = counted(len(self.participants), "participant")
        if not len(self.p):
            return f"No point passed the threshold of t = {self.threshold:.2f} in {people}."
        if not len(self.significant):
            return f"No cluster has p < {self.cluster_p:g} in {people} (least: {self.p.min():.3g})."
        found = counted(len(self.significant), "cluster")
        return f"{found} with p < {self.cluster_p:g} in {people}."


def least_p(labellings: int, participants: int) -> float:
    """Where all flips are listed, the observed one comes up twice, as in MNE."""
    return (2 if labellings == 2**participants else 1) / labellings


def too_few_flips(labellings: int, participants: int, cluster_p: float) -> str:
    """A warning with the remedy that would work, if not even the strongest effect could pass."""
    if least_p(labellings, participants) < cluster_p:
        return ""
    fault = f"no cluster can reach p < {cluster_p:g}"
    needed = next(n for n in count(2) if least_p(2**n, n) < cluster_p)
    if participants < needed:
        return f"With {participants} participants {fault}; that takes at least {needed}."
    return f"With {labellings} sign flips {fault}; that takes more permutations."


def check_group(settings: GroupSettings, participants: int, points: int) -> None:
    """Refuse what would not fit in memory. `points` are one map's sources times its samples."""
    check_memory(
        cluster_memory(participants, points, settings.permutations, settings.vertex_p),
        f"The cluster test of {counted(participants, 'participant')}",
        "Choose a shorter period, a lower sampling rate or a coarser grid.",
    )


def _run(
    settings: GroupSettings, requests: Sequence[GroupRequest], threads: int, progress: Progress
) -> Iterator[Group]:
    from syntrace.analysis.brain.clusters import cluster_test

    for request, part in progress.each(requests):
        if len(request.maps) < 2:
            raise InputError(f"{ONE_PARTICIPANT} Add more participants.")
        points = max(each.values.size for each in request.maps.values())
        check_group(settings, len(request.maps), points)
        part.update(0, "Cluster test")
        vertices, times, values, notes = common_points(request)
        test = cluster_test(
            values,
            request.mesh.adjacency(vertices),
            vertex_p=settings.vertex_p,
            permutations=settings.permutations,
            seed=settings.seed,
            threads=threads,
            progress=part,
        )
        if untested := int(np.isnan(test.t).sum()):
            notes.append(f"Left out {counted(untested, 'point')} that are NaN or never vary.")
        if warning := too_few_flips(len(test.null), len(request.maps), settings.cluster_p):
            notes.append(warning)
        left, right = request.mesh.split(vertices)
        yield Group(
            left=left,
            right=right,
            start_ms=float(times[0]),
            step_ms=next(iter(request.maps.values())).step_ms,
            values=test.t,
            simulated=any(each.simulated for each in request.maps.values()),
            mesh=request.mesh.digest,
            participants=list(request.maps),
            threshold=float(test.threshold),
            cluster_p=settings.cluster_p,
            labellings=len(test.null),
            labels=test.labels,
            masses=test.masses,
            p=test.p,
            notes=notes,
        )


def common_points(request: GroupRequest) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[str]]:
    """The vertices and times that everyone has, everyone's values there, and what was lost."""
    maps, mesh = request.maps, request.mesh
    own = {name: mesh.locate(each.left, each.right, name) for name, each in maps.items()}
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
    return (
        f"Points whose one-tailed t across participants passed p < {settings.vertex_p:g} were "
        "joined across mesh neighbours and consecutive times. Each cluster's summed t was compared "
        f"with the largest of up to {settings.permutations:,} sign flips (seed {settings.seed}) "
        f"and called significant at p < {settings.cluster_p:g}. The test generalises over "
        "participants, not sentences, and says nothing exact about a cluster's onset or border."
    )


GROUP = Step("group", 1, Group, _run, _methods, remote=True)
