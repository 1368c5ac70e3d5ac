"""Tables of text cells, read from and written to the files that people exchange."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from numbers import Integral
from pathlib import Path

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io import eprime, other_files, table_layout, workbooks
from syntrace.analysis.io.files import replacing
from syntrace.analysis.io.formulas import guard, unguard
from syntrace.analysis.io.numerals import (
    DOUBTFUL_POINT,
    decimal_marks,
    number_text,
    plain_numbers,
    suggests_thousands,
    to_floats,
)
from syntrace.analysis.io.table_layout import Line
from syntrace.analysis.io.text_files import MAX_LINE_LENGTH, MAX_LINES, decode, read_bytes
from syntrace.analysis.io.workbook_limits import MAX_SHEET_CELLS

MAX_COLUMNS = 5_000

_NEEDS_QUOTES = re.compile('["\t\r\n]')


def column_key(name: str) -> str:
    """What two spellings of one column name have in common."""
    return " ".join(name.split()).casefold()


@dataclass(frozen=True)
class Table:
    name: str  # for messages
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    lines: Sequence[int] = field(default=(), compare=False)  # each row's line in the file
    separator: str = field(default="", compare=False)
    sheet: str = field(default="", compare=False)
    has_header: bool = field(default=True, compare=False)
    whole: "Table | None" = field(default=None, compare=False, repr=False)  # if this is part of one

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", tuple(self.columns))
        object.__setattr__(self, "rows", tuple(map(tuple, self.rows)))
        object.__setattr__(self, "lines", tuple(self.lines or range(2, len(self.rows) + 2)))

    def find(self, column: str) -> int | None:
        """The column's index, whatever its case and padding."""
        if column in self.columns:
            return self.columns.index(column)
        keys, key = [column_key(name) for name in self.columns], column_key(column)
        return keys.index(key) if key in keys else None

    def texts(self, column: str) -> list[str]:
        index = self.find(column)
        if index is None:
            names = ", ".join(name[:40] for name in self.columns[:30])
            raise InputError(
                f'{self.name} has no column "{column}". Its columns are: {names}. '
                "Choose one of these, or correct the header."
            )
        return [row[index] for row in self.rows]

    def numbers(self, column: str) -> list[float]:
        """NaN where a cell is blank or says NA."""
        plain, fault = self.respelled(column)
        if fault:
            raise InputError(fault)
        return to_floats(plain)

    def respelled(self, column: str) -> tuple[list[str], str]:
        """As `plain_numbers` gives the column, and its first fault, if any."""
        texts, marks = self.texts(column), self.decimal_marks
        if self.separator and not marks and suggests_thousands(texts):
            marks = set(DOUBTFUL_POINT)
        plain, faults = plain_numbers(texts, marks)
        return plain, next((f"{self.place(r, column)}: {text}" for r, text in faults.items()), "")

    def ids(self, column: str) -> list[str]:
        first_rows: dict[str, int] = {}
        for row, text in enumerate(self.texts(column)):
            if not text.strip():
                raise InputError(
                    f"{self.place(row, column)}: the id is blank. Fill it in or delete the row."
                )
            if first_rows.setdefault(text, row) != row:
                raise InputError(
                    f'{self.place(row, column)}: the id "{text}" is also on line '
                    f"{self.lines[first_rows[text]]}. Give each row its own id."
                )
        return list(first_rows)

    def only(self, rows: Sequence[int]) -> "Table":
        cells, lines = [self.rows[row] for row in rows], [self.lines[row] for row in rows]
        return replace(self, rows=cells, lines=lines, whole=self)

    def without(self, columns: Iterable[str]) -> "Table":
        gone = set(columns)
        kept = [at for at, name in enumerate(self.columns) if name not in gone]
        if len(kept) == len(self.columns):
            return self
        cells = [[row[at] for at in kept] for row in self.rows]
        return replace(self, columns=[self.columns[at] for at in kept], rows=cells, whole=self)

    def place(self, row: int, column: str) -> str:
        return f'{self.name}, line {self.lines[row]}, column "{column}"'

    @cached_property
    def decimal_marks(self) -> set[str]:
        """What the file as a whole shows, if anything."""
        if self.whole and len(self.whole.decimal_marks) == 1:  # the rows that proved it may be gone
            return self.whole.decimal_marks
        shown = decimal_marks(chain.from_iterable(self.rows[:1000]))
        if self.separator == ";":  # which goes with decimal commas
            return {".", ","} if "." in shown else shown or set(DOUBTFUL_POINT)
        if not self.separator:  # in a workbook, true numbers have a point whatever the locale
            return {".", ","} if shown == {","} else set()
        return shown if len(shown) == 1 else set()


def read_table(path: Path, sheet: str | None = None, *, header: bool | None = None) -> Table:
    """`header` says whether the first row names the columns; by default it does if it can."""
    content = read_bytes(path)
    other_files.refuse_document(content, path.name)
    if workbooks.is_workbook(content):
        name, sheet, rows = workbooks.read_sheet(content, path.name, sheet)
        lines = eprime.below_preamble(list(enumerate(rows, 1)))
        return replace(table_from_lines(name, lines, header=header), sheet=sheet)
    text = decode(content, path.name, other_files.SAVE_AS_TABLE)
    if eprime.is_log(text):
        return _eprime_table(text, path.name)
    other_files.refuse_markup(text, path.name)
    separator = table_layout.find_separator(text)
    lines = eprime.below_preamble(lines_of_cells(text, separator, path.name))
    return table_from_lines(path.name, lines, separator, header=header)


