"""Finding a model's files: in a shared folder, in the Hugging Face cache, or by a download."""

import os
import threading
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, cast

from syntrace.analysis.errors import Cancelled, InputError
from syntrace.analysis.files import Stamp, stamp_of
from syntrace.analysis.progress import Progress
from syntrace.analysis.shared_models import readable, shared_folders

# The Xet downloader runs in its own threads, where Cancel cannot reach it.
os.environ.setdefault("HF_HUB_DISABLE_XET", "1")

_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json")
# What transformers reads: of each row, the files of the first choice that has any.
_READ = (
    [["config.json"]],
    [["tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"]],
    [["tokenizer.json"], ["vocab.*", "merges.txt", "*.model"]],
    [["model*.safetensors*"], ["pytorch_model*.bin*"]],
)
_downloading = threading.Lock()


def model_files(folder: Path | None) -> list[Path]:
    """Those that decide a model's numbers. There are none if the model is not there."""
    if not (folder and readable(folder / "config.json")):
        return []
    files: list[Path] = []
    for choices in _READ:
        found = (sorted(f for name in names for f in folder.glob(name)) for names in choices)
        files += filter(os.path.isfile, next(filter(None, found), []))
    return files


def model_stamps(folder: Path | None) -> tuple[Stamp, ...]:
    return tuple(map(stamp_of, model_files(folder)))


def cached_folder(name: str) -> Path | None:
    """Where the model is, if it needs no download."""
    from huggingface_hub import try_to_load_from_cache

    try:
        found = [try_to_load_from_cache(name, file) for file in _WEIGHTS]
    except ValueError:  # no hub has such a name
        return None
    downloaded = [Path(weights).parent for weights in found if isinstance(weights, str)]
    return next(filter(_is_whole, [*(f / name for f in shared_folders()), *downloaded]), None)


def _is_whole(folder: Path) -> bool:
    parts = (("config.json",), _VOCABULARIES, _WEIGHTS)
    return all(any(readable(folder / file) for file in kinds) for kinds in parts)


def fetch_model(name: str, progress: Progress) -> Path:
    """The folder that holds the model; it is downloaded unless it is cached."""
    from huggingface_hub import errors, logging

    logging.set_verbosity_error()
    try:
        if folder := cached_folder(name):
            return folder
        with progress.holding(_downloading):
            return cached_folder(name) or _download(name, progress)
    except (Cancelled, InputError):
        raise
    except errors.HFValidationError as error:
        raise InputError(f'"{name}" is neither a folder nor a model name. Check it.') from error
    except Exception as error:  # the hub, its HTTP library and the disk each have their own
        raise InputError(
            f"{name} is not on this computer and could not be downloaded "
            f"({type(error).__name__}). Check the network, or copy the model from another "
            "computer and choose that local folder. Help > Check installation says how a lab can "
            "share one."
        ) from error


def _download(name: str, progress: Progress) -> Path:
    from huggingface_hub import errors, hf_hub_download

    class Bar(AbstractContextManager["Bar"]):
        """As much of a tqdm bar as the downloader uses."""

        def __init__(self, total: int | None, initial: int, **_: object) -> None:
            self.total, self.done = total or 1, initial

        def __exit__(self, *_: object) -> None:
            pass

        def update(self, more: int) -> None:
            self.done += more
            sizes = f"{self.done / 1e6:.0f} of {self.total / 1e6:.0f} MB"
            progress.update(min(1, self.done / self.total), f"Downloading {name}: {sizes}")

    def if_there(file: str, **options: Any) -> Path | None:
        progress.check()
        try:
            return Path(hf_hub_download(name, file, **options))
        except errors.EntryNotFoundError as error:
            # A mirror's plain 404 arrives as the cause.
            refusals = (getattr(e, "response", None) for e in (error, error.__cause__))
            if not any(answer is not None and answer.status_code == 404 for answer in refusals):
                raise
            return None

    progress.update(0, f"Downloading {name}")
    hf_hub_download(name, "config.json")
    if_there("tokenizer_config.json")
    if not if_there(_VOCABULARIES[0]):  # it holds all that the others do
        for older in (*_VOCABULARIES[1:], "merges.txt"):
            if_there(older)
    return (
        if_there(_WEIGHTS[0], tqdm_class=Bar)
        or Path(hf_hub_download(name, _WEIGHTS[1], tqdm_class=cast(Any, Bar)))
    ).parent
