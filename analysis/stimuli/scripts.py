"""When the words of a story's parts are heard, and the segments that tests take for its items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.stimuli.word_ids import word_id
from syntrace.analysis.stimuli.words import sentence_starts

LEAD_S, TAIL_S = 1.0, 1.5  # what counts before a part's first onset, and after its last
LONGEST_PART_S = 24 * 3600
_USUAL_S, _SHORTEST_S = 30, 5
_WANTED, _MOST = 20, 100  # segments: enough to test over, and few enough to keep in memory


@dataclass(frozen=True, eq=False)
class Script:
    """One part of a story. It has only the words that have an onset."""

    item: str
    words: tuple[str, ...]  # their ids
    onsets: np.ndarray  # (words,) in seconds from the part's start, never falling
    opening: np.ndarray  # (words,) whether it begins a sentence
    untimed: int = 0  # how many of the item's words have no onset
    segments: tuple[int, ...] = ()  # of each word, numbered through the story from 0

    @property
    def seconds(self) -> float:
        return float(self.onsets[-1]) + TAIL_S


def segment_name(number: int) -> str:
    return f"segment {number + 1:03}"


def script_of(item: Item, onsets_ms: Mapping[str, float]) -> Script:
    """`onsets_ms` is by word id."""
    ids = np.array([word_id(item.id, at + 1) for at in range(len(item.words))], str)
    onsets = np.array([onsets_ms.get(word, np.nan) for word in ids.tolist()]) / 1000
    timed = np.flatnonzero(np.isfinite(onsets))
    if not len(timed):
        raise InputError(
            f'The part "{item.id}" of the story has no word times. Add them with Word times in '
            "the Recordings panel, or untick the part in the Stimuli panel."
        )
    for at in timed[(np.diff(onsets[timed], prepend=0) < 0) | (onsets[timed] > LONGEST_PART_S)]:
        raise InputError(
            f'In the part "{item.id}", word {at + 1} ("{item.words[at][:40]}") starts at '
            f"{onsets[at]:g} s: before the word before it, or outside the sound. Correct its time."
        )
    opening = np.isin(timed, sentence_starts(item.words))
    return Script(
        item.id, tuple(ids[timed].tolist()), onsets[timed], opening, len(ids) - len(timed)
    )


def segmented(scripts: Sequence[Script]) -> list[Script]:
    """In contiguous segments of like length, which end with a sentence if they can.

    No segment spans two parts, and no recording has a say, so they are the same for everyone.
    """
    lengths = np.array([each.seconds - each.onsets[0] for each in scripts])
    count = _usual_segments(float(lengths.sum()))
    found, first = [], 0
    for script, share in zip(scripts, lengths / (lengths.sum() or 1), strict=True):
        borders = _borders(script, max(1, round(count * share)))
        numbers = first + np.searchsorted(borders, np.arange(len(script.words)), "right")
        found.append(replace(script, segments=tuple(numbers.tolist())))
        first += len(borders) + 1
    return found


def _usual_segments(seconds: float) -> int:
    return min(_MOST, max(round(seconds / _USUAL_S), min(_WANTED, int(seconds / _SHORTEST_S)), 1))


def _borders(script: Script, count: int) -> list[int]:
    """The first word of each segment but the first."""
    onsets, borders = script.onsets, [0]
    for before, ideal in pairwise(np.linspace(onsets[0], onsets[-1], count, endpoint=False)):
        apart = np.where(onsets > onsets[borders[-1]], np.abs(onsets - ideal), np.inf)
        near = np.where(script.opening & (apart < (ideal - before) / 3), apart, np.inf)
        if np.isfinite(apart.min()):
            borders.append(int((near if np.isfinite(near.min()) else apart).argmin()))
    return borders[1:]
