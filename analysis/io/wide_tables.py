"""Tables whose many columns of signal are held as numbers, and only the others as text."""

import csv
import io
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import check_memory
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io import table_layout, workbooks
from syntrace.analysis.io.files import Stamp, stamp_of
from syntrace.analysis.io.formulas import unguard
from syntrace.analysis.io.numerals import decimal_marks, is_missing, mostly_numbers, number_text
from syntrace.analysis.io.r_files import R_SUFFIXES, Frame, read_frames
from syntrace.analysis.io.tables import (
    Table,
    check_size,
    column_key,
    distinct_columns,
    lines_of_cells,
    read_table,
    table_from_lines,
    tidy_cells,
)
from syntrace.analysis.io.text_files import read_bytes

MAX_WIDE_BYTES = 1_000_000_000
MANY_SIGNALS = 5
_HEAD_BYTES = 300_000
_MISSING = ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "#N/A"]

IsSignal = Callable[[str], bool]  # of a column's name


@dataclass(frozen=True, eq=False)
class WideTable:
    table: Table  # without the signals, if they are many
    signals: tuple[str, ...]  # the columns of numbers that are named like a signal
    _numbers: dict[str, np.ndarray] = field(repr=False)
    parts: tuple[str, ...] = ()  # the file's sheets or data frames

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.table.columns, *self.signals]))

    def spelling(self, column: str) -> str:
        """The file's own. Refuses a column that it lacks."""
        if column in self._numbers:
            return column
        for name in self.columns:
            if column_key(name) == column_key(column):
                return name
        raise InputError(
            f'{self.table.name} has no column "{column}". Its columns are: '
            f"{listed(self.columns, 30)}. Choose one of these, or correct the header."
        )

    def numbers(self, column: str) -> np.ndarray:
        """(rows,), NaN where a cell is blank."""
        if (name := self.spelling(column)) not in self._numbers:
            self._numbers[name] = np.array(self.table.numbers(name))
        return self._numbers[name]


def read_wide_table(path: Path, part: str, is_signal: IsSignal) -> WideTable:
    """`part` is a sheet or a data frame; blank for the first sheet or the largest frame."""
    if path.suffix.casefold() in R_SUFFIXES:
        frames = _frames(stamp_of(path))
        if part and part not in frames:
            raise InputError(
                f'{path.name} has no data frame "{part}". '
                + (f"Choose one of: {listed(frames, 20)}." if any(frames) else "Name none.")
            )
        return _from_frame(path, part or next(iter(frames)), frames, is_signal)
    if stamp_of(path).size > _HEAD_BYTES and (wide := _from_regular_text(path, is_signal)):
        return wide
    table = read_table(path, part or None, header=True)
    signals = _signals(table, is_signal)
    parts = tuple(workbooks.sheet_names(path)) if table.sheet else ()
    if len(signals) < MANY_SIGNALS:
        return WideTable(table, signals, {}, parts)
    numbers = {name: np.array(table.numbers(name)) for name in signals}
    return WideTable(table.without(signals), signals, numbers, parts)


def _signals(table: Table, is_signal: IsSignal) -> tuple[str, ...]:
    named = ((name, table.texts(name)) for name in table.columns if is_signal(name))
    return tuple(
        name for name, cells in named if mostly_numbers(cells) or all(map(is_missing, cells))
    )


@lru_cache(maxsize=1)  # so that choosing another of a file's frames is quick
def _frames(stamp: Stamp) -> dict[str, Frame]:
    return read_frames(stamp.path)


def _from_frame(
    path: Path, part: str, frames: Mapping[str, Frame], is_signal: IsSignal
) -> WideTable:
    name = f'{path.name}, data frame "{part}"' if len(frames) > 1 else path.name
    titles = [" ".join(title.split()) or "unnamed" for title, _ in frames[part]]
    columns = dict(zip(distinct_columns(titles), (own for _, own in frames[part]), strict=True))
    # R makes a column of nothing but NA a logical one.
    signals = tuple(
        title
        for title, own in columns.items()
        if is_signal(title) and (isinstance(own, np.ndarray) or not any(own))
    )
    numbers = {
        title: own if isinstance(own, np.ndarray) else np.full(len(own), np.nan)
        for title, own in columns.items()
        if title in signals or isinstance(own, np.ndarray)
    }
    count = len(frames[part][0][1])
    if len(signals) >= MANY_SIGNALS:
        columns = {title: own for title, own in columns.items() if title not in signals}
    check_size(name, count, len(columns))
    texts = {title: _as_texts(name, own) for title, own in columns.items()}
    table = _table_of(name, texts, range(1, count + 1), "")
    return WideTable(table, signals, numbers, tuple(filter(None, frames)))


