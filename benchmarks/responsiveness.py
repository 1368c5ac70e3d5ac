"""How long the real window pauses, and how soon Cancel is heard, during work of the published size.

It needs a display: `xvfb-run -s "-screen 0 1366x768x24" python benchmarks/responsiveness.py`.
"""

import argparse
import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import mne
import numpy as np
import simulated
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QAbstractSlider, QApplication
from timing import report, report_machine

from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.rsa.step import RSA, Fit
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.shown import GROUP_T
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.spaces.anatomy import load_surface
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.study.status import study_status
from syntrace.gui.app import start_application
from syntrace.gui.window import Window

ROWS, MEASURES = 100_000, simulated.measures(5)
_BEAT_MS, _PATIENCE_SECONDS = 5, 300


class Watcher:
    """Notes the gaps between a timer's beats, by the first word of the run's progress message."""

    def __init__(self, window: Window) -> None:
        self.window, self.session = window, window.session
        self._gaps: dict[str, list[float]] = defaultdict(list)
        self._last = time.perf_counter()
        self._timer = QTimer(window, interval=_BEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._beat)
        self._timer.start()

    @property
    def phase(self) -> str:
        job = self.session.run_job
        return job.progress.message.partition(" ")[0].strip(":") or "Checking" if job else "Idle"

    def _beat(self) -> None:
        before, self._last = self._last, time.perf_counter()
        self._gaps[self.phase].append(self._last - before)

    def forget(self) -> None:
        self._gaps.clear()
        self._last = time.perf_counter()

    def report_pauses(self) -> None:
        for phase, gaps in self._gaps.items():
            over = f"{sum(gap > 0.1 for gap in gaps)} over 100 ms in {sum(gaps):.1f} s"
            report(f"Longest pause: {phase}", f"{1000 * max(gaps):.0f} ms; {over}")
        self.forget()

    def wait(self, condition: Callable[[], object], seconds: float = _PATIENCE_SECONDS) -> None:
        """Until the condition holds, or at most so long."""
        end, loop = time.perf_counter() + seconds, QEventLoop()
        while not condition() and time.perf_counter() < end:
            QTimer.singleShot(_BEAT_MS, loop.quit)
            loop.exec()

    def settle(self) -> None:
        for _ in range(3):
            self.wait(lambda: not self.session.jobs.active)
            self.wait(lambda: self.session.jobs.active, 0.1)

    def open(self, folder: StudyFolder) -> None:
        self.window.studies.open(folder.path)
        self.settle()

    def cancel_in(self, phase: str, after: float, title: str) -> None:
        """Run the study, and press Cancel so many seconds into that phase."""
        self.session.run()
        self.wait(lambda: self.phase in (phase, "Idle"))
        self.wait(lambda: self.phase != phase, after)
        if not (job := self.session.run_job):
            report(f"Cancel: {title}", f"the run ended first {[*self.session.failures.values()]}")
            return
        pressed, phase = time.perf_counter(), self.phase
        self.window.jobs.rows[job].cancel.click()
        self.wait(lambda: not self.session.run_job)
        report(f"Cancel: {title}", f"{time.perf_counter() - pressed:.2f} s, while {phase}")
        self.settle()


def report_frames(title: str, control: QAbstractSlider, values: Iterable[int]) -> None:
    seconds = []
    for value in values:
        before = time.perf_counter()
        control.setValue(value)
        QApplication.processEvents()  # which paints
        seconds.append(time.perf_counter() - before)
    report(title, f"{1000 * np.median(seconds):.0f} ms a frame; {1000 * max(seconds):.0f} at most")


