"""Finding the table in what people save: its separator, its quoting and its header row."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice, zip_longest
from statistics import median_high

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.numerals import is_missing, is_number, mostly_numbers, plain_numbers
from syntrace.analysis.io.prose import (
    is_name,
    is_punctuated,
    is_sentence,
    starts_with_sentence,
    word_count,
)
from syntrace.analysis.io.text_files import FENCE

Line = tuple[int, list[str]]  # its number in the file, from 1, and its cells

_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 500_000
_RULE = re.compile(r":?-{2,}:?|:-:?|-:|")  # below a Markdown table's header
_RULE_LINE = re.compile(r"^[ |]*:?-[-:| ]*\r?$", re.MULTILINE)
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


def find_separator(text: str) -> str:
    """The character between cells. A tab also stands for a file of one column.

    Not by csv.Sniffer, which is misled by titles and splits a list of sentences at its commas.
    """
    sample = text[:_SAMPLE_CHARACTERS]
    rows = {separator: _sample_rows(sample, separator) for separator in "\t;,| "}
    tabbed = [len(row) > 1 for row in rows["\t"]]
    if any(tabbed) and not tabbed[0] and _is_grid(rows[","]):  # its tabs are within cells
        return ","
    if 2 * sum(tabbed) >= len(tabbed):
        return "\t"
    # The true separator splits the header and every row below it; others leave gaps.
    runs = {separator: _split_run(rows[separator], separator, sample) for separator in ";,|"}
    if any(runs.values()):
        return max(runs, key=runs.__getitem__)
    spaced = [[cell for cell in row if cell] for row in rows[" "]]
    if not _is_grid(spaced) or _is_plain_data(spaced[0]):
        return "\t"
    # Sentences can be of one length too, and each hold a number.
    named = not has_values(spaced[0]) or mostly_numbers(chain(*spaced[1:]))
    return " " if named and spaced[1:] and all(map(has_values, spaced[1:])) else "\t"


def split_lines(text: str, separator: str, name: str) -> list[Line]:
    """Every line as cells, blank lines included."""
    if separator == "|" and any("|" in rule for rule in _RULE_LINE.findall(text)):
        return [  # Markdown has no quoting
            (number, [cell.replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line)])
            for number, line in _numbered(text)
        ]
    if separator != "\t":
        return list(quoted_lines(text, separator, name))
    # Scripts write tab-separated text with no quoting, so a quote may belong to a sentence.
    literal = [(number, line.split("\t")) for number, line in _numbered(text)]
    if '"' not in text:
        return literal
    widths = {len(cells) for _, cells in literal if cells != [""]}
    try:
        quoted = list(quoted_lines(text, separator, name))
    except InputError:
        # A spreadsheet's quoted cell holding a line break or a tab would be torn apart.
        if len(widths - {1}) > 1:
            raise
        return literal
    swallowed = any("\t" in cell and "\n" in cell for _, cells in quoted for cell in cells)
    return literal if swallowed and widths == {max(len(cells) for _, cells in quoted)} else quoted


def quoted_lines(text: str, separator: str, name: str, *, exact: bool = False) -> Iterator[Line]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=not exact, strict=True
    )
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {number}: a quotation mark is out of place or never closed, or a cell "
            f"is longer than {csv.field_size_limit():,} characters. Correct the line, or save "
            "the table as an Excel workbook."
        ) from error


def has_content(row: Sequence[str], separator: str) -> bool:
    """False for an empty row, and for the lines that Markdown draws."""
    if not any(row) or (FENCE.fullmatch(row[0]) and not any(row[1:])):
        return False
    return separator != "|" or not all(map(_RULE.fullmatch, row))


def ends_in_totals(rows: Sequence[Sequence[str]]) -> bool:
    """The sums must be right, since "total" can also be an item or a word."""
    filled = [index for index, cell in enumerate(rows[-1]) if cell] if len(rows) > 2 else []
    if len(filled) < 2 or not _TOTAL.fullmatch(rows[-1][filled[0]]):
        return False
    columns = (plain_numbers([row[index] for row in rows])[0] for index in filled[1:])
    return all(
        total and math.isclose(sum(float(text or 0) for text in above), float(total), rel_tol=0.01)
        for *above, total in columns
    )


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """Which of these non-blank rows starts the table. Those above it are titles and notes."""
    rows = rows[:_SAMPLE_LINES]
    filled = [sum(map(bool, row)) for row in rows]
    usual = median_high(filled)
    full = next(index for index, count in enumerate(filled) if count >= usual)
    if not has_values(rows[full]) and any(map(has_values, rows[full + 1 :])):
        return full
    # The first full row holds data, so the header leaves some columns unnamed.
    return next(
        index
        for index, count in enumerate(filled)
        if index == full or 2 * count > usual or any(rows[index][max(usual - 1, 1) :])
    )


def is_data(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first of these rows is plainly not column names."""
    if _is_plain_data(rows[0]):
        return True
    columns = [c for c in zip_longest(*rows[:_SAMPLE_LINES], fillvalue="") if c[0]]
    if len(columns) > 1 and any(
        is_name(top) or (mostly_numbers(below) and not has_values([top])) for top, *below in columns
    ):
        return False
    return any(starts_with_sentence(column, alone=len(columns) == 1) for column in columns)


def has_values(row: Sequence[str]) -> bool:
    return any(is_number(cell) or is_sentence(cell) or (cell and is_missing(cell)) for cell in row)


def _is_plain_data(row: Sequence[str]) -> bool:
    return all(map(is_number, filter(None, row))) or any(map(is_sentence, row))


def _numbered(text: str) -> Iterator[tuple[int, str]]:
    return enumerate(re.split(r"\r\n?|\n", text.removesuffix("\n").removesuffix("\r")), 1)


def _sample_rows(sample: str, separator: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        return list(islice((row for row in reader if "".join(row).strip()), _SAMPLE_LINES))
    except csv.Error:
        return []


def _is_grid(rows: Sequence[Sequence[str]]) -> bool:
    return len(set(map(len, rows))) == 1 and len(rows[0]) > 1


def _split_run(rows: list[list[str]], separator: str, sample: str) -> int:
    """How many successive rows the separator splits; 0 if it is only punctuation."""
    runs = [list(run) for split, run in groupby(rows, lambda row: len(row) > 1) if split]
    longest = max(runs, key=len, default=[])
    if not longest or is_punctuated(longest, separator, sample):
        return 0
    below = rows[rows.index(runs[0][0]) :]
    whole = sum(len(row) == 1 and word_count(row[0]) > 2 for row in below)
    if 2 * whole > len(below) and not any(map(is_name, runs[0][0])):  # most are uncut sentences
        return 0
    if longest[0] is rows[0]:
        return len(longest)
    # Else it may be one column under its name, with decimal commas.
    one_column = len(longest) == 1 or (len(runs) == 1 and _is_plain_data(longest[0]))
    return 0 if one_column else len(longest)
