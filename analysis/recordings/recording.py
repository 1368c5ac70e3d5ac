"""One participant's trials, whichever way they are stored, and the choices about reading them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, Field, NonNegativeInt, model_validator

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import digest, stamp_of, stamped_digest
from syntrace.analysis.io.stored_path import StoredPath
from syntrace.analysis.recordings.choices import (
    SNR,
    ArrayLayout,
    Band,
    Channels,
    Cut,
    Grid,
    Keep,
    Method,
    Rejection,
    SpaceChoice,
    Start,
    StorySettings,
    TableLayout,
)
from syntrace.analysis.spaces.sensors import Sensor

SIMULATION_ENDING = ".simulation.json"
STORY_SIMULATION_ENDING = f"-story{SIMULATION_ENDING}"
# The files that belong to one participant's recording, by field.
COMPANIONS = {"inverse": "inverse operator", "morph": "morph", "events": "events", "log": "log"}
PATH_FIELDS = ("path", *COMPANIONS, "subjects_dir")
WORD_FIELDS = ("trials_are", "position_column", "first_position", "word_column", "word_region")


Stretch = tuple[int, int]  # the first sample, and the one after the last


class Recording(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """Where a participant's trials are, and the user's decisions about reading them."""

    participant: str
    epoch: str = ""  # such as "MV"; a participant has one recording for each
    path: StoredPath  # a folder with a file per trial, or one file
    runs: tuple["Recording", ...] = ()  # further files, whose trials follow these

    array: ArrayLayout | None = None
    table: TableLayout | None = None
    table_participant: str = ""  # in the table's column of participants, if it has one
    fieldtrip: str = ""  # the variable of a MATLAB file that holds FieldTrip sensor data
    sample_bits: Literal[0, 16, 32] = 0  # of a Neuroscan file; by default the file tells

    bad_channels: tuple[str, ...] = ()  # beside those that the file or its sidecar marks
    band: Band = Band()
    reference: tuple[str, ...] = ()  # on the sensors: EEG is referred to these channels' mean
    rejection: Rejection = Rejection()

    space: SpaceChoice = "sources"  # where sensor data are analysed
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
    trigger_channel: str = ""  # by default MNE's choice
    trigger_mask: int | None = Field(default=None, gt=0, lt=2**32)  # the bits that count
    keep_events: tuple[Keep, ...] = ()
    log: StoredPath | None = None  # its rows pair with the events by order, and give the ids
    keep_log: tuple[Keep, ...] = ()
    id_column: str = "id"
    more_id_columns: tuple[str, ...] = ()  # joined to it by "_", as an item's are
    id_trim: tuple[NonNegativeInt, NonNegativeInt] = (0, 0)  # parts dropped from each end of an id
    loose_ids: bool = False
    set_column: str = ""  # trials with one value here are not independent; else the items' sets

    trials_are: Literal["", "items", "words"] = ""  # by default, words are noticed
    position_column: str = ""  # of each word in its sentence; without one, words are counted
    first_position: Literal[0, 1] | None = None  # by default the sentences tell
    word_column: str | None = None  # to check the positions against; by default it is found
    word_region: str = ""  # keep only these words; or, if a trial is an item, its time 0 is here

    cut: Cut | None = None

    # Of a story, which is read whole and not cut.
    story: StorySettings | None = Field(default=None, exclude_if=lambda given: not given)
    starts: tuple[Start, ...] = Field(default=(), exclude_if=lambda given: not given)
    story_part: str = Field(default="", exclude_if=lambda given: not given)  # this file's only one

    @model_validator(mode="after")
    def _is_story_or_trials(self) -> Self:
        if (self.starts and not self.story) or (self.story and self.cut):
            raise ValueError("a story has `story` and `starts`, and no `cut`")
        return self

    @property
    def title(self) -> str:
        return f"{self.participant} ({self.epoch})" if self.epoch else self.participant

    @property
    def all_runs(self) -> tuple["Recording", ...]:
        return self, *self.runs

    @property
    def id_columns(self) -> tuple[str, ...]:
        return self.id_column, *self.more_id_columns

    @property
    def holds_sensors(self) -> bool:
        return self.space != "sources" or self.inverse is not None

    def changed(self, **changes: object) -> "Recording":
        return Recording.model_validate({**dict(self), **changes})

    def choices(self, *but: str) -> list[dict[str, Any]]:
        """Of each run, as JSON. Defaults are left out, so a new choice leaves results current."""
        return [
            run.model_dump(
                mode="json", exclude={"runs", "interpolate", *but}, exclude_defaults=True
            )
            # Stated for all sensor data, so that no result of 0.1.0's reading passes for current.
            | ({"interpolate": run.interpolate} if run.holds_sensors else {})
            for run in self.all_runs
        ]


class Course(NamedTuple):
    """What happened during one file of a story, in its own samples."""

    length: int
    rate: float
    events: tuple[int, ...]  # of those that are kept; -1 where one has no sample
    bad: tuple[Stretch, ...]  # one of no length is a step in the signal
    pauses: tuple[int, ...]  # after which the time since an earlier event is unknown


class Contents(BaseModel, frozen=True):
    """What a recording holds, short of the signals."""

    trial_ids: tuple[str, ...] = ()  # "" where a trial has none
    id_fault: str = ""  # why none has one, which matters only if there are items to join
    columns: dict[str, tuple[str, ...]] = {}  # what the file, its events and its log say of each
    averaged: bool = False  # each trial is a condition's average, and so of no item
    unit: str = ""  # of the values as they are stored; blank for MNE's volts and teslas
    left: tuple[int, ...]
    right: tuple[int, ...] = ()
    start_ms: float
    step_ms: float
    samples: int  # 0 in a continuous recording
    # Of sensor data, per trial: the usable samples, from its event or an epoch's first sample.
    clear: tuple[tuple[int, int], ...] = ()
    courses: tuple[Course, ...] = ()  # of a story, for each run
    sensors: tuple[Sensor, ...] = ()  # if there are any, `left` indexes them
    channels: Channels = ""
    bare: bool = False  # an array's rows, which `left` merely counts
    subject: str | None = None
    grid: tuple[float, ...] = ()  # the mark of its volume's grid, where a file tells it
    simulated: bool = False
    needs_average_reference: bool = False
    notes: tuple[str, ...] = ()  # on what was done
    warnings: tuple[str, ...] = ()  # of what may be wrong

    @property
    def end_ms(self) -> float:
        return self.start_ms + self.step_ms * (self.samples - 1)


def stamp(files: Sequence[Path]) -> str:
    """Changes whenever a file may have; far quicker to take than `contents_digest`."""
    stats = [(str(file), file.stat()) for file in files]
    # A renamed or restored file keeps its size and time, but not its inode and change time.
    return digest([(n, s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for n, s in stats])


def contents_digest(files: Sequence[Path], contents: Contents, progress: Progress) -> str:
    """Independent of where the files lie, so that a moved recording keeps its results."""
    # By its stamp, since many participants may share one large table.
    digests = [stamped_digest(stamp_of(file)) for file, _ in progress.each(files)]
    return digest([contents.trial_ids, digests])
