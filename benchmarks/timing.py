"""What the benchmarks share."""

import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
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


def run_python(*arguments: object, **environment: str) -> tuple[float, str]:
    """A new process's seconds by the clock, and what it printed."""
    command, before = [sys.executable, *map(str, arguments)], time.perf_counter()
    ended = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if ended.returncode:
        raise SystemExit(ended.stderr)
    return time.perf_counter() - before, ended.stdout


def run_syntrace(*arguments: object) -> float:
    """The whole command's seconds by the clock."""
    entry = "from syntrace.analysis.cli import main; raise SystemExit(main())"
    return run_python("-P", "-c", entry, *arguments)[0]


def run_peer(script: str, *arguments: object) -> tuple[float, str]:
    """Each of its processes gets one thread."""
    path = Path(__file__).with_name(script)
    return run_python(path, *arguments, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")


def peak_memory() -> int:
    """This process's, in bytes. Linux only: `ru_maxrss` would include a parent's."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def memory_limit() -> float:
    """Bytes a second that one core reads from an array far larger than its caches."""
    values = np.ones(2**26, np.int64)
    return values.nbytes / timed(values.max, repeats=3).processor


def arithmetic_limit() -> float:
    """Float64 operations a second in a large matrix product, with BLAS limited by the caller."""
    matrix = np.ones((1500, 1500))
    return 2 * len(matrix) ** 3 / timed(lambda: matrix @ matrix, repeats=3).processor


def report(name: str, figure: str) -> None:
    print(f"{name:<48}{figure}", flush=True)


def summary(values: list) -> str:
    """A share with its exact 95% interval, or a mean."""
    from scipy.stats import binomtest

    if not isinstance(values[0], bool):
        return f"{np.mean(values):.3g} on average"
    low, high = binomtest(sum(values), len(values)).proportion_ci()
    return f"{sum(values)} of {len(values)}: {np.mean(values):.1%} ({low:.1%} to {high:.1%})"


def report_machine() -> None:
    report("Machine", f"{platform.platform()}, {os.cpu_count()} cores")


def require(agreed: bool | np.bool_, what: str) -> None:
    if not agreed:
        raise SystemExit(f"Results disagree: {what}")
