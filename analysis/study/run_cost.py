"""The time and memory that the searchlights and group tests will take, known before they run."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from syntrace.analysis.brain.item_cost import machine_memory
from syntrace.analysis.errors import InputError
from syntrace.analysis.steps.participant import Participant
from syntrace.analysis.steps.rsa import samples_to_read
from syntrace.analysis.study.state import Study
from syntrace.analysis.wording import counted, duration

# Seconds on one core of an AMD EPYC.
_PER_TRIAL, _PER_VALUE = 1e-3, 1e-8
_PER_POINT, _PER_PAIR, _PER_TERM = 7e-6, 4e-9, 5e-11
PER_FLIPPED_VALUE = 8e-11
_PROGRAM_BYTES = 700_000_000


class RunCost(NamedTuple):
    seconds: float
    memory: int  # in bytes

    def describe(self, threads: int) -> str:
        text = (
            f"A full run takes about {duration(self.seconds)} on {counted(threads, 'thread')}, "
            f"and {self.memory / 1e9:.1f} GB of memory."
        )
        if self.memory > (present := machine_memory()):
            text += (
                f" This computer has only {present / 1e9:.1f} GB: choose a shorter period, a "
                "lower sampling rate or a coarser grid."
            )
        return text


def run_cost(study: Study, people: Sequence[Participant], threads: int) -> RunCost:
    """Recordings run one by one, so the memory is the largest's. One measure if none is ticked."""
    seconds, memory = 0.0, 0
    measures = Counter(effect.epoch for effect in study.effects)
    group_sizes = Counter(each.recording.epoch for each in people)
    for participant in people:
        epoch = participant.recording.epoch
        if not (tested := measures[epoch] if study.tested else 1):
            continue
        try:
            period = samples_to_read(study.searchlight, participant)
        except InputError:  # it will not run, and the Analysis panel says why
            continue
        items, models = len(participant.match.trials), tested + len(study.controls)
        trials = sum(map(len, participant.match.trials.values()))
        points = len(participant.vertices) * (period.stop - period.start)
        pairs, patch = items * (items - 1) // 2, _patch_size(study, participant)
        fitting = seconds_per_fit(items, patch, models, study.searchlight.noise)
        size = group_sizes[epoch]
        flips = min(study.group.permutations, 2**size) * tested * (size > 1)
        seconds += trials * (_PER_TRIAL + _PER_VALUE * points)
        seconds += points * (fitting + PER_FLIPPED_VALUE * flips) / threads
        # The data, and a copy less blank items or flat sources; the fits; the RDMs.
        arrays = points * (2 * 8 * items + 8 * models) + 8 * pairs * (2 * models + 6 * threads)
        memory = max(memory, arrays, 3 * 8 * points * size)
    return RunCost(seconds, _PROGRAM_BYTES + memory)


def seconds_per_fit(items: int, patch: float, models: int, noise: str) -> float:
    """For one patch of so many sources at one time, on one core."""
    pairs, whitening = items * (items - 1) // 2, 4 * items * patch**2 * (noise == "covariance")
    return _PER_POINT + _PER_PAIR * pairs + _PER_TERM * (pairs * (patch + models) + whitening)


def _patch_size(study: Study, participant: Participant) -> float:
    vertices = participant.vertices
    some = vertices[:: max(1, len(vertices) // 8)]
    return participant.mesh.within(some, study.searchlight.radius_mm)[:, vertices].nnz / len(some)
