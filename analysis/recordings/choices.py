"""The parts of a recording's choices that have a shape of their own."""

import math
from typing import Any, Literal, Self

from pydantic import BaseModel, model_validator

from syntrace.analysis.core.settings import Settings, setting

Dimension = Literal["trials", "sources", "times"]
Method = Literal["MNE", "dSPM", "sLORETA", "eLORETA"]
SpaceChoice = Literal["sources", "sensors", "template"]
Channels = Literal["", "eeg", "grad", "mag"]
Grid = Literal["ico3", "ico4", "ico5"]

GRID_SOURCES: dict[Grid, int] = {"ico3": 642, "ico4": 2562, "ico5": 10242}  # per hemisphere
CHANNEL_WORDS: dict[Channels, str] = {"eeg": "EEG", "grad": "gradiometer", "mag": "magnetometer"}
# Each kind's unit of amplitude, and its size in MNE's.
AMPLITUDE_UNITS: dict[Channels, tuple[str, float]] = {
    "eeg": ("µV", 1e-6),
    "grad": ("fT/cm", 1e-13),
    "mag": ("fT", 1e-15),
}
SNR = 3.0
EVERY_WORD = "every word"  # in place of a role to cut at
FILE_START = "start of file"  # in place of an event that starts a story
STORY_EPOCH = "story"


class Keep(BaseModel, frozen=True, extra="forbid"):
    """Only the rows of a table that have one of these values in the column."""

    column: str
    values: tuple[str, ...]
    all_but: bool = False  # or else the other rows, whatever values another file has

    def keeps(self, value: str) -> bool:
        return (value in self.values) != self.all_but


class ArrayLayout(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """What a bare array cannot say of itself. None of it is ever guessed."""

    variable: str = ""  # fields of structures are joined by dots: "source.trial"
    axes: tuple[Dimension, ...] = ()
    time_variable: str = ""  # in seconds; without one, the next two give the times
    start_ms: float | None = None
    rate_hz: float | None = None
    on: Literal["", "fsaverage", "mesh file"] = ""


class TableLayout(BaseModel, frozen=True, extra="forbid"):
    """How a table with a row for each trial is read."""

    part: str = ""  # a workbook's sheet, or one of an R file's data frames
    participant_column: str = ""  # without one, the file is one participant's
    value_columns: tuple[str, ...] = ()  # by default those headed by times or by channels' names
    unit: str = ""  # only for labels


class Band(Settings, frozen=True):
    highpass_hz: float | None = setting(
        None,
        "High-pass",
        "Removes slower drift. 0.1 Hz is usual; edges above 0.3 Hz distort slow responses.",
        unit="Hz",
        blank="none",
        ge=0.01,
        le=10_000,
    )
    lowpass_hz: float | None = setting(
        None,
        "Low-pass",
        "Removes faster noise. 30 or 40 Hz is usual.",
        unit="Hz",
        blank="none",
        ge=0.1,
        le=100_000,
    )

    def warnings(self) -> list[str]:
        if (self.highpass_hz or 0) > 0.3:
            return ["A high-pass above 0.3 Hz distorts slow responses, and shifts effects in time."]
        return []


def _limit(kind: Channels, usual: str) -> Any:
    return setting(
        None,
        f"Reject {CHANNEL_WORDS[kind]} over",
        "A trial is left out if a good channel swings by more than this, from peak to peak, in the "
        f"epoch and its baseline. Usual: {usual}.",
        unit=AMPLITUDE_UNITS[kind][0],
        blank="no limit",
        gt=0,
    )


class Rejection(Settings, frozen=True):
    eeg: float | None = _limit("eeg", "100 to 200")
    grad: float | None = _limit("grad", "4,000")
    mag: float | None = _limit("mag", "4,000")

    @property
    def limits(self) -> dict[Channels, float]:
        return {kind: limit for kind in AMPLITUDE_UNITS if (limit := getattr(self, kind))}


class Cut(Settings, frozen=True):
    role: str = setting("", "Role", "Time 0 is this word's onset; with none, the event itself.")
    start_ms: float = setting(
        -30.0,
        "From",
        "Only full windows give a fit, so start one time radius before the period of interest. "
        "Published: 0 ms, less 30.",
        unit="ms",
        ge=-60_000,
        le=60_000,
    )
    end_ms: float = setting(
        630.0,
        "To",
        "End one time radius after the period of interest. Published: 600 ms, plus 30.",
        unit="ms",
        ge=-60_000,
        le=60_000,
    )
    delay_ms: float = setting(
        0.0,
        "Sound delay",
        "How long after its event the sound reached the ear. Measure your own; the published "
        "study's was 26 ms.",
        unit="ms",
        ge=-10_000,
        le=10_000,
        published=26.0,
    )
    baseline_ms: float = setting(
        200.0,
        "Baseline",
        "The mean of this stretch before the sentence's sound is subtracted; 0 for none. "
        "Published: 200 ms.",
        unit="ms",
        ge=0,
        le=10_000,
    )
    baseline_before: Literal["sentence", "word"] = setting(
        "sentence",
        "Baseline before the",
        "ERPs mostly take it just before the word that is cut at. Where each event is a word, "
        "it always lies there.",
    )
    rate_hz: float = setting(
        200.0,
        "Resample to",
        "Faster recordings are filtered and resampled; 0 keeps the rate. Published: 200 Hz.",
        unit="Hz",
        ge=0,
        le=100_000,
    )


class Start(BaseModel, frozen=True, extra="forbid"):
    """The event at which a part of a story starts. Parts that share one come in their order."""

    part: str  # an item's id
    event: str  # as the recording's `id_column` has it, or FILE_START


class StorySettings(Settings, frozen=True):
    delay_ms: float = setting(
        0.0,
        "Sound delay",
        "How long after its event a part's sound reached the ear. If a recording starts with the "
        "story, how long after its first sample.",
        unit="ms",
        ge=-3_600_000,
        le=3_600_000,
    )
    rate_hz: float = setting(
        100.0,
        "Resample to",
        "Faster recordings are filtered and resampled; 0 keeps the rate.",
        unit="Hz",
        ge=0,
        le=10_000,
    )
    second_start: Literal["restart", "repeat"] = setting(
        "restart",
        "A part's second start is a",
        "After a restart, only the last hearing counts. Of repeats, every whole one does.",
    )
    start_ms: float = setting(
        -100.0,
        "Word epochs from",
        "For ERPs, regression and encoding models. Response functions have their own lags.",
        unit="ms",
        rare=True,
        ge=-1000,
        le=1400,
    )
    end_ms: float = setting(
        800.0, "Word epochs to", "After each word's onset.", unit="ms", rare=True, ge=0, le=1400
    )

    @model_validator(mode="after")
    def _can_be_read(self) -> Self:
        if self.end_ms < self.start_ms:
            raise ValueError("the word epochs would end before they start")
        if 0 < self.rate_hz < 10:
            raise ValueError("the rate is in Hz, and must be 10 or more, or else 0")
        return self

    def rate_for(self, stored_hz: float) -> float:
        """Never above the file's, since more samples would hold nothing more."""
        slower = 0 < self.rate_hz < stored_hz and not math.isclose(self.rate_hz, stored_hz)
        return self.rate_hz if slower else stored_hz


STORY_BAND = Band(highpass_hz=0.1, lowpass_hz=30)
STORY_LIMITS: dict[Channels, float] = {"eeg": 200.0, "grad": 4000.0, "mag": 6000.0}


def time_column(role: str, point: str = "onset") -> str:
    """The item table's column of a word's time, in ms from the onset of the sentence's sound."""
    return f"{role} {point}"
