"""What a file says of itself, where MNE does not tell."""

import re
from pathlib import Path

from syntrace.analysis.io.text_files import read_text


def header_values(path: Path, key: str) -> list[str]:
    return re.findall(rf"(?im)^[ \t]*{key}[ \t]*[=:][ \t]*(\S.*?)\s*$", read_text(path))


def starts_with(path: Path, ending: str, *signs: bytes) -> bool:
    """For an ending that several formats share."""
    if path.suffix.casefold() != ending or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16).startswith(signs)
