"""What a worker does with a batch. It writes nothing: the results go back to the client."""

import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from distributed import Worker, get_worker

from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.remote.serialising import Parcel, unpack
from syntrace.analysis.remote.worker_checks import check_files

PROGRESS_TOPIC = "syntrace-progress"

_LOOK_SECONDS = 0.2
# A batch takes all of a worker's threads and much of its memory, so those of two clients queue.
_turn = threading.Lock()


def run_batch(*pieces: bytes) -> bytes:
    """Packs the results, and the error that ended them early, if any."""
    worker, results = get_worker(), []
    fault: Exception | None = None
    try:
        with _watched(worker) as progress, progress.holding(_turn):
            for recording, facts in unpack(pieces[-1:]):
                check_files(f"The worker at {worker.address}", recording, facts)
            run, settings, requests = unpack(pieces)
            for result in run(settings, requests, worker.state.nthreads, progress):
                results.append(result)
    except (InputError, Cancelled) as error:
        fault = error
    except MemoryError:
        fault = InputError(f"The worker at {worker.address} ran out of memory. Give it more.")
    except Exception:  # as text, or the client might take it for a fault of the network
        fault = RuntimeError(f"On the worker at {worker.address}:\n{traceback.format_exc()}")
    return next(Parcel((results, fault)).pieces())


@contextmanager
def _watched(worker: Worker) -> Iterator[Progress]:
    """A bar that reports to the client, and is cancelled once the client lets go or dies."""
    key, progress, ended = worker.get_current_task(), Progress(), threading.Event()
    task = worker.state.tasks[key]

    def watch() -> None:
        told = None
        while not ended.wait(_LOOK_SECONDS):
            # Dask cannot stop a running thread; it only marks the task.
            if task.state == "cancelled":
                progress.cancel()
            elif (news := [key, float(progress.fraction), progress.message]) != told:
                worker.log_event(PROGRESS_TOPIC, told := news)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield progress
    finally:
        ended.set()
