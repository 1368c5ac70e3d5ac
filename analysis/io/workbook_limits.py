"""Measuring a workbook before calamine reads it, which aborts the process if memory runs out."""

import re
import zipfile

from syntrace.analysis.io.archives import TooLarge

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_SHEET_CELLS = 20_000_000

# Cells that are only formatted close their own tag and take no room.
_CELL = re.compile(rb"""\sr=["']([A-Za-z]{1,9})(\d{1,18})["'][^<>/]*>""")
_UNPLACED = re.compile(rb"<(?:\w+:)?c(?![^<>]*\sr=)[\s>]")
_ROW = re.compile(rb"""<(?:\w+:)?row\b(?:[^<>]*?\sr=["'](\d{1,18}))?""")
_REPEATS = re.compile(rb"""number-(?:rows|columns)-repeated=["'](\d{1,18})""")
_SHARED = re.compile(rb"""\st=["']s["'][^<>]*>\s*<[\w:]*v>(\d{1,18})<""")
_STRING_COUNT = re.compile(rb"""uniqueCount=["'](\d{1,30})""")


def check_extent(archive: zipfile.ZipFile) -> None:
    """A sheet takes its whole rectangle, and each cell its own copy of a shared text."""
    names = archive.namelist()
    shared = b"".join(archive.read(name) for name in names if "sharedstrings" in name.lower())
    if any(int(count) > MAX_SHEET_CELLS for count in _STRING_COUNT.findall(shared)):
        raise TooLarge
    lengths = [len(text) for text in re.split(rb"</(?:\w+:)?si>", shared)]
    for name in names:
        if "worksheets/" in name.lower():
            sheet = archive.read(name)
            used = (int(cell[1]) for cell in _SHARED.finditer(sheet))
            copied = sum(lengths[n] for n in used if n < len(lengths))
            if copied > MAX_UNPACKED_BYTES or _excel_cells(sheet) > MAX_SHEET_CELLS:
                raise TooLarge
        elif name == "content.xml" and _opendocument_cells(archive.read(name)) > MAX_SHEET_CELLS:
            raise TooLarge


def _excel_cells(sheet: bytes) -> int:
    height, columns = 0, {b"A"}
    for cell in _CELL.finditer(sheet):
        columns.add(cell[1])
        height = max(height, int(cell[2]))
    width = max(map(_column_number, columns))
    if _UNPLACED.search(sheet):  # such a cell follows the one before, and so may a row
        number, pieces = 0, _ROW.split(sheet)
        longest = max((len(_UNPLACED.findall(row)) for row in pieces[2::2]), default=0)
        for given in pieces[1::2]:
            number = int(given) if given else number + 1
            height = max(height, number)
        width += longest
    return height * width


def _opendocument_cells(content: bytes) -> int:
    """Of all sheets. The empty rows and cells that are repeated to a sheet's edge take no room."""
    total = 0
    for sheet in content.split(b"<table:table ")[1:]:
        rows = height = width = 0
        for row in sheet.split(b"<table:table-row")[1:]:
            head, *cells = re.split(rb"<table:(?:covered-)?table-cell", row)
            rows, columns = rows + _repeats(head), 0
            for cell in cells:
                columns += _repeats(cell)
                if b"value" in cell:
                    height, width = rows, max(width, columns)
        total += height * width
    return total


def _repeats(element: bytes) -> int:
    return int(match[1]) if (match := _REPEATS.search(element)) else 1


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + letter - ord("A") + 1
    return number
