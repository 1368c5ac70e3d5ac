"""The time and memory that the searchlights and their tests will take, known before they run."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from syntrace.analysis.brain.cluster_cost import cluster_memory, cluster_seconds
from syntrace.analysis.brain.item_cost import ItemCost, item_cost
from syntrace.analysis.brain.mesh import Mesh
from syntrace.analysis.errors import InputError
from syntrace.analysis.processor import check_memory
from syntrace.analysis.steps.participant import Participant
from syntrace.analysis.steps.recorded import largest_extent, points_read
from syntrace.analysis.steps.rsa import searchlight_memory
from syntrace.analysis.study.roster import Enrolment, participants_in
from syntrace.analysis.study.state import Study
from syntrace.analysis.wording import counted, duration

# Seconds on one core of an AMD EPYC.
_PER_TRIAL, _PER_VALUE = 1e-3, 6e-9
_PER_POINT, _PER_PAIR, _PER_TERM = 7e-6, 4.4e-9, 5e-11
_TERMS_PER_MODEL = 3
# Beyond so many pairs the work leaves the processor's cache, and each pair takes longer.
_CACHED_PAIRS, _SLOWING = 7000, 0.35
_PROGRAM_BYTES = 400_000_000


class RunCost(NamedTuple):
    seconds: float
    memory: int  # in bytes, beside the program's own

    def describe(self, threads: int) -> str:
        text = (
            f"A full run takes about {duration(self.seconds)} on {counted(threads, 'thread')}, "
            f"and {(_PROGRAM_BYTES + self.memory) / 1e9:.1f} GB of memory."
        )
        try:
            check_memory(
                self.memory,
                "Its largest step",
                "Choose a shorter period, a lower sampling rate or a coarser grid.",
            )
        except InputError as error:
            return f"{text} {error}"
        return text


def run_cost(study: Study, people: Sequence[Participant], threads: int) -> RunCost:
    """Recordings run one by one, so the memory is the largest's. One measure if none is ticked."""
    seconds, memory, group = 0.0, 0, study.group
    measures = Counter(effect.epoch for effect in study.effects)
    group_sizes = Counter(each.recording.epoch for each in people)
    for participant in people:
        epoch = participant.recording.epoch
        if not (tested := measures[epoch] if study.tested else 1):
            continue
        try:
            points = points_read(study.searchlight, participant)
        except InputError:  # it will not run, and the Analysis panel says why
            continue
        models = tested + len(study.controls)
        seconds += searchlight_seconds(study, participant, models, threads)
        memory = max(memory, searchlight_memory(study.searchlight, participant, models, threads))
        if (size := group_sizes[epoch]) > 1:
            test = size, points, group.permutations, group.vertex_p
            seconds += tested * cluster_seconds(*test) / (size * threads)
            memory = max(memory, cluster_memory(*test))
    return RunCost(seconds, memory)


def searchlight_seconds(study: Study, participant: Participant, models: int, threads: int) -> float:
    """For one recording, reading included. `models` counts the controls too."""
    settings, trials = study.searchlight, participant.match.trials
    points = points_read(settings, participant)
    patch = _patch_size(participant.mesh, participant.vertices.tobytes(), settings.radius_mm)
    reading = sum(map(len, trials.values())) * (_PER_TRIAL + _PER_VALUE * points)
    return reading + points * seconds_per_fit(len(trials), patch, models, settings.noise) / threads


def seconds_per_fit(items: int, patch: float, models: int, noise: str) -> float:
    """For one patch of so many sources at one time, on one core."""
    pairs, whitening = items * (items - 1) // 2, 4 * items * patch**2 * (noise == "covariance")
    ranking = _PER_PAIR * pairs * max(1, pairs / _CACHED_PAIRS) ** _SLOWING
    terms = pairs * (patch + _TERMS_PER_MODEL * models) + whitening
    return _PER_POINT + ranking + _PER_TERM * terms


@lru_cache(maxsize=64)
def _patch_size(mesh: Mesh, packed_vertices: bytes, radius_mm: float) -> float:
    """Cached, since every edit of a study asks again for each recording."""
    vertices = np.frombuffer(packed_vertices, np.int64)
    some = vertices[:: max(1, len(vertices) // 32)]
    return mesh.within(some, radius_mm)[:, vertices].nnz / len(some) if len(some) else 0.0


def cost_of_item_test(study: Study, roster: list[Enrolment], epoch: str) -> ItemCost:
    people = participants_in(roster, epoch)
    items, sources, samples = (max(1, most) for most in largest_extent(study.searchlight, people))
    return item_cost(
        len(people), items, sources, samples, study.item_test.shuffles, study.group.vertex_p
    )
