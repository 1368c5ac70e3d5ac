"""Finding and replacing text in an item table, with each role kept on its word or reported."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.stimuli.editing import ID, SENTENCE, one_line, set_cells
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.roles import moved_roles, spans, word_moves
from syntrace.analysis.stimuli.words import bare

Cell = tuple[int, int]  # a row, and an index into `ItemTable.columns`

_TO_NEXT_SPACE = re.compile(r"\S*")


@dataclass(frozen=True)
class Search:
    text: str  # taken literally
    match_case: bool = False
    whole_words: bool = False

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        literal = re.escape(unicodedata.normalize("NFC", self.text))
        whole = rf"(?<!\w){literal}(?!\w)" if self.whole_words else literal
        return re.compile(whole, 0 if self.match_case else re.IGNORECASE)

    def cells(self, table: ItemTable, rows: Iterable[int], columns: Sequence[int]) -> list[Cell]:
        """Those that match, in reading order."""
        if not self.text:
            return []
        texts = ((row, table.items[row].cells) for row in rows)
        return [(row, at) for row, own in texts for at in columns if self.pattern.search(own[at])]

    def replaced(self, text: str, new: str) -> str:
        return self.pattern.sub(lambda _: new, text)


@dataclass(frozen=True)
class Replacement:
    table: ItemTable
    cells: int  # how many changed
    warning: str  # of what it did to roles and ids


def replace_in(table: ItemTable, cells: Iterable[Cell], search: Search, new: str) -> Replacement:
    """Roles are never guessed again, as they are when a sentence is typed anew."""
    items, changed = list(table.items), 0
    changes: dict[int, dict[int, str]] = {}
    moved: dict[int, list[str]] = {}
    lost: dict[int, list[str]] = {}
    for row, column in cells:
        old = items[row]
        if (text := one_line(search.replaced(old.cells[column], new))) == old.cells[column]:
            continue
        changed += 1
        if column != SENTENCE:
            changes.setdefault(row, {})[column] = text
            continue
        items[row] = item = _reworded(old, search, new)
        for role, (at, *_) in spans(old.roles).items():
            if role not in item.roles:
                lost.setdefault(row, []).append(role)
            elif bare(item.words[item.roles[role]]) != bare(old.words[at]):
                moved.setdefault(row, []).append(role)

    def tell(what: str, roles: dict[int, list[str]]) -> str:
        names = listed(dict.fromkeys(role for own in roles.values() for role in own))
        return f"{what} {names} in {_rows(roles)}." if roles else ""

    warnings = [tell("No word is left for", lost), tell("A new word now has the role", moved)]
    if ids := [row for row, own in changes.items() if ID in own]:
        warnings.append(f"The id changed in {_rows(ids)}, and recordings are matched by id.")
    edited = set_cells(replace(table, items=tuple(items)), changes)
    return Replacement(edited, changed, " ".join(filter(None, warnings)))


def _rows(rows: Iterable[int]) -> str:
    numbers = [str(row + 1) for row in sorted(rows)]
    if len(numbers) == 1:
        return f"row {numbers[0]}"
    return f"{counted(len(numbers), 'row')} ({listed(numbers)})"


def _reworded(item: Item, search: Search, new: str) -> Item:
    """Where the matches are is known, so only the words that they touch need to be lined up."""
    sentence, done, passed = item.sentence, 0, 0
    words: list[str] = []
    moves: dict[int, int] = {}
    for start, stop in (*_touched(sentence, search), (len(sentence), len(sentence))):
        kept, before = sentence[done:start].split(), sentence[start:stop].split()
        after = one_line(search.replaced(sentence[start:stop], new)).split()
        moves |= {passed + at: len(words) + at for at in range(len(kept))}
        words, passed = words + kept, passed + len(kept)
        moves |= {passed + old: len(words) + at for old, at in word_moves(before, after).items()}
        words, passed, done = words + after, passed + len(before), stop
    roles = moved_roles(item.roles, moves)
    if item.roles.get("END") == passed - 1 and words:
        roles["END"] = len(words) - 1
    return replace(item, sentence=" ".join(words), roles=roles)


def _touched(sentence: str, search: Search) -> Iterator[tuple[int, int]]:
    """The stretches that hold the matches, each widened to the spaces around it."""
    spans: list[tuple[int, int]] = []
    for match in search.pattern.finditer(sentence):
        start, rest = match.start(), _TO_NEXT_SPACE.match(sentence, match.end())
        assert rest
        while start and not sentence[start - 1].isspace():
            start -= 1
        if spans and start <= spans[-1][1]:
            start = spans.pop()[0]
        spans.append((start, rest.end()))
    yield from spans
