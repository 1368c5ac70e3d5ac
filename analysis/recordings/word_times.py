"""When each sentence's words are heard, from TextGrids, Whisper or a table of word events."""

import math
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.other_files import is_json
from syntrace.analysis.io.tables import Table
from syntrace.analysis.io.text_files import read_plain_text
from syntrace.analysis.recordings.matching import match_trials
from syntrace.analysis.recordings.store import refusing

POINTS = ("onset", "uniqueness point", "offset")
# Aligners' marks for pauses, noises and a sentence's ends; then hesitations.
_MARK = re.compile(
    r"<.*>|\{.*\}|\[.*\]|\(.*\)|\+\+.*\+\+|\*.*\*|!(?:sil|enter|exit)|sent[-_](?:start|end)"
    r"|sp|spn|nsn|sil[be]?|silence|pau|pause|h#|epi|br|ns|noise|breath"
    r"|u+[hm]+|e+r+m?|e+h+m?|a+h+|h+m+|m+h?m+|ä+h+m?|euh",
    re.IGNORECASE,
)
# What they write for a word that their dictionary lacks, or for a noise.
_UNKNOWN = frozenset({"<unk>", "[unk]", "<oov>", "<spoken_noise>", "spn", "[bracketed]"})
_BRACKET = re.compile(r"[<{\[(*+!]")
_VARIANT = re.compile(r"(?<=\w)\(\d\)\Z")  # Sphinx numbers a word's pronunciations
_NUMBER = re.compile(
    r"(?m)^([ \t]*+(?:\w++ ?= ?)?)([-+]?\d++(?:[.,]\d*+)?(?:[eE][-+]?\d\d?\d?)?)[ \t]*+$"
)
_POINT_TIME = re.compile(r"(?m)^([ \t]*+)time(?= ?=)")  # older Praat's word for "number"
_AT_ZERO_S = 0.001
_LONGEST_QUOTED, _AROUND = 14, 3  # words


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
            spelled = _VARIANT.sub("", text.strip())
            words.append(Word(spelled, 1000 * start, 1000 * unique, 1000 * end))
        return Transcript(self.path.stem, self.path.name, tuple(words))


def read_textgrid(path: Path) -> TextGrid:
    from praatio.utilities.textgrid_io import parseTextgridStr

    def check_start(seconds: float) -> None:
        # One cut from a longer sound may keep that sound's clock, or may only lack a pause.
        if abs(seconds) >= _AT_ZERO_S:
            raise InputError(
                f"{path} starts at {seconds:g} s, so its times may not count from the "
                'start of the sound. In Praat, use "Shift to zero" or "Extend time", and save it.'
            )

    def plain(match: re.Match[str]) -> str:
        """praatio fails on an exponent or a decimal comma, and drops a minus sign."""
        number = Decimal(match[2].replace(",", "."))
        check_start(min(float(number), 0))
        return f"{match[1]}{number if number > 0 else Decimal():f}"

    text = read_plain_text(path)
    if is_json(text):
        raise InputError(f"{path} is JSON, not a TextGrid. If it is Whisper's, name it .json.")
    text = _NUMBER.sub(plain, _POINT_TIME.sub(r"\1number", text)) + "\n"
    grid = TextGrid(path, {}, {})
    with refusing(f"{path} is not a TextGrid", 'Save it from Praat with "Save as text file".'):
        parsed = parseTextgridStr(text, includeEmptyIntervals=True)
        check_start(parsed["xmin"])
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
    ids, item = [], ""
    for text in table.texts(columns.item):
        item = item if text in ("", "n/a") else text
        ids.append(item)
    found: dict[str, Transcript] = {}
    for item, group in groupby(range(len(ids)), ids.__getitem__):
        rows = list(group)
        zero = onsets[rows[0]] if columns.from_first_row else 0.0
        words = []
        for row in rows:
            start = 1000 * (onsets[row] - zero)
            end = start + 1000 * (lengths[row] or math.nan)  # 0 marks an instant, not a length
            if texts[row].casefold() != "n/a":
                words.append(Word(texts[row], start, start + 1000 * uniques[row], end))
        if item and item not in found and _gist(word.text for word in words):
            place = f"{table.name}, line {table.lines[rows[0]]}"
            found[item] = Transcript(item, place, tuple(words))
    return list(found.values())


@dataclass(frozen=True)
class Timing:
    words: dict[str, list[Word]] = field(default_factory=dict)  # by item: one for each of its words
    places: dict[str, str] = field(default_factory=dict)  # by item: where they came from
    faults: dict[str, str] = field(default_factory=dict)  # by item
    unused: list[str] = field(default_factory=list)

    def report(self, items: int) -> str:
        told = f"{len(self.words):,} of {counted(items, 'item')} have word times."
        return f"{told} Matching no item: {listed(self.unused)}." if self.unused else told