def _eprime_table(text: str, name: str) -> Table:
    columns, trials = eprime.read_log(text, name)
    check_size(name, len(trials), len(columns))
    rows = [tidy_cells(name, trial.line, trial.cells(columns.values())) for trial in trials]
    return Table(name, distinct_columns([*columns]), rows, [trial.line for trial in trials], "\t")


def lines_of_cells(text: str, separator: str, name: str) -> list[Line]:
    """From a file or the clipboard, without the apostrophes that an export adds."""
    check_size(name, max(text.count("\n"), text.count("\r")) - 1, 1, text.count(separator))
    lines = table_layout.split_lines(text, separator, name)
    if "'" not in text:
        return lines
    return [(number, list(map(unguard, cells))) for number, cells in lines]


def tidy_cells(name: str, number: int, cells: Sequence[str]) -> list[str]:
    """Without what cannot be seen: padding, no-break spaces, and accents apart from letters."""
    tidy = [unicodedata.normalize("NFC", cell.strip().replace("\u00a0", " ")) for cell in cells]
    if max(map(len, tidy), default=0) > MAX_LINE_LENGTH:
        raise InputError(
            f"{name}, line {number}: a cell has more than {MAX_LINE_LENGTH:,} characters. "
            "Shorten it or delete it."
        )
    return tidy


def table_from_lines(
    name: str, lines: Iterable[Line], separator: str = "", *, header: bool | None = None
) -> Table:
    """The table among these lines, less titles, totals, padding, and empty rows and columns."""
    stripped = ((number, tidy_cells(name, number, cells)) for number, cells in lines)
    kept = [line for line in stripped if table_layout.has_content(line[1], separator)]
    if not kept:
        raise InputError(f"{name} is empty. Choose a file or sheet that holds a table.")
    kept = kept[table_layout.find_header([cells for _, cells in kept]) :]
    if header is None:
        header = not table_layout.is_data([cells for _, cells in kept])
    names = kept.pop(0)[1] if header else [""] * max(len(cells) for _, cells in kept)
    check_size(name, len(kept), len(names))
    for number, cells in kept:
        if any(cells[len(names) :]):
            raise InputError(
                f"{name}, line {number}: there are {len(cells)} cells, but the header has "
                f"{len(names)}. Name every column, and put quotation marks around any cell "
                f"that contains the separator ({separator.strip() or 'tab or space'})."
            )
        cells.extend([""] * (len(names) - len(cells)))
    if table_layout.ends_in_totals([cells for _, cells in kept]):
        kept.pop()
    used = [i for i, title in enumerate(names) if title or any(cells[i] for _, cells in kept)]
    return Table(
        name,
        distinct_columns([" ".join(names[i].split()) or f"column {i + 1}" for i in used]),
        [[cells[i] for i in used] for _, cells in kept],
        [number for number, _ in kept],
        separator,
        has_header=header,
    )


def check_size(name: str, rows: int, columns: int, cells: int = 0) -> None:
    if rows > MAX_LINES or columns > MAX_COLUMNS or max(cells, rows * columns) > MAX_SHEET_CELLS:
        raise InputError(
            f"{name} is too large: the limits are {MAX_LINES:,} rows, {MAX_COLUMNS:,} columns "
            f"and {MAX_SHEET_CELLS:,} cells. Keep only the rows and columns that you need."
        )


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    """In no format can a spreadsheet take a cell for a formula."""
    suffix = path.suffix.lower()
    if suffix not in (".tsv", ".csv", ".xlsx"):
        raise InputError(f"{path.name}: end the name in .tsv, .csv or .xlsx.")
    everything = chain([columns], rows)
    with replacing(path) as temporary:
        if suffix == ".xlsx":
            workbooks.write_sheet(temporary, path.name, everything)
            return
        # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
        encoding = "utf-8-sig" if suffix == ".csv" else "utf-8"
        with temporary.open("w", encoding=encoding, newline="") as file:
            if suffix == ".csv":
                csv.writer(file).writerows(map(_cell_text, row) for row in everything)
            else:
                file.writelines(map(exported_line, everything))


def exported_line(cells: Iterable[str | float]) -> str:
    """For a file or the clipboard. A study's own files hold `tsv_line`s, which are exact."""
    return tsv_line(map(_cell_text, cells))


def tsv_line(cells: Iterable[str]) -> str:
    """Quoted as spreadsheets and pandas expect. The csv module would leave a lone CR bare."""
    quoted = (
        '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell
        for cell in cells
    )
    return "\t".join(quoted) + "\n"


def _cell_text(cell: str | float) -> str:
    if isinstance(cell, str):
        return guard(cell)
    return str(cell) if isinstance(cell, Integral) else number_text(cell)


def distinct_columns(names: list[str]) -> list[str]:
    """Columns that share a name all get a number, so that the bare name picks none by luck."""
    counts = Counter(map(column_key, names))
    return [
        f"{name} (column {position})" if counts[column_key(name)] > 1 else name
        for position, name in enumerate(names, 1)
    ]
