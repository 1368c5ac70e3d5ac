"""What is computed from a view of the depths, for the panels, scripts and the report alike."""

from typing import NamedTuple

import numpy as np

from syntrace.analysis.analyses.depths.view import DepthView
from syntrace.analysis.models.transformer.quantities import (
    USUAL_AXES,
    Quantity,
    components,
    position_importance,
)
from syntrace.analysis.stats import corrections
from syntrace.analysis.stats.condition_tests import Summary, condition_tests
from syntrace.analysis.stats.correlation import median

IMPORTANCE_SHUFFLES = 100


class Positions(NamedTuple):
    roles: list[str]  # those heard
    depths: np.ndarray  # (sentences, roles)
    readings: dict[str, np.ndarray]  # (roles,)


def positions(view: DepthView) -> Positions:
    roles = view.roles[: view.roles.index(view.heard) + 1]
    depths = view.table.of_roles(roles, view.heard)[view.layer]
    return Positions(roles, depths, view.reading_depths(roles))


class Course(NamedTuple):
    """One word's depth as later words arrive."""

    word: str
    stops: list[str]
    depths: np.ndarray  # (sentences, stops)
    changes: np.ndarray  # from one word earlier
    means: dict[str, list[Summary]]

    def describe(self, heard: str) -> str:
        if heard not in self.stops[1:]:
            return ""
        change = self.changes[:, self.stops.index(heard)]
        return (
            f"{self.word} is deeper at {heard} than one word earlier in "
            f"{(change > 0).sum()} of {np.isfinite(change).sum()} sentences."
        )


def course(view: DepthView, word: str, stops: list[str]) -> Course:
    depths, changes = (view.over(stops, Quantity(kind, word)) for kind in ("word", "change"))
    return Course(word, stops, depths, changes, view.means(depths))


class DepthComponents(NamedTuple):
    """The first two. NaN where the vectors do not vary in that many directions."""

    words: list[str]
    vectors: np.ndarray  # (sentences, words)
    scores: np.ndarray  # (sentences, 2)
    loadings: np.ndarray  # (2, words)
    explained: np.ndarray  # (2,) shares of the variance

    @property
    def sentences(self) -> int:
        """How many have scores; none unless there are two components."""
        return int(np.isfinite(self.scores).all(axis=1).sum())

    def importance(self, shuffles: int = IMPORTANCE_SHUFFLES, seed: int = 0) -> np.ndarray:
        """(words,). It is too slow to compute with the rest as a slider moves."""
        return position_importance(self.vectors, shuffles, seed).mean(axis=0)


def depth_components(view: DepthView) -> DepthComponents:
    vectors, words = view.table.vectors(view.heard)
    found = components(vectors[[view.layer]], words, USUAL_AXES[-1])
    return DepthComponents(words, vectors[view.layer], *(part[0] for part in found))


class Trajectories(NamedTuple):
    points: np.ndarray  # (sentences, stops, 3)
    medians: dict[str, np.ndarray]  # by condition, (stops, 3)
    landmarks: dict[str, np.ndarray]  # by reading, (3,)

    @property
    def any_whole(self) -> bool:
        return bool(np.isfinite(self.points).all(axis=-1).any())

    def distinct_landmarks(self) -> list[list[str]]:
        """The readings at each place."""
        places: dict[tuple[float, ...], list[str]] = {}
        for name, place in self.landmarks.items():
            if np.isfinite(place).all():
                places.setdefault(tuple(place), []).append(name)
        return list(places.values())


def trajectories(view: DepthView) -> Trajectories:
    roles = view.geometry.roles
    points = np.stack([view.table.of_roles(roles, s)[view.layer] for s in view.stops], axis=1)
    medians = {name: median(points[rows]) for name, rows in view.items.conditions.items()}
    return Trajectories(points, medians, view.reading_depths(roles))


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


class Landmarks(NamedTuple):
    stops: list[str]  # up to the last role, so that every view corrects alike
    distances: np.ndarray  # (readings, stops, sentences)
    changes: np.ndarray
    means: dict[str, dict[str, list[Summary]]]  # by reading and condition, at the view's stops
    tests: list[LandmarkTest]


def landmarks(view: DepthView) -> Landmarks:
    stops = view.roles[view.roles.index(view.stops[0]) :]
    names = [reading.name for reading in view.geometry.readings]
    distances, changes = (
        np.reshape(
            [view.over(stops, Quantity(kind, n)).T for n in names], (-1, len(stops), len(view.sets))
        )
        for kind in ("distance", "movement")
    )
    found = [
        (name, stop, comparison, test)
        for name, *own in zip(names, distances, changes, strict=True)
        for stop, distance, change in zip(stops, *own, strict=True)
        for comparison, test in condition_tests(
            distance, change, view.items.conditions, view.sets
        ).items()
    ]
    corrected = corrections.corrected([test.p for *_, test in found], "Holm")
    tests = [
        LandmarkTest(name, stop, comparison, *test, p)
        for (name, stop, comparison, test), p in zip(found, corrected, strict=True)
    ]
    means = {n: view.means(distances[at, : len(view.stops)].T) for at, n in enumerate(names)}
    return Landmarks(stops, distances, changes, means, tests)
