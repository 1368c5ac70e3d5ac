"""Choosing the rows of a table that is being imported or joined."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.numerals import (
    beyond_doubt,
    meant_as_numbers,
    mostly_numbers,
    plain_numbers,
)
from syntrace.analysis.io.tables import Table

TESTS = ("is", "is not", "contains", "lacks", "is at least", "is at most")


class RowFilter(NamedTuple):
    column: str
    test: str  # one of TESTS
    value: str

    def passes(self, table: Table) -> list[bool]:
        if self.test in ("is at least", "is at most"):
            plain, _ = plain_numbers([self.value], table.decimal_marks)
            if not plain[0]:
                raise InputError(f'Type a number for the filter "{self.column} {self.test}".')
            limit, sign = float(plain[0]), 1 if self.test == "is at least" else -1
            return [sign * (number - limit) >= 0 for number in table.numbers(self.column)]
        value = self.value.strip().casefold()
        cells = (text.casefold() for text in table.texts(self.column))
        found = (value == cell if self.test.startswith("is") else value in cell for cell in cells)
        return [hit == (self.test in ("is", "contains")) for hit in found]


def filtered(table: Table, filters: Iterable[RowFilter]) -> Table:
    """The rows that pass every filter."""
    for row_filter in filters:
        table = table.only([row for row, passed in enumerate(row_filter.passes(table)) if passed])
    return table


def plain_columns(table: Table, columns: Sequence[str]) -> tuple[list[list[str]], list[str]]:
    """The columns' cells, and a warning if some that were meant as numbers cannot be read.

    Numbers are respelled with decimal points now, while the rest of the file can still
    tell what "1,234" means.
    """
    cells, faults = [], {}
    for name in columns:
        cells.append(texts := table.texts(name))
        if mostly_numbers(texts):
            plain, faults[name] = table.respelled(name)
            known = beyond_doubt(plain)
            cells[-1] = [number or text for number, text in zip(known, texts, strict=True)]
        elif meant_as_numbers(texts):
            faults[name] = f"{table.respelled(name)[1]} Until then the column is no measure."
    faulty = [name for name, fault in faults.items() if fault]
    more = f" Check also: {listed(faulty[1:])}." if faulty[1:] else ""
    return cells, [faults[name] + more for name in faulty[:1]]
