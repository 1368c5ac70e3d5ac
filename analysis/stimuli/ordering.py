"""Which rows of an item table to show, and in what order. The table itself keeps its order."""

import math
import re
from collections.abc import Mapping, Sequence

from syntrace.analysis.io.numerals import plain_numbers
from syntrace.analysis.stimuli.editing import ID
from syntrace.analysis.stimuli.items import ItemTable


def natural_key(text: str) -> list[str | int]:
    """Puts s2 before s10."""
    parts = re.split(r"([0-9]{1,18})", text.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def matching_rows(table: ItemTable, text: str, column: int | None = None) -> list[int]:
    """Rows that contain the text. In one column, whole cells win: AGREE leaves out UNAGREE."""
    text = text.strip().casefold()
    if not text:
        return list(range(len(table.items)))
    cells = [
        ("\t".join(item.cells) if column is None else item.cells[column]).casefold()
        for item in table.items
    ]
    whole = column is not None and text in cells
    return [row for row, cell in enumerate(cells) if (text == cell if whole else text in cell)]


def sorted_by_number(
    table: ItemTable, rows: Sequence[int], numbers: Mapping[str, float], descending: bool
) -> list[int]:
    """By the analysed items' numbers, which go by id. Blanks come last either way."""
    items = ((row, table.items[row]) for row in rows)
    every = {row: numbers.get(item.id, math.nan) for row, item in items if item.included}
    keys = {row: number for row, number in every.items() if not math.isnan(number)}
    ordered = sorted(keys, key=keys.__getitem__, reverse=descending)
    return ordered + [row for row in rows if row not in keys]


def sorted_rows(
    table: ItemTable, rows: Sequence[int], column: int, descending: bool = False
) -> list[int]:
    """Numbers by value, other text naturally, and blanks last either way."""
    texts = [table.items[row].cells[column] for row in rows]
    plain, faults = plain_numbers(texts)
    if column != ID and 2 * len(faults) <= len(texts) and any(plain):
        keys: dict[int, list[str | int] | list[float]] = {
            row: [float(text)] for row, text in zip(rows, plain, strict=True) if text
        }
    else:
        keys = {row: natural_key(text) for row, text in zip(rows, texts, strict=True) if text}
    ordered = sorted(keys, key=lambda row: keys[row], reverse=descending)
    return ordered + [row for row in rows if row not in keys]