def _as_texts(name: str, cells: np.ndarray | Sequence[str]) -> list[str]:
    """Equal cells share one string, which keeps a long table small."""
    if isinstance(cells, np.ndarray):
        values, places = np.unique(cells, return_inverse=True)
        texts = list(map(number_text, values.tolist()))
        return [texts[place] for place in places.tolist()]
    distinct = list(dict.fromkeys(cells))
    tidy = dict(zip(distinct, tidy_cells(name, 1, distinct), strict=True))
    return [tidy[cell] for cell in cells]


def _table_of(
    name: str,
    texts: Mapping[str, Sequence[str]],
    lines: Sequence[int],
    separator: str,
    whole: Table | None = None,
) -> Table:
    rows = list(zip(*texts.values(), strict=True)) if texts else [()] * len(lines)
    return Table(name, list(texts), rows, lines, separator, whole=whole)


def _from_regular_text(path: Path, is_signal: IsSignal) -> WideTable | None:
    """By pandas, which is many times faster and smaller than cells of text.

    None unless the file is wide and plainly regular; `read_table` then reads it, or says why not.
    """
    content = read_bytes(path, MAX_WIDE_BYTES)
    with suppress(InputError, ValueError):  # such as another encoding, or a word among the numbers
        end = content.index(b"\n", _HEAD_BYTES) + 1
        text = content[:end].decode("utf-8-sig")
        separator = table_layout.find_separator(text)
        lines = lines_of_cells(text, separator, path.name)
        head = table_from_lines(path.name, lines, separator, header=True)
        signals = _signals(head, is_signal)
        marks = decimal_marks(chain.from_iterable(map(head.texts, signals)))
        if len(signals) >= MANY_SIGNALS and len(marks) == 1 and separator in "\t,;":
            first = re.split(r"\r?\n", text)[head.lines[0] - 1]
            quoting = csv.QUOTE_MINIMAL if separator != "\t" or '"' in first else csv.QUOTE_NONE
            return _parsed(content, head, signals, marks.pop(), quoting)
    return None


def _parsed(
    content: bytes, head: Table, signals: tuple[str, ...], decimal: str, quoting: int
) -> WideTable | None:
    import pandas as pd

    skipped = head.lines[0] - 1
    count = content.count(b"\n") + (not content.endswith(b"\n")) - skipped
    check_size(head.name, count, len(head.columns) - len(signals))
    remedy = "Save a file for each participant."
    check_memory(24 * count * len(signals), f"Reading {head.name}", remedy)
    is_number = [name in signals for name in head.columns]
    frame = pd.read_csv(  # type: ignore[call-overload]
        io.BytesIO(content),
        sep=head.separator,
        header=None,
        skiprows=skipped,
        skip_blank_lines=False,
        skipinitialspace=head.separator != "\t",
        decimal=decimal,
        quoting=quoting,
        keep_default_na=False,
        na_values={n: _MISSING for n, number in enumerate(is_number) if number},
        dtype={n: float if number else object for n, number in enumerate(is_number)},
    )
    if frame.shape != (count, len(head.columns)):
        return None
    frame.columns = head.columns
    others = frame.drop(columns=list(signals)).fillna("")
    filled = (others.ne("").any(axis=1) | frame[list(signals)].notna().any(axis=1)).to_numpy()
    numbers = {name: frame[name].to_numpy()[filled] for name in signals}
    texts = {
        name: _as_texts(head.name, [unguard(cell) for cell in others[name].to_numpy()[filled]])
        for name in others
    }
    lines = (np.flatnonzero(filled) + skipped + 1).tolist()
    table = _table_of(head.name, texts, lines, head.separator, head)
    alike = table.rows[: len(head.rows)] == head.without(signals).rows
    return WideTable(table, signals, numbers) if alike else None
