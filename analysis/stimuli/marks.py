"""Regions that are marked in a sentence's text, as *word* or [several words]."""

import re
from collections.abc import Iterable
from dataclasses import replace

from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.regions import CRITICAL
from syntrace.analysis.stimuli.roles import with_span

_INSIDE = r"[^\s*\[\]](?:[^*\[\]]*[^\s*\[\]])?"
# Only around whole words, so that "*He are", "2*3*4" and "walk[s]" are text.
_MARK = re.compile(
    rf"(?<![^\s\"'“‘„«(¿¡])(?:(\*\*?)({_INSIDE})\1|\[({_INSIDE})\])(?=[^\w\s*\[\]]*(?:\s|$))"
)


def has_marks(sentence: str) -> bool:
    return bool(_MARK.search(sentence))


def unmarked(sentence: str) -> str:
    """Every word keeps its position."""
    return _MARK.sub(lambda mark: mark[2] or mark[3], sentence)


def with_marks_taken(item: Item) -> Item:
    """The first mark becomes the region "critical", and any others "critical 2" and so on."""
    roles = item.roles
    for number, mark in enumerate(_MARK.finditer(item.sentence), 1):
        first, last = (len(item.sentence[:at].split()) - 1 for at in (mark.start() + 1, mark.end()))
        roles = with_span(roles, CRITICAL if number == 1 else f"{CRITICAL} {number}", first, last)
    return replace(item, sentence=unmarked(item.sentence), roles=roles)


def take_marks(table: ItemTable, rows: Iterable[int]) -> ItemTable:
    items = list(table.items)
    for row in rows:
        items[row] = with_marks_taken(items[row])
    return replace(table, items=tuple(items))


def newly_marked(before: ItemTable, after: ItemTable) -> list[int]:
    """The rows that an edit of cells gave marks. Marks that were there before were declined."""
    old = [item.sentence for item in before.items]
    old += [""] * (len(after.items) - len(old))
    return [
        row
        for row, (was, item) in enumerate(zip(old, after.items, strict=False))
        if item.sentence != was and has_marks(item.sentence) and not has_marks(was)
    ]
