"""A group result's clusters, described one by one."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from syntrace.analysis.effects.group import Group
from syntrace.analysis.effects.sign_flips import Clusters
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.stats.verdict import Verdict


class Cluster(NamedTuple):
    cluster: int
    mass: float
    start_ms: float
    end_ms: float
    vertices: int
    peak_ms: float
    peak_t: float
    peak_region: str
    peak_vertex: int  # in the space's numbering


def describe_clusters(group: Clusters, space: Space, most: int | None = None) -> list[Cluster]:
    """Every cluster or the first few, the largest mass first."""
    vertices = space.sources_of(group)
    sources, samples = np.nonzero(group.labels)
    labels, t = group.labels[sources, samples], group.values[sources, samples]
    order = np.argsort(labels, kind="stable")
    clusters = []
    for index, points in enumerate(np.split(order, np.cumsum(np.bincount(labels)[1:]))[:-1][:most]):
        peak = points[abs(t[points]).argmax()]
        start_ms, end_ms, peak_ms = group.period_of(samples[points], sources[peak], samples[peak])
        clusters.append(
            Cluster(
                cluster=index + 1,
                mass=float(group.masses[index]),
                start_ms=start_ms,
                end_ms=end_ms,
                vertices=len(set(sources[points].tolist())),
                peak_ms=peak_ms,
                peak_t=float(t[peak]),
                peak_region=space.region(vertices[sources[peak]]),
                peak_vertex=int(vertices[sources[peak]]),
            )
        )
    return clusters


def cluster_columns(
    found: Clusters, space: Space, corrected_p: np.ndarray | None = None
) -> dict[str, list[Any]]:
    """Every table of clusters has these. Without a `Verdict`, p is that over participants."""
    clusters = describe_clusters(found, space)
    tests = {"p": found.p_participants, "p_participants": found.p_participants}
    if isinstance(found, Verdict):
        tests = {"p": found.p, **found.hurdles, "significant": found.p < found.cluster_p}
    places = {name: [getattr(each, name) for each in clusters] for name in Cluster._fields}
    peaks = space.columns(places.pop("peak_vertex"))
    further = found.further_columns if isinstance(found, Group) else {}
    return {
        "cluster": places.pop("cluster"),
        "sign": np.sign(found.masses).astype(int).tolist(),
        "mass": places.pop("mass"),
        **{name: values.tolist() for name, values in tests.items()},
        "start_ms": places.pop("start_ms"),
        "end_ms": places.pop("end_ms"),
        **({} if corrected_p is None else {"corrected_p": corrected_p.tolist()}),
        "effect_size": found.effect_sizes.tolist(),
        "cohens_d": found.cohens_d.tolist(),
        **places,
        "peak_hemisphere": peaks["hemisphere"],
        "peak_vertex": peaks["vertex"],
        **{name: [text] * len(clusters) for name, text in further.items()},
    }


def labelled(columns: dict[str, list[Any]], **labels: str) -> dict[str, list[Any]]:
    """With a further column for each label that is not blank."""
    count = len(columns["cluster"])
    return columns | {name: [text] * count for name, text in labels.items() if text}


def write_columns(path: Path, *tables: dict[str, list[Any]]) -> None:
    """One below the other."""
    rows = (row for own in tables for row in zip(*own.values(), strict=True))
    write_table(path, [*tables[0]], rows)
