"""When, in an epoch, its word begins, becomes unique and ends, and those times on a plot."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from syntrace.analysis.io.tables import column_key
from syntrace.analysis.plots.axes import Axes, Span
from syntrace.analysis.plots.colours import INK
from syntrace.analysis.recordings.choices import time_column
from syntrace.analysis.recordings.word_times import POINTS
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.stimuli.items import ItemTable

_SHORT = {"onset": "Onset", "point": "UP", "offset": "Offset"}


class WordLine(NamedTuple):
    name: str
    mean_ms: float  # from the word's onset, over the analysed items
    sd_ms: float


def word_lines(items: ItemTable, epoch: str) -> list[WordLine]:
    """From the columns of the role that names the epoch; none without its onsets."""
    columns = set(map(column_key, items.user_columns))
    names = [time_column(epoch, point) for point in POINTS]
    if not epoch or column_key(names[0]) not in columns:
        return []
    times = {n: np.array([*items.numbers(n).values()]) for n in names if column_key(n) in columns}
    lines = []
    for name, own in times.items():
        since = own - times[names[0]]
        if len(since := since[np.isfinite(since)]):
            spread = float(since.std(ddof=1)) if len(since) > 1 else 0.0
            lines.append(WordLine(name, float(since.mean()), spread))
    return lines


def time_span(timed: SourceMap, lines: Sequence[WordLine]) -> Span:
    """All the samples, and the word's onset if the first full window only just misses it."""
    times, half = timed.times_ms, timed.step_ms / 2
    start = float(times[0] - half)
    return min(start, -half) if lines and start < 100 else start, float(times[-1] + half)


def mark_word(axes: Axes, timed: SourceMap, lines: Sequence[WordLine], room: float = 0.7) -> None:
    """Once the data are drawn. The labels take that much more than their height, above them."""
    (start, end), (low, high) = time_span(timed, lines), axes.extent("y") or (0, 1)
    low = min(low, 0)
    top = high + (room if lines else 0.1) * (high - low)
    axes.limits((start, end), (low, top))
    for number, (name, time, spread) in enumerate(lines):
        key = f"Word {lines[0].name.removesuffix(' onset')}, mean ± SD"
        if any(line.name.endswith("point") for line in lines):
            key += " (UP: uniqueness point)"
        axes.rule(key, x=time, colour=INK, dash=0)
        if spread:
            axes.shade(x=(time - spread, time + spread))
        if start <= time <= end:
            # The uniqueness point is often just before the offset, so their labels face apart.
            leftwards = number == 1 < len(lines) - 1 or time > start + 0.78 * (end - start)
            # In a narrow plot, those that could reach the onset's label go on the line below it.
            near = number and (leftwards or time - lines[0].mean_ms < 0.3 * (end - start))
            text = _SHORT[name.split()[-1]]
            axes.text(f"\n{text}" if near else text, time, top, (int(leftwards), 0))
