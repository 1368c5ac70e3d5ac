"""A table with a row for each trial: one value, or columns of channels or of times."""

import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.files import Stamp, stamp_of
from syntrace.analysis.io.missing_codes import CODES, doubtful_codes
from syntrace.analysis.io.r_files import R_SUFFIXES
from syntrace.analysis.io.tables import Table
from syntrace.analysis.io.wide_tables import WideTable, read_wide_table
from syntrace.analysis.recordings.choices import TableLayout
from syntrace.analysis.recordings.formats.axes import NAMES_THAT_ARE_PLACES
from syntrace.analysis.recordings.formats.signal_columns import (
    Times,
    header_time,
    is_numbered_channel,
    time_columns,
    times_of,
)
from syntrace.analysis.recordings.pairing import kept_rows
from syntrace.analysis.recordings.recording import Contents, Recording
from syntrace.analysis.recordings.stages.channels import montage_places
from syntrace.analysis.recordings.store import Fetch, Store, fetcher
from syntrace.analysis.spaces.sensors import channel_key

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", *R_SUFFIXES)
OWN_UNIT = "table units"
_LONE_CHANNEL = "value"
_FEWEST_FOR_A_MAP = 5
_FEWEST_NUMBERED = 4
_ALONG = re.compile(r"time(stamp|_?point|_?ms)?|ms|sample|chan(nel)?|electrode|roi", re.IGNORECASE)
_ONE_AT_A_TIME = threading.Lock()  # or two jobs would each parse a shared file


def is_table(path: Path) -> bool:
    return path.suffix.casefold() in TABLE_SUFFIXES


def read_trial_table(path: Path, part: str = "") -> WideTable:
    """Remembered, so that a file which many participants share is parsed once."""
    with _ONE_AT_A_TIME:
        return _read(stamp_of(path), part)


@lru_cache(maxsize=2)
def _read(stamp: Stamp, part: str) -> WideTable:
    wide = read_wide_table(stamp.path, part, _is_signal)
    if not wide.table.rows:
        raise InputError(f"{wide.table.name} has no rows. Choose a table with one for each trial.")
    return wide


def _is_signal(name: str) -> bool:
    return header_time(name) is not None or is_numbered_channel(name) or _is_standard(name)


def _is_standard(name: str) -> bool:
    return channel_key(name) in montage_places(NAMES_THAT_ARE_PLACES)


def evident_signal(wide: WideTable) -> tuple[str, ...]:
    """The columns headed by times, or else by channels' names; none if there are neither."""
    if times := time_columns(wide.signals, wide.columns):
        return tuple(times)
    named = [name for name in wide.signals if header_time(name) is None]
    standard = [name for name in named if _is_standard(name)]
    return tuple(named if len(named) - len(standard) >= _FEWEST_NUMBERED else standard)


@dataclass(frozen=True, eq=False)
class Signal:
    """Of a whole file."""

    columns: tuple[str, ...]
    channels: tuple[str, ...]
    times: Times | None
    values: np.ndarray  # (rows, channels, samples)
    warnings: tuple[str, ...]

    def describe(self) -> str:
        if times := self.times:
            return (
                f"The signal was in the {len(self.columns):,} columns {self.columns[0]} to "
                f"{self.columns[-1]}, read as times in {'seconds' if times.in_seconds else 'ms'} "
                f"({1000 / times.step_ms:.6g} Hz)."
            )
        noun = "columns" if self.columns[1:] else "column"
        return f"The signal was in the {noun} {listed(self.columns)}."


@lru_cache(maxsize=2)
def signal_of(wide: WideTable, chosen: tuple[str, ...]) -> Signal:
    name, warnings = wide.table.name, []
    if not (columns := tuple(dict.fromkeys(map(wide.spelling, chosen))) or evident_signal(wide)):
        raise InputError(
            f"{name} has no columns headed by times or by channels' names. Name the column that "
            f"holds each trial's value: {listed(wide.columns, 30)}."
        )
    times = times_of(columns, name) if len(time_columns(columns, ())) == len(columns) else None
    columns = times.columns if times else columns
    if not times and len({*map(channel_key, columns)}) < len(columns):
        raise InputError(f"Two of {listed(columns, 20)} in {name} name one channel. Rename one.")
    if times and times.step_ms == 1 and times.start_ms in (0, 1):
        warnings.append(
            "The columns' times may only count the samples. If so, head them with the true times."
        )
    values = np.stack([wide.numbers(column) for column in columns], axis=1)
    for code in _missing_codes(values):
        marked = values == code
        values[marked] = np.nan
        warnings.append(
            f"{code:g} stands apart from the other values, so it was taken for a missing one in "
            f"{counted(int(marked.sum()), 'cell')} of the file."
        )
    channels, shaped = (
        ((_LONE_CHANNEL,), values[:, None]) if times else (columns, values[..., None])
    )
    return Signal(columns, channels, times, shaped, tuple(warnings))


