"""The other files that MNE reads when it opens a recording's main file."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import lru_cache
from glob import escape
from pathlib import Path

from syntrace.analysis.recordings.formats.headers import eeglab_fields, header_values, is_bti
from syntrace.analysis.recordings.recording import stamp
from syntrace.analysis.recordings.store import refusing

# By the main file's ending, which these replace.
_BESIDE = {
    ".cdt": [".cdt.*"],
    ".dat": [".dap", ".rs3", ".cef", ".ceo"],
    ".cnt": [".evt", ".trg", ".seg"],
    ".eeg": [".pnt", ".PNT", ".21E", ".LOG"],
    ".data": [".head"],
    "_meg.bin": ["_meg.json", "_channels.tsv", "_positions.tsv", "_coordsystem.json"],
    ".bin": [".txt"],
}
_LATER_SPLIT = re.compile(r"-\d+\.fif|split-\d+", re.IGNORECASE)
_LARGE_SET_BYTES = 20 * 2**20


def refusing_to_open(path: Path) -> AbstractContextManager[None]:
    fault = f"{path} is not an epochs file or a continuous recording that MNE reads"
    return refusing(fault, "Choose the recording's main file, or save it from MNE as FIF.")


def further_parts(path: Path) -> list[Path]:
    """A main file may name its parts inside it, and keeps those names when it is renamed."""
    name = path.name.casefold()
    if is_bti(path):
        return [part for own in ("config", "hs_file") if (part := path.with_name(own)).is_file()]
    for endings, finder in _NAMED_INSIDE.items():
        if name.endswith(endings):
            return sorted({part for part in finder(path) if part.is_file()} - {path})
    for ending, others in _BESIDE.items():
        if name.endswith(ending):
            stem = escape(path.name[: -len(ending)])
            return sorted({part for other in others for part in path.parent.glob(stem + other)})
    return []


def _brainvision(path: Path) -> list[Path]:
    markers = [path.parent / name for name in header_values(path, "MarkerFile")]
    return [
        *(path.parent / name for name in header_values(path, "DataFile")),
        *(file if file.is_file() else path.with_suffix(".vmrk") for file in markers),
    ]


def _persyst(path: Path) -> list[Path]:
    return [path.with_name(Path(name).name) for name in header_values(path, "File")]


def _eeglab(path: Path) -> list[Path]:
    # Gigabytes would be loaded, whenever a study opens, to learn that they are the signals.
    if path.stat().st_size > _LARGE_SET_BYTES and not any(path.parent.glob("*.fdt")):
        return []
    if not (name := _eeglab_data_name(path, stamp([path]))):
        return []
    return [path.parent / name if (path.parent / name).exists() else path.with_suffix(".fdt")]


@lru_cache(maxsize=1024)
def _eeglab_data_name(path: Path, _stamp: str) -> str:
    with refusing(f"{path} is not an EEGLAB file", "Save it again from EEGLAB."):
        return data if isinstance(data := eeglab_fields(path, "data").get("data"), str) else ""


def _fif(path: Path) -> list[Path]:
    """A file of over 2 GB continues in NAME-1.fif, or in NAME_split-02."""
    parts = [path]
    # Looking inside takes long for a packed file, and most folders hold no split.
    if any(_LATER_SPLIT.search(file.name) for file in path.parent.iterdir()):
        while parts[-1].is_file():
            following = _next_split(parts[-1], stamp(parts[-1:]))
            if following is None or following in parts:
                break
            parts.append(following)
    return parts


@lru_cache(maxsize=1024)
def _next_split(path: Path, _stamp: str) -> Path | None:
    # MNE tells the parts of a continuous recording, but has no public way for epochs.
    from mne._fiff.open import _get_next_fname, fiff_open

    with refusing_to_open(path):
        file, tree, _ = fiff_open(path, verbose="warning")
        with file:
            return _get_next_fname(file, path, tree)


_NAMED_INSIDE: dict[tuple[str, ...], Callable[[Path], list[Path]]] = {
    (".vhdr", ".ahdr"): _brainvision,
    (".lay",): _persyst,
    (".set",): _eeglab,
    (".fif", ".fif.gz"): _fif,
}
