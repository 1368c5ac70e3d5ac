"""Simulated participants. A small recipe stands for the trials, which are made when read."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, ValidationError, model_validator
from scipy import sparse

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.recordings.recording import Contents, Recording
from syntrace.analysis.recordings.store import Fetch, Store, fetcher
from syntrace.analysis.spaces.anatomy import fsaverage

_SOURCES_PER_HEMISPHERE = 642  # ico-3
_NOISE_SMOOTHING_MS = 10.0
_AMPLITUDE = 1e-11  # ampere-metres, as minimum-norm estimates come
_LONGEST_LAG_MS, _SLOWEST_MS = 500, 200


class Envelope(BaseModel, frozen=True):
    """A random rise and fall of an effect's strength, which differs between participants.

    Effects on one stream rise and fall alike, so one with a longer lag follows the other: that is
    a directed influence. Effects on different streams are independent.
    """

    stream: int = Field(default=0, ge=0)
    lag_ms: float = Field(default=0, ge=0, le=_LONGEST_LAG_MS)
    depth: float = Field(default=0.5, ge=0, le=2)  # the SD of the strength's logarithm
    smoothing_ms: float = Field(default=10, ge=1, le=_SLOWEST_MS)  # a Gaussian's SD


class Effect(BaseModel, frozen=True):
    """Within this region and period, an item's pattern is a random mixture of its features."""

    measure: str
    centre: int = Field(ge=0, lt=20484)
    radius_mm: float = Field(gt=0, le=200)
    start_ms: FiniteFloat
    end_ms: FiniteFloat
    strength: float = Field(ge=0, le=100)  # the signal's standard deviation over the noise's
    features: tuple[tuple[FiniteFloat, ...], ...]  # a row per item
    envelope: Envelope | None = None  # None for a steady strength

    def of_items(self, rows: np.ndarray) -> Self:
        return self.model_copy(update={"features": tuple(self.features[row] for row in rows)})


class Simulation(BaseModel, frozen=True):
    seed: int = Field(ge=0)
    ids: tuple[str, ...] = Field(max_length=2000)
    start_ms: FiniteFloat
    step_ms: float = Field(ge=1, le=100)
    samples: int = Field(ge=1, le=1000)
    effects: tuple[Effect, ...] = Field(max_length=20)

    @model_validator(mode="after")
    def _effects_fit(self) -> Self:
        for effect in self.effects:
            if len(effect.features) != len(self.ids) or len({*map(len, effect.features)}) != 1:
                raise ValueError("an effect needs one equally long row of features per item")
        for lag in (effect.envelope.lag_ms for effect in self.effects if effect.envelope):
            if abs(lag / self.step_ms - round(lag / self.step_ms)) > 1e-6:
                raise ValueError("an envelope's lag must be a whole number of samples")
        return self


def features_for(rdm: np.ndarray, count: int = 4) -> np.ndarray:
    """(items, count) coordinates whose distances follow the RDM's ranks, with a mean square of 1.

    Ranks, since the fit is a rank correlation; classical multidimensional scaling finds them.
    """
    from scipy.spatial.distance import squareform
    from scipy.stats import rankdata

    distances = squareform(rankdata(rdm))
    centring = np.eye(len(distances)) - 1 / len(distances)
    sizes, axes = np.linalg.eigh(-centring @ distances @ centring)
    features = axes[:, -count:] * np.sqrt(sizes[-count:].clip(0))
    # An axis's sign is the linear algebra library's whim; fix it so that machines agree.
    features *= np.sign(features[np.abs(features).argmax(axis=0), np.arange(features.shape[1])])
    return features / np.sqrt(np.square(features).sum(axis=1).mean())


def simulated_sources() -> np.ndarray:
    left = np.arange(_SOURCES_PER_HEMISPHERE)
    return np.concatenate([left, left + fsaverage().left_count])


def centre_of(region: str) -> int:
    """The simulated source nearest to the middle of one of fsaverage's regions."""
    mesh = fsaverage()
    own = np.array([vertex for vertex in simulated_sources() if mesh.region(vertex) == region])
    points = mesh.surfaces["inflated"][own]
    return int(own[np.linalg.norm(points - points.mean(axis=0), axis=1).argmin()])


