"""Reading and writing the stimulus files that are lines of text, not tables."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from syntrace.analysis.errors import InputError
from syntrace.analysis.files import replacing
from syntrace.analysis.tables import MAX_ROWS
from syntrace.analysis.text_files import read_text


def read_plain_text(path: Path) -> str:
    return unicodedata.normalize("NFC", read_text(path))


def write_plain_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, "utf-8", newline="")


def filled_lines(text: str, name: str) -> Iterator[tuple[int, str]]:
    """Each line with its number from 1, less the empty rows that a spreadsheet leaves."""
    if max(text.count("\n"), text.count("\r")) > MAX_ROWS:
        raise InputError(f"{name} has more than {MAX_ROWS:,} lines. Split it into several files.")
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if re.search(r'[^\s|,;"]', line):
            yield number, line.strip()
