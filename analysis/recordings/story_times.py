"""Word times for a long text, from which a transcript may differ here and there."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.tables import Table, column_key, read_table
from syntrace.analysis.recordings.whisper import read_whisper
from syntrace.analysis.recordings.word_times import (
    Transcript,
    Word,
    is_mark,
    read_textgrid,
    spelling,
    time_words,
)

_ENOUGH = 0.9  # of the text's words, and of the transcript's
_FEW = 3  # words; between like stretches, so many can only be the same ones misheard
_ALSO_WORDS = ("silence", "pause", "noise", "breath")  # as marks, they would be frequent
_WORD = ("word", "words", "token", "text", "label", "transcription")
_ONSET = ("onset", "start", "word onset", "onset time", "start time", "begin", "tmin", "xmin")
_OFFSET = ("offset", "end", "word offset", "offset time", "end time", "stop", "tmax", "xmax")
_PART = ("part", "chapter", "story", "section", "item", "id", "stim file", "sound", "file")
_UNITS_MS = {"s": 1000, "sec": 1000, "seconds": 1000, "ms": 1, "msec": 1}
_USUAL_STEPS = {1000: (0.05, 5), 1: (100, 2000)}  # from word to word, by the unit in ms


def read_transcripts(path: Path, tier: str = "") -> list[Transcript]:
    """From a TextGrid, Whisper's JSON or a table with a row for each word."""
    if path.suffix.casefold() == ".json":
        return [read_whisper(path)]
    if path.suffix.casefold() == ".textgrid":
        return [read_textgrid(path).transcript(tier)]
    return _table_transcripts(read_table(path), path.stem)


def spoken(transcript: Transcript) -> list[Word]:
    """Without silences, noises and hesitations."""
    counts = Counter(spelling(word.text) for word in transcript.words)
    meant = {word for word in _ALSO_WORDS if counts[word] <= max(1, len(transcript.words) / 50)}
    return [
        word
        for word in transcript.words
        if spelling(word.text)
        and (word.text.strip(".,;:?! ").casefold() in meant or not is_mark(word.text))
    ]


def story_times(item: str, words: Sequence[str], transcript: Transcript) -> tuple[list[Word], str]:
    """One for each of the text's words, NaN where it is not known; and a remark on those."""
    exact = time_words({item: words}, [Transcript(item, transcript.place, transcript.words)])
    if not (timed := exact.words.get(item)):
        timed, used = _nearly(words, heard := spoken(transcript))
        if used < _ENOUGH * len(heard) or len(_untimed(timed)) > (1 - _ENOUGH) * len(words):
            raise InputError(f"The text and its times differ too much. {exact.faults[item]}")
    if not (lacking := _untimed(timed)):
        return timed, ""
    named = listed((f'"{words[at][:30]}" ({at + 1})' for at in lacking), 4)
    return timed, f"No time for {counted(len(lacking), 'word')}, left out: {named}."


def _untimed(words: Sequence[Word]) -> list[int]:
    return [at for at, word in enumerate(words) if math.isnan(word.onset) and spelling(word.text)]


def _nearly(words: Sequence[str], heard: Sequence[Word]) -> tuple[list[Word], int]:
    """With how many of the heard words were used."""
    places = [at for at, word in enumerate(words) if spelling(word)]
    ours, theirs = [spelling(words[at]) for at in places], [spelling(own.text) for own in heard]
    timed = [Word(word, math.nan, math.nan, math.nan) for word in words]
    blocks, used = _blocks(ours, theirs), 0
    apart = [not same and max(b - a, d - c) > _FEW for same, a, b, c, d in blocks]
    for number, (same, first, stop, low, high) in enumerate(blocks):
        own, found = [words[at] for at in places[first:stop]], list(heard[low:high])
        if same:
            if stop - first < _FEW and any(apart[max(number - 1, 0) : number + 2]):
                continue  # a small word may be the same by chance
        elif "".join(ours[first:stop]) == "".join(theirs[low:high]):
            found = time_words({"": own}, [Transcript("", "", tuple(found))]).words.get("", [])
        elif apart[number] or not (own and found):
            continue
        elif len(own) != len(found):  # as "42" for "forty two": only its onset is sure
            found = [found[0]._replace(offset=found[-1].offset if len(own) == 1 else math.nan)]
        for at, word in zip(places[first:stop], found, strict=False):
            timed[at] = word._replace(text=words[at])
        used += high - low if found else 0
    return timed, used


