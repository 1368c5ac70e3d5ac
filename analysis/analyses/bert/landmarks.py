"""Distances to the readings' landmarks at each word, and the tests of conditions on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from syntrace.analysis.models.transformer.depth_table import DepthTable
from syntrace.analysis.models.transformer.quantities import Geometry, Kind, Quantity
from syntrace.analysis.stats import corrections
from syntrace.analysis.stats.condition_tests import condition_tests


class LandmarkTest(NamedTuple):
    reading: str
    heard: str
    comparison: str
    difference: float
    t: float
    df: float
    p: float
    test: str
    n: int  # sets
    p_holm: float  # corrected across all of one layer's tests


@dataclass(frozen=True, eq=False)
class Landmarks:
    stops: list[str]
    distances: np.ndarray  # (readings, stops, sentences)
    changes: np.ndarray
    tests: list[LandmarkTest]


def landmark_stops(roles: Sequence[str], geometry: Geometry) -> list[str]:
    """From the last of the axes up to the last role, so that every view corrects alike."""
    return list(roles[max(map(roles.index, geometry.roles)) :])


def measure_landmarks(
    table: DepthTable,
    geometry: Geometry,
    roles: Sequence[str],
    layer: int,
    conditions: Mapping[str, np.ndarray],
    sets: np.ndarray,
) -> Landmarks:
    stops, names = landmark_stops(roles, geometry), [each.name for each in geometry.readings]

    def measured(kind: Kind) -> np.ndarray:
        values = [Quantity(kind, n).at(s, table, geometry)[layer] for n in names for s in stops]
        return np.reshape(values, (len(names), len(stops), len(table.sentences)))

    distances, changes = measured("distance"), measured("movement")
    found = [
        (name, stop, comparison, test)
        for name, *own in zip(names, distances, changes, strict=True)
        for stop, distance, change in zip(stops, *own, strict=True)
        for comparison, test in condition_tests(distance, change, conditions, sets).items()
    ]
    corrected = corrections.corrected([test.p for *_, test in found], "Holm")
    tests = [
        LandmarkTest(name, stop, comparison, *test, p)
        for (name, stop, comparison, test), p in zip(found, corrected, strict=True)
    ]
    return Landmarks(stops, distances, changes, tests)
