"""When each sentence's words are heard, from Praat TextGrids or a table of word events."""

import math
import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple

from syntrace.analysis.brain.matching import match_trials
from syntrace.analysis.brain.sources.store import refusing
from syntrace.analysis.errors import InputError
from syntrace.analysis.tables import Table
from syntrace.analysis.text_files import read_plain_text
from syntrace.analysis.wording import counted, listed

POINTS = ("onset", "uniqueness point", "offset")
# What aligners write for a pause, and for a word that their dictionary lacks.
_SILENCES = frozenset({"sp", "sil", "<sil>", "<eps>", "<p:>", "<p>", "{sl}", "{ns}", "n/a"})
_UNKNOWN = frozenset({"<unk>", "spn", "[bracketed]"})
_DECIMAL_COMMA = re.compile(r"(?m)^([ \t]*+(?:\w++ ?= ?)?-?\d++),(\d++ *)$")


class Word(NamedTuple):
    """In ms from the onset of the sentence's sound; NaN where unknown."""

    text: str
    onset: float
    uniqueness: float
    offset: float

    @property
    def times(self) -> tuple[float, float, float]:
        """In the order of POINTS."""
        return self.onset, self.uniqueness, self.offset


@dataclass(frozen=True)
class Transcript:
    name: str  # its item's id, if all is well
    place: str  # for messages
    words: tuple[Word, ...]


@dataclass(frozen=True)
class TextGrid:
    path: Path
    intervals: dict[str, list[tuple[float, float, str]]]  # by tier, in seconds
    points: dict[str, list[float]]

    def transcript(self, tier: str = "", uniqueness_tier: str = "") -> Transcript:
        """By default from the tier that is named for words, or else the only one."""
        names = list(self.intervals)
        usual = [n for n in names if re.search(r"\b(words?|ort-mau)$", n.casefold())] or names
        tier = tier or (usual[0] if len(usual) == 1 else "words")
        for name, tiers in ((tier, self.intervals), (uniqueness_tier, self.points)):
            if name and name not in tiers:
                raise InputError(
                    f'{self.path} has no tier "{name}" of that kind. Its tiers are '
                    f"{listed([*self.intervals, *self.points])}. Choose one that all have."
                )
        marks, words = self.points.get(uniqueness_tier, []), []
        for start, end, text in self.intervals[tier]:
            # A word may become unique only at its end, but never at its very start.
            unique = next((mark for mark in marks if start < mark <= end), math.nan)
            words.append(Word(text.strip(), 1000 * start, 1000 * unique, 1000 * end))
        return Transcript(self.path.stem, self.path.name, _spoken(words))


def read_textgrid(path: Path) -> TextGrid:
    from praatio.utilities.textgrid_io import parseTextgridStr

    text = _DECIMAL_COMMA.sub(r"\1.\2", read_plain_text(path)) + "\n"
    grid = TextGrid(path, {}, {})
    with refusing(f"{path} is not a TextGrid", 'Save it from Praat with "Save as text file".'):
        parsed = parseTextgridStr(text, includeEmptyIntervals=True)
        # One cut from a longer sound may keep that sound's clock, or may only lack a pause.
        if abs(parsed["xmin"]) >= 0.001:
            raise InputError(
                f"{path} starts at {parsed['xmin']:g} s, so its times may not count from the "
                'start of the sound. In Praat, use "Shift to zero" or "Extend time", and save it.'
            )
        for tier in parsed["tiers"]:
            name, entries = tier["name"], tier["entries"]
            while name in grid.intervals or name in grid.points:
                name += " (again)"
            if tier["class"] == "IntervalTier":
                grid.intervals[name] = [(float(a), float(b), label) for a, b, label in entries]
            else:
                grid.points[name] = [float(time) for time, _ in entries]
    if not grid.intervals:
        raise InputError(f"{path} has no interval tier. Choose the aligner's TextGrid.")
    return grid


@dataclass(frozen=True)
class EventColumns:
    item: str  # a row with none belongs to the item above it
    word: str
    uniqueness: str = ""  # seconds after the word's onset
    from_first_row: bool = True  # else the onsets count from each sentence's sound already


