"""What the item test will take, known before it runs and without loading the compiler."""

import math
from typing import NamedTuple

from syntrace.analysis.processor import check_memory
from syntrace.analysis.wording import duration

BLOCK_BYTES = 2**30  # of running moments

# Seconds on one core of an AMD EPYC.
_PER_VALUE_READ = 2e-8
_PER_PATCH, _PER_PAIR_RANKED = 8e-6, 9e-9
_PER_PRODUCT, _PER_FIT = 2.5e-11, 4e-9
_PER_PAIR_SHUFFLED = 6e-8


class ItemCost(NamedTuple):
    serial_seconds: float
    parallel_seconds: float
    memory: int  # in bytes

    def seconds(self, threads: int) -> float:
        return self.serial_seconds + self.parallel_seconds / threads

    def check(self, measure: str) -> None:
        check_memory(
            self.memory,
            f'The item test of "{measure}"',
            "Choose fewer shuffles or items, a shorter period, or a smaller vertex threshold p.",
        )

    def describe(self, threads: int) -> str:
        memory = max(self.memory / 1e9, 0.1)
        return f"about {duration(self.seconds(threads))} and {memory:,.1f} GB of memory"


def block_size(vertices: int, times: int, shuffles: int) -> int:
    """Vertices whose moments are held at once."""
    blocks = math.ceil(vertices / max(1, BLOCK_BYTES // (8 * times * shuffles)))
    return math.ceil(vertices / blocks)


def item_cost(
    participants: int, items: int, vertices: int, times: int, shuffles: int, vertex_p: float
) -> ItemCost:
    size, pairs = block_size(vertices, times, shuffles), items * (items - 1) // 2
    readings, points = participants * math.ceil(vertices / size), vertices * times
    per_reading = _PER_VALUE_READ * items * points + _PER_PAIR_SHUFFLED * shuffles * pairs
    per_point = _PER_PATCH + _PER_PAIR_RANKED * pairs + shuffles * (_PER_PRODUCT * pairs + _PER_FIT)
    memory = (
        8 * size * times * shuffles  # the moments
        + 4 * pairs * (shuffles + 8 * times)  # the models, and the ranks on eight threads
        + 2 * 8 * items * points  # a recording, and a copy less its blank items
        + 16 * vertex_p * points * shuffles  # the runs, were each a single point
    )
    return ItemCost(readings * per_reading, participants * points * per_point, int(memory))
