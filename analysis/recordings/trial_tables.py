"""From the choices made on a trial table to a recording for each participant, and its sentences."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.tables import Table
from syntrace.analysis.recordings.choices import TableLayout
from syntrace.analysis.recordings.pairing import joined_ids, kept_rows
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.store import natural_order
from syntrace.analysis.recordings.stores.trial_table import (
    read_trial_table,
    rows_by_participant,
    signal_of,
)
from syntrace.analysis.recordings.table_guesses import SUMMARY_ROW
from syntrace.analysis.stimuli.items import Item, ItemTable

GAP = "…"
_LONGEST_SENTENCE = 5000


def participants_of(
    files: Sequence[Recording], progress: Progress, warn: Callable[[str], object] = lambda _: None
) -> list[Recording]:
    """One for each participant in each file, but for those whose rows are all filtered out."""
    found, names, seen = [], list[str](), defaultdict[str, set[str]](set)
    for file, _ in progress.each(files):
        layout = file.table or TableLayout()
        wide = read_trial_table(file.path, layout.part)
        signal_of(wide, layout.value_columns)  # so that a fault is told once, and not for each
        for keep in file.keep_events:
            seen[keep.column].update(wide.table.texts(keep.column))
        kept = set(kept_rows(wide.table, file.keep_events))
        everyone = rows_by_participant(wide, layout.participant_column)
        if len(everyone) > 1 and (sums := [*filter(SUMMARY_ROW.fullmatch, everyone)]):
            warn(f"Left out of {file.path.name} as a summary, not a participant: {listed(sums)}.")
            everyone = {name: rows for name, rows in everyone.items() if name not in sums}
        names += [name or file.participant for name in everyone]
        found += [
            file.changed(participant=name or file.participant, table_participant=name)
            for name in sorted(everyone, key=natural_order)
            if not kept.isdisjoint(everyone[name])
        ]
    name = files[0].path.name
    for keep in files[0].keep_events:
        if not keep.all_but and (unknown := sorted({*keep.values} - seen[keep.column])):
            raise InputError(
                f'No row of {name} has "{unknown[0]}" in the column "{keep.column}". Choose among '
                f"{listed(sorted(seen[keep.column], key=natural_order), 12)}."
            )
    if not found:
        raise InputError(f"No row of {name} is left. Keep more of them.")
    if gone := sorted({*names} - {each.participant for each in found}, key=natural_order):
        warn(f"No row is kept of {counted(len(gone), 'participant')}: {listed(gone)}.")
    return found


class Sentences(NamedTuple):
    items: tuple[Item, ...]  # one that could not be rebuilt is unticked
    faults: tuple[str, ...]  # a sentence for each kind

    def added_to(self, table: ItemTable) -> ItemTable:
        """Items that the study has stay as they are."""
        present = tuple(item for item in table.items if not item.blank)
        ids, blank = {item.id for item in present}, ("",) * len(table.user_columns)
        new = (replace(item, values=blank) for item in self.items if item.id not in ids)
        return replace(table, items=(*present, *new))

    def disagreements(self, table: ItemTable) -> list[str]:
        own = {item.id: item.words for item in self.items if item.included}
        if other := [item.id for item in table.items if own.get(item.id, item.words) != item.words]:
            return [
                f"The study has other words for {counted(len(other), 'sentence')}, and keeps "
                f"them: {listed(other)}. Check that each position is the same word in both."
            ]
        return []


def rebuild_sentences(files: Sequence[Recording], progress: Progress) -> Sentences:
    """From every row, filtered out or not: a word whose signal is spoilt was still read."""
    readers: dict[str, dict[int, dict[str, set[str]]]] = {}  # by item, position and word
    sets: dict[str, str] = {}
    if not ((word_column := files[0].word_column) and files[0].position_column):
        raise InputError("Sentences are rebuilt from words and their positions. Name both columns.")
    for file, _ in progress.each(files):
        layout = file.table or TableLayout()
        wide = read_trial_table(file.path, layout.part)
        table, whose = wide.table, layout.participant_column
        ids = joined_ids([table.texts(column) for column in file.id_columns])
        people = table.texts(whose) if whose else [file.participant] * len(ids)
        positions = wide.numbers(file.position_column).tolist()
        first = int(0 not in positions) if file.first_position is None else file.first_position
        rows = zip(ids, positions, table.texts(word_column), people, strict=True)
        for row, (item, position, word, person) in enumerate(rows):
            if item and word and not math.isnan(position):  # or else it is a question, say
                place = _place(table, row, file.position_column, position - first + 1)
                words = readers.setdefault(item, {}).setdefault(place, {})
                words.setdefault(word, set()).add(person)
        sets |= zip(ids, table.texts(file.set_column) if file.set_column else ids, strict=True)
    items, faults = [], defaultdict[str, list[str]](list)
    for item in sorted(readers, key=natural_order):
        places = [readers[item].get(n, {}) for n in range(1, max(readers[item]) + 1)]
        likeliest = (max(own, key=lambda word: len(own[word]), default=GAP) for own in places)
        if fault := _fault(places):
            faults[fault[0]].append(f"{item} ({fault[1]})")
        items.append(Item(item, sets[item], sentence=" ".join(likeliest), included=not fault))
    told = tuple(
        f"Left unticked: {counted(len(named), 'sentence')} {kind.format(listed(named, 4))}"
        for kind, named in faults.items()
    )
    if not any(item.included for item in items):
        raise InputError(
            " ".join([f'No sentence can be rebuilt from the column "{word_column}".', *told])
            + " Choose other columns, or give the sentences as stimuli."
        )
    return Sentences(tuple(items), told)


def _place(table: Table, row: int, column: str, position: float) -> int:
    if not (position.is_integer() and 1 <= position <= _LONGEST_SENTENCE):
        raise InputError(
            f'{table.place(row, column)}: "{table.texts(column)[row]}" is no position of a word. '
            "Choose the column that counts each sentence's words."
        )
    return int(position)


def _fault(places: Sequence[dict[str, set[str]]]) -> tuple[str, str] | None:
    """Its kind, with {} for the sentences that have it, and where it is in this one."""
    for position, words in enumerate(places, 1):
        if len(words) > 1:
            counts = Counter({word: len(people) for word, people in words.items()})
            shown = " but ".join(
                f'"{word}" for {listed(sorted(words[word], key=natural_order), 2)}'
                for word, _ in counts.most_common(2)
            )
            kind = "whose words differ: {}. If these are conditions, add their column to the id."
            return kind, f"word {position} is {shown}"
    if gaps := [str(position) for position, words in enumerate(places, 1) if not words]:
        kind = "with a gap: {}. Type the missing words in the Stimuli panel, and tick them."
        return kind, f"word {listed(gaps, 3)}"
    if spaced := [word for words in places for word in words if len(word.split()) > 1]:
        kind = "with a space inside a word, which would shift the positions: {}."
        return kind, f'"{spaced[0]}"'
    return None
