"""Run a simulated study of the published size from end to end, with the default settings.

Each epoch's files are written, analysed and deleted in turn, so 9 GB of disk are enough.
"""

import argparse
import shutil
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import simulated
from simulated import MARGIN, SAMPLES, STEP_MS, TIMES
from timing import peak_memory, report, report_machine

from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.rsa.group_test import GROUP
from syntrace.analysis.analyses.rsa.run_cost import run_cost
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.group import Group
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.simulation import features_for
from syntrace.analysis.spaces.anatomy import load_surface
from syntrace.analysis.spaces.surface import PUBLISHED_RADIUS_MM, Surface
from syntrace.analysis.stats.rdm import model_rdm
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.status import StudyStatus, study_status

THREADS, MEASURES = 2, simulated.measures(5)
STRENGTH, EXTENT_MM = 0.1, 15  # the signal's standard deviation over the noise's, and its reach
MAKING = "Making the files, which is not counted"
# By the first word of the progress message.
STAGES = {
    "Checking": "Checking the files and planning",
    "Reading": "Reading",
    "Searchlight:": "Searchlights, and storing them",
    "Cluster": "Tests over participants",
    "Test": "Tests over items, and storing them",
}


class Planting(NamedTuple):
    measure: str
    side: int
    start_ms: int
    end_ms: int

    def mask(self, mesh: Surface, vertices: np.ndarray) -> np.ndarray:
        """(sources, samples)."""
        centre = np.array([simulated.middles(mesh)[self.side]])
        times = STEP_MS * (np.arange(SAMPLES) - MARGIN)
        where = mesh.within(centre, EXTENT_MM).toarray()[0, vertices]
        return np.outer(where, (times >= self.start_ms) & (times <= self.end_ms))


PLANTINGS = {
    "V1": Planting("m1", 0, 150, 300),
    "PP1": Planting("m2", 1, 250, 400),
    "MV": Planting("m3", 0, 350, 500),
}


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self._stage, self._since = MAKING, time.perf_counter()

    def enter(self, stage: str) -> None:
        now = time.perf_counter()
        self.seconds[self._stage] += now - self._since
        self._stage, self._since = stage, now

    def run(self, folder: StudyFolder, study: Study) -> None:
        def follow(progress: Progress) -> None:
            self.enter(STAGES.get(progress.message.partition(" ")[0], self._stage))

        self.enter(STAGES["Checking"])
        folder.save(study)
        run_study(folder, study, THREADS, Progress(follow), RunLog())
        self.enter(MAKING)

    @property
    def counted(self) -> float:
        return sum(seconds for stage, seconds in self.seconds.items() if stage != MAKING)


def write_participant(
    path: Path, number: int, epoch: str, mesh: Surface, vertices: np.ndarray
) -> Recording:
    planting, seed = PLANTINGS[epoch], len(PLANTINGS) * number + [*PLANTINGS].index(epoch)
    features = STRENGTH * features_for(model_rdm(MEASURES[planting.measure]))
    own, effect = path / f"p{number:02}-{epoch}", (features, planting.mask(mesh, vertices))
    simulated.write_recording(own, mesh, vertices, seed, effect=effect)
    return Recording(participant=f"p{number:02}", epoch=epoch, path=own)


def report_effects(
    folder: StudyFolder, standing: StudyStatus, mesh: Surface, vertices: np.ndarray
) -> bool:
    """Whether each planted measure's largest cluster is significant and covers its planting."""
    found, others = [], []
    for effect in standing.study.effects:
        [task] = standing.tasks(GROUP.name, *effect)
        group, planting = folder.results.read(task.key, Group), PLANTINGS[effect.epoch]
        if effect.measure != planting.measure:
            others.append(len(group.significant) > 0)
            continue
        covered = (group.labels == 1)[planting.mask(mesh, vertices)[:, MARGIN:-MARGIN]].mean()
        found.append(1 in group.significant and covered > 0.8)
        report(f"Planted: {effect.name}", f"p = {group.p.min(initial=1):.2g}; {covered:.0%} found")
    report("Tests with nothing planted", f"{sum(others)} of {len(others)} significant, uncorrected")
    return all(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=simulated.PARTICIPANTS)
    parser.add_argument("--size", type=float, default=1, help="a share of the cortex, for a trial")
    parser.add_argument("--epochs", type=int, choices=(1, 2, 3), default=3)
    options = parser.parse_args()
    if options.participants < 6:
        parser.error("no effect can be significant in fewer than 6 participants")
    report_machine()
    with tempfile.TemporaryDirectory() as name:
        path, watch = Path(name), Stopwatch()
        study = Study(
            items=simulated.item_table(MEASURES),
            tested=tuple(MEASURES),
            mesh=(mesh_file := simulated.write_published_mesh(path)),
        )
        folder, mesh = StudyFolder(path / "study"), load_surface(mesh_file)
        vertices = simulated.piece(mesh, round(options.size * mesh.count))
        patches = options.participants * options.epochs * len(vertices) * TIMES
        size = mesh.patches(vertices, PUBLISHED_RADIUS_MM).nnz / len(vertices)
        report("Simulated study", f"{patches:,} patches of {size:.1f} vertices")
        for epoch in [*PLANTINGS][: options.epochs]:
            numbers = range(1, options.participants + 1)
            own = [write_participant(path / "trials", n, epoch, mesh, vertices) for n in numbers]
            study = study.edited(recordings=(*study.recordings, *own))
            watch.run(folder, study)
            shutil.rmtree(path / "trials")
            so_far = f"{watch.counted:.0f} s so far; peak memory {peak_memory() / 1e9:.2f} GB"
            report(f"Epoch {epoch}", so_far)
        for stage, seconds in watch.seconds.items():
            report(stage, f"{seconds:.0f} s")
        report(f"The study, on {THREADS} threads", f"{watch.counted / 60:.1f} minutes")
        report("Peak memory", f"{peak_memory() / 1e9:.2f} GB")
        standing = study_status(folder, study, Progress())
        people = [each.participant for each in standing.enrolments if each.participant]
        report("Announced", run_cost(study, people, THREADS).describe(THREADS))
        if not report_effects(folder, standing, mesh, vertices):
            raise SystemExit("A planted effect was missed.")


if __name__ == "__main__":
    main()
