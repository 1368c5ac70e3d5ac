"""Opening the zip archives that workbooks and checkpoints are, unless they unpack to too much."""

import zipfile
from typing import IO

MAX_PARTS = 100_000
MAX_GROWTH = 100  # a real workbook packs to about a tenth, and weights hardly at all
_ALWAYS_ALLOWED = 10_000_000


class TooLarge(Exception):
    """The caller knows the file's name and the remedy."""


def open_archive(file: IO[bytes], max_bytes: int) -> zipfile.ZipFile:
    """Each part has been found to be as long as the archive says."""
    packed = file.seek(0, 2)
    archive = zipfile.ZipFile(file)
    parts = archive.infolist()
    allowed = min(max_bytes, max(MAX_GROWTH * packed, _ALWAYS_ALLOWED))
    if len(parts) > MAX_PARTS or sum(part.file_size for part in parts) > allowed:
        raise TooLarge
    # Only these two can be unpacked a little at a time.
    known = {part.compress_type for part in parts} <= {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
    if not known or archive.testzip():
        raise zipfile.BadZipFile
    return archive
