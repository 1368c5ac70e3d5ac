"""Time `syntrace clusters` beside an MNE script on the same files, on fsaverage5."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import simulated
from simulated import PARTICIPANTS
from threadpoolctl import threadpool_limits
from timing import (
    arithmetic_limit,
    memory_limit,
    report,
    report_machine,
    require,
    run_peer,
    run_syntrace,
    timed,
)

from syntrace import resources
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.spaces.maps import read_stc
from syntrace.analysis.stats.clusters import cluster_test

THREADS, PERMUTATIONS = 2, 5000
FEW, SAMPLE = 10, 1000  # of MNE's permutations; the difference gives the time for each


def clusters(maps: list[Path], permutations: int, threads: int) -> tuple[float, np.ndarray]:
    """The command's seconds, and each cluster's mass and p."""
    out = maps[0].with_name("ours")
    seconds = run_syntrace(
        "clusters", *maps, "--out", out, "--permutations", permutations, "--threads", threads
    )
    return seconds, np.loadtxt(out / "clusters.tsv", skiprows=1, usecols=(1, 2), delimiter="\t")


def peer(maps: list[Path], permutations: int) -> tuple[float, np.ndarray]:
    out, anatomy = maps[0].with_name("peer"), resources.FOLDER / "fsaverage" / "fsaverage5.npz"
    seconds, _ = run_peer("peer_clusters.py", anatomy, out, permutations, THREADS, *maps)
    found = np.loadtxt(out.with_suffix(".tsv"))
    return seconds, found[np.argsort(-found[:, 0])]


def beside_peer(maps: list[Path], sample: int) -> None:
    _, ours = clusters(maps, sample, THREADS)  # these two compile
    peer(maps, FEW)
    (short, _), (long, theirs) = peer(maps, FEW), peer(maps, sample)
    require(ours.shape == theirs.shape and np.allclose(ours, theirs, 1e-5, 0), "masses or p")
    each = (long - short) / (sample - FEW)
    once = short - FEW * each
    scaled, parts = once + PERMUTATIONS * each, f"{once:.1f} s once, and {1e3 * each:.1f} ms each"
    report(f"MNE, {THREADS} jobs, timed on {sample:,} permutations", f"{scaled:.0f} s: {parts}")
    runs = {n: [clusters(maps, PERMUTATIONS, n) for _ in range(3)] for n in (1, THREADS)}
    require(np.array_equal(runs[1][0][1], runs[THREADS][0][1]), "two threads differ from one")
    alone, seconds = (np.median([run[0] for run in own]) for own in runs.values())
    report(f"syntrace clusters, {THREADS} threads", f"{seconds:.1f} s, the median of three")
    report("Ratio", f"{scaled / seconds:.1f}x; {len(ours):,} clusters equal in mass and p")
    report("Two threads against one", f"{alone / seconds:.2f}x")


@threadpool_limits.wrap(1)
def kernel_alone(maps: list[Path], vertices: np.ndarray) -> None:
    values = np.array([read_stc(path).values for path in maps])
    adjacency = fsaverage().adjacency(vertices)

    def seconds(permutations: int, threads: int) -> float:
        return timed(
            lambda: cluster_test(
                values,
                adjacency,
                vertex_p=0.01,
                permutations=permutations,
                seed=0,
                threads=threads,
                progress=Progress(),
            )
        ).wall

    seconds(2, 1)  # loads the kernels
    alone, both = seconds(PERMUTATIONS, 1), seconds(PERMUTATIONS, THREADS)
    report("The test alone, on one thread", f"{1e3 * alone / PERMUTATIONS:.2f} ms a permutation")
    report("There, two threads against one", f"{alone / both:.2f}x")
    # It can beat both: it tables partial sums in 16 bits, and reads once for many permutations.
    sums, reading = 2 * values.size / arithmetic_limit(), values.nbytes / memory_limit()
    report("The signed sums alone, at the arithmetic limit", f"{1e3 * sums:.2f} ms")
    report("One reading of the maps, at the memory limit", f"{1e3 * reading:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=float, default=1, help="a share of the cortex, for a trial")
    mesh = fsaverage()
    vertices = simulated.piece(mesh, round(parser.parse_args().size * mesh.count))
    report_machine()
    report("Input", f"{PARTICIPANTS} x {len(vertices):,} x {simulated.TIMES}")
    with tempfile.TemporaryDirectory() as folder:
        maps = simulated.write_maps(Path(folder), mesh, vertices, PARTICIPANTS)
        beside_peer(maps, SAMPLE)
        kernel_alone(maps, vertices)


if __name__ == "__main__":
    main()
