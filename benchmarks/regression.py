"""Time `syntrace regress`, with both of its tests, beside MNE's regression and its one test."""

import argparse
import tempfile
from pathlib import Path

import mne
import numpy as np
import pandas as pd
import simulated
from simulated import ITEMS, PARTICIPANTS, SOURCES, STEP_MS, TIMES
from timing import report, report_machine, require, run_peer, run_python

from syntrace.analysis.spaces.anatomy import load_surface

# The peak is read inside the process, since `ru_maxrss` would include this one's.
_MEASURED = (
    "import sys; from syntrace.analysis.cli import main; failed = main(); "
    "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]); sys.exit(failed)"
)


def write_study(folder: Path, participants: int, samples: int) -> list[Path]:
    """White noise, and a slope of m1 in one patch over the later half of the samples."""
    mesh = load_surface(simulated.write_published_mesh(folder))
    columns, vertices = simulated.measures(2), np.arange(SOURCES)
    simulated.write_items(folder / "items.tsv", columns)
    patch = mesh.within(np.array(simulated.middles(mesh)[:1]), 15).toarray()[0]
    people = [folder / f"p{number:02}" for number in range(participants)]
    for seed, person in enumerate(people):
        person.mkdir()
        random = np.random.default_rng(seed)
        for item in range(ITEMS):
            trial = random.standard_normal((samples, SOURCES), np.float32).T
            trial[patch, samples // 2 :] -= 0.2 * columns["m1"][item]
            estimate = mne.SourceEstimate(
                trial, [*mesh.stored(vertices).values()], 0, STEP_MS / 1000
            )
            estimate.save(person / f"s{item}", ftype="stc", verbose="error")
    return people


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=TIMES, help="each takes 63 MB of disk")
    parser.add_argument("--permutations", type=int, default=5000, help="of participants, in both")
    parser.add_argument("--shuffles", type=int, default=1000, help="flips of the sets")
    parser.add_argument("--participants", type=int, default=PARTICIPANTS)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    report_machine()
    size = f"{arguments.participants} x {ITEMS} x {SOURCES:,} x {arguments.samples}"
    report("Participants, items, sources and samples", size)
    with tempfile.TemporaryDirectory() as place:
        folder, threads = Path(place), arguments.threads
        people = write_study(folder, arguments.participants, arguments.samples)
        command = (
            *("-P", "-c", _MEASURED, "regress", "--predictor", "m1", "--control", "m2"),
            *("--items", folder / "items.tsv", "--mesh", folder / "lh.white"),
            *("--threads", threads, "--out", folder / "out"),
        )
        few = "--permutations", 20, "--shuffles", 20, "--end-ms", STEP_MS
        run_python(*command, *few, "--", *people[:3])  # so that the kernels are compiled
        counts = "--permutations", arguments.permutations, "--shuffles", arguments.shuffles
        ours, printed = run_python(*command, *counts, "--", *people)
        peak = 1024 * int(printed.split()[-1]) / 1e9
        report("Syntrace, over participants and items", f"{ours:.1f} s, at most {peak:.2f} GB")
        saved = folder / "mne.npy"
        theirs, parts = run_peer(
            "peer_regression.py", folder, saved, arguments.permutations, threads
        )
        report("MNE, over participants alone", f"{theirs:.1f} s: {parts.strip()}")
        report("Syntrace is faster by", f"{theirs / ours:.1f}x")
        found = pd.read_csv(folder / "out" / "estimates.tsv", sep="\t", usecols=["estimate"])
        require(np.allclose(found["estimate"], np.load(saved).ravel(), atol=1e-6), "the slopes")
        best = pd.read_csv(folder / "out" / "clusters.tsv", sep="\t").iloc[0]
        require(best["sign"] == -1 and best["significant"], "the planted cluster")


if __name__ == "__main__":
    main()