class SimulationStore(Store):
    def __init__(self, recording: Recording) -> None:
        super().__init__(recording)
        try:
            self._recipe = Simulation.model_validate_json(self._path.read_bytes())
        except ValidationError as error:
            raise InputError(
                f"{self._path} is damaged ({error.errors()[0]['msg']}). Make the simulation again."
            ) from error

    def files(self) -> list[Path]:
        return [self._path]

    def contents(self) -> Contents:
        recipe, sources = self._recipe, tuple(range(_SOURCES_PER_HEMISPHERE))
        return Contents(
            trial_ids=recipe.ids,
            left=sources,
            right=sources,
            start_ms=recipe.start_ms,
            step_ms=recipe.step_ms,
            samples=recipe.samples,
            subject="fsaverage",
            simulated=True,
        )

    def fetchers(self, wanted: Sequence[int]) -> Iterator[Fetch]:
        return map(fetcher, simulated_trials(self._recipe, wanted, simulated_sources()))


def simulated_trials(
    recipe: Simulation, wanted: Sequence[int], sources: np.ndarray
) -> Iterator[np.ndarray]:
    """(sources, samples) for each wanted item. `sources` are among `simulated_sources`."""
    random, smooth = np.random.default_rng([recipe.seed, 0]), _SmoothNoise(recipe, sources)
    signals = []
    for effect in recipe.effects:
        strength = effect.strength * random.uniform(0.75, 1.25)  # people differ
        # This participant's code for each feature.
        patterns = np.array([smooth.draw(random) for _ in effect.features[0]])
        where = fsaverage().within(np.array([effect.centre]), effect.radius_mm).toarray()[0]
        extent = np.outer(where[sources], strength_over_time(recipe, effect))
        signals.append((np.array(effect.features), strength * patterns * extent))
    for index in wanted:
        # A stream per trial, so that a trial is the same whichever others are read.
        trial = smooth.draw(np.random.default_rng([recipe.seed, 1, index]))
        for features, patterns in signals:
            trial += np.tensordot(features[index], patterns, 1)
        yield (_AMPLITUDE * trial).astype(np.float32)


def strength_over_time(recipe: Simulation, effect: Effect) -> np.ndarray:
    """(samples,): 0 outside the effect's period, and with an expected square of 1 inside it."""
    times = recipe.start_ms + recipe.step_ms * np.arange(recipe.samples)
    when = (times >= effect.start_ms) & (times <= effect.end_ms)
    if not (envelope := effect.envelope):
        return when.astype(np.float64)
    # Drawn over one span whatever the lag, or effects on a stream would not share their values.
    margin = math.ceil((_LONGEST_LAG_MS + 4 * _SLOWEST_MS) / recipe.step_ms)
    drawn = recipe.start_ms + recipe.step_ms * np.arange(-margin, recipe.samples + margin)
    white = np.random.default_rng([recipe.seed, 2, envelope.stream]).standard_normal(len(drawn))
    apart = (times[:, None] - envelope.lag_ms - drawn) / envelope.smoothing_ms
    weights = np.exp(-0.5 * np.square(apart))
    level = weights @ white / np.linalg.norm(weights, axis=1)
    return when * np.exp(envelope.depth * level - envelope.depth**2)


class _SmoothNoise:
    """Noise of unit variance, correlated between neighbouring sources and nearby samples."""

    def __init__(self, recipe: Simulation, sources: np.ndarray) -> None:
        neighbours = fsaverage().adjacency(sources)
        space = sparse.eye_array(neighbours.shape[0]) + 0.3 * neighbours
        self._space = sparse.diags_array(space.power(2).sum(axis=1) ** -0.5) @ space
        times = recipe.step_ms * np.arange(recipe.samples)
        time = np.exp(-0.5 * np.square((times[:, None] - times) / _NOISE_SMOOTHING_MS))
        self._time = time / np.linalg.norm(time, axis=0)

    def draw(self, random: np.random.Generator) -> np.ndarray:
        white = random.standard_normal((self._space.shape[0], len(self._time)))
        return self._space @ white @ self._time
