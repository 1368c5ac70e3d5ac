"""The events on a trigger channel, as real ports and amplifiers record them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from syntrace.analysis.recordings.formats.opened import channel_types

_COMBINED = ("STI101", "STI 014")  # the sum of a system's trigger lines
_LOW_BYTE, _WORD = 0xFF, 0xFFFF
_BIOSEMI_NEW_EPOCH = 1 << 16
_SETTLING_S = 0.001
_BLOCK = 2**21  # samples, so that a long recording takes no more memory


@dataclass(frozen=True, eq=False)
class Triggers:
    channel: str
    steps: np.ndarray  # the first sample of each level
    levels: np.ndarray  # less the bits that are masked or never change
    events: np.ndarray  # those of the steps that are events, by index
    restarts: np.ndarray  # the samples at which the recording was resumed
    used: int  # the bits that are ever set, masked or not
    stuck: int  # the bits that never change
    unsettled: int  # how many steps were only on the way to another code


def trigger_channels(info: Any) -> list[str]:
    names = [name for name, kind in channel_types(info).items() if kind == "stim"]
    return [name for name in _COMBINED if name in info.ch_names][:1] or names


def changes_in(
    fetch: Callable[[int, int], np.ndarray], length: int
) -> tuple[np.ndarray, np.ndarray]:
    """A channel's values without their repeats, and their edges in samples: one more of those."""
    values, edges = [], []
    for first in range(0, length, _BLOCK):
        signal = fetch(first, min(first + _BLOCK, length)).ravel()
        new = np.flatnonzero(np.append(True, signal[1:] != signal[:-1]))
        values.append(signal[new])
        edges.append(first + new)
    return np.concatenate(values), np.concatenate([*edges, [length]])


def away_from_rest(lines: np.ndarray, edges: np.ndarray | None = None) -> np.ndarray:
    """Of a sum of trigger lines: a bit for each line that has left its usual level."""
    values = lines.astype(np.int64)
    return values ^ np.bincount(values, None if edges is None else np.diff(edges)).argmax()


def find_triggers(
    channel: str,
    signal: np.ndarray,
    rate: float,
    mask: int | None,
    *,
    biosemi: bool = False,
    edges: np.ndarray | None = None,
) -> Triggers:
    """`signal` is the whole channel, or what `changes_in` gives. `mask` has the bits that count."""
    edges = np.arange(len(signal) + 1) if edges is None else edges
    values = np.round(np.nan_to_num(signal, posinf=0, neginf=0)).astype(np.int64)
    if values.min() < 0:  # the highest line, stored as a sign
        values &= _WORD if values.min() >= -(2**15) and values.max() < 2**15 else 2**32 - 1
    restarts = np.empty(0, int)
    if biosemi:  # its upper bits tell the amplifier's state
        restarts = edges[np.flatnonzero(np.diff(values & _BIOSEMI_NEW_EPOCH) > 0) + 1]
        values &= _WORD
    used = int(np.bitwise_or.reduce(values))
    if mask is not None:
        values &= mask
    changed = np.flatnonzero(np.diff(values, prepend=-1))
    steps = edges[changed]
    levels, lengths = values[changed], np.diff(steps, append=edges[-1])
    rest, always = _rest(levels, lengths), int(np.bitwise_and.reduce(levels))
    stuck = always if always == rest else always & ~_LOW_BYTE
    levels, rest = levels & ~stuck, rest & ~stuck
    active = (levels != rest) & (levels != 0)
    passing = _passing(levels, active, lengths <= max(1, _SETTLING_S * rate))
    kept = np.flatnonzero(~passing)
    kept = kept[np.diff(levels[kept], prepend=-1) != 0]
    events = kept[active[kept] & ~_released(levels[kept]) & (kept > 0)]
    return Triggers(channel, steps, levels, events, restarts, used, stuck, int(passing.sum()))


def _rest(levels: np.ndarray, lengths: np.ndarray) -> int:
    """0, unless the channel starts at another level, keeps returning to it and mostly stays."""
    switched_on = levels[0] == 0 and len(levels) > 1 and levels[1] & _LOW_BYTE == _LOW_BYTE
    start = levels[1] if switched_on else levels[0]
    resting = levels == start
    usual = resting.mean() > 0.25 and 2 * lengths[resting].sum() > lengths.sum()
    return int(start) if usual else 0


def _passing(levels: np.ndarray, active: np.ndarray, brief: np.ndarray) -> np.ndarray:
    """A port's lines do not all switch at once. But a brief pulse that stands alone is a code.

    It stands alone beside a button too, whose line is above the codes' byte.
    """
    coded, burst = levels & _LOW_BYTE != 0, np.cumsum(~active)
    settles, settles_on_a_code = (
        (np.bincount(burst, active & ~brief & kind) > 0)[burst] for kind in (True, coded)
    )
    return active & brief & np.where(coded, settles_on_a_code, settles)


def _released(levels: np.ndarray) -> np.ndarray:
    """Where a button lets go of a code that is still held, or a code of a button."""
    gone, left = levels[1:-1] ^ levels[2:], levels[2:]
    apart = (gone & left == 0) & ((gone & _LOW_BYTE == 0) | (left & _LOW_BYTE == 0))
    return np.concatenate([[False, False], (left == levels[:-2]) & apart])[: len(levels)]
