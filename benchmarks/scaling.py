"""Ten times the usual participants, items and permutations, on a piece of the cortex.

Each command runs in a process of its own. Its time and memory leave out the program's start.
"""

import argparse
import io
import multiprocessing
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import simulated
from simulated import ITEMS, PARTICIPANTS, SOURCES, TIMES
from timing import peak_memory, report, report_machine, timed

from syntrace.analysis import cli
from syntrace.analysis.analyses.rsa.costs import seconds_per_fit
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.effects.group_settings import GroupSettings
from syntrace.analysis.effects.sign_flips import check_group
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.stats.cluster_cost import cluster_memory, cluster_seconds

PERMUTATIONS = 5000


class Cost(NamedTuple):
    seconds: float
    memory: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.memory / 1e6:,.0f} MB"


def _run(arguments: Sequence[object]) -> None:
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
        if cli.main([*map(str, arguments), "--threads=1"]):
            raise RuntimeError(errors.getvalue())


def _measure(opening: Sequence[object], arguments: Sequence[object]) -> Cost:
    _run(opening)
    before = peak_memory()
    return Cost(timed(lambda: _run(arguments)).wall, peak_memory() - before)


def measure(opening: Sequence[object], arguments: Sequence[object]) -> Cost:
    """Of a command on one thread, once a tiny one has loaded the program."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_measure, (opening, arguments))


def compare(title: str, usual: Cost, larger: Cost, need: str) -> None:
    report(title, f"{usual}; then {larger}")
    report("  Growth in time", f"{larger.seconds / usual.seconds:.1f}x, for {need}")


def searchlights(folder: Path, vertices: int) -> None:
    mesh = fsaverage()

    def rsa(name: str, items: int, count: int, people: int = 1) -> list[object]:
        own = simulated.piece(mesh, count)
        paths = [folder / name / f"p{number}" for number in range(people)]
        for seed, path in enumerate(paths):
            simulated.write_recording(path, mesh, own, seed=seed, items=items)
        table = simulated.write_items(folder / f"{name}.tsv", simulated.measures(1, items))
        return ["rsa", *paths, "--items", table, "--measure=m1", "--out", folder / f"{name}-fits"]

    opening = rsa("opening", 8, 4)
    _run(opening)  # compiles
    few = max(4, vertices // 2)
    usual, larger = (
        measure(opening, rsa(f"people-{n}", ITEMS, few, n))
        for n in (PARTICIPANTS, 10 * PARTICIPANTS)
    )
    compare(f"RSA and verdict, {few} vertices: 16, 160 people", usual, larger, "10x the work")

    sizes = ITEMS, 10 * ITEMS
    usual, larger = (measure(opening, rsa(f"items-{n}", n, vertices)) for n in sizes)
    need = "101x the pairs, which are ranked"
    compare(f"Searchlight, {vertices} vertices: 120, 1,200 items", usual, larger, need)
    patch = mesh.patches(simulated.piece(mesh, vertices), 10).nnz / vertices
    expected = (vertices * TIMES * seconds_per_fit(n, patch, 1, "covariance") for n in sizes)
    report("  Announced, less the reading", "; then ".join(f"{s:.2f} s" for s in expected))


def cluster_tests(folder: Path, vertices: int) -> None:
    mesh = fsaverage()
    maps = simulated.write_maps(folder, mesh, simulated.piece(mesh, vertices), 10 * PARTICIPANTS)
    (small := folder / "opening-maps").mkdir()
    tiny = simulated.write_maps(small, mesh, simulated.piece(mesh, 16), 3)
    opening = ["clusters", *tiny, "--out", small]
    _run(opening)  # compiles

    def test(people: int, permutations: int) -> tuple[Cost, Cost]:
        """As measured, and as announced."""
        size = people, vertices * TIMES, permutations, 0.01
        flags = "--out", small, "--permutations", permutations
        announced = Cost(cluster_seconds(*size), cluster_memory(*size))
        return measure(opening, ["clusters", *maps[:people], *flags]), announced

    usual, expected = test(PARTICIPANTS, PERMUTATIONS)
    for title, (larger, announced) in {
        "16, 160 people": test(10 * PARTICIPANTS, PERMUTATIONS),
        "5,000, 50,000 flips": test(PARTICIPANTS, 10 * PERMUTATIONS),
    }.items():
        compare(f"Clusters, {vertices:,} vertices: {title}", usual, larger, "10x the work")
        report("  Announced", f"{expected}; then {announced}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=float, default=1, help="a share of the work, for a trial")
    size = parser.parse_args().size
    report_machine()
    with tempfile.TemporaryDirectory() as folder:
        searchlights(Path(folder), max(4, 2 * round(size * 10)))
        cluster_tests(Path(folder), 2 * round(size * SOURCES / 2))
    try:
        check_group(GroupSettings(), 1000 * PARTICIPANTS, SOURCES * TIMES)
    except InputError as error:
        report("Refused", str(error))


if __name__ == "__main__":
    main()
