"""Syntrace's own layout for items in a spreadsheet file: exported, and imported again whole."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.numerals import sheet_numbers
from syntrace.analysis.io.tables import Table, column_key, write_table
from syntrace.analysis.stimuli.editing import free_names
from syntrace.analysis.stimuli.filters import plain_columns
from syntrace.analysis.stimuli.items import STORED_COLUMNS, Item, ItemTable
from syntrace.analysis.stimuli.roles import read_roles

# Not 007 or a long code, which a numeric cell would alter.
_SAFE_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_COMPUTED = " (computed)"
_INCLUDED, _LEFT_OUT = ("yes", "true", "1", ""), ("no", "false", "0")


def export_items(
    table: ItemTable, path: Path, measures: Mapping[str, Mapping[str, float]] | None = None
) -> None:
    """`measures` holds further columns of the analysed items, by name and then by id."""
    names = (*STORED_COLUMNS, *table.user_columns)
    as_numbers = table.numeric_columns if path.suffix.lower() == ".xlsx" else ()
    columns = [
        _numeric_cells(texts) if name in as_numbers else texts
        for name, *texts in zip(names, *table.stored_rows(), strict=True)
    ]
    computed = {
        name + _COMPUTED: [own.get(item.id, "") if item.included else "" for item in table.items]
        for name, own in (measures or {}).items()
    }
    write_table(path, (*names, *computed), zip(*columns, *computed.values(), strict=True))


def _numeric_cells(texts: Sequence[str]) -> Sequence[str | float]:
    """A cell in doubt stays text, or 4.200 would come back as 4.2."""
    doubted = sheet_numbers(texts)[1]
    return [
        float(text) if row not in doubted and _SAFE_NUMBER.fullmatch(text) else text
        for row, text in enumerate(texts)
    ]


def is_export(columns: Sequence[str]) -> bool:
    return set(STORED_COLUMNS) <= set(map(column_key, columns))


def read_export(table: Table) -> tuple[ItemTable, list[str]]:
    """The items, and warnings. The file may have been edited in another program since."""
    own = [name for name in table.columns if column_key(name) not in STORED_COLUMNS]
    computed = [name for name in own if name.endswith(_COMPUTED)]
    own = [name for name in own if name not in computed]
    resaved = table.separator == ";"  # by a program that writes decimal commas
    values, warnings = plain_columns(table, own) if resaved else ([*map(table.texts, own)], [])
    items, moved = [], []
    for row, cells in enumerate(zip(*map(table.texts, STORED_COLUMNS), *values, strict=True)):
        item_id, item_set, condition, sentence, written, include, *rest = cells
        try:
            roles, misplaced = read_roles(written, sentence.split())
        except ValueError:
            raise InputError(
                f'{table.place(row, "roles")}: "{written[:60]}" cannot be read. '
                'Write roles as "SN=2 V1=3", or leave the cell blank.'
            ) from None
        included = include.lower() in _INCLUDED
        if not included and include.lower() not in _LEFT_OUT:
            raise InputError(
                f'{table.place(row, "include")}: write yes or no, not "{include[:60]}".'
            )
        if misplaced:
            moved.append(table.lines[row])
        items.append(Item(item_id, item_set, condition, sentence, roles, included, tuple(rest)))
    if computed:
        warnings.append(
            f"Left out, since a copy would not follow the sentences: {listed(computed)}. Add each "
            "again under Measures, or keep its numbers with Join."
        )
    if moved:
        warnings.append(
            f"Roles whose word has changed or moved are left out (rows affected: {len(moved):,}, "
            f"first on line {moved[0]}). Set them again after the import."
        )
    return ItemTable(tuple(items), tuple(free_names(own))), warnings
