"""One participant's trials, whichever way they are stored, and the choices about reading them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from pydantic import BaseModel, Field, NonNegativeInt

from syntrace.analysis.brain.sources.choices import (
    SNR,
    ArrayLayout,
    Channels,
    Cut,
    Grid,
    Keep,
    Method,
    Space,
)
from syntrace.analysis.brain.sources.layout import Sensor
from syntrace.analysis.files import digest, file_digest
from syntrace.analysis.progress import Progress
from syntrace.analysis.stored_path import StoredPath

if TYPE_CHECKING:
    from syntrace.analysis.brain.sources.reading import RecordingReader

SIMULATION_ENDING = ".simulation.json"
# The files that belong to one participant's recording, by field.
COMPANIONS = {"inverse": "inverse operator", "morph": "morph", "events": "events", "log": "log"}
PATH_FIELDS = ("path", *COMPANIONS, "subjects_dir")


class Recording(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """Where a participant's trials are, and the user's decisions about reading them."""

    participant: str
    epoch: str = ""  # such as "MV"; a participant has one recording for each
    path: StoredPath  # a folder with a file per trial, or one file
    runs: tuple["Recording", ...] = ()  # further files, whose trials follow these

    array: ArrayLayout | None = None
    fieldtrip: str = ""  # the variable of a MATLAB file that holds FieldTrip sensor data

    space: Space = "sources"  # where sensor data are analysed
    channels: Channels = ""  # by default the first kind that the file has
    montage: str = ""  # one of MNE's, in place of the file's own positions
    interpolate: bool = True  # on the sensors: bad and missing channels, otherwise left out
    average_reference: bool = False
    inverse: StoredPath | None = None
    method: Method = "MNE"
    snr: float = Field(default=SNR, gt=0)

    morph: StoredPath | None = None
    subjects_dir: StoredPath | None = None
    subject: str = ""  # in that folder
    grid: Grid = "ico4"  # of fsaverage, for a template head or a morph from that folder

    events: StoredPath | None = None  # a table of onsets, in place of the file's own events
    keep_events: tuple[Keep, ...] = ()
    log: StoredPath | None = None  # its rows pair with the events by order, and give the ids
    keep_log: tuple[Keep, ...] = ()
    id_column: str = "id"
    id_trim: tuple[NonNegativeInt, NonNegativeInt] = (0, 0)  # parts dropped from each end of an id
    loose_ids: bool = False

    cut: Cut | None = None

    @property
    def title(self) -> str:
        return f"{self.participant} ({self.epoch})" if self.epoch else self.participant

    @property
    def interpolates(self) -> bool:
        """On the way to the cortex it is no choice."""
        if self.space == "sensors":
            return self.interpolate
        return self.space == "template" or self.inverse is not None

    def changed(self, **changes: object) -> "Recording":
        return Recording.model_validate({**dict(self), **changes})

    def choices(self, *but: str) -> list[dict[str, Any]]:
        """Of each run, as JSON. Defaults are left out, so a new choice leaves results current."""
        return [
            run.model_dump(
                mode="json", exclude={"runs", "interpolate", *but}, exclude_defaults=True
            )
            # Stated wherever it applies, since keys that lack it were made without interpolation.
            | ({"interpolate": True} if run.interpolates else {})
            for run in (self, *self.runs)
        ]


class Contents(BaseModel, frozen=True):
    """What a recording holds, short of the signals."""

    trial_ids: tuple[str, ...] = ()  # "" where a trial has none
    left: tuple[int, ...]
    right: tuple[int, ...] = ()
    start_ms: float
    step_ms: float
    samples: int  # 0 in a continuous recording
    # There, per trial: the unbroken stretch around its event, in samples from the event.
    clear: tuple[tuple[int, int], ...] = ()
    sensors: tuple[Sensor, ...] = ()  # if there are any, `left` indexes them
    channels: Channels = ""
    bare: bool = False  # an array's rows, which `left` merely counts
    subject: str | None = None
    simulated: bool = False
    needs_average_reference: bool = False
    notes: tuple[str, ...] = ()

    @property
    def end_ms(self) -> float:
        return self.start_ms + self.step_ms * (self.samples - 1)


class Reader(Protocol):
    def files(self) -> list[Path]: ...

    def contents(self) -> Contents: ...

    def trials(self, wanted: Sequence[int]) -> Iterator[np.ndarray]:
        """(sources, samples) for each wanted trial, in that order."""


def reader_for(recording: Recording, sensors: Sequence[Sensor] = ()) -> "RecordingReader":
    """`sensors` are those to give, if not the file's own. Any that it lacks are interpolated."""
    from syntrace.analysis.brain.sources.reading import RecordingReader

    return RecordingReader(recording, sensors)


def stamp(files: Sequence[Path]) -> str:
    """Changes whenever a file may have; far quicker to take than `contents_digest`."""
    stats = [(str(file), file.stat()) for file in files]
    # A renamed or restored file keeps its size and time, but not its inode and change time.
    return digest([(n, s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for n, s in stats])


def contents_digest(files: Sequence[Path], contents: Contents, progress: Progress) -> str:
    """Independent of where the files lie, so that a moved recording keeps its results."""
    return digest([contents.trial_ids, [file_digest(file) for file, _ in progress.each(files)]])