def time_words(sentences: Mapping[str, Sequence[str]], transcripts: Sequence[Transcript]) -> Timing:
    """Joined by id; failing that by the words, where only one sentence has them."""
    match = match_trials([each.name for each in transcripts], list(sentences), loose=True)
    owners = {item: transcripts[found[0]] for item, found in match.trials.items()}
    spelled = defaultdict(list)
    for item, words in sentences.items():
        spelled[_gist(words)].append(item)
    for each in transcripts:
        if each not in owners.values():
            alike = spelled.get(_gist(word.text for word in each.words), [])
            alike = [item for item in alike if isinstance(_said(sentences[item], each.words), list)]
            if len(alike) == 1:
                owners.setdefault(alike[0], each)
    timing = Timing(unused=[each.place for each in transcripts if each not in owners.values()])
    for item, words in sentences.items():
        if not (transcript := owners.get(item)):
            timing.faults[item] = "Nothing has this id, or these words."
            continue
        timing.places[item] = transcript.place
        if isinstance(said := _said(words, transcript.words), list):
            timing.words[item] = _align(words, said)
        else:
            timing.faults[item] = _mismatch(item, words, transcript, said)
    return timing


class _Parting(NamedTuple):
    """Where a transcript and a sentence first differ."""

    heard: int
    word: int


def _said(words: Sequence[str], heard: Sequence[Word]) -> list[Word] | _Parting:
    """The intervals that spell the sentence, if just one choice of them does.

    By their letters, since aligners split "dog's" and join "ice cream". A mark may be passed
    over, but "um" and "pause" are also words. Any other stray word may mean another sentence.
    """
    ours = [spelling(word) for word in words]
    whole, ends = "".join(ours), list(accumulate(map(len, ours)))
    starting = {
        end - len(own): n for n, (own, end) in enumerate(zip(ours, ends, strict=True)) if own
    }
    # By the number of letters spelled so far: the intervals used, or else where two ways parted.
    ways: dict[int, tuple[Word, ...] | _Parting] = {0: ()}
    for index, interval in enumerate(heard):
        if not (letters := spelling(interval.text)):
            continue
        onward = dict(ways) if (mark := is_mark(interval.text)) else {}
        for at, way in ways.items():
            word, spelled = words[starting[at]] if at in starting else "", letters
            if interval.text.casefold() in _UNKNOWN:
                spelled = spelling(word)
            elif mark and _BRACKET.match(interval.text):
                spelled = letters if _BRACKET.match(word) else ""
            if spelled and whole.startswith(spelled, at):
                if (reached := at + len(spelled)) in onward:
                    onward[reached] = _Parting(index, bisect_right(ends, at))
                elif isinstance(way, _Parting):
                    onward[reached] = way
                else:
                    onward[reached] = (*way, interval._replace(text=spelled))
        if not onward:
            return _Parting(index, bisect_right(ends, max(ways)))
        ways = onward
    if not whole or len(whole) not in ways:
        return _Parting(len(heard), bisect_right(ends, max(ways)))
    return way if isinstance(way := ways[len(whole)], _Parting) else list(way)


def _align(words: Sequence[str], said: Sequence[Word]) -> list[Word]:
    """A time for each of the sentence's words. A border that lies inside an interval is unknown."""
    ours = [spelling(word) for word in words]
    borders = [0, *accumulate(len(word.text) for word in said)]
    aligned = []
    for word, letters, end in zip(words, ours, accumulate(map(len, ours)), strict=True):
        start = end - len(letters)
        first, last = bisect_left(borders, start), bisect_left(borders, end) - 1
        opens, closes = letters and start in borders, letters and end in borders
        inside = said[first : last + 1] if opens and closes else []
        unique = next((w.uniqueness for w in inside if not math.isnan(w.uniqueness)), math.nan)
        onset = said[first].onset if opens else math.nan
        aligned.append(Word(word, onset, unique, said[last].offset if closes else math.nan))
    return aligned


def _mismatch(item: str, words: Sequence[str], transcript: Transcript, parting: _Parting) -> str:
    heard = [
        n
        for n, word in enumerate(transcript.words)
        if n == parting.heard or word.text.casefold() in _UNKNOWN or _gist([word.text])
    ]
    theirs = _excerpt([transcript.words[n].text for n in heard], bisect_left(heard, parting.heard))
    where = "It ends too soon"
    if parting.heard < len(transcript.words):
        stray = transcript.words[parting.heard]
        when = "" if math.isnan(stray.onset) else f" at {stray.onset / 1000:g} s"
        where = f'See "{stray.text[:40]}"{when}'
    return (
        f'{transcript.place} has {counted(len(heard), "word")}, "{theirs}", but item {item} is '
        f'"{_excerpt(words, parting.word)}". {where}. Correct one of them.'
    )


def _excerpt(words: Sequence[str], at: int) -> str:
    if len(words) > _LONGEST_QUOTED:
        start, end = max(at - _AROUND, 0), at + _AROUND + 1
        words = [*(["…"] if start else []), *words[start:end], *(["…"] if words[end:] else [])]
    return " ".join(word[:40] for word in words)


def _gist(words: Iterable[str]) -> str:
    """The letters of all that cannot be a mark."""
    return "".join(spelling(word) for word in words if not is_mark(word))


def is_mark(text: str) -> bool:
    return bool(_MARK.fullmatch(text.strip(".,;:?… ")))


def spelling(text: str) -> str:
    plain = unicodedata.normalize("NFC", text).casefold()
    return "".join(c for c in plain if c.isalnum() or unicodedata.category(c).startswith("M"))
