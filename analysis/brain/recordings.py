"""One participant's trials in source space, whichever way they are stored."""

from collections.abc import Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Protocol

import numpy as np
from pydantic import BaseModel

from syntrace.analysis.errors import InputError
from syntrace.analysis.files import digest, file_digest
from syntrace.analysis.progress import Progress
from syntrace.analysis.stored_path import StoredPath

EPOCHS_ENDINGS = ("-epo.fif", "_epo.fif", "-epo.fif.gz", "_epo.fif.gz")
SIMULATION_ENDING = ".simulation.json"


class Recording(BaseModel, frozen=True, extra="forbid"):
    """Where a participant's trials are, and the user's decisions about reading them."""

    participant: str
    epoch: str = ""  # such as "MV"; a participant has one recording for each
    path: StoredPath  # a folder of .stc files, an epochs file, or a simulation
    inverse: StoredPath | None = None
    id_column: str = "id"
    average_reference: bool = False
    loose_ids: bool = False

    @property
    def is_epochs(self) -> bool:
        return self.path.name.endswith((".fif", ".fif.gz"))


class Contents(BaseModel, frozen=True):
    """What a recording holds, short of the signals."""

    trial_ids: tuple[str, ...]  # "" where a trial has none
    left: tuple[int, ...]
    right: tuple[int, ...]
    start_ms: float
    step_ms: float
    samples: int
    subject: str | None = None
    simulated: bool = False
    needs_average_reference: bool = False


class Reader(Protocol):
    def files(self) -> list[Path]: ...

    def contents(self) -> Contents: ...

    def trials(self, wanted: Sequence[int]) -> Iterator[np.ndarray]:
        """(sources, samples) for each wanted trial, in that order."""


def reader_for(recording: Recording) -> Reader:
    from syntrace.analysis.brain.epochs import EpochsReader
    from syntrace.analysis.brain.simulation import SimulationReader
    from syntrace.analysis.brain.stc_folder import StcFolderReader

    path = recording.path
    if not path.exists():
        raise InputError(f"{path} was not found. Check the path, or connect its drive.")
    if path.is_dir():
        return StcFolderReader(path)
    if path.name.endswith(SIMULATION_ENDING):
        return SimulationReader(path)
    if recording.is_epochs:
        return EpochsReader(recording)
    raise InputError(
        f"{path} is not a participant. Give a folder of <id>-lh.stc and <id>-rh.stc files, "
        "or a NAME-epo.fif file with its inverse operator."
    )


def participant_name(path: Path) -> str:
    name = path.resolve().name if path.name in ("", "..") else path.name
    endings = (*EPOCHS_ENDINGS, SIMULATION_ENDING, ".fif")
    return name.removesuffix(next((end for end in endings if name.endswith(end)), ""))


def find_participants(folder: Path, depth: int = 3) -> list[Path]:
    """The folder itself if it holds trials; otherwise the participants below it."""
    try:
        inside = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise InputError(f"{folder} could not be read ({error.strerror}).") from error
    if any(path.name.endswith("-lh.stc") for path in inside):
        return [folder]
    found = [path for path in inside if path.name.endswith((*EPOCHS_ENDINGS, SIMULATION_ENDING))]
    for path in inside:
        if depth and path.is_dir():
            found += find_participants(path, depth - 1)
    return found


def distinct_names(paths: Sequence[Path]) -> list[str]:
    """Participants' names; where they clash, as in s1/stc and s2/stc, the folders that differ."""
    names = [participant_name(path) for path in paths]
    for level in range(3):
        if len(set(names)) == len(names):
            break
        above = [path.parts[max(0, len(path.parts) - 2 - level)] for path in paths]
        names = above if len(set(names)) == 1 else [*map(" ".join, zip(above, names, strict=True))]
    return names


def new_recordings(paths: Sequence[Path], present: Sequence[Recording]) -> list[Recording]:
    """A recording for each path that is not present yet, under a name that is not taken."""
    fresh = [path for path in paths if path not in {each.path for each in present}]
    if not fresh:
        raise InputError(f"{paths[0]} is in the study already.")
    taken, recordings = {each.participant for each in present}, []
    for path, name in zip(fresh, distinct_names(fresh), strict=True):
        choices = chain([name, f"{path.parent.name} {name}"], (f"{name} {n}" for n in count(2)))
        taken.add(free := next(choice for choice in choices if choice not in taken))
        inverse = _inverse_beside(path) if path.name.endswith(EPOCHS_ENDINGS) else None
        recordings.append(Recording(participant=free, path=path, inverse=inverse))
    return recordings


def _inverse_beside(epochs: Path) -> Path | None:
    """The one inverse operator in the same folder that carries this participant's name."""
    name = participant_name(epochs)
    found = [
        path
        for path in epochs.parent.glob("*inv.fif*")
        if path.name.startswith((f"{name}-", f"{name}_"))
    ]
    return found[0] if len(found) == 1 else None


def stamp(files: Sequence[Path]) -> str:
    """Changes whenever a file may have; far quicker to take than `contents_digest`."""
    stats = [(str(file), file.stat()) for file in files]
    return digest([(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats])


def contents_digest(files: Sequence[Path], contents: Contents, progress: Progress) -> str:
    """Independent of where the files lie, so that a moved recording keeps its results."""
    return digest([contents.trial_ids, [file_digest(file) for file, _ in progress.each(files)]])