def _blocks(ours: Sequence[str], theirs: Sequence[str]) -> list[tuple[bool, int, int, int, int]]:
    """Whether each stretch is the same in both, and where it starts and stops in each.

    By the longest common subsequence. difflib is greedy, and takes one refrain for another.
    """
    _, codes = np.unique([*ours, *theirs], return_inverse=True)
    lengths, grows = np.zeros(len(theirs) + 1, np.int32), []
    for code in codes[: len(ours)]:
        matched = lengths[:-1] + (codes[len(ours) :] == code)
        lengths[1:] = np.maximum.accumulate(np.maximum(lengths[1:], matched))
        grows.append(np.packbits(np.diff(lengths) > 0, bitorder="little"))
    at, other, steps = len(ours), len(theirs), []
    while at or other:
        same = bool(at and other) and ours[at - 1] == theirs[other - 1]
        needed = not other or bool(at and grows[at - 1][(other - 1) // 8] >> (other - 1) % 8 & 1)
        before = at - (same or needed), other - (same or not needed)
        steps.append((same, before[0], at, before[1], other))
        at, other = before
    runs = (list(own) for _, own in groupby(reversed(steps), lambda step: step[0]))
    return [(own[0][0], own[0][1], own[-1][2], own[0][3], own[-1][4]) for own in runs]


def _table_transcripts(table: Table, name: str) -> list[Transcript]:
    (word, _), (onset, stated) = _column(table, _WORD), _column(table, _ONSET)
    if not (word and onset):
        raise InputError(
            f'{table.name} needs a column "word" and a column "onset", in seconds from the start '
            f"of the sound. Its columns are {listed(table.columns, 12)}. Rename them."
        )
    texts, onsets = table.texts(word), np.array(table.numbers(onset))
    if not (any(texts) and np.isfinite(onsets).any()):
        raise InputError(f'{table.name} has nothing under "{word}" or "{onset}". Choose another.')
    unit, ends = stated or _unit_of(table, onset, onsets), np.full(len(onsets), np.nan)
    if (offset := _column(table, _OFFSET))[0]:
        ends = np.array(table.numbers(offset[0])) * (offset[1] or unit)
    elif (duration := _column(table, ("duration",)))[0]:
        ends = onsets * unit + np.array(table.numbers(duration[0])) * (duration[1] or unit)
    onsets, part = onsets * unit, _column(table, _PART)[0]
    parts = table.texts(part) if part else [name] * len(texts)
    rows: dict[str, list[int]] = {}
    for row in (row for row, text in enumerate(texts) if text and text != "n/a"):
        rows.setdefault(parts[row], []).append(row)
    if 2 * len(rows) > sum(map(len, rows.values())):  # the column numbers the words
        rows = {name: sorted(row for own in rows.values() for row in own)}
    for own in rows.values():
        timed = [row for row in own if not math.isnan(onsets[row])]
        for before, row in pairwise(timed[:1] + timed):
            if onsets[row] < max(onsets[before], 0):
                raise InputError(
                    f"{table.place(row, onset)}: this word starts before the one above it, or "
                    'before 0. Sort the rows by onset, or name each part in a column "part".'
                )
    if len(rows) > 1 and all(onsets[a[-1]] < onsets[b[0]] for a, b in pairwise(rows.values())):
        raise InputError(
            f'The onsets in {table.name} run on from one "{part}" to the next. If each has a sound '
            "of its own, count its onsets from that sound's start. If all are one sound, delete "
            "that column."
        )
    ends = np.where(ends > onsets, ends, np.nan).tolist()
    words = [Word(t, a, math.nan, b) for t, a, b in zip(texts, onsets.tolist(), ends, strict=True)]
    return [Transcript(n, table.name, tuple(words[row] for row in own)) for n, own in rows.items()]


def _column(table: Table, names: Sequence[str]) -> tuple[str, int]:
    """The one with the likeliest of those names, and the unit in ms that its heading states."""
    found = {}
    for column in table.columns:
        plain = "".join(c if c.isalnum() else " " for c in column_key(column)).split()
        unit = _UNITS_MS.get(plain[-1], 0) if plain[1:] else 0
        found[" ".join(plain[:-1] if unit else plain)] = column, unit
    return next((found[name] for name in names if name in found), ("", 0))


def _unit_of(table: Table, column: str, onsets: np.ndarray) -> int:
    """Speech has a few words a second, which tells seconds from ms."""
    steps = np.abs(np.diff(onsets[np.isfinite(onsets)]))
    usual = float(np.median(steps)) if len(steps) else 0
    for unit, (least, most) in _USUAL_STEPS.items():
        if least <= usual <= most:
            return unit
    raise InputError(
        f'{table.name}: the words in "{column}" lie about {usual:g} apart, which seems to be '
        f'neither seconds nor ms. Convert them, or head the column "{column} (s)" or '
        f'"{column} (ms)".'
    )
