"""Which columns of a trial table hold the signal: those headed by times, or by channels' names."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed

# R turns the header -0.1 into X.0.1, and 5e-04 into X5e.04.
_R_NAME = re.compile(r"X(\.?)(\d+(?:\.\d+)?)(?:e\.(\d\d))?")
_TIME = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d\d?)?) ?(?:m?s)?", re.ASCII | re.I)
_NUMBERED = re.compile(r"(?:[a-h]|ch|chan|channel|eeg|meg)[ _-]?\d{1,4}", re.IGNORECASE)
_MOST_OFF = 0.27  # of a step: whole milliseconds at 512 Hz. A missing column is further off


class Times(NamedTuple):
    columns: tuple[str, ...]  # from the earliest
    start_ms: float
    step_ms: float
    in_seconds: bool


def header_time(name: str) -> Decimal | None:
    if found := _R_NAME.fullmatch(name):
        return Decimal(f"{'-' if found[1] else ''}{found[2]}e-{found[3] or 0}")
    found = _TIME.fullmatch(name.replace(",", ".").replace("−", "-"))
    return Decimal(found[1]) if found else None


def is_numbered_channel(name: str) -> bool:
    """Such as E12 or Ch 3, which only a montage can place."""
    return bool(_NUMBERED.fullmatch(name))


def time_columns(names: Sequence[str], everything: Sequence[str]) -> list[str]:
    """Those of `names` that are headed by a time, if there are several."""
    # Each time R writes and reads a table with its row names, it adds X, X.1, X.2 at the left.
    row_names = everything[: everything.index("X")] if "X" in everything[:5] else ()
    found = [name for name in names if header_time(name) is not None and name not in row_names]
    return found if len(found) > 1 else []


def times_of(columns: Sequence[str], table_name: str) -> Times:
    """Headers are rounded, so the grid is the simplest one that they all fit."""
    pairs = sorted((header_time(name) or Decimal(0), name) for name in columns)
    names, times = tuple(name for _, name in pairs), np.array([float(t) for t, _ in pairs])
    samples = np.arange(len(times))
    step, start = np.polyfit(samples, times, 1)
    off = np.abs(start + step * samples - times).max()
    last_digit = 10.0 ** min(int(time.as_tuple().exponent) for time, _ in pairs)
    rounding = min(_MOST_OFF * step, max(last_digit, 1e-3 * np.abs(times).max()))
    if off > rounding or not np.diff(times).all():
        at = int(np.abs(np.diff(times) - np.median(np.diff(times))).argmax())
        raise InputError(
            f"The times that head the columns of {table_name} are not evenly spaced, as at "
            f"{listed(names[at : at + 2])}. Restore any column that is missing, or choose one "
            "column as the value."
        )
    in_seconds = step < 0.04 or (step < 0.9 and np.ptp(times) <= 20)
    to_ms = 1000 if in_seconds else 1
    times, start, step, off = times * to_ms, start * to_ms, step * to_ms, off * to_ms
    whole_rate = 1000 / max(round(1000 / step), 1)
    for first in (round(start / whole_rate) * whole_rate, times[0]):
        if np.abs(first + whole_rate * samples - times).max() <= 2.5 * off + 1e-9:
            start, step = first, whole_rate
            break
    return Times(names, round(float(start), 9) + 0.0, round(float(step), 9), bool(in_seconds))
