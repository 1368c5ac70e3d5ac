"""Fetching the LSTM of Gulordava et al. (2018), which Lakretz et al. (2019) studied."""

import uuid
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.downloads import download, remove_abandoned
from syntrace.analysis.io.files import cannot_write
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
        remove_abandoned(folder)
        try:
            download(
                vocabulary_url, parts.vocabulary, "vocabulary", _REMEDY, progress.part(0, 0.01)
            )
            download(model_url, parts.model, "model", _REMEDY, progress.part(0.01, 0.98))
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


def _check(parts: PublishedFiles, url: str) -> None:
    try:
        open_network(*parts)
    except InputError as error:
        raise InputError(
            f"What came from {url} is not a whole model with its vocabulary; a network's sign-in "
            f"page may have answered instead. {_REMEDY}"
        ) from error
