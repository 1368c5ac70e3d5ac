"""Spreading compiled work over threads."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from syntrace.analysis.core.progress import Progress

T = TypeVar("T")

_SECONDS_BETWEEN_LOOKS = 0.1


@lru_cache(1)
def _blas_libraries(modules_imported: int) -> ThreadpoolController:
    """Finding them takes longer than a small job does, and only an import can load another."""
    return ThreadpoolController().select(user_api="blas")


class _BlasLimit:
    """The limit is process-wide, so of overlapping jobs the first sets it and the last lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._limit = ExitStack()

    @contextmanager
    def held(self) -> Iterator[None]:
        # SciPy has a BLAS of its own, which would escape the limit if the work were to load it.
        import scipy.linalg  # noqa: F401

        with self._lock:
            if not self._holders:
                self._limit.enter_context(_blas_libraries(len(sys.modules)).limit(limits=1))
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._limit.close()


single_threaded_blas = _BlasLimit().held


def spread(work: Callable[[T], None], tasks: Sequence[T], threads: int, progress: Progress) -> None:
    """Do every task on that many threads, the caller's among them, with one BLAS thread each.

    The first exception stops the rest, and is raised once every thread has ended.
    """
    lock = threading.Lock()
    waiting = list(reversed(tasks))
    failures: list[BaseException] = []
    done = 0

    def take_tasks() -> None:
        nonlocal done
        try:
            while True:
                with lock:
                    if failures or not waiting:
                        return
                    task = waiting.pop()
                work(task)
                with lock:
                    done += 1
                    progress.update(done / len(tasks))
        except BaseException as error:  # Ctrl+C too must stop the other threads
            failures.append(error)

    progress.update(0)
    others = [threading.Thread(target=take_tasks) for _ in range(min(threads, len(tasks)) - 1)]
    with single_threaded_blas():
        for thread in others:
            thread.start()
        take_tasks()
        for thread in others:
            thread.join()
    if failures:
        raise failures[0]


def abandonable(work: Callable[[], T], progress: Progress) -> T:
    """For a library call that cannot be interrupted: on Cancel it is left to end by itself."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(work)
    pool.shutdown(wait=False)
    while not wait([future], _SECONDS_BETWEEN_LOOKS).done:
        progress.check()
    return future.result()
