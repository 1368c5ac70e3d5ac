"""Writing files so that a crash leaves the old one whole, and fingerprinting contents."""

import hashlib
import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.text_files import cannot_read

_DIGEST_LENGTH = 20
_UNFIT_IN_NAME = re.compile(
    r'[%/\\:*?"<>|\x00-\x1f]'
    r"|[. ]\Z"  # Windows drops these
    r"|\A(?=(CON|CONIN\$|CONOUT\$|PRN|AUX|NUL|(COM|LPT)[0-9¹²³]) *(\.|\Z)).",  # its devices
    re.IGNORECASE,
)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path beside `path`, with its suffix, that takes its place once written."""
    temporary = draft_in(path.parent, path.suffix)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            flush(temporary)
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, "utf-8", newline="")


def draft_in(folder: Path, suffix: str = "") -> Path:
    """A new hidden name, for what is still being written."""
    return folder / f".{uuid.uuid4().hex}{suffix}"


def is_draft(path: Path) -> bool:
    return bool(re.fullmatch(r"\.[0-9a-f]{32}(\.\w+)?", path.name))


def unused(path: Path) -> Path:
    """That path, or one like it with a number, where nothing is yet."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(free for free in chain([path], numbered) if not free.exists())


def flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(
        f"{path} could not be written ({error.strerror or error}). "
        "Free some space, close any program that has it open, or choose another place."
    )


def digest(value: object) -> str:
    """A short fingerprint of anything that JSON can hold."""
    text = json.dumps(value, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_LENGTH]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGEST_LENGTH]


class Stamp(NamedTuple):
    """Changes when the file does, so it can key what was read from it."""

    path: Path
    size: int
    modified: int
    # A copy or a rename can keep the size and the time, but not both of these.
    inode: int
    changed: int


def stamp_of(path: Path) -> Stamp:
    try:
        facts = path.stat()
    except OSError as error:
        raise cannot_read(path, error) from error
    return Stamp(path, facts.st_size, facts.st_mtime_ns, facts.st_ino, facts.st_ctime_ns)


@lru_cache(256)
def stamped_digest(stamp: Stamp) -> str:
    try:
        return file_digest(stamp.path)
    except OSError as error:
        raise cannot_read(stamp.path, error) from error


def file_name(text: str) -> str:
    """The user's text as one file name on any system. Different texts give different names."""
    return _UNFIT_IN_NAME.sub(lambda unfit: f"%{ord(unfit[0]):02X}", text)
