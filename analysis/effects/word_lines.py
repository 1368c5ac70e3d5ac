"""When, in an epoch, its word begins, becomes unique and ends."""

from typing import NamedTuple

import numpy as np

from syntrace.analysis.io.tables import column_key
from syntrace.analysis.recordings.choices import time_column
from syntrace.analysis.recordings.word_times import POINTS
from syntrace.analysis.stimuli.items import ItemTable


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
