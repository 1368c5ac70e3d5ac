"""Fetching the LSTM of Gulordava et al. (2018), which Lakretz et al. (2019) studied."""

import queue
import threading
import time
import uuid
from collections.abc import Generator
from contextlib import closing, suppress
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.request import urlopen

from platformdirs import user_cache_path

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import cannot_write, flush
from syntrace.analysis.models.lstm.checkpoints import open_network
from syntrace.analysis.models.shared_models import readable, shared_folders

PUBLISHED_NAME = "published-lstm"

_SITE = "https://dl.fbaipublicfiles.com/colorless-green-rnns"
MODEL_URL = f"{_SITE}/best-models/English/hidden650_batch128_dropout0.2_lr20.0.pt"
VOCABULARY_URL = f"{_SITE}/training-data/English/vocab.txt"

LICENCE_NOTICE = (
    "This model was trained by Gulordava, Bojanowski, Grave, Linzen and Baroni (2018), "
    '"Colorless green recurrent networks dream hierarchically", and is downloaded from its '
    "authors' server. It is not part of Syntrace. Its licence is Creative Commons "
    "Attribution-NonCommercial (CC BY-NC): credit the authors, and do not use it commercially."
)

_SILENCE_SECONDS = 30
_POLL_SECONDS = 0.1
_ABANDONED_SECONDS = 3600
_CHUNK_BYTES = 2**20
_REMEDY = "Check the network and try again, or copy the files from another computer and open them."


class PublishedFiles(NamedTuple):
    model: Path
    vocabulary: Path


def cache_folder() -> Path:
    return user_cache_path("syntrace", appauthor=False) / PUBLISHED_NAME


def cached_published(folder: Path | None = None) -> PublishedFiles | None:
    """The files in that folder; with none given, in a shared folder or the cache."""
    shared = [] if folder else [place / PUBLISHED_NAME for place in shared_folders()]
    candidates = map(_files, [*shared, folder])
    return next((files for files in candidates if all(map(readable, files))), None)


def fetch_published(
    progress: Progress,
    folder: Path | None = None,
    model_url: str = MODEL_URL,
    vocabulary_url: str = VOCABULARY_URL,
) -> PublishedFiles:
    """Downloads them unless they are cached. They take their names only once they open together."""
    if cached := cached_published(folder):
        return cached
    files = _files(folder)
    folder = files.model.parent
    parts = PublishedFiles(*(folder / f"{uuid.uuid4().hex}.part" for _ in files))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(folder)
        try:
            _download(vocabulary_url, parts.vocabulary, "vocabulary", progress.part(0, 0.01))
            _download(model_url, parts.model, "model", progress.part(0.01, 0.98))
            progress.update(0.98, "Checking the model")
            _check(parts, model_url)
            for part, path in zip(parts, files, strict=True):
                part.replace(path)
        finally:
            for part in parts:
                part.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(folder, error) from error
    return files


def _files(folder: Path | None) -> PublishedFiles:
    folder = folder or cache_folder()
    return PublishedFiles(folder / MODEL_URL.rpartition("/")[2], folder / "vocab.txt")


def _remove_abandoned(folder: Path) -> None:
    """What a killed process left. A recent part may be another window's download."""
    for part in folder.glob("*.part"):
        with suppress(OSError):
            if time.time() - part.stat().st_mtime > _ABANDONED_SECONDS:
                part.unlink()


def _check(parts: PublishedFiles, url: str) -> None:
    try:
        open_network(*parts)
    except InputError as error:
        raise InputError(
            f"What came from {url} is not a whole model with its vocabulary; a network's sign-in "
            f"page may have answered instead. {_REMEDY}"
        ) from error


def _download(url: str, path: Path, what: str, progress: Progress) -> None:
    progress.update(0, f"Downloading the {what}")
    done = 0
    with path.open("wb") as file, closing(_chunks(url, progress)) as chunks:
        for chunk, total in chunks:
            done += file.write(chunk)
            sizes = f"{done / 1e6:.0f}" + (f" of {total / 1e6:.0f}" if total else "")
            progress.update(done / total if total else 0, f"Downloading the {what}: {sizes} MB")
    flush(path)


def _chunks(url: str, progress: Progress) -> Generator[tuple[bytes, int], None, None]:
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
                raise InputError(f"{url} could not be downloaded ({reason}). {_REMEDY}") from piece
            yield piece
    finally:
        unwanted.set()
        receiver.join(3 * _POLL_SECONDS)
