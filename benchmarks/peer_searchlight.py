"""What `syntrace rsa --noise none` does, as an mne-rsa script, for a random sample of centres.

Usage: FOLDER ITEMS.tsv ANATOMY.npz OUT CENTRES PROCESSES. Prints the seconds that the sample took.
The centres are shared out between processes, which suits mne-rsa better than its own `n_jobs`.
"""

import multiprocessing
import sys
import time
from functools import partial

import mne
import mne_rsa
import numpy as np
from mne.surface import mesh_dist
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import pdist

RADIUS_MM, RADIUS_SAMPLES = 10, 6


def fit_patch(model: np.ndarray, patch: np.ndarray) -> np.ndarray:
    patch = patch.astype(float)  # or it would correlate in single precision
    windows = mne_rsa.searchlight(patch.shape, temporal_radius=RADIUS_SAMPLES)
    return mne_rsa.rsa_array(patch, model, windows)


def main(folder: str, items: str, anatomy: str, out: str, centres: str, processes: str) -> None:
    mne.set_log_level("error")
    ids, values = np.loadtxt(items, str, skiprows=1, usecols=(0, 1), unpack=True)
    fit = partial(fit_patch, pdist(values.astype(float)[:, None], "cityblock"))
    with np.load(anatomy) as mesh:
        sides = [
            mesh_dist(mesh[f"{s}_triangles"], mesh[f"{s}_white"].astype(float))
            for s in ("lh", "rh")
        ]
    edges = sparse.block_diag(sides, format="csr")
    with multiprocessing.Pool(int(processes)) as pool:
        trials = [mne.read_source_estimate(f"{folder}/{item}-lh.stc") for item in ids]
        first = trials[0]
        vertices = np.concatenate([first.vertices[0], first.vertices[1] + sides[0].shape[0]])
        sample = np.random.default_rng(0).permutation(len(vertices))[: int(centres)]
        near = dijkstra(edges, indices=vertices[sample], limit=RADIUS_MM)[:, vertices] < np.inf
        patches = [np.array([trial.data[rows] for trial in trials]) for rows in near]
        # What the first calls import is a fixed cost.
        pool.map(fit, [patch[..., : 2 * RADIUS_SAMPLES + 3] for patch in patches[:8]], 1)
        before = time.perf_counter()
        fits = pool.map(fit, patches, 1)
        print(time.perf_counter() - before)
    result = np.full((len(vertices), len(fits[0])), np.nan)
    result[sample] = fits
    start = first.times[RADIUS_SAMPLES]
    mne.SourceEstimate(result, first.vertices, start, first.tstep).save(out, ftype="stc")


if __name__ == "__main__":
    main(*sys.argv[1:])
