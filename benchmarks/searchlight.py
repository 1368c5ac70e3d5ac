"""Time `syntrace rsa` beside an mne-rsa script on the same files, and with other settings."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import simulated
from simulated import ITEMS, MARGIN, SAMPLES, TIMES
from threadpoolctl import threadpool_limits
from timing import arithmetic_limit, report, report_machine, require, run_peer, run_syntrace, timed

from syntrace import resources
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.spaces.maps import read_stc
from syntrace.analysis.stats.rdm import model_rdm
from syntrace.analysis.stats.searchlight import Noise, searchlight

THREADS, PEER_CENTRES, PIECE = 2, 96, 3072
MEASURES = simulated.measures(10)


def rsa(
    recording: Path, measures: int = 1, noise: Noise = "none", threads: int = THREADS
) -> tuple[float, np.ndarray]:
    """The command's seconds, and its fits of the first measure."""
    out, names = recording.with_name("fits"), [*MEASURES][:measures]
    seconds = run_syntrace(
        *("rsa", recording, "--items", recording.with_name("items.tsv"), "--out", out),
        *(f"--measure={name}" for name in names),
        *("--noise", noise, "--threads", threads),
    )
    return seconds, read_stc(out / recording.name / f"{names[0]}-lh.stc").values


def write_recording(folder: Path, count: int) -> Path:
    vertices = simulated.piece(fsaverage(), count)
    return simulated.write_recording(folder, fsaverage(), vertices, seed=0)


def beside_peer(recording: Path, centres: int) -> None:
    seconds, fits = rsa(recording)
    report("Input", f"{ITEMS} items x {len(fits):,} vertices x {SAMPLES} samples")
    report(f"syntrace rsa, {THREADS} threads", f"{seconds:.1f} s")
    whole, printed = run_peer(
        "peer_searchlight.py",
        *(recording, recording.with_name("items.tsv")),
        *(resources.FOLDER / "fsaverage" / "fsaverage5.npz", recording.with_name("peer")),
        *(centres, THREADS),
    )
    theirs, sampled = read_stc(recording.with_name("peer-lh.stc")).values, float(printed)
    known = np.isfinite(theirs)
    require(known.sum() == centres * TIMES, "mne-rsa left patches out")
    difference = np.abs(fits[known] - theirs[known]).max()
    require(difference < 1e-6, f"fits differ from mne-rsa's by {difference}")
    scaled = whole - sampled + sampled * len(fits) / centres
    parts = f"{whole - sampled:.1f} s once, and {sampled:.1f} s for {centres} random centres"
    report(f"mne-rsa, {THREADS} processes", f"{scaled:,.0f} s: {parts}")
    report("Ratio", f"{scaled / seconds:.1f}x; fits within {difference:.0e}")
    alone, same = rsa(recording, threads=1)
    require(np.array_equal(same, fits), "two threads differ from one")
    report("Two threads against one", f"{alone / seconds:.2f}x")


def other_settings(recording: Path) -> None:
    plain, fits = rsa(recording)
    report("A piece of the cortex", f"{len(fits):,} vertices in {plain:.1f} s")
    ten, same = rsa(recording, measures=10)
    require(np.array_equal(same, fits), "a fit depends on the other measures")
    report("Ten measures against one", f"{ten / plain:.2f}x")
    report("Covariance against none", f"{rsa(recording, noise='covariance')[0] / plain:.2f}x")


@threadpool_limits.wrap(1)
def kernel_alone() -> None:
    mesh, limit = fsaverage(), arithmetic_limit()
    patches = mesh.within(simulated.piece(mesh, 64), 10)
    patches = patches[:, np.unique(patches.indices)]
    data = np.random.default_rng(0).standard_normal((ITEMS, patches.shape[1], SAMPLES), np.float32)
    model = model_rdm(MEASURES["m1"])[None]
    seconds = timed(
        lambda: searchlight(
            data, patches, MARGIN, model, noise="none", threads=1, progress=Progress()
        ),
        repeats=3,
    ).processor
    count, size = patches.shape[0] * TIMES, patches.nnz / patches.shape[0]
    least = 2 * model.size * patches.nnz * SAMPLES / limit
    report("Arithmetic limit of one core", f"{limit / 1e9:.1f} GFLOP/s")
    report(f"The kernel, at {size:.0f} vertices", f"{1e6 * seconds / count:.0f} us a patch")
    share = f"{1e6 * least / count:.0f} us, or {least / seconds:.0%} of that"
    report("Its cross-products alone, at the limit", share)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=float, default=1, help="a share of the work, for a trial")
    size = parser.parse_args().size
    report_machine()
    kernel_alone()  # which also compiles it
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        simulated.write_items(folder / "items.tsv", MEASURES)
        rsa(write_recording(folder / "first", 8), noise="covariance")  # compiles the rest
        whole = write_recording(folder / "whole", round(size * fsaverage().count))
        beside_peer(whole, max(4, round(size * PEER_CENTRES)))
        other_settings(write_recording(folder / "piece", max(8, round(size * PIECE))))


if __name__ == "__main__":
    main()
