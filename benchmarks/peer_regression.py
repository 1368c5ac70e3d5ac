"""Regression and a cluster test over participants alone, as an MNE script.

Usage: FOLDER OUT PERMUTATIONS JOBS. FOLDER is as regression.py makes it; OUT gets the mean slopes.
"""

import sys
import time
from pathlib import Path

import mne
import nibabel
import numpy as np
import pandas as pd
from scipy import stats


def main(folder: str, out: str, permutations: str, jobs: str) -> None:
    mne.set_log_level("error")
    before, items = time.perf_counter(), pd.read_csv(Path(folder, "items.tsv"), sep="\t")
    names, slopes = ["m1", "m2", "intercept"], []
    for person in sorted(Path(folder).glob("p*")):
        trials = [mne.read_source_estimate(person / item) for item in items["id"]]
        fit = mne.stats.linear_regression(
            trials, items.assign(intercept=1)[names].to_numpy(), names
        )
        slopes.append(fit["m1"].beta.data.T)
    fitted = time.perf_counter()
    left, right = (nibabel.freesurfer.read_geometry(f"{folder}/{s}.white") for s in ("lh", "rh"))
    triangles = np.vstack([left[1], right[1] + len(left[0])]).astype(int)
    mne.stats.spatio_temporal_cluster_1samp_test(
        np.array(slopes),
        threshold=stats.t.isf(0.005, len(slopes) - 1),
        n_permutations=int(permutations),
        adjacency=mne.spatial_tris_adjacency(triangles),
        n_jobs=int(jobs),
        seed=0,
    )
    np.save(out, np.mean(slopes, axis=0).T)
    print(f"{fitted - before:.1f} s to read and fit, {time.perf_counter() - fitted:.1f} s to test")


if __name__ == "__main__":
    main(*sys.argv[1:])
