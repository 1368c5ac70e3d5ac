"""What a file says of itself, where MNE does not tell."""

import re
from pathlib import Path
from typing import Any

from syntrace.analysis.io.text_files import read_text


def header_values(path: Path, key: str) -> list[str]:
    return re.findall(rf"(?im)^[ \t]*{key}[ \t]*[=:][ \t]*(\S.*?)\s*$", read_text(path))


def eeglab_fields(path: Path, *names: str) -> dict[str, Any]:
    """EEGLAB saves them as variables, or inside a structure."""
    from pymatreader import read_mat

    fields = read_mat(path, variable_names=["EEG", *names])
    while "EEG" in fields:
        fields = fields["EEG"]
    return fields


def is_bti(path: Path) -> bool:
    return bool(re.match(r"h?[ce],rf", path.name)) and path.with_name("config").is_file()


def is_bci2000(path: Path) -> bool:
    return _starts_with(path, ".dat", b"BCI2000V", b"HeaderLen")


def is_neuroscan(path: Path) -> bool:
    """ANT's files end alike. Its library ends the whole process if given one of Neuroscan's."""
    return path.suffix.casefold() == ".cnt" and not _starts_with(path, ".cnt", b"RIFF", b"RF64")


def _starts_with(path: Path, ending: str, *signs: bytes) -> bool:
    """For an ending that several formats share."""
    if path.suffix.casefold() != ending or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16).startswith(signs)
