"""A user's file as bytes, as text, or as lines."""

import io
import lzma
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from syntrace.analysis.core.errors import InputError

MAX_BYTES = 200_000_000
MAX_LINES = 1_000_000
MAX_LINE_LENGTH = 100_000  # and a cell's; the csv module reads a little more
MAX_TITLE_LINES = 20

FENCE = re.compile(r"```\w*")  # Markdown's, around what is copied from a chat or a web page

NumberedLine = tuple[int, str]  # from 1

_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *(f"cp{page}" for page in (874, 932, 936, 949, 950, *range(1250, 1259))),
]
# A file with one "café" has too few words to tell its code page by. These make it Western.
_PRIOR = b" the other one is in there  "
_FILLED = re.compile(r'[^\s|,;"]')
_QUOTED = re.compile(r'"((?:[^"]|"")++)"')


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """An .xz file is unpacked."""
    opener = lzma.open if path.suffix.lower() == ".xz" else open
    content = io.BytesIO()
    try:
        with opener(path, "rb") as file:
            while content.tell() <= limit and (piece := file.read(2**20)):
                content.write(piece)
    except OSError as error:
        raise cannot_read(path, error) from error
    except (lzma.LZMAError, EOFError) as error:
        raise InputError(f"{path.name} is damaged or not an .xz file. Copy it again.") from error
    if content.tell() > limit:
        raise InputError(
            f"{path.name} is larger than {limit // 10**6} MB. Split it, or keep only what you need."
        )
    return content.getvalue()


def cannot_read(path: Path, error: OSError) -> InputError:
    return InputError(
        f"{path} could not be read ({error.strerror or error}). Check the name and place."
    )


def decode(content: bytes, name: str, remedy: str = "Save it as UTF-8 text.") -> str:
    import chardet

    encoding = chardet.detect(
        content + _PRIOR, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS, prefer_superset=True
    )["encoding"]
    with suppress(UnicodeError):
        if encoding and "\0" not in (text := content.decode(encoding)):
            return text.removeprefix("\ufeff")
    raise InputError(f"{name} is not plain text in a known encoding. {remedy}")


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    return decode(read_bytes(path, limit), path.name)


def read_plain_text(path: Path) -> str:
    """The same whichever system saved it: accents are composed, and lines end in LF."""
    return unicodedata.normalize("NFC", read_text(path)).replace("\r\n", "\n").replace("\r", "\n")


def numbered_lines(text: str, name: str) -> list[NumberedLine]:
    """Not by str.splitlines, which also breaks at control characters."""
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InputError(f"{name} has more than {MAX_LINES:,} lines. Split it into several files.")
    lines = list(enumerate(re.split(r"\r\n?|\n", text), 1))
    for number, line in lines:
        if len(line) > MAX_LINE_LENGTH:
            raise InputError(
                f"{name}, line {number}: it is too large. The limit is {MAX_LINE_LENGTH:,} "
                "characters. Shorten it or delete it."
            )
    return lines


def is_filled(line: str) -> bool:
    """False for an empty row as a spreadsheet saves it, and for a fence."""
    return bool(_FILLED.search(line)) and not FENCE.fullmatch(line.strip())


def filled_lines(text: str, name: str) -> list[NumberedLine]:
    return [(n, line.strip()) for n, line in numbered_lines(text, name) if is_filled(line)]


def below_title(
    lines: Sequence[NumberedLine], is_data: Callable[[str], object]
) -> Sequence[NumberedLine]:
    """From the first line of data on. If none comes soon, all: the first is then at fault."""
    starts = (i for i, (_, line) in enumerate(lines[: MAX_TITLE_LINES + 1]) if is_data(line))
    return lines[next(starts, 0) :]


def unquoted(cell: str) -> str:
    """Without the quotation marks that a spreadsheet puts around a cell, if it has just those."""
    return match[1].replace('""', '"') if (match := _QUOTED.fullmatch(cell)) else cell
