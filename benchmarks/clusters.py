"""Time the group cluster test beside MNE's, on fsaverage5."""

import argparse

import mne
import numpy as np
from scipy import ndimage, sparse
from threadpoolctl import threadpool_limits
from timing import Timed, report, report_machine, report_threads, require, timed

from syntrace.analysis.brain.anatomy import fsaverage
from syntrace.analysis.brain.clusters import cluster_test
from syntrace.analysis.progress import Progress

PARTICIPANTS, TIMES, PERMUTATIONS, SEED = 16, 121, 5000, 0


def simulated_fits(adjacency: sparse.csr_array) -> np.ndarray:
    """Noise about as smooth as a searchlight leaves it, with one effect."""
    noise = np.random.default_rng(0).normal(size=(PARTICIPANTS, adjacency.shape[0], TIMES))
    noise[:, adjacency[[500]].indices, 40:70] += 1
    smoother = adjacency.astype(float) + sparse.eye_array(adjacency.shape[0])
    smoother = smoother @ smoother @ smoother
    return np.array([smoother @ one for one in ndimage.uniform_filter1d(noise, 13, axis=2)])


def time_syntrace(
    maps: np.ndarray, adjacency: sparse.csr_array, permutations: int, threads: int = 1
) -> Timed:
    return timed(
        lambda: cluster_test(
            maps,
            adjacency,
            vertex_p=0.01,
            permutations=permutations,
            seed=SEED,
            threads=threads,
            progress=Progress(),
        )
    )


def beside_peer(maps: np.ndarray, adjacency: sparse.csr_array, permutations: int) -> None:
    ours = time_syntrace(maps, adjacency, permutations)
    by_time = np.ascontiguousarray(maps.transpose(0, 2, 1))

    def time_mne(permutations: int) -> Timed:
        return timed(
            lambda: mne.stats.spatio_temporal_cluster_1samp_test(
                by_time,
                threshold=ours.result.threshold,
                n_permutations=permutations,
                tail=1,
                adjacency=sparse.coo_array(adjacency),
                n_jobs=1,
                seed=SEED,
                verbose="error",
            )
        )

    time_mne(2)  # it compiles too
    theirs = time_mne(permutations)
    t, clusters, p, null = theirs.result
    masses = np.array([t[cluster].sum() for cluster in clusters])
    order = np.argsort(-masses)
    require(np.allclose(ours.result.masses, masses[order], rtol=1e-9), "masses")
    require(np.allclose(ours.result.null, null, rtol=1e-9), "null distributions")
    require(np.allclose(ours.result.p, p[order], rtol=1e-9), "p")
    report(f"MNE, {permutations:,} permutations", f"{theirs.processor:.1f} s")
    report(f"Syntrace, {permutations:,} permutations", f"{ours.processor:.1f} s")
    ratio = theirs.processor / ours.processor
    report("Ratio", f"{ratio:.1f}x; {len(masses):,} clusters equal in mass and p")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--permutations", type=int, default=500, help="for the comparison with MNE (default 500)"
    )
    permutations = parser.parse_args().permutations
    report_machine()
    mesh = fsaverage()
    adjacency = mesh.adjacency(np.arange(mesh.count))
    maps = simulated_fits(adjacency)
    report("Maps", " x ".join(f"{size:,}" for size in maps.shape))
    time_syntrace(maps, adjacency, 2)  # compiles
    beside_peer(maps, adjacency, permutations)
    one, two = (time_syntrace(maps, adjacency, PERMUTATIONS, threads) for threads in (1, 2))
    require(np.array_equal(one.result.null, two.result.null), "two threads differ from one")
    report(f"Syntrace, {PERMUTATIONS:,} permutations", f"{one.processor:.1f} s")
    report_threads(one, two)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
