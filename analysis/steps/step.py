"""How an analysis is declared. Its provenance and its result key follow."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from syntrace.analysis.progress import Progress
from syntrace.analysis.settings import Settings

S = TypeVar("S", bound=Settings)
Request = TypeVar("Request")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Step(Generic[S, Request, Result]):
    name: str
    revision: int  # raise it when the numbers change, and old results go stale
    result: type[Result]  # a dataclass of arrays and JSON values
    # (settings, requests, threads, progress): a result per request. Requests that share their
    # costly part, such as one participant's measures, come together.
    run: Callable[[S, Sequence[Request], int, Progress], Iterable[Result]]
    methods: Callable[[S], str]


def one_by_one(
    run: Callable[[S, Request, int, Progress], Result],
) -> Callable[[S, Sequence[Request], int, Progress], Iterable[Result]]:
    """A step's `run`, for requests that share nothing."""
    return lambda settings, requests, threads, progress: (
        run(settings, request, threads, part) for request, part in progress.each(requests)
    )
