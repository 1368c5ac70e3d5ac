"""How a stored computation is declared. Its provenance and its result key follow."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings

S = TypeVar("S", bound=Settings)
Request = TypeVar("Request")
Result = TypeVar("Result")
T = TypeVar("T")


@dataclass(frozen=True)
class Step(Generic[S, Request, Result]):
    name: str
    revision: int  # raise it when the numbers change, and old results go stale
    result: type[Result]  # a dataclass of arrays and JSON values
    # (settings, requests, threads, progress): a result per request. Requests that share their
    # costly part, such as one participant's measures, come together.
    run: Callable[[S, Sequence[Request], int, Progress], Iterable[Result]]
    methods: Callable[[S], str]  # a result's field `run_methods` adds what only the run can know
    # Whether a cluster's worker may run it. Then `run` and the requests must pickle, and it may
    # read no file but those of the recordings that the requests hold.
    remote: bool = False
    revised: str = "the method changed"  # why the results of earlier revisions are stale
    title: str = ""  # in the report, where its name would not do


class Deferred(Mapping[str, T]):
    """The part of a request that grows with the participants, loaded each time it is read.

    On its way to a worker, one entry at a time passes through this computer's memory.
    """

    def __init__(self, loaders: Mapping[str, Callable[[], T]]) -> None:
        self.loaders = loaders

    def __getitem__(self, name: str) -> T:
        return self.loaders[name]()

    def __contains__(self, name: object) -> bool:
        return name in self.loaders

    def __iter__(self) -> Iterator[str]:
        return iter(self.loaders)

    def __len__(self) -> int:
        return len(self.loaders)


def one_by_one(
    run: Callable[[S, Request, int, Progress], Result],
) -> Callable[[S, Sequence[Request], int, Progress], Iterable[Result]]:
    """A step's `run`, for requests that share nothing."""
    return partial(_run_each, run)


def _run_each(
    run: Callable[[S, Request, int, Progress], Result],
    settings: S,
    requests: Sequence[Request],
    threads: int,
    progress: Progress,
) -> Iterator[Result]:
    return (run(settings, request, threads, part) for request, part in progress.each(requests))
