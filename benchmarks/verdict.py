"""Five measures with the whole verdict, beside release 0.1.0 with its sign flips alone.

Run it in a clone, from whose history the release is taken. Both get the same files and threads.
"""

import argparse
import io
import json
import subprocess
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import simulated
from timing import report, report_machine, require, run_python

from syntrace.analysis.spaces.anatomy import load_surface

RELEASE, THREADS = "56dfb58", 2
# By the documented API, which both have.
_STUDY = """
import json, re, sys, tempfile, time
from pathlib import Path
from syntrace.analysis import api

data, threads = Path(sys.argv[1]), int(sys.argv[2])
with tempfile.TemporaryDirectory() as place:
    study = api.Study(place, create=True)
    study.change(stimuli=data / "items.tsv", mesh=str(data / "lh.white"))
    study.change(tested=[name for name in study.stimuli() if re.fullmatch("m[0-9]", name)])
    for folder in sorted(data.glob("p*")):
        study.add_recording(folder.name, folder)
    wall, processor = time.perf_counter(), time.process_time()
    study.run(threads=threads)
    seconds = time.perf_counter() - wall, time.process_time() - processor
    table = study.result("group", measure="m1")["clusters"]
    p = table.get("p_participants", table["p"]).tolist()
    print(json.dumps({"seconds": seconds, "p": p, "mass": table["mass"].tolist()}))
"""


def unpack_release(folder: Path) -> Path:
    """A folder to put on the PYTHONPATH."""
    command = ["git", "archive", RELEASE, "analysis", "resources"]
    archive = subprocess.run(
        command, cwd=Path(__file__).parents[1], capture_output=True, check=True
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        for member in filter(tarfile.TarInfo.isfile, files):
            (target := folder / "syntrace" / member.name).parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes((files.extractfile(member) or io.BytesIO()).read())
    return folder


def write_study(folder: Path, participants: int, size: float) -> Path:
    folder.mkdir()
    mesh = load_surface(simulated.write_published_mesh(folder))
    vertices = simulated.piece(mesh, round(size * mesh.count))
    for number in range(participants):
        simulated.write_recording(folder / f"p{number:02}", mesh, vertices, number)
    pairs = {"set": np.arange(simulated.ITEMS) // 2}
    simulated.write_items(folder / "items.tsv", simulated.measures(5) | pairs)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=float, default=0.125, help="a share of the published cortex")
    options = parser.parse_args()
    report_machine()
    with tempfile.TemporaryDirectory() as name:
        path, found = Path(name), {}
        versions = {"0.1.0": {"PYTHONPATH": str(unpack_release(path / "release"))}, "Now": {}}
        tiny = write_study(path / "tiny", 2, 0.002)
        data = write_study(path / "data", simulated.PARTICIPANTS, options.size)
        for title, variables in versions.items():
            run_python("-P", "-c", _STUDY, tiny, THREADS, **variables)  # compiles
            found[title] = json.loads(run_python("-P", "-c", _STUDY, data, THREADS, **variables)[1])
            report(
                title,
                "{:.1f} s by the clock, {:.1f} s of processor".format(*found[title]["seconds"]),
            )
    old, new = found.values()
    require(old["p"] == new["p"] and np.allclose(old["mass"], new["mass"]), "the sign flips")
    ratios = np.divide(new["seconds"], old["seconds"])
    report("Ratio", "{:.2f} by the clock, {:.2f} of processor".format(*ratios))


if __name__ == "__main__":
    main()