def group_study(path: Path, size: float) -> StudyFolder:
    """One participant is whole and waits to be run. The others have four trials and stored fits."""
    mesh = load_surface(mesh_file := simulated.write_published_mesh(path))
    vertices, recordings = simulated.piece(mesh, round(size * mesh.count)), []
    for number in range(simulated.PARTICIPANTS):
        name, items = f"p{number:02}", 4 if number else simulated.ITEMS
        trials = simulated.write_recording(path / name, mesh, vertices, number, items)
        recordings.append(Recording(participant=name, path=trials))
    table = simulated.item_table(MEASURES)
    study = Study(items=table, tested=(*MEASURES,), recordings=(*recordings,), mesh=mesh_file)
    study = study.edited(included_anyway=[each.participant for each in recordings])
    folder, adjacency = StudyFolder(path / "group"), mesh.adjacency(vertices)
    folder.save(study)
    for seed, task in enumerate(study_status(folder, study, Progress()).to_run):
        if task.step is RSA and task.participant != "p00":
            fit = Fit(
                **mesh.stored(vertices),
                start_ms=0,
                step_ms=simulated.STEP_MS,
                values=0.1 * simulated.smooth_map(adjacency, seed),
                simulated=True,
                mesh=mesh.digest,
                radius_mm=10,
                items=4,
                controls=[],
                notes=[],
            )
            folder.results.write(task, fit)
    return folder


def template_study(path: Path) -> StudyFolder:
    """EEG that needs the template head solved before its first trial."""
    cap = mne.channels.make_standard_montage("biosemi64")
    info = mne.create_info(cap.ch_names, 200, "eeg").set_montage(cap)
    data = 1e-6 * np.random.default_rng(0).normal(size=(12, len(cap.ch_names), simulated.SAMPLES))
    events = np.column_stack([1000 * np.arange(12), np.zeros(12, int), np.arange(1, 13)])
    names = {f"s{number}": number + 1 for number in range(12)}
    epochs = mne.EpochsArray(data, info, events, event_id=names, verbose="error")
    epochs.save(file := path / "eeg-epo.fif", verbose="error")
    recording = Recording(participant="eeg", path=file, space="template", id_column="event")
    folder = StudyFolder(path / "template")
    folder.save(
        Study(items=simulated.item_table(MEASURES), tested=("m1",), recordings=(recording,))
    )
    return folder


def table_study(path: Path, rows: int) -> StudyFolder:
    sentence = "The dog number {} found in the park was covered in mud"
    items = (Item(f"s{n}", sentence=sentence.format(n), values=(str(n % 7),)) for n in range(rows))
    folder = StudyFolder(path / "table")
    folder.save(Study(items=ItemTable(tuple(items), ("size",))))
    return folder


def watch_run(watcher: Watcher, folder: StudyFolder) -> None:
    session, cortex = watcher.session, watcher.window.cortex
    watcher.open(folder)
    watcher.forget()
    watcher.cancel_in("Reading", 0.5, "reading")
    watcher.cancel_in("Searchlight", 2, "the searchlight")
    watcher.cancel_in("Cluster", 0.6, "the cluster test")
    watcher.cancel_in("Test", 2, "the test over items")
    session.run()
    watcher.settle()
    if session.failures:
        raise SystemExit(str(session.failures))
    watcher.report_pauses()

    session.selection.source.set(GROUP_T)
    watcher.settle()
    kind = "3D" if cortex.view and cortex.view.three_d else "2D"
    report_frames(f"The time slider, in {kind}", cortex.slider, range(0, simulated.TIMES, 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=float, default=1, help="a share of the work, for a trial")
    size = parser.parse_args().size
    report_machine()
    with tempfile.TemporaryDirectory() as name:
        path = Path(name)
        os.environ["SYNTRACE_PREFERENCES"] = str(path / "preferences.json")
        group, template = group_study(path, size), template_study(path)
        table = table_study(path, round(size * ROWS))
        start_application()
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, name)
        window = Window()
        window.show()
        watcher = Watcher(window)
        watch_run(watcher, group)

        watcher.open(table)
        bar = window.stimuli.sheet.verticalScrollBar()
        title = f"{len(window.session.items.items):,} items"
        report_frames(f"{title}, by the wheel", bar, range(3, 300, 3))
        report_frames(f"{title}, by dragging", bar, range(0, bar.maximum(), bar.maximum() // 100))

        watcher.open(template)
        watcher.forget()
        watcher.cancel_in("Reading", 3, "setting up the template head")
        watcher.report_pauses()
        window.close()


if __name__ == "__main__":
    main()
