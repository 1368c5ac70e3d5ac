"""What `syntrace clusters` does, as an MNE script.

Usage: ANATOMY.npz OUT PERMUTATIONS JOBS MAP... OUT gets the t map, and each cluster's mass and p.
"""

import sys

import mne
import numpy as np
from scipy import stats


def main(anatomy: str, out: str, permutations: str, jobs: str, *paths: str) -> None:
    mne.set_log_level("error")
    maps = [mne.read_source_estimate(path) for path in paths]
    with np.load(anatomy) as mesh:
        count = len(mesh["lh_white"])
        triangles = np.vstack([mesh["lh_triangles"], mesh["rh_triangles"].astype(int) + count])
    vertices = np.concatenate([maps[0].vertices[0], maps[0].vertices[1] + count])
    adjacency = mne.spatial_tris_adjacency(triangles).tocsr()[vertices][:, vertices]
    t, clusters, p, _ = mne.stats.spatio_temporal_cluster_1samp_test(
        np.array([each.data.T for each in maps], float),
        threshold=stats.t.isf(0.01, len(maps) - 1),
        n_permutations=int(permutations),
        tail=1,
        adjacency=adjacency.tocoo(),
        n_jobs=int(jobs),
        seed=0,
    )
    np.savetxt(f"{out}.tsv", np.column_stack([[t[cluster].sum() for cluster in clusters], p]))
    result = mne.SourceEstimate(t.T, maps[0].vertices, maps[0].tmin, maps[0].tstep)
    result.save(out, ftype="stc", overwrite=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
