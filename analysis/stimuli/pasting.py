"""Cells pasted from a spreadsheet, with or without their header, and plain lists of sentences."""

from collections.abc import Iterator, Sequence
from itertools import chain, count, permutations

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.numerals import (
    beyond_doubt,
    decimal_marks,
    has_percent,
    mostly_numbers,
    plain_numbers,
    to_floats,
)
from syntrace.analysis.io.table_layout import find_header, has_values, is_data
from syntrace.analysis.io.tables import (
    Table,
    check_size,
    column_key,
    lines_of_cells,
    table_from_lines,
    tidy_cells,
)
from syntrace.analysis.io.text_files import MAX_BYTES
from syntrace.analysis.stimuli.editing import (
    FIRST_USER_COLUMN,
    ID,
    SENTENCE,
    add_columns,
    free_names,
    set_cells,
)
from syntrace.analysis.stimuli.exchange import is_export
from syntrace.analysis.stimuli.importing import holds_sentences
from syntrace.analysis.stimuli.items import ItemTable

Block = list[list[str]]  # every row has the same length

_NAME = "The pasted text"


def read_block(text: str) -> Block:
    if len(text) > MAX_BYTES:
        raise InputError(f"{_NAME} is too long. Paste only the cells that you need.")
    rows = [tidy_cells(_NAME, *line) for line in lines_of_cells(text, "\t", _NAME)]
    width = max(1, max(map(len, rows), default=0))
    check_size(_NAME, len(rows), width)
    return [row + [""] * (width - len(row)) for row in rows]


def table_to_import(table: ItemTable, block: Block, column: int) -> Table | None:
    """New rows whose columns are not evidently ours, as a table for the import to ask about."""
    rows = [row for row in block if any(row)]
    if not rows or (len(block[0]) == 1 and len(rows) == 1):
        return None
    start = find_header(rows)
    body = zip(*(rows[start + 1 :] or rows), strict=True)
    prose = [index for index, cells in enumerate(body) if holds_sentences(cells)]
    keys = list(map(column_key, rows[start]))
    named = _is_header(table, rows[start:])
    if named and rows[start] is block[0] and not is_export(keys):
        if "sentence" in keys or not prose:
            return None
    elif not named and not _starts_with_names(rows[start:]):
        lined_up = not prose or SENTENCE - column in prose
        if len(block[0]) == 1 or (lined_up and not _looks_reordered(table, rows, column)):
            return None
        return table_from_lines(_NAME, enumerate(block, 1), "\t", header=False)
    return table_from_lines(_NAME, enumerate(block, 1), "\t", header=True)


def paste(
    table: ItemTable, block: Block, rows: Sequence[int], column: int, *, own: bool = False
) -> ItemTable:
    """Put the block over `rows` from `column` on, adding rows and columns as needed.

    A header sends each column to the one of its name, and ids under it send rows to their items.
    Cells that were copied from the table itself are its `own`, and keep their spelling.
    """
    if named := _is_header(table, block):
        names = [name or f"column {number}" for number, name in enumerate(block[0], 1)]
        block = block[1:]
        table, columns = _named_columns(table, names)
    else:
        new_items = not rows or table.items[rows[0]].blank
        if new_items and len(block[0]) == 1 and holds_sentences([row[0] for row in block]):
            column = SENTENCE
        columns = list(range(column, column + len(block[0])))
        wanted = (f"column {index + 1}" for index in columns if index >= len(table.columns))
        table = add_columns(table, dict.fromkeys(free_names(wanted, table.user_columns)))
    if named and ID in columns:
        block = [cells for cells in block if any(cells)]
        targets = _rows_by_id(table, [cells[columns.index(ID)] for cells in block])
    else:
        # Over existing rows a blank line keeps the rest in step; below them it would be litter.
        block = block[: len(rows)] + [cells for cells in block[len(rows) :] if any(cells)]
        targets = chain(rows, count(len(table.items)))
    if not own:
        block = _respelled(table, block, columns)
    changes = {next(targets): dict(zip(columns, cells, strict=True)) for cells in block}
    return set_cells(table, changes)


