"""Small simulated studies, each from its own seed, through the code that the application runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.random import Generator
from scipy import sparse

from syntrace.analysis.analyses.influence.settings import InfluenceSettings
from syntrace.analysis.analyses.influence.step import INFLUENCE, Influence, InfluenceRequest
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.simulation import (
    Effect,
    Envelope,
    Simulation,
    centre_of,
    features_for,
    simulated_sources,
    simulated_trials,
)
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.stats.links import TESTS
from syntrace.analysis.stats.rdm import model_rdm
from syntrace.analysis.stats.searchlight import searchlight

Outcome = dict[str, bool | float]

PARTICIPANTS, ITEMS = 12, 40
STEP_MS, RADIUS_SAMPLES, RADIUS_MM = 10, 3, 20
CLUSTER_TIMES, LINK_TIMES = 15, 61
REGIONS = ("right middle temporal", "left pars triangularis")
AROUND_MM, EFFECT_MM = 38, 25


@dataclass(frozen=True)
class Cortex:
    """The simulator's sources around two places, one in each hemisphere."""

    centres: list[int]
    sources: np.ndarray
    patches: sparse.csr_array
    planted: np.ndarray  # (places, sources): where an effect lies


@cache
def cortex() -> Cortex:
    mesh, everywhere, centres = fsaverage(), simulated_sources(), [*map(centre_of, REGIONS)]
    sources = np.intersect1d(mesh.within(np.array(centres), AROUND_MM).indices, everywhere)
    inside = mesh.within(np.array(centres), EFFECT_MM).toarray()[:, sources]
    return Cortex(centres, sources, mesh.patches(sources, RADIUS_MM), inside)


class Study:
    """Measures, by default two of a random number per item, and the effects planted for them."""

    def __init__(self, random: Generator, times: int, measures: Sequence[np.ndarray] = ()) -> None:
        self._random = random
        self.measures = [*measures] or [*random.standard_normal((2, ITEMS))]
        self._times, self._effects = times, list[Effect]()

    def plant(
        self,
        which: int,
        strength: float,
        period: tuple[int, int],
        envelope: Envelope | None = None,
        place: int | None = None,
    ) -> None:
        """By default each measure has its own place."""
        features = features_for(model_rdm(self.measures[which]))
        self.plant_features(which if place is None else place, features, strength, period, envelope)

    def plant_features(
        self,
        place: int,
        features: np.ndarray,
        strength: float,
        period: tuple[int, int],
        envelope: Envelope | None = None,
    ) -> None:
        self._effects.append(
            Effect(
                measure=str(len(self._effects)),
                centre=cortex().centres[place],
                radius_mm=EFFECT_MM,
                start_ms=period[0],
                end_ms=period[1],
                strength=strength,
                features=features.tolist(),
                envelope=envelope,
            )
        )

    def run(self) -> "Study":
        recordings = [self.record(np.arange(ITEMS)) for _ in range(PARTICIPANTS)]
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
            for data in recordings
        ]
        self.fits = np.stack(fits, axis=1)  # (measures, participants, sources, times)
        return self

    def peak_fit(self, which: int) -> float:
        """The group's mean over the effect's sources, at the time when it is highest."""
        return float(self.fits[which][:, cortex().planted[which]].mean(axis=(0, 1)).max())

    def influence(self) -> Influence:
        sides = fsaverage().stored(cortex().sources)
        grid = SourceMap(**sides, start_ms=0, step_ms=STEP_MS, values=np.empty(0))
        effects = {
            name: {f"{person:02}": grid.with_values(own) for person, own in enumerate(fits)}
            for name, fits in zip("AB", self.fits, strict=True)
        }
        request = InfluenceRequest(effects, fsaverage())
        [result] = INFLUENCE.run(InfluenceSettings(seed=self.seed()), [request], 1, Progress())
        return result

    def record(self, rows: np.ndarray) -> np.ndarray:
        """A new participant's (rows, sources, samples)."""
        items = range(len(self.measures[0]))
        recipe = Simulation(
            seed=self.seed(),
            ids=tuple(map(str, items)),
            start_ms=-STEP_MS * RADIUS_SAMPLES,
            step_ms=STEP_MS,
            samples=self._times + 2 * RADIUS_SAMPLES,
            effects=tuple(self._effects),
        )
        return np.array(list(simulated_trials(recipe, rows.tolist(), cortex().sources)))

    def seed(self) -> int:
        return int(self._random.integers(2**31 - 1))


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
