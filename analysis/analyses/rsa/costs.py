"""The time and memory of a searchlight and of a verdict, known before they run."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from syntrace.analysis.analyses.rsa.recorded import largest_extent, points_read
from syntrace.analysis.analyses.rsa.settings import BrainSettings, SearchlightSettings
from syntrace.analysis.analyses.rsa.step import check_searchlight, searchlight_memory
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import TooLarge, check_memory
from syntrace.analysis.core.wording import counted
from syntrace.analysis.recordings.choices import Band
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.stats import item_cost
from syntrace.analysis.stats.cluster_cost import cluster_memory, cluster_seconds

# Seconds on one core of an AMD EPYC.
_PER_TRIAL, _PER_VALUE = 1e-3, 6e-9
_PER_FILTERED = 6e-8
_PER_POINT, _PER_PAIR, _PER_TERM = 7e-6, 4.4e-9, 5e-11
_TERMS_PER_MODEL = 3
# Beyond so many pairs the work leaves the processor's cache, and each pair takes longer.
_CACHED_PAIRS, _SLOWING = 7000, 0.35
COARSE_SHARE = 0.6  # of a patch's time, where only some of its windows are ranked


class Cost(NamedTuple):
    """Of a task on one core, with any reason why it cannot run."""

    seconds: float = 1
    too_large: str = ""
    problem: str = ""

    @classmethod
    def of(cls, seconds: Callable[[], float], check: Callable[[], None]) -> "Cost":
        cost = cls()
        try:
            cost = cls(seconds())
            check()
        except TooLarge as error:
            return cost._replace(too_large=str(error))
        except InputError as error:
            return cost._replace(problem=str(error))
        return cost


def searchlight_cost(settings: SearchlightSettings, participant: Participant, models: int) -> Cost:
    return Cost.of(
        lambda: searchlight_seconds(settings, participant, models, 1),
        lambda: check_searchlight(settings, participant, models, 1),
    )


def verdict_cost(settings: BrainSettings, people: Sequence[Participant], measures: int) -> Cost:
    if not people:
        return Cost()
    return Cost.of(
        lambda: verdict_seconds(settings, people, measures, 1),
        lambda: check_verdict(settings, people, 1),
    )


def searchlight_seconds(
    settings: SearchlightSettings, participant: Participant, models: int, threads: int
) -> float:
    """For one recording, reading included. `models` counts the controls too."""
    fitting = _fitting_seconds(settings, participant, models)
    return _reading_seconds(settings, participant) + fitting / threads


def verdict_seconds(
    settings: BrainSettings, people: Sequence[Participant], measures: int, threads: int
) -> float:
    """For one epoch's measures, once their fits are known."""
    searchlight, group, first = settings.searchlight, settings.group, people[0]
    cells, moments, items = _grid(settings, people)
    shuffles, points = settings.item_test.shuffles, points_read(searchlight, first)
    blocks = math.ceil(cells / item_cost.block_size(cells, moments, items, shuffles))
    ranking = COARSE_SHARE * cells / len(first.vertices) * _fitting_seconds(searchlight, first, 0)
    testing = cluster_seconds(len(people), points, group.permutations, group.vertex_p)
    testing += item_cost.shuffle_seconds(cells * moments, items, shuffles)
    reading = blocks * _reading_seconds(searchlight, first)
    return len(people) * (reading + ranking / threads) + measures * testing / threads


def verdict_memory(settings: BrainSettings, people: Sequence[Participant], threads: int) -> int:
    """In bytes."""
    searchlight, group = settings.searchlight, settings.group
    points = max(points_read(searchlight, each) for each in people)
    over_items = item_cost.item_memory(
        *_grid(settings, people), settings.item_test.shuffles, threads
    )
    over_items += max(searchlight_memory(searchlight, each, 0, threads) for each in people)
    return max(over_items, cluster_memory(len(people), points, group.permutations, group.vertex_p))


def check_verdict(settings: BrainSettings, people: Sequence[Participant], threads: int) -> None:
    check_memory(
        verdict_memory(settings, people, threads),
        f"The cluster test of {counted(len(people), 'participant')}",
        "Choose a shorter period, a lower sampling rate, a coarser grid, or fewer items or "
        "shuffles.",
    )


def seconds_per_fit(items: int, patch: float, models: int, noise: str) -> float:
    """For one patch of so many sources at one time, on one core."""
    pairs = items * (items - 1) // 2
    whitening = 4 * items * patch**2 if noise == "covariance" else 0
    ranking = _PER_PAIR * pairs * max(1, pairs / _CACHED_PAIRS) ** _SLOWING
    terms = pairs * (patch + _TERMS_PER_MODEL * models) + whitening
    return _PER_POINT + ranking + _PER_TERM * terms


def _grid(settings: BrainSettings, people: Sequence[Participant]) -> tuple[int, int, int]:
    """Roughly, the cells, moments and items of the test over items."""
    searchlight, first = settings.searchlight, people[0]
    _, sources, samples = largest_extent(searchlight, people)
    radius = searchlight.radius_samples(first.contents.step_ms)
    patch = _patch_size(first.space, first.vertices.tobytes(), searchlight.patch_mm)
    return (
        max(1, math.ceil(sources * item_cost.cell_share(patch))),
        math.ceil((samples - 2 * radius) / item_cost.time_step(radius)),
        max(2, len(set().union(*(each.match.trials for each in people)))),
    )


def _reading_seconds(settings: SearchlightSettings, participant: Participant) -> float:
    trials = sum(map(len, participant.match.trials.values()))
    plain = trials * (_PER_TRIAL + _PER_VALUE * points_read(settings, participant))
    return plain + _PER_FILTERED * _values_filtered(participant, trials)


def _values_filtered(participant: Participant, trials: int) -> float:
    """Roughly. Of a continuous recording, just the stretches around the trials are."""
    band, contents = participant.recording.band, participant.contents
    if band == Band():
        return 0
    stored = participant.cutter.stored if participant.cutter else contents
    samples = float(trials * stored.samples)
    if not stored.samples:
        reach_ms = 3300 / min(band.highpass_hz or 2, 2)  # as MNE's filter has it, or more
        around = trials * (contents.samples * contents.step_ms + reach_ms) / stored.step_ms
        unbroken = {stop - start for start, stop in stored.clear}
        samples = min(around, sum(unbroken) or around)
    return (len(stored.left) + len(stored.right)) * samples


def _fitting_seconds(settings: SearchlightSettings, participant: Participant, models: int) -> float:
    patch = _patch_size(participant.space, participant.vertices.tobytes(), settings.patch_mm)
    each = seconds_per_fit(len(participant.match.trials), patch, models, settings.noise)
    sources = participant.vertices
    centres = len(participant.space.centres(sources)) / max(len(sources), 1)
    return centres * points_read(settings, participant) * each


@lru_cache(maxsize=64)
def _patch_size(space: Space, packed_vertices: bytes, radius_mm: float) -> float:
    """Cached, since every edit of a study asks again for each recording."""
    vertices = np.frombuffer(packed_vertices, np.int64)
    some = vertices[:: max(1, len(vertices) // 32)]
    return space.within(some, radius_mm)[:, vertices].nnz / len(some) if len(some) else 0.0
