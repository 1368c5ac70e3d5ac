"""EDF, BDF and GDF: channels at several rates, and records that are missing."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mne
import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted
from syntrace.analysis.io.text_files import decode
from syntrace.analysis.recordings.formats.opened import PAUSE, Mark, Opened, Piece, annotated

_TIMED_NOTES = re.compile(r"([+-]\d+\.?\d*)(?:\x15(\d+\.?\d*))?\x14([^\0]*)")
_CONTINUITY = slice(192, 197)  # of the header
_GDF_NEW_SEGMENT, _GDF_REJECTED = "32766", "1023"


def open_edf(path: Path) -> Opened:
    gdf = path.suffix.casefold() == ".gdf"
    # Latin-1 takes any byte. The notes are read again below, since MNE ignores gaps.
    raw = mne.io.read_raw(path, **({} if gdf else {"encoding": "latin1"}))
    [layout] = raw._raw_extras  # MNE has no public way to the header
    opened = annotated(raw)
    if gdf:
        opened.rename(_GDF_NEW_SEGMENT, PAUSE)
        opened.rename(_GDF_REJECTED, "BAD")
    if len(layout.get("tal_idx", ())):
        starts, opened.marks = _timed_notes(path, layout)
        opened.pieces = _pieces(path, raw, starts)
    if gaps := len(opened.pieces) - 1:
        opened.notes.append(f"The recording has {counted(gaps, 'gap')}; events allow for that.")
    if (layout["n_samps"][layout["sel"]] != layout["max_samp"]).any():
        opened.loads_whole = True
        rate = raw.info["sfreq"]
        opened.notes.append(f"Its channels differ in rate, and were read at {rate:g} Hz.")
    return opened


def _timed_notes(path: Path, layout: dict[str, Any]) -> tuple[np.ndarray, list[Mark]]:
    """When each record starts, NaN if it does not say; and the notes."""
    starts, found = np.full(int(layout["n_records"]), np.nan), []
    for record, text in _note_channels(path, layout):
        for number, (onset, duration, texts) in enumerate(_TIMED_NOTES.findall(text)):
            if number == 0 and texts.startswith("\x14") and np.isnan(starts[record]):
                starts[record] = float(onset)
            found += [(float(onset), float(duration or 0), t) for t in texts.split("\x14") if t]
    # All at once, since the longer a text is, the surer is its encoding.
    joined = "\n".join(" ".join(text.splitlines()) for _, _, text in found)
    first = np.nan_to_num(starts[0])
    texts = decode(joined.encode("latin1"), f"The notes in {path.name}").split("\n")
    marks = [
        Mark(onset - first, duration, text.partition("@@")[0].strip())  # MNE adds a channel so
        for (onset, duration, _), text in zip(found, texts, strict=False)
    ]
    return starts - first, marks


def _note_channels(path: Path, layout: dict[str, Any]) -> Iterator[tuple[int, str]]:
    edges = layout["dtype_byte"] * np.cumsum([0, *layout["n_samps"]])
    with path.open("rb") as file:
        for record in range(int(layout["n_records"])):
            for channel in layout["tal_idx"]:
                file.seek(layout["data_offset"] + record * edges[-1] + edges[channel])
                yield record, file.read(edges[channel + 1] - edges[channel]).decode("latin1")


def _pieces(path: Path, raw: Any, starts: np.ndarray) -> list[Piece]:
    length = raw.n_times // len(starts)
    lacking = np.diff(starts) * raw.info["sfreq"] - length  # samples, after each record
    if (lacking > -1).all():
        firsts = [0, *(np.flatnonzero(lacking > 0.75) + 1).tolist()]
        return [Piece(record * length, float(np.nan_to_num(starts[record]))) for record in firsts]
    with path.open("rb") as file:
        if file.read(256)[_CONTINUITY].endswith(b"+D"):
            raise InputError(
                f"{path} says that it has gaps, but its records do not say in order when they "
                "start, so its events cannot be placed. Export it again, without gaps."
            )
    return [Piece(0, 0.0)]
