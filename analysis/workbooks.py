"""Excel and OpenDocument workbooks as rows of text, and rows of cells as a workbook."""

import datetime
import io
import math
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from syntrace.analysis.errors import InputError
from syntrace.analysis.numerals import number_text

_MAX_UNPACKED_BYTES = 1_000_000_000
_MAX_SHEET_CELLS = 50_000_000
_EXCEL_ROWS, _EXCEL_CELL_LENGTH = 1_048_576, 32_767
_LONGEST_NOTE = 10
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def list_sheets(content: bytes, name: str) -> list[str]:
    with _opened(content, name) as book:
        return _worksheets(book)


def read_sheet(content: bytes, name: str, sheet: str | None) -> tuple[str, str, list[list[str]]]:
    """A name for messages, the sheet's title and its cells; by default the first table."""
    with _opened(content, name) as book:
        sheets = _worksheets(book)
        if sheet is not None and sheet not in sheets:
            raise InputError(f'{name} has no sheet "{sheet}". Choose one of: {", ".join(sheets)}.')
        _check_extent(content, name)
        if not sheets:
            return name, "", []
        title = _first_table(book, sheets) if sheet is None else sheet
        rows = book.get_sheet_by_name(title).to_python(skip_empty_area=False)
    place = f'{name}, sheet "{title}"' if len(sheets) > 1 else name
    return place, title, [[_text(value) for value in row] for row in rows]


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
        text = WriteOnlyCell(sheet, value)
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
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED_BYTES:
                    raise _too_large(name)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            yield book
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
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


def _check_extent(content: bytes, name: str) -> None:
    """calamine allocates the whole rectangle, so one stray far cell would exhaust memory."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for part in archive.namelist():
            if "worksheets/" in part:
                height = width = 0
                # Cells that are only formatted close their own tag and take no room.
                for cell in re.finditer(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>', archive.read(part)):
                    height = max(height, int(cell[2]))
                    width = max(width, _column_number(cell[1]))
                if height * width > _MAX_SHEET_CELLS:
                    raise _too_large(name)


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _too_large(name: str) -> InputError:
    return InputError(
        f"{name} unpacks to more than {_MAX_UNPACKED_BYTES // 10**6:,} MB or has a sheet that "
        f"spans more than {_MAX_SHEET_CELLS:,} cells. Copy the table to a new workbook."
    )


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return number_text(value)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    return str(value)
