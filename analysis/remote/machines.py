"""Where steps run: on this computer, or side by side on a cluster. Dask is imported on demand."""

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Request, Result, S, Step
from syntrace.analysis.machine.preferences import Preferences, read_preferences
from syntrace.analysis.machine.scheduler_address import checked_address

if TYPE_CHECKING:
    from syntrace.analysis.remote.workers import Workers

_LOOK_SECONDS = 0.1


@dataclass(frozen=True, eq=False)
class Batch:
    """One turn of a step."""

    step: Step[Any, Any, Any]
    work: Callable[[Progress], None]  # makes the requests, and passes them to `run`
    cost: float = 1
    after: frozenset["Batch"] = frozenset()  # those that must have ended; they come earlier


@dataclass(frozen=True)
class Machines:
    """This computer, and the workers of a cluster if there is one."""

    threads: int
    workers: "Workers | None" = None

    def run(
        self,
        step: Step[S, Request, Result],
        settings: S,
        requests: Sequence[Request],
        progress: Progress,
        keep: Callable[[int, Result], object],
    ) -> None:
        """`keep` gets each result with its request's index, always on this computer."""
        if step.remote and self.workers is not None:
            self.workers.run((step.run, settings, requests), progress, keep)
            return
        results = step.run(settings, requests, self.threads, progress)
        for index, result in zip(range(len(requests)), results, strict=True):
            keep(index, result)

    def work_through(self, batches: Sequence[Batch], progress: Progress) -> None:
        """The first exception stops the rest."""
        if self.workers is not None:
            _share_out(batches, self.workers, progress)
            return
        total, spent = sum(batch.cost for batch in batches), 0.0
        for batch in batches:
            batch.work(progress.part(spent / total, (spent + batch.cost) / total))
            spent += batch.cost


def _share_out(batches: Sequence[Batch], workers: "Workers", progress: Progress) -> None:
    """Each worker takes a batch at a time, and so does this computer, of the steps that stay."""
    total, spent = sum(batch.cost for batch in batches), 0.0
    waiting, ended = list(batches), set[Batch]()
    running: dict[Future[None], tuple[Batch, Progress]] = {}
    with ThreadPoolExecutor(max(1, len(batches)), "batch") as pool:
        try:
            while waiting or running:
                room = {True: max(1, len(workers)), False: 1}
                for batch, _ in running.values():
                    room[batch.step.remote] -= 1
                for batch in [batch for batch in waiting if batch.after <= ended]:
                    if room[batch.step.remote] > 0:
                        room[batch.step.remote] -= 1
                        waiting.remove(batch)
                        bar = Progress()
                        running[pool.submit(batch.work, bar)] = batch, bar
                for future in wait(running, _LOOK_SECONDS, "FIRST_COMPLETED").done:
                    future.result()
                    batch, _ = running.pop(future)
                    ended.add(batch)
                    spent += batch.cost
                begun = sum(batch.cost * bar.fraction for batch, bar in running.values())
                progress.update((spent + begun) / total, _news(list(running.values())))
        finally:
            for _, bar in running.values():
                bar.cancel()


def _news(running: Sequence[tuple[Batch, Progress]]) -> str | None:
    if not running:
        return None
    away = sum(batch.step.remote for batch, _ in running)
    message = next((bar.message for _, bar in running if bar.message), "Starting")
    return f"{message} ({away} on the cluster)" if away else message


@contextmanager
def machines_for(scheduler: str | None, threads: int, progress: Progress) -> Iterator[Machines]:
    if scheduler is None:
        yield Machines(threads)
    else:
        with _connected(scheduler, read_preferences(), progress) as workers:
            yield Machines(threads, workers)


def try_cluster(preferences: Preferences, progress: Progress) -> str:
    """Make the checks that start a run, and say what was found."""
    with _connected(preferences.scheduler, preferences, progress) as workers:
        return workers.describe()


@contextmanager
def _connected(address: str, preferences: Preferences, progress: Progress) -> Iterator["Workers"]:
    address = checked_address(address)
    if not find_spec("distributed"):
        raise InputError(
            "A cluster needs Dask, which is not installed. Add it with: "
            f'"{sys.executable}" -m pip install "dask[distributed]"'
        )
    progress.update(0, f"Connecting to {address}")
    from syntrace.analysis.remote.link import linked
    from syntrace.analysis.remote.workers import Workers

    with linked(address, preferences, progress) as link:
        yield Workers(link, progress)
