"""How a workspace says which steps' results the status bar lists, and where each is shown."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.core.step import Step


class ResultRow(NamedTuple):
    step: Step[Any, Any, Any]
    title: str
    panel: str
    by_name: bool = False  # its panel follows `Selection.result`, and not the selected effect


class ResultRows(NamedTuple):
    heading: str  # if blank, the rows come under each measure that has them
    panel: str  # that the heading leads to
    rows: Sequence[ResultRow]
    inputs: Callable[[Study], Mapping[str, tuple[int, str]]] | None = None  # by panel: count, noun
