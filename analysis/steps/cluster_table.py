"""A group result's clusters, described one by one."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from syntrace.analysis.brain.mesh import Mesh
from syntrace.analysis.steps.group import Group
from syntrace.analysis.tables import write_table


class Cluster(NamedTuple):
    cluster: int
    mass: float
    p: float
    start_ms: float
    end_ms: float
    vertices: int
    peak_ms: float
    peak_t: float
    peak_region: str
    peak_vertex: int  # in the mesh's shared numbering


def describe_clusters(group: Group, mesh: Mesh, most: int | None = None) -> list[Cluster]:
    """Every cluster or the first few, the largest mass first."""
    vertices, times = mesh.locate(group.left, group.right, "The result"), group.times_ms
    sources, samples = np.nonzero(group.labels)
    labels, t = group.labels[sources, samples], group.values[sources, samples]
    order = np.argsort(labels, kind="stable")
    clusters = []
    for index, points in enumerate(np.split(order, np.cumsum(np.bincount(labels)[1:]))[:-1][:most]):
        peak = points[t[points].argmax()]
        clusters.append(
            Cluster(
                cluster=index + 1,
                mass=float(group.masses[index]),
                p=float(group.p[index]),
                start_ms=float(times[samples[points].min()]),
                end_ms=float(times[samples[points].max()]),
                vertices=len(set(sources[points].tolist())),
                peak_ms=float(times[samples[peak]]),
                peak_t=float(t[peak]),
                peak_region=mesh.region(vertices[sources[peak]]),
                peak_vertex=int(vertices[sources[peak]]),
            )
        )
    return clusters


def write_clusters(
    path: Path,
    clusters: Sequence[Cluster],
    mesh: Mesh,
    simulated: bool,
    more: Mapping[str, Sequence[str | float]] | None = None,
) -> None:
    """`more` holds further columns."""
    more = {**(more or {}), **({"data": ["simulated"] * len(clusters)} if simulated else {})}
    rows: list[Sequence[str | float]] = [
        [*cluster[:-1], mesh.number_in_hemisphere(cluster.peak_vertex), *rest]
        for cluster, *rest in zip(clusters, *more.values(), strict=True)
    ]
    write_table(path, (*Cluster._fields, *more), rows)
