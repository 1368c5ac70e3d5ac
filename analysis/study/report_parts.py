"""What a report is made of, before any of it is drawn or written."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.step import Step
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import Record
from syntrace.analysis.study.task import Task

Rows = Sequence[Sequence[Any]]


class Sheet(NamedTuple):
    """A table, which is saved whole."""

    name: str
    columns: Sequence[str]
    rows: Rows
    shown: int = 0  # how many of its first rows the page prints
    hidden: Sequence[str] = ()  # columns that are too much for the page


@dataclass(frozen=True, eq=False)
class Exhibit:
    title: str
    caption: str
    sheets: Sequence[Sheet]
    simulated: bool = False
    shows: Sequence[str] = ()  # the keys of its results
    plot: Plot | None = None


class Finding(NamedTuple):
    """A result in words, for the opening of the report."""

    text: str
    exhibit: Exhibit | None = None
    simulated: bool = False
    main: bool = False  # whether its figure should open the report too


class Departure(NamedTuple):
    what: str
    used: str
    published: str


@dataclass
class Section:
    """What goes under one heading, and its share of the methods."""

    name: str
    exhibits: list[Exhibit] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)  # beyond the stored results' own sentences
    samples: list[tuple[Sheet, bool]] = field(default_factory=list)  # and whether simulated
    departures: list[Departure] = field(default_factory=list)
    exclusions: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)  # how many, and how they were corrected
    missing: list[str] = field(default_factory=list)  # what could not be shown, and why
    references: list[str] = field(default_factory=list)

    @contextmanager
    def attempting(self, what: str) -> Iterator[None]:
        """If that cannot be made, the report says why and goes on."""
        try:
            yield
        except InputError as error:
            self.missing.append(f"{what}: {error}")


def current(standing: StudyStatus, *steps: Step[Any, Any, Any]) -> list[tuple[Task, Record]]:
    """The only way to a stored result, so that none is stale. With no step named, of all."""
    return [
        (task, status.record)
        for task, status in standing.status.items()
        if status.state == "current" and status.record and (not steps or task.step in steps)
    ]
