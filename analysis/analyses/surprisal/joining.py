"""People's data, matched to the items and words that they are about."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from syntrace.analysis.analyses.surprisal.units import column_cells
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, listed, span
from syntrace.analysis.io.missing_codes import code_fault, doubtful_codes
from syntrace.analysis.io.tables import Table
from syntrace.analysis.stimuli.filters import RowFilter, filtered
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.joining import loosened
from syntrace.analysis.stimuli.people_data import WHOLE_SENTENCE, Matching, PeopleData, PeopleRow
from syntrace.analysis.stimuli.regions import region_words
from syntrace.analysis.stimuli.words import bare

MOST_ROWS = 30_000  # after averaging; they are saved in study.json
Words = tuple[Item, range]


class Match(NamedTuple):
    row: PeopleRow
    place: str  # a region, or a position from 1
    words: Sequence[Words]
    baseline: Sequence[Words] = ()  # to subtract, where the value is an effect


@dataclass
class Joined:
    matches: list[Match] = field(default_factory=list)
    unmatched: list[tuple[PeopleRow, str]] = field(default_factory=list)  # and why
    without_data: list[str] = field(default_factory=list)  # ids of items

    @property
    def summary(self) -> str:
        total = len(self.matches) + len(self.unmatched)
        parts = [f"{len(self.matches):,} of {counted(total, 'value')} matched."]
        if max(sizes := [match.row.rows for match in self.matches], default=1) > 1:
            parts.append(f"Each is the mean of {span(sizes)} rows of the file.")
        if max(sizes := [len(match.words) for match in self.matches], default=1) > 1:
            parts.append(f"Each is set against the mean of {span(sizes)} sentences.")
        if self.without_data:
            names = listed(self.without_data, 3)
            parts.append(f"No value for {counted(len(self.without_data), 'item')}: {names}.")
        return " ".join(parts)

    @property
    def warning(self) -> str:
        places = {(m.place, *(item.id for item, _ in m.words)) for m in self.matches}
        if len(places) == len(self.matches):
            return ""
        return (
            "Several of the file's labels lead to the same words, and each gives a point of its "
            "own. Check the labels."
        )


def people_data(table: Table, matching: Matching, filters: Sequence[RowFilter] = ()) -> PeopleData:
    rows, said = _rows(filtered(table, filters), matching), tuple(map(" ".join, filters))
    return PeopleData(
        name=matching.value, file=table.name, matching=matching, rows=rows, filters=said
    )


def _rows(table: Table, matching: Matching) -> tuple[PeopleRow, ...]:
    """Rows with the same labels, such as those of several readers, are averaged."""
    numbers = table.numbers(matching.value)
    for code, rows in doubtful_codes(numbers).items():
        if len(rows) > 1 or code < 0:  # a lone 999 may well be a reading time
            raise InputError(
                f"{table.place(rows[0], matching.value)}: {code_fault(code)} Add a filter that "
                "leaves those rows out."
            )
    names = (*(key.theirs for key in matching.keys), matching.place, matching.word)
    columns = [table.texts(name) if name else [""] * len(numbers) for name in names]
    groups: dict[tuple[str, ...], list[float]] = defaultdict(list)
    spelled: dict[tuple[str, ...], tuple[str, ...]] = {}
    loose = {text: loosened(text) for column in columns for text in set(column)}
    for cells, number in zip(zip(*columns, strict=True), numbers, strict=True):
        if not math.isnan(number):
            groups[spelled.setdefault(tuple(map(loose.__getitem__, cells)), cells)].append(number)
    if len(groups) > MOST_ROWS:
        raise InputError(
            f"{table.name} gives {len(groups):,} values, and the limit is {MOST_ROWS:,}. "
            "Add a filter, or match on fewer columns."
        )
    return tuple(
        PeopleRow(labels=cells[:-2], place=cells[-2], word=cells[-1], value=fmean(v), rows=len(v))
        for cells, v in groups.items()
    )


def join(table: ItemTable, matching: Matching, rows: Sequence[PeopleRow]) -> Joined:
    items, joined, used = table.analysed(), Joined(), set[str]()
    ours = [[*map(loosened, column_cells(table, items, key.ours))] for key in matching.keys]
    by_key: dict[tuple[str, ...], list[Item]] = defaultdict(list)
    for item, labels in zip(items, zip(*ours, strict=True), strict=True):
        if all(labels):
            by_key[labels].append(item)
    maps, known = [_loosened(key.labels) for key in matching.keys], list(map(set, ours))
    regions, levels = _loosened(matching.regions or {}), {}
    if effect := matching.difference:
        if effect.level == effect.baseline:
            raise InputError("An effect is a difference. Choose two different conditions.")
        levels = dict(
            zip((x.id for x in items), column_cells(table, items, effect.factor), strict=True)
        )
    for row in rows:
        labels = tuple(
            loosened(own.get(loosened(label), label))
            for own, label in zip(maps, row.labels, strict=False)
        )
        try:
            for key, label, theirs, own in zip(
                matching.keys, labels, row.labels, known, strict=False
            ):
                if not label or label not in own:
                    raise _Unmatched(f"no ticked item goes with {key.theirs} “{theirs}”")
            match = _match(row, by_key.get(labels, []), matching, regions, levels)
        except _Unmatched as reason:
            joined.unmatched.append((row, str(reason)))
        else:
            joined.matches.append(match)
            used.update(item.id for item, _ in (*match.words, *match.baseline))
    joined.without_data = [item.id for item in items if item.id not in used]
    return joined


class _Unmatched(Exception):
    pass


def _match(
    row: PeopleRow,
    items: Sequence[Item],
    matching: Matching,
    regions: Mapping[str, str],
    levels: Mapping[str, str],
) -> Match:
    if not items:
        raise _Unmatched("no ticked item has all these labels")
    sides = [items]
    if effect := matching.difference:
        wanted = (effect.level, effect.baseline)
        sides = [[item for item in items if levels[item.id] == level] for level in wanted]
        if not all(sides):
            raise _Unmatched(f"its items are not both {effect.level} and {effect.baseline}")
    if matching.place and matching.regions is None:
        if not (number := loosened(row.place)).isdecimal() or len(number) > 9:
            raise _Unmatched(f"“{row.place}” is no position")
        index = int(number) - matching.first_position
        return Match(row, str(index + 1), *([_word(x, index, row) for x in own] for own in sides))
    region = regions.get(loosened(row.place), "") if matching.place else matching.region
    if not region:
        raise _Unmatched(f"no region is chosen for {matching.place} “{row.place}”")
    return Match(row, region, *([_region(item, region) for item in own] for own in sides))


def _word(item: Item, index: int, row: PeopleRow) -> Words:
    if not 0 <= index < len(words := item.words):
        raise _Unmatched(f"{item.id} has no word {index + 1}")
    if row.word and bare(row.word) != bare(words[index]):
        raise _Unmatched(f"word {index + 1} of {item.id} is “{words[index]}”, not “{row.word}”")
    return item, range(index, index + 1)


def _region(item: Item, region: str) -> Words:
    words = range(len(item.words)) if region == WHOLE_SENTENCE else region_words(item, region)
    if not words:
        raise _Unmatched(f"{item.id} has no region “{region}”")
    return item, words


def _loosened(labels: Mapping[str, str]) -> dict[str, str]:
    return {loosened(theirs): ours for theirs, ours in labels.items()}
