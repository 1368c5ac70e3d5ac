"""The user's own columns of the table of words, such as cloze or onsets.

They are kept with the words that they were given for, so that after an edit of a sentence each
value stays with its word, and none passes to another.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.table_layout import quoted_lines
from syntrace.analysis.io.tables import column_key, tsv_line
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.word_ids import word_id
from syntrace.analysis.stimuli.words import bare

ONSET, DURATION = "Onset", "Duration"  # in ms; an onset counts from the start of the item's sound
_FIXED = ("id", "position", "word")


class Annotated(NamedTuple):
    words: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]  # for each word, a cell for each column


@dataclass(frozen=True)
class OwnWords:
    columns: tuple[str, ...] = ()
    items: Mapping[str, Annotated] = field(default_factory=dict, hash=False)  # by id

    @cached_property
    def numeric_columns(self) -> tuple[str, ...]:
        rows = [row for own in self.items.values() for row in own.rows]
        return tuple(
            name
            for at, name in enumerate(self.columns)
            if all(_is_number(cell) for cell in {row[at] for row in rows} - {""})
        )

    def texts(self, column: str, table: ItemTable) -> dict[str, str]:
        """By word id, for every word of the analysed items, in their order; "" where blank."""
        at, now = self.columns.index(column), self._followed(table)
        return {
            word_id(item.id, place + 1): now[item.id].rows[place][at] if item.id in now else ""
            for item in table.analysed()
            for place in range(len(item.words))
        }

    def numbers(self, column: str, table: ItemTable) -> dict[str, float]:
        """As `texts`, with NaN where blank."""
        return {word: float(cell or "nan") for word, cell in self.texts(column, table).items()}

    def edited_since(self, column: str, table: ItemTable) -> list[str]:
        """The analysed items whose words are no longer those that the column was given for."""
        at = self.columns.index(column)
        return [
            item.id
            for item in table.analysed()
            if (own := self.items.get(item.id))
            and own.words != item.words
            and any(row[at] for row in own.rows)
        ]

    def with_cells(self, cells: Mapping[str, Mapping[str, str]], table: ItemTable) -> "OwnWords":
        """`cells` is by column, then by word id. Other words keep what they had."""
        known = {column_key(name): name for name in self.columns}
        named = {known.get(column_key(name), name): own for name, own in cells.items()}
        columns = tuple(dict.fromkeys([*self.columns, *named]))
        added = ("",) * (len(columns) - len(self.columns))
        items = {
            name: Annotated(own.words, tuple(row + added for row in own.rows))
            for name, own in self.items.items()
        }
        now = OwnWords(columns, items)._followed(table)
        for item in _distinct(table):
            ids = [word_id(item.id, place + 1) for place in range(len(item.words))]
            if any(word in own for own in named.values() for word in ids):
                old = now[item.id].rows if item.id in now else [("",) * len(columns)] * len(ids)
                rows = (
                    tuple(named.get(n, {}).get(word, c) for n, c in zip(columns, row, strict=True))
                    for word, row in zip(ids, old, strict=True)
                )
                items[item.id] = Annotated(item.words, tuple(rows))
        return OwnWords(columns, items)

    def without(self, names: Collection[str]) -> "OwnWords":
        kept = [at for at, name in enumerate(self.columns) if name not in names]
        items = {
            name: Annotated(own.words, rows)
            for name, own in self.items.items()
            if any(map(any, rows := tuple(tuple(row[at] for at in kept) for row in own.rows)))
        }
        return OwnWords(tuple(self.columns[at] for at in kept), items)

    def _followed(self, table: ItemTable) -> dict[str, Annotated]:
        """For the items as they are now. One whose id was changed is known by its words."""
        ids = {item.id for item in table.items}
        lost: dict[tuple[str, ...], list[Annotated]] = {}
        for name in self.items.keys() - ids:
            lost.setdefault(self.items[name].words, []).append(self.items[name])
        found = {}
        for item in _distinct(table):
            if own := self.items.get(item.id):
                same = own.words == item.words
                found[item.id] = own if same else _moved(own, item.words, len(self.columns))
            elif len(alike := lost.get(item.words, [])) == 1:
                found[item.id] = alike[0]
        return found

    @property
    def text(self) -> str:
        if not self.columns:
            return ""
        rows = (
            (name, str(place), word, *row)
            for name, own in self.items.items()
            for place, (word, row) in enumerate(zip(*own, strict=True), 1)
        )
        return "".join(map(tsv_line, [(*_FIXED, *self.columns), *rows]))

    @classmethod
    def from_text(cls, text: str, name: str) -> "OwnWords":
        """The exact inverse of `text`. Anything else is refused."""
        lines = quoted_lines(text, "\t", name, exact=True)
        _, header = next(lines, (1, []))
        if tuple(header[:3]) != _FIXED or len(set(map(column_key, header)) - {""}) < len(header):
            raise _damaged(name, 1, "the columns must start with id, position and word")
        items: dict[str, Annotated] = {}
        for item, group in groupby(lines, lambda line: "".join(line[1][:1])):
            own = list(group)
            for place, (line, cells) in enumerate(own, 1):
                if len(cells) != len(header) or cells[1] != str(place) or item in items:
                    raise _damaged(name, line, f"it is not a whole row for word {place} of an item")
            words = tuple(cells[2] for _, cells in own)
            items[item] = Annotated(words, tuple(tuple(cells[3:]) for _, cells in own))
        return cls(tuple(header[3:]), items)


def _distinct(table: ItemTable) -> list[Item]:
    """One for each id; an analysed row wins over one left out."""
    return [*{item.id: item for item in sorted(table.items, key=lambda i: i.included)}.values()]


@lru_cache(64)  # matching a story takes a while, and each column asks
def _moved(own: Annotated, words: tuple[str, ...], width: int) -> Annotated:
    old, new = [bare(word) for word in own.words], [bare(word) for word in words]
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    rows = [("",) * width] * len(new)
    # Otherwise it is another sentence, whatever small words it has in common.
    if 2 * sum(block.size for block in blocks) > min(len(old), len(new)):
        for before, after, size in blocks:
            rows[after : after + size] = own.rows[before : before + size]
    return Annotated(words, tuple(rows))


def _is_number(cell: str) -> bool:
    try:
        return math.isfinite(float(cell))
    except ValueError:
        return False


def _damaged(name: str, line: int, fault: str) -> InputError:
    return InputError(f"{name}, line {line}: {fault}. Correct the line or restore the file.")
