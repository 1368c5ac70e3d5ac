"""How an analysis is declared. Its form, its flags, its provenance and its result key follow."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, Field

from syntrace.analysis.progress import Progress


class Settings(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    def warnings(self) -> list[str]:
        """What is allowed but probably not meant."""
        return []


def setting(
    default: Any, title: str, help: str, *, unit: str = "", rare: bool = False, **bounds: Any
) -> Any:
    """A field of a Settings class. Rare ones are folded away in the window."""
    extra: dict[str, Any] = {"unit": unit, "rare": rare}
    return Field(default, title=title, description=help, json_schema_extra=extra, **bounds)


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
