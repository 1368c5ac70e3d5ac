"""Small simulated studies, each from its own seed, through the code that the application runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.random import Generator
from scipy import sparse

from syntrace.analysis.brain.anatomy import fsaverage
from syntrace.analysis.brain.clusters import ClusterTest, cluster_test
from syntrace.analysis.brain.item_test import item_test
from syntrace.analysis.brain.links import TESTS
from syntrace.analysis.brain.maps import SourceMap
from syntrace.analysis.brain.rdm import model_rdm
from syntrace.analysis.brain.searchlight import searchlight
from syntrace.analysis.brain.simulation import (
    Effect,
    Envelope,
    Simulation,
    centre_of,
    features_for,
    simulated_sources,
    simulated_trials,
)
from syntrace.analysis.progress import Progress
from syntrace.analysis.steps.influence import INFLUENCE, Influence, InfluenceRequest
from syntrace.analysis.steps.influence_settings import InfluenceSettings

Outcome = dict[str, bool | float]

PARTICIPANTS, ITEMS = 12, 40
STEP_MS, RADIUS_SAMPLES, RADIUS_MM = 10, 3, 20
CLUSTER_TIMES, LINK_TIMES = 15, 61
FLIPS, SHUFFLES = 1000, 200
REGIONS = ("right middle temporal", "left pars triangularis")
AROUND_MM, EFFECT_MM = 38, 25


@dataclass(frozen=True)
class Cortex:
    """The simulator's sources around two places, one in each hemisphere."""

    centres: list[int]
    sources: np.ndarray
    patches: sparse.csr_array
    adjacency: sparse.csr_array
    planted: np.ndarray  # (places, sources): where an effect lies


@cache
def cortex() -> Cortex:
    mesh, everywhere, centres = fsaverage(), simulated_sources(), [*map(centre_of, REGIONS)]
    sources = np.intersect1d(mesh.within(np.array(centres), AROUND_MM).indices, everywhere)
    inside = mesh.within(np.array(centres), EFFECT_MM).toarray()[:, sources]
    return Cortex(
        centres, sources, mesh.patches(sources, RADIUS_MM), mesh.adjacency(sources), inside
    )


class Study:
    """Measures, by default two of a random number per item, and the effects planted for them."""

    def __init__(self, random: Generator, times: int, measures: Sequence[np.ndarray] = ()) -> None:
        self._random = random
        self.measures = [*measures] or [*random.standard_normal((2, ITEMS))]
        self._times, self._effects = times, list[Effect]()

    def plant(
        self, which: int, strength: float, period: tuple[int, int], envelope: Envelope | None = None
    ) -> None:
        self._effects.append(
            Effect(
                measure=str(which),
                centre=cortex().centres[which],
                radius_mm=EFFECT_MM,
                start_ms=period[0],
                end_ms=period[1],
                strength=strength,
                features=features_for(model_rdm(self.measures[which])).tolist(),
                envelope=envelope,
            )
        )

    def run(self) -> "Study":
        self.recordings = [self._record() for _ in range(PARTICIPANTS)]
        models = np.array([model_rdm(measure) for measure in self.measures])
        fits = [
            searchlight(
                data,
                cortex().patches,
                RADIUS_SAMPLES,
                models,
                noise="covariance",
                threads=1,
                progress=Progress(),
            )
            for data in self.recordings
        ]
        self.fits = np.stack(fits, axis=1)  # (measures, participants, sources, times)
        return self

    def peak_fit(self, which: int) -> float:
        """The group's mean over the effect's sources, at the time when it is highest."""
        return float(self.fits[which][:, cortex().planted[which]].mean(axis=(0, 1)).max())

    def cluster_tests(self, which: int) -> dict[str, ClusterTest]:
        place, seed = cortex(), self._seed()
        shared: dict = {"vertex_p": 0.01, "seed": seed, "threads": 1, "progress": Progress()}
        return {
            "sign flips": cluster_test(
                self.fits[which], place.adjacency, permutations=FLIPS, **shared
            ),
            "item test": item_test(
                self.recordings,
                place.patches,
                RADIUS_SAMPLES,
                self.measures[which],
                place.adjacency,
                noise="covariance",
                shuffles=SHUFFLES,
                **shared,
            ),
        }

    def influence(self) -> Influence:
        left, right = fsaverage().split(cortex().sources)
        grid = SourceMap(left=left, right=right, start_ms=0, step_ms=STEP_MS, values=np.empty(0))
        effects = {
            name: {f"{person:02}": grid.with_values(own) for person, own in enumerate(fits)}
            for name, fits in zip("AB", self.fits, strict=True)
        }
        request = InfluenceRequest(effects, fsaverage())
        [result] = INFLUENCE.run(InfluenceSettings(seed=self._seed()), [request], 1, Progress())
        return result

    def _record(self) -> np.ndarray:
        items = range(len(self.measures[0]))
        recipe = Simulation(
            seed=self._seed(),
            ids=tuple(map(str, items)),
            start_ms=-STEP_MS * RADIUS_SAMPLES,
            step_ms=STEP_MS,
            samples=self._times + 2 * RADIUS_SAMPLES,
            effects=tuple(self._effects),
        )
        return np.array(list(simulated_trials(recipe, items, cortex().sources)))

    def _seed(self) -> int:
        return int(self._random.integers(2**31 - 1))


