"""Downloading a file, with progress and a Cancel that works."""

import hashlib
import queue
import threading
import time
import uuid
from collections.abc import Generator
from contextlib import closing, suppress
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import cannot_write, flush

_SILENCE_SECONDS = 30
_POLL_SECONDS = 0.1
_ABANDONED_SECONDS = 3600
_CHUNK_BYTES = 2**20


def has_digest(path: Path, sha256: str) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == sha256
    return False


def download_pinned(
    url: str, path: Path, sha256: str, what: str, remedy: str, progress: Progress
) -> None:
    """Unless it is there already. The file takes its name only if it has that digest."""
    if has_digest(path, sha256):
        return
    part = path.with_name(f"{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        remove_abandoned(path.parent)
        try:
            download(url, part, what, remedy, progress)
            if not has_digest(part, sha256):
                raise InputError(
                    f"What came from {url} is not the expected file: its SHA-256 digest differs. "
                    f"A network's sign-in page may have answered instead. {remedy}"
                )
            part.replace(path)
        finally:
            part.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(path.parent, error) from error


def remove_abandoned(folder: Path) -> None:
    """What a killed process left. A recent part may be another window's download."""
    for part in folder.glob("*.part"):
        with suppress(OSError):
            if time.time() - part.stat().st_mtime > _ABANDONED_SECONDS:
                part.unlink()


def download(url: str, path: Path, what: str, remedy: str, progress: Progress) -> None:
    progress.update(0, f"Downloading the {what}")
    done = 0
    with path.open("wb") as file, closing(_chunks(url, remedy, progress)) as chunks:
        for chunk, total in chunks:
            done += file.write(chunk)
            sizes = f"{done / 1e6:.0f}" + (f" of {total / 1e6:.0f}" if total else "")
            told = "" if 0 < total < 5e6 else f": {sizes} MB"
            progress.update(done / total if total else 0, f"Downloading the {what}{told}")
    flush(path)


def _chunks(url: str, remedy: str, progress: Progress) -> Generator[tuple[bytes, int], None, None]:
    """Each piece with the whole size, or 0 if unknown.

    A thread does the waiting, since nothing can interrupt a silent socket and Cancel must work.
    """
    arrived: queue.SimpleQueue[tuple[bytes, int] | Exception | None] = queue.SimpleQueue()
    unwanted = threading.Event()

    def receive() -> None:
        try:
            with urlopen(url, timeout=_SILENCE_SECONDS) as response:
                total, done = int(response.headers.get("Content-Length", 0)), 0
                while not unwanted.is_set() and (chunk := response.read1(_CHUNK_BYTES)):
                    done += len(chunk)
                    arrived.put((chunk, total))
            arrived.put(HTTPException("the connection broke off") if done < total else None)
        except Exception as error:  # whatever it is, the waiting side must hear of it
            if isinstance(error, HTTPError):
                error.close()
            arrived.put(error)

    receiver = threading.Thread(target=receive, daemon=True)
    receiver.start()
    try:
        while True:
            progress.check()
            try:
                piece = arrived.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if piece is None:
                return
            if isinstance(piece, Exception):
                reason = getattr(piece, "reason", piece)
                raise InputError(f"{url} could not be downloaded ({reason}). {remedy}") from piece
            yield piece
    finally:
        unwanted.set()
        receiver.join(3 * _POLL_SECONDS)
