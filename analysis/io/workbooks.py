"""Excel and OpenDocument workbooks as rows of text, and rows of cells as a workbook."""

import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.archives import MAX_GROWTH, TooLarge, open_archive
from syntrace.analysis.io.numerals import number_text
from syntrace.analysis.io.text_files import read_bytes
from syntrace.analysis.io.workbook_limits import MAX_SHEET_CELLS, MAX_UNPACKED_BYTES, check_extent

_EXCEL_ROWS, _EXCEL_CELL_LENGTH = 1_048_576, 32_767
_LONGEST_NOTE = 10
_NEEDS_CODE = re.compile("\\r|_(?=x[0-9A-Fa-f]{4}_)")  # in a workbook, _x0041_ stands for A
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def sheet_names(path: Path) -> list[str]:
    """Empty unless the file is a workbook."""
    if not is_workbook(content := read_bytes(path)):
        return []
    with _opened(content, path.name) as book:
        return _worksheets(book)


def read_sheet(content: bytes, name: str, sheet: str | None) -> tuple[str, str, list[list[str]]]:
    """A name for messages, the sheet's title and its cells; by default the first table."""
    with _opened(content, name) as book:
        sheets = _worksheets(book)
        if sheet is not None and sheet not in sheets:
            raise InputError(f'{name} has no sheet "{sheet}". Choose one of: {", ".join(sheets)}.')
        if not sheets:
            return name, "", []
        title = _first_table(book, sheets) if sheet is None else sheet
        rows = book.get_sheet_by_name(title).to_python(skip_empty_area=False)
    place = f'{name}, sheet "{title}"' if len(sheets) > 1 else name
    return place, title, [[] if row.count("") == len(row) else [*map(_text, row)] for row in rows]


def write_sheet(path: Path, name: str, rows: Iterable[Sequence[str | float]]) -> None:
    from openpyxl import Workbook  # slow to import
    from openpyxl.cell import WriteOnlyCell

    rows = list(rows)
    for number, row in enumerate(rows, 1):
        if number > _EXCEL_ROWS or any(isinstance(cell, str) and _unfit(cell) for cell in row):
            raise InputError(
                f"{name}, line {number}: a workbook cannot hold so many rows, so long a cell "
                "or control characters. Export as TSV instead."
            )

    def cell(value: str | float) -> object:
        if not isinstance(value, str):
            return value if math.isfinite(value) else number_text(value) or None
        if not value:
            return None
        text = WriteOnlyCell(sheet, _NEEDS_CODE.sub(lambda c: f"_x{ord(c[0]):04X}_", value))
        text.data_type = "s"  # or "=..." would be a formula and "#N/A" an error
        if value[0] in "=+-@":
            text.quotePrefix = True
        return text

    with path.open("wb") as file:
        book = Workbook(write_only=True)
        sheet = book.create_sheet("Table")
        sheet.freeze_panes = "A2"
        for row in rows:
            sheet.append([cell(value) for value in row])
        book.save(file)


def _unfit(text: str) -> bool:
    return len(text) > _EXCEL_CELL_LENGTH or bool(_NOT_IN_XML.search(text))


@contextmanager
def _opened(content: bytes, name: str) -> Iterator[CalamineWorkbook]:
    try:
        if content.startswith(b"PK"):
            with open_archive(io.BytesIO(content), MAX_UNPACKED_BYTES) as archive:
                check_extent(archive)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            yield book
    except (InputError, KeyboardInterrupt):
        raise
    except TooLarge as error:
        raise InputError(
            f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 10**6:,} MB or {MAX_GROWTH} times "
            f"its size, or has a sheet that spans more than {MAX_SHEET_CELLS:,} cells. "
            "Copy the table to a new workbook, or save it as CSV."
        ) from error
    except BaseException as error:  # calamine's panics are not Exceptions
        raise InputError(
            f"{name} is damaged, protected by a password, or not a workbook. "
            "Open it in a spreadsheet program and save it again with no password."
        ) from error


def _worksheets(book: CalamineWorkbook) -> list[str]:
    """Hidden sheets come last, so that the default is one that the user can see."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    return [sheet.name for sheet in sheets]


def _first_table(book: CalamineWorkbook, sheets: list[str]) -> str:
    """Passes over empty sheets and cover notes, unless there is nothing else."""
    notes = []
    for title in sheets:
        sheet = book.get_sheet_by_name(title)
        if sheet.height > _LONGEST_NOTE or min(sheet.height, sheet.width) > 1:
            return title
        if sheet.height:
            notes.append(title)
    return (notes or sheets)[0]


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return number_text(value) if isinstance(value, float) else str(value)
