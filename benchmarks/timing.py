"""What the benchmarks share."""

import os
import platform
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Timed:
    result: Any
    processor: float  # seconds; other programs disturb this less, so one-thread ratios use it
    wall: float


def timed(work: Callable[[], Any], repeats: int = 1) -> Timed:
    """The best of that many runs."""
    processor, wall = [], []
    for _ in range(repeats):
        processor_before, wall_before = time.process_time(), time.perf_counter()
        result = work()
        processor.append(time.process_time() - processor_before)
        wall.append(time.perf_counter() - wall_before)
    return Timed(result, min(processor), min(wall))


def arithmetic_limit() -> float:
    """Float64 operations a second in a large matrix product, with BLAS limited by the caller."""
    matrix = np.ones((1500, 1500))
    return 2 * len(matrix) ** 3 / timed(lambda: matrix @ matrix, repeats=3).processor


def report(name: str, figure: str) -> None:
    print(f"{name:<48}{figure}", flush=True)


def report_machine() -> None:
    report("Machine", f"{platform.platform()}, {os.cpu_count()} cores")


def report_threads(one: Timed, two: Timed) -> None:
    """Also says how many cores the run got: well under two means that the machine was busy."""
    cores = two.processor / two.wall
    report("Two threads against one", f"{one.processor / two.wall:.2f}x, on {cores:.2f} cores")


def require(agreed: bool | np.bool_, what: str) -> None:
    if not agreed:
        raise SystemExit(f"Results disagree: {what}")
