"""Columns from a second table, joined to the items by key."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.missing_codes import code_fault, doubtful_codes
from syntrace.analysis.io.numerals import beyond_doubt, number_text, plain_numbers, to_floats
from syntrace.analysis.io.tables import Table
from syntrace.analysis.stimuli.editing import add_columns, free_names
from syntrace.analysis.stimuli.filters import RowFilter, filtered, plain_columns
from syntrace.analysis.stimuli.items import ItemTable

Key = tuple[str, ...]

_EXAMPLES = 5


@dataclass(frozen=True)
class JoinChoices:
    keys: tuple[tuple[str, str], ...]  # a column of the items and its partner in the table
    columns: tuple[str, ...]  # those to add
    filters: tuple[RowFilter, ...] = ()
    prefix: str = ""
    average: bool = False  # over the rows that share a key
    loose: bool = False  # 001, 1 and 1.0 are one key, and letter case does not count


class Joined(NamedTuple):
    table: ItemTable
    added: list[str]
    matched: int
    report: str
    warnings: list[str]


def suggest_key(items: ItemTable, table: Table) -> tuple[str, str]:
    """The pair of columns that shares the most distinct values."""
    theirs = {name: set(map(loosened, table.texts(name)[:1000])) for name in table.columns[:20]}
    ours = {
        name: {loosened(item.cells[index]) for item in items.items[:1000]} - {""}
        for index, name in enumerate(items.columns[:20])
    }
    pairs = [(own, other) for own in ours for other in theirs]
    return max(pairs, key=lambda pair: len(ours[pair[0]] & theirs[pair[1]]))


def join(items: ItemTable, table: Table, choices: JoinChoices) -> Joined:
    if not choices.keys:
        raise InputError("Add a pair of columns to match the rows by.")
    table = filtered(table, choices.filters)

    def key(cells: Iterable[str]) -> Key:
        return tuple(map(loosened, cells) if choices.loose else cells)

    groups: dict[Key, list[int]] = defaultdict(list)
    for row, cells in enumerate(zip(*(table.texts(n) for _, n in choices.keys), strict=True)):
        if all(cells):
            groups[key(cells)].append(row)
    indices = [items.columns.index(name) for name, _ in choices.keys]
    keys = [key(item.cells[index] for index in indices) for item in items.items]
    sources = [groups.get(item_key, []) for item_key in keys]

    names = free_names(
        (" ".join([*choices.prefix.split(), name]) for name in choices.columns), items.user_columns
    )
    given, warnings = plain_columns(table, choices.columns)
    columns = [
        _column(table, name, texts, sources, choices.average)
        for name, texts in zip(choices.columns, given, strict=True)
    ]
    matched = sum(map(bool, sources))
    unmatched = [r for r, item in enumerate(items.items) if not sources[r] and not item.blank]
    report = [f"{matched:,} of {matched + len(unmatched):,} items matched."]
    if choices.average and (averaged := sum(len(rows) > 1 for rows in sources)):
        report.append(f"Averaged over several rows: {averaged:,}.")
    if unmatched:
        report.append(f"Left blank: {_some(items.items[row].id for row in unmatched)}.")
        loose_keys = {tuple(map(loosened, group)) for group in groups}
        if near := sum(tuple(map(loosened, keys[row])) in loose_keys for row in unmatched):
            report.append(f"{near:,} would match if case and zeros were ignored.")
    wanted = set(keys)
    if unused := [" ".join(group) for group in groups if group not in wanted]:
        report.append(f"In the file but matching no item: {_some(unused)}.")
    joined = add_columns(items, dict(zip(names, columns, strict=True)))
    return Joined(joined, names, matched, " ".join(report), warnings)


def _column(
    table: Table, name: str, texts: Sequence[str], sources: Sequence[list[int]], average: bool
) -> list[str]:
    cells, averaged = [], False
    codes = doubtful_codes(to_floats(plain_numbers(texts)[0])) if average else {}
    coded = {row: code for code, rows in codes.items() for row in rows}
    for rows in sources:
        values = [texts[row] for row in rows]
        if len(set(values)) <= 1:
            cells.append(values[0] if values else "")
            continue
        plain, faults = plain_numbers(values)
        if faults or not average:
            other = next(row for row in rows if texts[row] != values[0])
            remedy = "leave this column out" if faults else "choose to average them"
            raise InputError(
                f"{table.name}: lines {table.lines[rows[0]]} and {table.lines[other]} match the "
                f'same item but differ in "{name}". Filter down to one row per item, or {remedy}.'
            )
        for row in filter(coded.__contains__, rows):
            raise InputError(
                f"{table.place(row, name)}: {code_fault(coded[row])} An average would hide it, so "
                "filter those rows out."
            )
        averaged = True
        numbers = [number for number in to_floats(plain) if not math.isnan(number)]
        cells.append(number_text(fmean(numbers)) if numbers else "")
    return beyond_doubt(cells) if averaged else cells


def loosened(text: str) -> str:
    return re.sub(r"(?<![\d.])0+(?=\d)|(?<=\d)\.0+$", "", text.casefold())


def _some(names: Iterable[str]) -> str:
    return listed((name[:30] for name in names), _EXAMPLES)
