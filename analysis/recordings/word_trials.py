"""Trials that are words: noticing them, and finding each one's place in its sentence."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import groupby, pairwise

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.tables import column_key
from syntrace.analysis.recordings.matching import Match
from syntrace.analysis.recordings.recording import Contents, Recording
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.stimuli.regions import region_words
from syntrace.analysis.stimuli.words import bare

_WORD_POSITION = re.compile(
    r"(?:word|token|w)[\W_]*(?:pos(?:ition)?|n[ro]?|num(?:ber)?|i(?:n)?dx|index|order)"
    r"(?:[\W_]*in[\W_]*sent(?:ence)?)?|pos(?:ition)?[\W_]*in[\W_]*sent(?:ence)?",
    re.IGNORECASE,
)
_ANY_POSITION = re.compile(r"pos|position|zone", re.IGNORECASE)
_WORD = re.compile(r"words?|tokens?|word[\W_]*(?:form|text)", re.IGNORECASE)
_MOST = 0.8  # of the trials or the sentences, for a pattern to count
_SHORTEST = 3  # words; two events in a row are as likely to be two repeats
_SAMPLE = 200
_REPEATS = "If they are repeats of the sentence, say that each trial is an item."

_bare = lru_cache(maxsize=2**16)(bare)


@dataclass
class Placed:
    positions: dict[int, int] = field(default_factory=dict)  # by trial, from 1
    faults: dict[int, str] = field(default_factory=dict)  # by trial: what it has instead
    notes: list[str] = field(default_factory=list)
    position_column: str = ""  # those that were used, whether chosen or noticed
    word_column: str = ""


def named_position_column(columns: Sequence[str]) -> str:
    return next(filter(_WORD_POSITION.fullmatch, columns), "")


def place_words(
    recording: Recording, stored: Contents, match: Match, items: Sequence[Item]
) -> Placed | None:
    """None if each trial is a whole item. `match` is by item, and `items` may be empty."""
    if stored.averaged or recording.trials_are == "items":
        return None
    declared = recording.trials_are == "words" or recording.position_column
    if not (declared or match.repeated):
        return None
    trials = _Trials(recording, stored, match, {item.id: item for item in items})
    if recording.trials_are == "words" or recording.position_column:
        column = recording.position_column
    elif not (column := trials.likely_positions()) and not trials.come_word_by_word():
        return None
    placed = trials.by_column(column) if column else trials.by_counting()
    placed.position_column, placed.word_column = column, trials.word_column
    if trials.word_column and any(trials.sentences.values()):
        placed.notes.append(f'The column "{trials.word_column}" was checked against the sentences.')
    if region := recording.word_region:
        wanted = {name: region_words(item, region) for name, item in trials.items.items()}
        placed.positions = {
            trial: position
            for trial, position in placed.positions.items()
            if position - 1 in wanted.get(trials.item_of[trial], ())
        }
        if match.trials and not placed.positions:
            raise InputError(
                f'No trial in {recording.path} is a word of the region "{region}". Mark it in the '
                "Stimuli panel, or keep every word."
            )
        placed.notes.append(f'Only the words of the region "{region}" were kept.')
    return placed


class _Trials:
    def __init__(
        self, recording: Recording, stored: Contents, match: Match, items: Mapping[str, Item]
    ) -> None:
        self._recording, self._columns, self.items = recording, stored.columns, items
        self.item_of = dict(sorted((t, item) for item, own in match.trials.items() for t in own))
        self.sentences = {
            name: tuple(map(_bare, items[name].words)) if name in items else ()
            for name in match.trials
        }

    @cached_property
    def _runs(self) -> list[tuple[str, list[int]]]:
        """Each stretch of trials of one item."""
        return [(item, list(own)) for item, own in groupby(self.item_of, self.item_of.__getitem__)]

    def _cells(self, column: str) -> Sequence[str]:
        for name, cells in self._columns.items():
            if column_key(name) == column_key(column):
                return cells
        raise InputError(
            f'The trials in {self._recording.path} have no column "{column}". Choose among '
            f"{listed(self._columns, 20)}."
        )

    def _changes(self, cells: Sequence[str]) -> bool:
        """From one trial of an item to the next."""
        pairs = [pair for _, run in self._runs for pair in pairwise(run)]
        return sum(cells[one] != cells[other] for one, other in pairs) > _MOST * len(pairs)

    @cached_property
    def word_column(self) -> str:
        if (chosen := self._recording.word_column) is not None:
            return chosen
        sample = list(self.item_of.items())[:_SAMPLE]
        named = [name for name in self._columns if _WORD.fullmatch(name)]
        if not any(self.sentences.values()):
            return next((name for name in named if self._changes(self._columns[name])), "")
        fitting = [
            name
            for name, cells in self._columns.items()
            if sum(_bare(cells[t]) in self.sentences[i] for t, i in sample) > len(sample) / 2
            and (self._changes(cells) or len(self._runs) == len(self.item_of))
        ]
        # Of several, one may hold the word before, and would vouch for a wrong position.
        return next((name for name in named if name in fitting), "") or (
            fitting[0] if len(fitting) == 1 else ""
        )

    def likely_positions(self) -> str:
        if name := named_position_column(list(self._columns)):
            cells = self._columns[name]
            places = {(item, cells[trial]) for trial, item in self.item_of.items()}
            if len(places) > 1.5 * len(self.sentences):
                return name
        pairs = [pair for _, run in self._runs for pair in pairwise(run)]
        for name in filter(_ANY_POSITION.fullmatch, self._columns):
            numbers = list(map(_whole, self._columns[name]))
            steps = sum(numbers[other] == numbers[one] + 1 for one, other in pairs)
            afresh = sum(0 <= numbers[run[0]] <= 3 for _, run in self._runs)
            if steps > len(self.item_of) / 3 and afresh > _MOST * len(self._runs):
                return name
        return ""

    def come_word_by_word(self) -> bool:
        if column := self.word_column:
            cells = self._cells(column)
            words = {(item, cells[trial]) for trial, item in self.item_of.items()}
            return len(words) > 1.5 * len(self.sentences)
        sizes = [(len(run), len(self.sentences[item])) for item, run in self._runs]
        if len({count for count, _ in sizes}) == 1:  # as repeats would be
            return all(count == words >= _SHORTEST for count, words in sizes)
        nearly = sum(max(_SHORTEST, 0.6 * words) <= count <= words for count, words in sizes)
        return nearly > _MOST * len(sizes)

    def by_counting(self) -> Placed:
        placed = Placed(notes=["Each trial was a word, placed by counting within its sentence."])
        cells = self._cells(self.word_column) if self.word_column else None
        for item, run in self._runs:
            sentence = self.sentences[item]
            found: Sequence[int] = range(1, len(run) + 1)
            fault = "a sentence that has more or fewer words than trials"
            if sentence and cells:
                found = _aligned([_bare(cells[trial]) for trial in run], sentence)
                fault = "no certain place in the sentence"
            elif sentence and len(sentence) != len(run):
                found = [0] * len(run)  # one lost trial would shift all that follow it
            for trial, position in zip(run, found, strict=True):
                if position:
                    placed.positions[trial] = position
                else:
                    placed.faults[trial] = fault
        if len(placed.faults) > len(placed.positions):
            item, run = next(each for each in self._runs if each[1][0] in placed.faults)
            raise InputError(
                f"The trials in {self._recording.path} are taken for words, but cannot be counted "
                f"off against the sentences: item {item} has {len(run)} in a row, and "
                f"{len(self.sentences[item])} words. Keep only the words' events, or choose a "
                f"column of positions. {_REPEATS}"
            )
        return placed

    def by_column(self, column: str) -> Placed:
        cells, path = self._cells(column), self._recording.path
        known = {text: _whole(text) for text in set(cells)}
        given = {trial: known[cells[trial]] for trial in self.item_of if known[cells[trial]] >= 0}
        if self.item_of and not given:
            raise InputError(
                f'The column "{column}" of {path} holds no whole numbers. Choose the one with each '
                "word's position in its sentence."
            )
        first = self._first_position(column, given)
        placed = Placed(notes=[f'Each trial was a word, placed by "{column}" from {first}.'])
        placed.faults = dict.fromkeys(self.item_of.keys() - given.keys(), "no position")
        placed.faults |= (wrong := self._misfits(given, first))
        placed.positions = {t: at + 1 - first for t, at in given.items() if t not in wrong}
        if len(wrong) > (1 - _MOST) * len(given):
            trial = next(iter(wrong))
            item, word = self.item_of[trial], self.word_column
            named = f' and the word "{self._cells(word)[trial]}"' if word else ""
            raise InputError(
                f'The positions in "{column}" of {path}, counted from {first}, do not fit the '
                f"sentences in {len(wrong):,} of {len(given):,} trials. One of item {item} has the "
                f'position {given[trial]}{named}, and the sentence is "{self.items[item].sentence}"'
                ". Choose another column, or correct the sentences: words lie between spaces."
                if item in self.items
                else f'"{column}" of {path} holds 0, so it cannot count from 1. Count it from 0.'
            )
        return placed

    def _misfits(self, given: Mapping[int, int], first: int) -> dict[int, str]:
        words, wrong = self._cells(self.word_column) if self.word_column else None, {}
        for trial, position in given.items():
            sentence, at = self.sentences[self.item_of[trial]], position - first
            if at < 0 or (sentence and at >= len(sentence)):
                wrong[trial] = "a position outside the sentence"
            elif sentence and words and _bare(words[trial]) != sentence[at]:
                wrong[trial] = "another word than the sentence has at that position"
        return wrong

    def _first_position(self, column: str, given: Mapping[int, int]) -> int:
        if (chosen := self._recording.first_position) is not None:
            return chosen
        if not any(self.sentences.values()):  # then a position only tells the words apart
            return int(0 not in given.values())
        # Without a column of words, only a sentence's first or last word can tell.
        from_0, from_1 = (len(self._misfits(given, first)) for first in (0, 1))
        if min(from_0, from_1) > (1 - _MOST) * len(given):
            return int(from_1 <= from_0)  # neither fits, which is said next
        if abs(from_0 - from_1) < len(self.sentences) / 4 or from_0 == from_1:
            raise InputError(
                f'Nothing in {self._recording.path} shows whether "{column}" counts the words from '
                "0 or from 1. Say which (in a script, with `first_position`)."
            )
        return int(from_1 < from_0)


def _whole(text: str) -> int:
    """-1 if it is no position."""
    return int(found[1]) if (found := re.fullmatch(r"([0-9]{1,9})(?:\.0+)?", text)) else -1


def _aligned(words: Sequence[str], sentence: Sequence[str]) -> list[int]:
    """Each word's position, though some are lacking; 0 where it could be more than one."""

    def earliest(some: Sequence[str], whole: Sequence[str]) -> list[int]:
        rest = iter(enumerate(whole, 1))
        return [next((at for at, word in rest if word == own), 0) for own in some]

    if len(words) > len(sentence) and list(words) == [*sentence] * (len(words) // len(sentence)):
        return [at % len(sentence) + 1 for at in range(len(words))]
    if not all(first := earliest(words, sentence)):
        return [0] * len(words)
    last = [len(sentence) + 1 - at for at in earliest(words[::-1], sentence[::-1])][::-1]
    return [one if one == other else 0 for one, other in zip(first, last, strict=True)]