def _missing_codes(values: np.ndarray) -> list[float]:
    """Judged in the column that has most of them."""
    suspects = np.isin(values, list(CODES)).sum(axis=0)
    return list(doubtful_codes(values[:, suspects.argmax()].tolist())) if suspects.any() else []


@lru_cache(maxsize=2)
def rows_by_participant(wide: WideTable, column: str) -> dict[str, list[int]]:
    """With no column, every row is under ""."""
    if not column:
        return {"": list(range(len(wide.table.rows)))}
    rows: dict[str, list[int]] = {}
    for row, name in enumerate(wide.table.texts(column)):
        if name in ("", "NA"):
            raise InputError(
                f"{wide.table.place(row, column)}: the participant is blank. Fill it in or delete "
                "the row."
            )
        rows.setdefault(name, []).append(row)
    return rows


class TableStore(Store):
    """Its rows are the signal's channels, and its events are one participant's rows."""

    def __init__(self, recording: Recording) -> None:
        super().__init__(recording)
        self._layout = recording.table or TableLayout()

    def files(self) -> list[Path]:
        return [self._path]

    def contents(self) -> Contents:
        signal, times, notes = self.signal, self.signal.times, [self.signal.describe()]
        for keep in self._recording.keep_events:
            fate = "were left out" if keep.all_but else "were the only ones kept"
            values = " or ".join(value or "blank" for value in keep.values[:10])
            more = " or others" if keep.values[10:] else ""
            notes.append(f"Rows where {keep.column} is {values}{more} {fate}.")
        return Contents(
            left=tuple(range(len(signal.channels))),
            start_ms=times.start_ms if times else 0,
            step_ms=times.step_ms if times else 1,
            samples=signal.values.shape[2],
            unit=self._layout.unit or OWN_UNIT,
            notes=tuple(notes),
            warnings=(*signal.warnings, *self._long_form_warnings),
        )

    def table(self) -> Table:
        return self._table

    def fetchers(self, wanted: Sequence[int]) -> Iterator[Fetch]:
        values, rows = self.signal.values, self._rows
        return (fetcher(values[rows[number]].copy()) for number in wanted)

    @cached_property
    def signal(self) -> Signal:
        return signal_of(self._wide, self._layout.value_columns)

    @property
    def montage(self) -> str:
        """The one that places its channels; blank if they are too few for a map, or unknown."""
        montage, names = self._recording.montage or NAMES_THAT_ARE_PLACES, self.signal.channels
        if len(names) < _FEWEST_FOR_A_MAP:
            return ""
        known = montage_places(montage)
        points = np.array([known[key] for name in names if (key := channel_key(name)) in known])
        # A few of BioSemi's A1 to D32 are also names of the 10-20 system, at other places.
        needed = len(names) if self._layout.value_columns else 0.75 * len(names)
        if len(points) < max(needed, _FEWEST_FOR_A_MAP):
            return ""
        length, breadth = np.linalg.svdvals(points[:, :2] - points[:, :2].mean(axis=0))
        return montage if breadth > 0.25 * length else ""  # a midline spans no map

    @property
    def info(self) -> Any:
        import mne

        return mne.create_info(list(self.signal.channels), 1000.0, "eeg")

    @cached_property
    def _wide(self) -> WideTable:
        return read_trial_table(self._path, self._layout.part)

    @cached_property
    def _rows(self) -> list[int]:
        column, name = self._layout.participant_column, self._recording.table_participant
        everyone = rows_by_participant(self._wide, column)
        if (name := name if column else "") not in everyone:
            raise InputError(
                f'{self._wide.table.name} has no row whose {column} is "{name}", only '
                f"{listed(everyone)}. Remove that participant, or add the table again."
            )
        return everyone[name]

    @cached_property
    def _table(self) -> Table:
        return self._wide.table.only(self._rows).without(self.signal.columns)

    @cached_property
    def _long_form_warnings(self) -> list[str]:
        """A table with a row for each sample or channel would pass for one of many trials."""
        table, told = self._table, []
        for name in filter(_ALONG.fullmatch, table.columns):
            texts, kept = table.texts(name), kept_rows(table, self._recording.keep_events)
            if 1 < (count := len({texts[row] for row in kept})) <= len(kept) / 2:
                told.append(
                    f'Each row counts as a trial, but the column "{name}" has {count:,} values. If '
                    "a trial has a row for each, keep only one of them, or give each its own "
                    "column."
                )
        return told
