"""A test suite: predictions about some of the study's items, whose regions are roles."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from syntrace.analysis.analyses.suites.formulas import WHOLE, Formula, Term, parse, terms_of
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.settings import Settings
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.regions import end_role

SUITE_COLUMN = "suite"
Metric = Literal["sum", "mean", "median", "range", "max", "min"]


class Suite(Settings, frozen=True):
    name: str  # its items have this in the column "suite"
    kind: Literal["SyntaxGym", "BLiMP"]
    predictions: tuple[str, ...]
    regions: dict[str, str] = Field(default_factory=dict)  # by number, the role that marks it
    metric: Metric = "sum"

    def formulas(self) -> list[Formula]:
        found = []
        for number, text in enumerate(self.predictions, 1):
            try:
                found.append(parse(text))
            except InputError as error:
                raise InputError(
                    f"{self.name}, prediction {number}: {error}. Correct the formula in the "
                    "suite's file, and import it again."
                ) from None
        return found

    def terms(self) -> list[Term]:
        return list(dict.fromkeys(term for each in self.formulas() for term in terms_of(each)))

    def region_name(self, term: Term) -> str:
        return "whole sentence" if term.region == WHOLE else self.regions.get(term.region, "")

    @property
    def roles(self) -> set[str]:
        return {name for role in self.regions.values() for name in (role, end_role(role))}

    def among(self, table: ItemTable, items: Sequence[Item]) -> list[Item]:
        """Those that are its own."""
        if SUITE_COLUMN not in table.user_columns:
            return []
        column = table.user_columns.index(SUITE_COLUMN)
        return [item for item in items if item.values[column] == self.name]