def as_typed(table: ItemTable, column: int, text: str) -> str:
    """Among points, 4,5 becomes 4.5, or it would cast doubt on every 4.125 in its column."""
    if "," in text and any("." in item.cells[column] for item in table.items):
        return _respelled(table, [[text]], [column])[0][0]
    return text


def _respelled(table: ItemTable, block: Block, columns: list[int]) -> Block:
    """With decimal points, as on import, while the whole block can tell what "4.200" means."""
    cells = [list(texts) for texts in zip(*block, strict=True)]
    numeric = [
        (texts, present)
        for at, texts in zip(columns, cells, strict=False)
        if at >= FIRST_USER_COLUMN
        and mostly_numbers((present := [item.cells[at] for item in table.items]) + texts)
    ]
    if len(marks := decimal_marks(text for texts, _ in numeric for text in texts)) == 1:
        for texts, present in numeric:
            if any(present) and any(map(has_percent, texts)):
                continue  # as 0.125 it would hide among cells that count in percent
            plain, _ = plain_numbers(texts, marks)
            # Beside a typed 1.002,25, a respelled 4.125 would pass for thousands.
            if plain_numbers(plain + present)[0][: len(plain)] == plain:
                known = beyond_doubt(plain + present)
                texts[:] = [number or text for number, text in zip(known, texts, strict=False)]
    return [list(row) for row in zip(*cells, strict=True)]


def _looks_reordered(table: ItemTable, rows: Block, column: int) -> bool:
    """Whether two pasted columns are unlike those they would land in, and one suits the other."""
    pasted = dict(zip(range(column, len(table.columns)), zip(*rows, strict=True), strict=False))
    present = {at: [item.cells[at] for item in table.items] for at in pasted}
    misfits = [at for at in pasted if any(present[at]) and not _suits(pasted[at], present[at])]
    return any(_suits(pasted[one], present[other]) for one, other in permutations(misfits, 2))


def _suits(texts: Sequence[str], present: Sequence[str]) -> bool:
    """Whether most are among its labels, or near its usual numbers."""
    if not mostly_numbers(present):
        filled, labels = [*filter(None, texts)], set(present)
        return 2 * sum(text in labels for text in filled) > len(filled)
    old, new = (to_floats(filter(None, plain_numbers(own)[0])) for own in (present, texts))
    tail = len(old) // 4  # the middle half, since one stray value would make anything suit
    middle = sorted(old)[tail : len(old) - tail]
    low, high = min(middle, default=0), max(middle, default=0)
    near = (low - abs(low) / 2 <= number <= high + abs(high) / 2 for number in new)
    return 2 * sum(near) > len(new)


def _is_header(table: ItemTable, block: Block) -> bool:
    known = set(map(column_key, table.columns))
    return (
        len(block) > 1
        and not has_values(block[0])
        and any(column_key(cell) in known for cell in block[0])
    )


def _starts_with_names(rows: Block) -> bool:
    """Short words above what are plainly numbers or sentences."""
    return (
        len(rows) > 1
        and not has_values(rows[0])
        and not any(len(cell.split()) > 3 for cell in rows[0])
        and has_values(rows[1])
        and not is_data(rows)
    )


def _named_columns(table: ItemTable, names: Sequence[str]) -> tuple[ItemTable, list[int]]:
    unclaimed = {column_key(name): index for index, name in enumerate(table.columns)}
    added: list[str] = []
    columns = []
    for name in names:
        columns.append(unclaimed.pop(column_key(name), len(table.columns) + len(added)))
        if columns[-1] >= len(table.columns):
            added.append(name)
    return add_columns(table, dict.fromkeys(free_names(added, table.user_columns))), columns


def _rows_by_id(table: ItemTable, ids: Sequence[str]) -> Iterator[int]:
    """An analysed row wins over one left out. A repeated id gets a new row, as a duplicate."""
    rows = {item.id: row for row, item in (*enumerate(table.items), *table.chosen()) if item.id}
    new_rows = count(len(table.items))
    return (rows.pop(item_id) if item_id in rows else next(new_rows) for item_id in ids)