def event_transcripts(table: Table, columns: EventColumns) -> list[Transcript]:
    """From BIDS events: `onset` and `duration` in seconds. An item's first hearing counts."""
    onsets, texts = table.numbers("onset"), table.texts(columns.word)
    blank = [math.nan] * len(onsets)
    lengths = blank if table.find("duration") is None else table.numbers("duration")
    uniques = table.numbers(columns.uniqueness) if columns.uniqueness else blank
    ids = [""]
    for text in table.texts(columns.item):
        ids.append(ids[-1] if text in ("", "n/a") else text)
    del ids[0]
    found: dict[str, Transcript] = {}
    for item, group in groupby(range(len(ids)), ids.__getitem__):
        rows = list(group)
        zero = onsets[rows[0]] if columns.from_first_row else 0.0
        words = []
        for row in rows:
            start = 1000 * (onsets[row] - zero)
            end = start + 1000 * (lengths[row] or math.nan)  # 0 marks an instant, not a length
            words.append(Word(texts[row], start, start + 1000 * uniques[row], end))
        if item and item not in found and (spoken := _spoken(words)):
            found[item] = Transcript(item, f"{table.name}, line {table.lines[rows[0]]}", spoken)
    return list(found.values())


@dataclass(frozen=True)
class Timing:
    words: dict[str, list[Word]] = field(default_factory=dict)  # by item: one for each of its words
    places: dict[str, str] = field(default_factory=dict)  # by item: where they came from
    faults: dict[str, str] = field(default_factory=dict)  # by item
    unused: list[str] = field(default_factory=list)

    def report(self, items: int) -> str:
        parts = [f"{len(self.words):,} of {counted(items, 'item')} have word times."]
        if self.unused:
            parts.append(f"Matching no item: {listed(self.unused)}.")
        return " ".join(parts)


def time_words(sentences: Mapping[str, Sequence[str]], transcripts: Sequence[Transcript]) -> Timing:
    """Joined by id; failing that by the words, where only one sentence has them."""
    match = match_trials([each.name for each in transcripts], list(sentences), loose=True)
    owners = {item: transcripts[found[0]] for item, found in match.trials.items()}
    spelled = defaultdict(list)
    for item, words in sentences.items():
        spelled[_letters("".join(words))].append(item)
    for each in transcripts:
        alike = spelled.get(_letters("".join(word.text for word in each.words)), [])
        if len(alike) == 1 and each.words and each not in owners.values():
            owners.setdefault(alike[0], each)
    timing = Timing(unused=[each.place for each in transcripts if each not in owners.values()])
    for item, words in sentences.items():
        if not (transcript := owners.get(item)):
            timing.faults[item] = "Nothing has this id, or these words."
        elif (aligned := align(words, transcript.words)) is None:
            heard = [word.text for word in transcript.words]
            timing.faults[item] = (
                f'{transcript.place} has {counted(len(heard), "word")}, "{" ".join(heard)}", but '
                f'item {item} is "{" ".join(words)}". Correct one of them.'
            )
        else:
            timing.words[item] = aligned
        if transcript:
            timing.places[item] = transcript.place
    return timing


def align(words: Sequence[str], heard: Sequence[Word]) -> list[Word] | None:
    """A time for each of the sentence's words, or None if other words were heard.

    By their letters, since aligners split "dog's" and join "ice cream". A border that lies
    inside an interval is unknown.
    """
    ours, theirs = [_letters(word) for word in words], [_letters(word.text) for word in heard]
    if len(spoken := list(filter(None, ours))) == len(theirs):
        guesses = zip(heard, spoken, theirs, strict=True)
        theirs = [own if word.text.casefold() in _UNKNOWN else it for word, own, it in guesses]
    if not theirs or "".join(ours) != "".join(theirs):
        return None
    borders = [0, *accumulate(map(len, theirs))]
    aligned = []
    for word, letters, end in zip(words, ours, accumulate(map(len, ours)), strict=True):
        start = end - len(letters)
        first, last = bisect_left(borders, start), bisect_left(borders, end) - 1
        opens, closes = letters and start in borders, letters and end in borders
        inside = heard[first : last + 1] if opens and closes else []
        unique = next((w.uniqueness for w in inside if not math.isnan(w.uniqueness)), math.nan)
        onset = heard[first].onset if opens else math.nan
        aligned.append(Word(word, onset, unique, heard[last].offset if closes else math.nan))
    return aligned


def _spoken(words: Sequence[Word]) -> tuple[Word, ...]:
    return tuple(w for w in words if _letters(w.text) and w.text.casefold() not in _SILENCES)


def _letters(text: str) -> str:
    plain = unicodedata.normalize("NFC", text).casefold()
    return "".join(c for c in plain if c.isalnum() or unicodedata.category(c).startswith("M"))
