"""How a workspace says which steps' results the Study panel lists, and where each is shown."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.core.step import Step
from syntrace.gui.selection import Selection


class ResultRow(NamedTuple):
    step: Step[Any, Any, Any]
    title: str
    panel: str
    # Given a measure and an epoch, where its panel does not follow the selected effect.
    select: Callable[[Selection, str, str], None] | None = None


class ResultRows(NamedTuple):
    heading: str  # if blank, the rows come under each measure that has them
    panel: str  # that the heading leads to
    rows: Sequence[ResultRow]
    inputs: Callable[[Study], Mapping[str, tuple[int, str]]] | None = None  # by panel: count, noun
