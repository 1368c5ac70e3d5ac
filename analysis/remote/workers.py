"""Handing batches to a cluster's workers, one each at a time, and taking back the results."""

import asyncio
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from typing import Any

from distributed import Future
from distributed.versions import get_versions

from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, duration
from syntrace.analysis.remote.link import Link, WorkerLost
from syntrace.analysis.remote.serialising import Parcel, unpack
from syntrace.analysis.remote.worker import PROGRESS_TOPIC, run_batch
from syntrace.analysis.remote.worker_checks import (
    SCHEDULER_NEEDS,
    WORKER_NEEDS,
    check_versions,
    code_digest,
    file_facts,
)

ATTEMPTS = 3
RETURN_SECONDS = 300.0  # for a worker to come back, once all have gone
_LOOK_SECONDS = 0.1
_PACKAGES = [package for package in WORKER_NEEDS if package != "python"]


class Workers:
    def __init__(self, link: Link, progress: Progress) -> None:
        """Refuses a cluster that cannot do the work."""
        self._link, self._client = link, link.client
        self._ours = get_versions(_PACKAGES)["packages"]
        self._busy: set[str] = set()
        self._bars: dict[str, Progress] = {}  # by Dask's key
        self._choosing = threading.Lock()
        # One batch's data passes through memory at a time, however many workers there are.
        self._passing = threading.Lock()
        self._last_seen = time.monotonic()
        theirs = link.ask(self._scheduler.versions, progress)["packages"]
        check_versions(f"The scheduler at {link.address}", theirs, self._ours, SCHEDULER_NEEDS)
        for worker in link.workers:
            with suppress(WorkerLost):
                self._vet(worker, progress)
        if not link.workers:
            raise self._none()
        self._client.subscribe_topic(PROGRESS_TOPIC, self._hear)

    def __len__(self) -> int:
        return len(self._link.workers)

    def describe(self) -> str:
        threads = counted(sum(self._link.workers.values()), "thread")
        secrecy = "encrypted" if self._link.address.startswith("tls://") else "not encrypted"
        return f"Found {counted(len(self), 'worker')} with {threads}. The connection is {secrecy}."

    def run(
        self, call: Sequence[object], progress: Progress, keep: Callable[[int, Any], object]
    ) -> None:
        """`call` is a step's `run`, its settings and its requests."""
        for _ in range(ATTEMPTS):
            with suppress(WorkerLost), self._free_worker(progress) as worker:
                self._vet(worker, progress)
                return self._run_on(worker, call, progress, keep)
        raise InputError(
            f"Workers died {ATTEMPTS} times on the same task, most likely for lack of memory. "
            "Read their logs, and give each more memory."
        )

    @property
    def _scheduler(self) -> Any:
        return self._client.scheduler

    def _vet(self, worker: str, progress: Progress) -> None:
        """The versions come first, since asking for them runs none of our code there."""
        ask = partial(self._link.ask, progress=progress, worker=worker)
        who = f"The worker at {worker}"
        question = {"op": "versions", "packages": _PACKAGES}
        theirs = ask(lambda: self._scheduler.broadcast(msg=question, workers=[worker]))[worker]
        check_versions(who, theirs["packages"], self._ours, WORKER_NEEDS)
        code = ask(lambda: self._client.run(code_digest, workers=[worker], on_error="return"))
        if isinstance(code[worker], OSError):
            raise WorkerLost
        if code[worker] != code_digest():
            raise InputError(
                f"{who} has other Syntrace code than this computer, under the same version "
                "number. Install the same on both, and start it again."
            )

    @contextmanager
    def _free_worker(self, progress: Progress) -> Iterator[str]:
        with progress.holding(self._choosing):
            while not (free := self._link.workers.keys() - self._busy):
                self._link.check()
                if self._link.workers:
                    self._last_seen = time.monotonic()
                elif time.monotonic() - self._last_seen > RETURN_SECONDS:
                    raise self._none()
                patience = f"No worker is left. Waiting up to {duration(RETURN_SECONDS)} for one"
                progress.update(0, "Waiting for a worker" if self._link.workers else patience)
                time.sleep(_LOOK_SECONDS)
            self._busy.add(worker := min(free))
        try:
            yield worker
        except WorkerLost:
            time.sleep(1)  # until the roll call misses it, or it would be chosen again
            raise
        finally:
            self._last_seen = time.monotonic()
            self._busy.remove(worker)

    def _run_on(
        self,
        worker: str,
        call: Sequence[object],
        progress: Progress,
        keep: Callable[[int, Any], object],
    ) -> None:
        ask, client = partial(self._link.ask, progress=progress, worker=worker), self._client
        key, futures = f"syntrace-{uuid.uuid4().hex}", list[Future]()

        async def compute() -> None:
            futures.append(client.submit(run_batch, *futures, key=key, workers=[worker]))
            while not futures[-1].done():
                await asyncio.sleep(0.02)

        self._bars[key] = progress
        try:
            with progress.holding(self._passing):
                for piece in _pieces(call):
                    futures.append(ask(partial(client.scatter, piece, [worker], hash=False)))
            ask(compute)
            with progress.holding(self._passing):
                _hand_over(ask(futures[-1].result), keep)
        finally:
            del self._bars[key]
            for future in futures:
                future.release()  # which stops the task if it still runs

    def _hear(self, event: tuple[float, Sequence[Any]]) -> None:
        key, fraction, message = event[1]
        if bar := self._bars.get(key):
            with suppress(Cancelled):
                bar.update(fraction, message)

    def _none(self) -> InputError:
        address = self._link.address
        return InputError(
            f"The scheduler at {address} has no workers. Start one with `dask worker {address}`, "
            "or wait until the queued jobs have begun."
        )


def _pieces(call: Sequence[object]) -> Iterator[bytes]:
    """The call, and last the files that the worker must see."""
    parcel = Parcel(call)
    files = [(recording, file_facts(recording)) for recording in parcel.recordings]
    return chain(parcel.pieces(), Parcel(files).pieces())


def _hand_over(answer: bytes, keep: Callable[[int, Any], object]) -> None:
    results, fault = unpack([answer])
    for index, result in enumerate(results):
        keep(index, result)
    if fault:
        raise fault