def noise(random: Generator) -> Outcome:
    """Smooth noise alone."""
    return _any_cluster(Study(random, CLUSTER_TIMES).run().cluster_tests(0))


def unrelated(random: Generator) -> Outcome:
    """A strong effect is planted for one measure, and another is tested."""
    study = Study(random, CLUSTER_TIMES)
    study.plant(0, 0.45, (30, 110))
    return _any_cluster(study.run().cluster_tests(1)) | {"planted fit": study.peak_fit(0)}


def planted(random: Generator) -> Outcome:
    """A weak effect is planted for the measure that is tested."""
    study = Study(random, CLUSTER_TIMES)
    study.plant(0, 0.18, (30, 110))
    outcome: Outcome = {}
    for name, test in study.run().cluster_tests(0).items():
        significant = 1 + np.flatnonzero(test.p < 0.05)
        on_it = np.isin(significant, test.labels[cortex().planted[0], 3:12])
        outcome[f"{name}: a cluster on the effect"] = bool(on_it.any())
        outcome[f"{name}: a cluster elsewhere"] = not on_it.all()
    return outcome | {"planted fit": study.peak_fit(0)}


def links_in_noise(random: Generator) -> Outcome:
    """Smooth noise alone, smoothed again by the searchlight."""
    return _links(Study(random, LINK_TIMES).run())


def independent_effects(random: Generator) -> Outcome:
    """Effect B starts and ends 60 ms after A, but they rise and fall independently."""
    return _two_effects(Study(random, LINK_TIMES), Envelope(stream=1))


def simultaneous_effects(random: Generator) -> Outcome:
    """Likewise, but they rise and fall together, with no lag."""
    return _two_effects(Study(random, LINK_TIMES), Envelope())


def planted_direction(random: Generator) -> Outcome:
    """Likewise, but B rises and falls 60 ms after A does."""
    return _two_effects(Study(random, LINK_TIMES), Envelope(lag_ms=60))


def _any_cluster(tests: dict[str, ClusterTest]) -> Outcome:
    return {f"{name}: any cluster": bool((test.p < 0.05).any()) for name, test in tests.items()}


def _two_effects(study: Study, second: Envelope) -> Outcome:
    study.plant(0, 0.28, (50, 500), Envelope())
    study.plant(1, 0.28, (110, 560), second)
    return _links(study.run()) | {"planted fit": study.peak_fit(0)}


def _links(study: Study) -> Outcome:
    result, outcome = study.influence(), Outcome()
    for test in TESTS:
        counts = result.between(test)
        outcome[f"{test}: any link"] = bool(counts.any())
        outcome[f"{test}: from A to B"] = bool(counts[0, 1])
        outcome[f"{test}: from B to A"] = bool(counts[1, 0])
    return outcome | {"factors": len(result.owners)}
