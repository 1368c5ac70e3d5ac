"""Timing a program from its start to its end, imports and reading included."""

import os
import subprocess
import sys
import time
from pathlib import Path

from threadpoolctl import threadpool_limits
from timing import Timed, arithmetic_limit, report

_SYNTRACE = "import sys; from syntrace.analysis.cli import main; sys.exit(main())"


def timed_python(threads: int, *arguments: object, **environment: str) -> Timed:
    limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
    before, start = os.times(), time.perf_counter()
    ended = subprocess.run(
        [sys.executable, "-P", *map(str, arguments)],
        env=os.environ | limits | environment,
        capture_output=True,
        text=True,
    )
    wall, after = time.perf_counter() - start, os.times()
    if ended.returncode:
        raise SystemExit(ended.stderr)
    used = after.children_user + after.children_system
    return Timed(None, used - before.children_user - before.children_system, wall)


def timed_syntrace(threads: int, out: Path, *arguments: object) -> Timed:
    """On the CPU, like the peers."""
    out.mkdir()
    (preferences := out / "preferences.json").write_text('{"use_gpu": false}')
    command = "-c", _SYNTRACE, *arguments, "--threads", threads, "--out", out
    return timed_python(threads, *command, SYNTRACE_PREFERENCES=str(preferences))


def report_time(name: str, run: Timed) -> None:
    report(name, f"{run.wall:.1f} s by the clock, {run.processor:.1f} s of processor time")


def report_scaling(one: Timed, two: Timed) -> None:
    cores = two.processor / two.wall
    report("Two threads against one", f"{one.wall / two.wall:.2f}x, on {cores:.2f} cores")


def report_rate(name: str, operations: float, seconds: float) -> None:
    """Against a large matrix product on one core. A register holds twice as many float32."""
    with threadpool_limits(1):
        rate, limit = operations / seconds, 2 * arithmetic_limit()
    report(name, f"{rate / 1e9:.0f} of {limit / 1e9:.0f} GFLOP/s a core: {rate / limit:.0%}")
