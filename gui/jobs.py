"""Background work. Workers never touch Qt: a timer on the GUI thread collects what they finish."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress

T = TypeVar("T")

SAVING = "save"  # a lane with a thread of its own, so that an edit never waits to be saved

_POLL_MS = 25
_STACK_BYTES = 16 << 20  # macOS gives a thread 512 KB, too little for numba


@dataclass(eq=False)
class Job:
    title: str
    lane: str | None  # None for a long job
    progress: Progress
    future: Future[Any]
    on_done: Callable[[Any], object] | None
    on_failed: Callable[[str], object] | None
    on_cancelled: Callable[[], object] | None
    started: float = field(default_factory=time.monotonic)
    superseded: bool = False
    outcome: str = ""  # "Done", "Cancelled" or "Failed", once it has ended
    error: str = ""


class Jobs(QObject):
    """Runs `work(progress)` off the GUI thread, and calls back on it.

    `on_failed` gets the message of an InputError; without one, `failed` is emitted.
    """

    changed = Signal()
    ended = Signal(Job)
    failed = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        threading.stack_size(_STACK_BYTES)
        self._quick = ThreadPoolExecutor(4, "request")
        self._pools = {None: ThreadPoolExecutor(3, "job"), SAVING: ThreadPoolExecutor(1, "request")}
        self.active: list[Job] = []
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._collect)

    def start(
        self,
        title: str,
        work: Callable[[Progress], T],
        on_done: Callable[[T], object] | None = None,
        on_failed: Callable[[str], object] | None = None,
        *,
        on_cancelled: Callable[[], object] | None = None,
        lane: str | None = None,
    ) -> Job:
        """Start a job. With a `lane` it is a quick request: only the lane's latest one counts."""
        if lane is not None:
            self.drop(lane)
        progress = Progress()

        def run() -> T:
            progress.check()
            return work(progress)

        future = self._pools.get(lane, self._quick).submit(run)
        job = Job(title, lane, progress, future, on_done, on_failed, on_cancelled)
        self.active.append(job)
        self._timer.start()
        self.changed.emit()
        return job

    def drop(self, lane: str) -> None:
        """Stop the lane's request; none of its callbacks will run."""
        for job in self.active:
            if job.lane == lane:
                job.superseded = True
                job.progress.cancel()

    def drop_all(self) -> None:
        for job in self.active:
            job.superseded = True
            job.progress.cancel()

    def shut_down(self) -> None:
        self.drop_all()
        self._timer.stop()
        for pool in (*self._pools.values(), self._quick):
            pool.shutdown(cancel_futures=True)
        self.active.clear()

    def _collect(self) -> None:
        # One at a time from the live list: a callback may open a dialog, which re-enters here.
        while job := next((job for job in self.active if job.future.done()), None):
            self.active.remove(job)
            if not job.superseded:
                self._deliver(job)
        if not self.active:
            self._timer.stop()
        self.changed.emit()

    def _deliver(self, job: Job) -> None:
        error = job.future.exception()
        if isinstance(error, Cancelled) or job.progress.cancelled:
            job.outcome = "Cancelled"
        elif error is None:
            job.outcome = "Done"
        else:
            job.outcome = "Failed"
            job.error = str(error) if isinstance(error, InputError) else f"Unexpected: {error!r}"
        self.ended.emit(job)
        if job.outcome == "Cancelled" and job.on_cancelled:
            job.on_cancelled()
        elif job.outcome == "Done" and job.on_done:
            job.on_done(job.future.result())
        elif error is not None and job.outcome == "Failed":
            if job.on_failed:
                job.on_failed(job.error)
            if not isinstance(error, InputError):
                raise error  # to be shown once, with its log
            if not job.on_failed:
                self.failed.emit(job.error)
