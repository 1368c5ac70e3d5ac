"""A file as MNE opened it, with what MNE leaves out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from syntrace.analysis.recordings.store import cell_text

PAUSE = "boundary"


class Mark(NamedTuple):
    """An event, a bad stretch or a pause. Times are in seconds of the clock, from sample 0."""

    onset: float
    duration: float
    text: str
    fields: Mapping[str, str] = {}


class Piece(NamedTuple):
    """Recorded without a stop. The file lacks the time between two pieces."""

    sample: int
    seconds: float


@dataclass
class Opened:
    data: Any  # MNE's Raw or Epochs
    marks: list[Mark] = field(default_factory=list)
    pieces: Sequence[Piece] = (Piece(0, 0.0),)
    rejected: Sequence[int] = ()  # epochs that the file holds, but marks as bad
    averaged: bool = False  # each epoch is a condition's average
    simulated: bool = False
    loads_whole: bool = False  # MNE reads a part of it wrongly
    # What its trigger channels hold. Lines may each rest high or low; "none" only repeat the marks.
    triggers: Literal["codes", "lines", "none"] = "codes"
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def continuous(self) -> bool:
        return hasattr(self.data, "first_samp")

    def pause_at(self, samples: Iterable[int]) -> None:
        """Each is the first sample after a pause."""
        self.marks += [Mark(sample / self.data.info["sfreq"], 0, PAUSE) for sample in samples]

    def rename(self, own: str, usual: str) -> None:
        """This format's own name for a pause or a bad stretch."""
        self.marks = [m._replace(text=usual) if m.text == own else m for m in self.marks]


def annotated(raw: Any) -> Opened:
    """With MNE's annotations as its marks."""
    notes = raw.annotations
    parts = zip(notes.onset, notes.duration, notes.description, notes.extras, strict=True)
    marks = []
    for onset, duration, text, extras in parts:
        fields = {name: cell_text(value) for name, value in extras.items() if value is not None}
        marks.append(Mark(onset - raw.first_time, duration, str(text).strip(), fields))
    return Opened(raw, marks)


def channel_types(info: Any) -> dict[str, str]:
    """MNE's type of each channel, by name and in the file's order."""
    return dict(zip(info.ch_names, info.get_channel_types(), strict=True))
