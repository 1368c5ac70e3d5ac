"""How many items and trials went into one participant's fit."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from syntrace.analysis.recordings.matching import Match

# This count is kept only in the note that `Participant.read_trials` wrote.
_SPOILT = re.compile(r"Left out ([\d,]+) trials? with NaN")


class Counts(NamedTuple):
    items: int
    fewest_trials: int
    most_trials: int


def trial_counts(items: int, notes: Sequence[str], match: Match, filled: set[str]) -> Counts:
    """`notes` are those of the reading, and `filled` has the items with a value.

    The two bounds differ only where items were repeated, some had no value and some trials had no
    signal, since the reading does not record which were both.
    """
    spoilt = sum(int(found[1].replace(",", "")) for found in map(_SPOILT.match, notes) if found)
    usable = [len(trials) for item, trials in match.trials.items() if item in filled]
    sound = sum(map(len, match.trials.values())) - spoilt
    fewest, most = max(items, sum(usable) - spoilt), min(sound, sum(usable) - len(usable) + items)
    return Counts(items, fewest, most)
