"""Word times in ms: each role's as columns of the items, and every word's in the table of words."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.numerals import number_text
from syntrace.analysis.io.tables import column_key
from syntrace.analysis.recordings.choices import time_column
from syntrace.analysis.recordings.word_times import POINTS, Transcript, Word, time_words
from syntrace.analysis.stimuli.editing import add_columns, set_cells
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.own_words import DURATION, ONSET, OwnWords
from syntrace.analysis.stimuli.word_ids import word_id


@dataclass(frozen=True)
class WordColumns:
    times: dict[str, dict[str, float]] = field(default_factory=dict)  # by column, then by item
    places: Mapping[str, str] = field(default_factory=dict)
    faults: Mapping[str, str] = field(default_factory=dict)
    summary: str = ""
    words: Mapping[str, Sequence[Word]] = field(default_factory=dict)  # by item


def with_times(items: ItemTable, times: Mapping[str, Mapping[str, float]]) -> ItemTable:
    """Items that get no time keep what they had, so times can come in several batches."""
    known = set(map(column_key, items.user_columns))
    items = add_columns(items, {name: None for name in times if column_key(name) not in known})
    keys = [column_key(name) for name in items.columns]
    places = {keys.index(column_key(name)): column for name, column in times.items()}
    changes = {}
    for number, item in items.chosen():
        if cells := {at: time_text(own[item.id]) for at, own in places.items() if item.id in own}:
            changes[number] = cells
    return set_cells(items, changes)


def with_word_times(
    own: OwnWords, items: ItemTable, words: Mapping[str, Sequence[Word]]
) -> OwnWords:
    """Every word's onset and duration. As in `with_times`, other items keep theirs."""
    timed = {word_id(i, at): word for i, each in words.items() for at, word in enumerate(each, 1)}
    onsets = {name: time_text(word.onset) for name, word in timed.items()}
    durations = {name: time_text(word.offset - word.onset) for name, word in timed.items()}
    cells = {ONSET: onsets, DURATION: durations}
    # An old duration must not outlive its onset.
    kept = {name: each for name, each in cells.items() if any(each.values()) or name in own.columns}
    return own.with_cells(kept, items) if timed else own


def time_text(time_ms: float) -> str:
    return number_text(round(time_ms, 2))


def aligned_columns(
    items: ItemTable, transcripts: Sequence[Transcript], roles: Sequence[str]
) -> WordColumns:
    analysed = items.analysed()
    timing = time_words({item.id: item.words for item in analysed}, transcripts)
    times, faults = {}, dict(timing.faults)
    for role in roles:
        timed = [item for item in analysed if item.id in timing.words and role in item.roles]
        words = {item.id: timing.words[item.id][item.roles[role]] for item in timed}
        for item, word in words.items():
            if math.isnan(word.onset):
                faults[item] = f'{timing.places[item]} has no border before "{word.text}". Add one.'
        for number, point in enumerate(POINTS):
            column = {item: word.times[number] for item, word in words.items()}
            if not all(map(math.isnan, column.values())):
                times[time_column(role, point)] = column
    return WordColumns(times, timing.places, faults, timing.report(len(analysed)), timing.words)


def mapped_columns(
    items: ItemTable, columns: Sequence[str], role: str, unit_ms: float, relative: bool
) -> WordColumns:
    """`columns` are in the order of POINTS."""
    times = {
        point: {item: unit_ms * value for item, value in items.numbers(name).items()}
        for point, name in zip(POINTS, columns, strict=True)
        if name
    }
    if not (onsets := times.get(POINTS[0])):
        raise InputError("Choose the column that holds the onsets.")
    if relative and POINTS[1] in times:
        times[POINTS[1]] = {item: onsets[item] + t for item, t in times[POINTS[1]].items()}
    for point, column in times.items():
        if early := [item for item, time in column.items() if time < onsets[item]]:
            raise InputError(
                f"The {point} comes before the onset in {listed(early)}. Choose columns that "
                "count from the start of the sentence's sound."
            )
    timed = counted(sum(not math.isnan(onset) for onset in onsets.values()), "item")
    named = {time_column(role, point): column for point, column in times.items()}
    return WordColumns(named, summary=f"{timed} with an onset of {role}.")
