"""Finding a model's files: in a shared folder, in the Hugging Face cache, or by a download."""

import errno
import os
import threading
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.shared_models import shared_folders
from syntrace.analysis.models.transformer.library_warnings import hearing
from syntrace.analysis.models.transformer.model_files import (
    TOKENIZER_SETTINGS,
    VOCABULARIES,
    WEIGHTS,
    lacking,
    shard_names,
)

# The Xet downloader runs in its own threads, where Cancel cannot reach it.
os.environ.setdefault("HF_HUB_DISABLE_XET", "1")

_HANDLED = (
    *("thrown while requesting", "Retrying in"),  # if the last try fails too, that is the error
    "unauthenticated requests",  # public models need no account
    "Xet Storage is enabled",  # it is off on purpose
)
_BY_HAND = (
    "copy the model from another computer and choose that local folder. Help > Check installation "
    "says how a lab can share one."
)
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS)
_downloading = threading.Lock()


def cached_folder(name: str) -> Path | None:
    """Where the model is, if it needs no download."""
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:  # no hub has such a name
        return None
    downloaded = [Path(config).parent] if isinstance(config, str) else []
    places = [*(folder / name for folder in shared_folders()), *downloaded]
    return next((place for place in places if not lacking(place)), None)


def fetch_model(name: str, progress: Progress) -> Path:
    """The folder that holds the model; it is downloaded unless it is cached."""
    import huggingface_hub.utils  # noqa: F401  it sets up the hub's logging

    try:
        if folder := cached_folder(name):
            return folder
        with progress.holding(_downloading), hearing("huggingface_hub", _HANDLED):
            return cached_folder(name) or _download(name, progress)
    except (Cancelled, InputError):
        raise
    except Exception as error:  # the hub, its HTTP library and the disk each have their own
        raise InputError(_failure(name, error)) from error


def _failure(name: str, error: Exception) -> str:
    from huggingface_hub import constants, errors

    status = _status(error)
    if isinstance(error, errors.HFValidationError):
        return f'"{name}" is neither a folder nor a model name. Check it.'
    if isinstance(error, errors.GatedRepoError):
        return (
            f"{name} is gated: its publisher must grant you access. Ask for it at "
            f"huggingface.co/{name}, then sign in with `hf auth login` or set HF_TOKEN, and try "
            "again."
        )
    if isinstance(error, errors.RemoteEntryNotFoundError):
        return (
            f"{name} lacks a file that transformers needs ({Path(error.response.url.path).name}). "
            "Choose another model."
        )
    if status == 401 and "Invalid credentials" in str(error):
        return (
            f"Hugging Face did not accept your token for {name}. Sign in again with "
            "`hf auth login`, or correct or remove HF_TOKEN."
        )
    # The hub answers alike for a name that does not exist and for a private one.
    if isinstance(error, errors.RepositoryNotFoundError) or status in (401, 404):
        return (
            f'Hugging Face has no public model named "{name}". Check the spelling, with the '
            "publisher, as in openai-community/gpt2. For a private model, sign in with "
            "`hf auth login`."
        )
    if status:
        return (
            f"The server refused to send {name} (HTTP {status}). Check the name and try again "
            f"later, or {_BY_HAND}"
        )
    if constants.is_offline_mode():
        return (
            f"{name} is not on this computer, and HF_HUB_OFFLINE forbids a download. Unset it, or "
            + _BY_HAND
        )
    if isinstance(error, OSError) and error.errno in _DISK_FAULTS:
        return (
            f"{name} could not be saved in {constants.HF_HUB_CACHE} ({error.strerror}). Make room "
            "there, or set HF_HUB_CACHE to another folder."
        )
    return (
        f"{name} is not on this computer and could not be downloaded, since there is no connection "
        f"to Hugging Face ({type(error.__cause__ or error).__name__}). Check the network, or "
        + _BY_HAND
    )


def _status(error: Exception) -> int | None:
    """The server's answer, if it gave one. A mirror's plain refusal arrives as the cause."""
    answers = (getattr(each, "response", None) for each in (error, error.__cause__))
    return next((answer.status_code for answer in answers if answer is not None), None)


def _download(name: str, progress: Progress) -> Path:
    from huggingface_hub import errors, hf_hub_download

    def get(file: str, **options: Any) -> Path:
        progress.check()
        return Path(hf_hub_download(name, file, **options))

    def if_there(file: str, **options: Any) -> Path | None:
        try:
            return get(file, **options)
        except errors.EntryNotFoundError as error:
            if _status(error) != 404:
                raise
            return None

    progress.update(0, title := f"Downloading {name}")
    folder = get("config.json").parent
    for file in TOKENIZER_SETTINGS:
        if_there(file)
    if not if_there(VOCABULARIES[0]):  # it holds all that the others do
        for older in ("merges.txt", *VOCABULARIES[1:]):
            if_there(older)
    for file in WEIGHTS:
        share = progress.part(0, 0) if file.endswith(".json") else progress
        if weights := if_there(file, tqdm_class=partial(_Bar, share, title)):
            break
    shards = shard_names(weights) if weights else []
    for nth, shard in enumerate(shards, 1):
        part = progress.part((nth - 1) / len(shards), nth / len(shards))
        get(shard, tqdm_class=partial(_Bar, part, f"{title}, part {nth} of {len(shards)}"))
    if missing := lacking(folder):
        raise InputError(f"{name} has no {missing} on Hugging Face. Choose another model.")
    return folder


class _Bar(AbstractContextManager["_Bar"]):
    """As much of a tqdm bar as the downloader uses."""

    def __init__(
        self, progress: Progress, title: str, total: int | None, initial: int, **_: object
    ) -> None:
        self.progress, self.title, self.total, self.done = progress, title, total or 1, initial

    def __exit__(self, *_: object) -> None:
        pass

    def update(self, more: int) -> None:
        self.done += more
        sizes = f"{self.done / 1e6:.0f} of {self.total / 1e6:.0f} MB"
        self.progress.update(min(1, self.done / self.total), f"{self.title}: {sizes}")
