"""Which columns hold categories. A category's numeric code is never taken for a quantity."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from syntrace.analysis.io.numerals import is_number, mostly_numbers
from syntrace.analysis.stimuli.items import ItemTable

ColumnKind = Literal["number", "category"]
Level = Literal["trial", "word", "item", "participant"]

MOST_LEVELS = 20  # a column with more names things, such as words or files, and groups nothing
CONDITION = "condition"
_FEW_CODES = 6
_BLANK = frozenset({"", "na", "n/a", "nan", "#n/a"})  # "none" may well be a condition
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NUMBERING = re.compile("nr|no|num|number|idx|index")
_CODE = re.compile(
    "event|trigger|trig|marker|code|id|condition|cond|group|grp|label|type|category|cat|class|"
    "list|set|item|stimulus|stim|sentence|sent|subject|subj|participant|button|key|sex|gender|site"
)
_QUANTITY = re.compile(
    "n|age|years|length|len|letters|chars?|syllables|size|count|depth|distance|pos|position|"
    "order|rating|score|rank|level|load|time|ms|rt|duration|onset|freq|frequency|trial|repetition"
)
_CONTRAST_CODES = ({"0", "1"}, {"-1", "1"})  # whoever writes these means the slope


def qualified(column: str, level: Level) -> str:
    """The name that a column has whatever other columns there are."""
    return f"{column} ({level})"


def category(text: str) -> str:
    """Blank where it is missing. 7.0 is the code 7."""
    text = text.strip()
    return "" if text.casefold() in _BLANK else re.sub(r"^(-?\d+)\.0+$", r"\1", text)


def levels_of(texts: Iterable[str]) -> tuple[str, ...]:
    """In natural order, so that it depends on no table's order."""
    return tuple(sorted({*map(category, set(texts))} - {""}, key=_natural))


def _natural(text: str) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]{1,18})", text)
    return [int(part) if n % 2 else part.casefold() for n, part in enumerate(parts)], text


def holds_categories(
    column: str, level: Level, texts: Collection[str], kinds: Mapping[str, ColumnKind]
) -> bool:
    """`kinds` are the user's choices, by qualified name.

    Otherwise whole numbers are codes if their column is named like one. In what a recorder or a
    log wrote, a few of them are too: a quantity taken for categories costs only power.
    """
    if chosen := kinds.get(qualified(column, level)):
        return chosen == "category"
    if not mostly_numbers(texts):
        return True
    distinct = set(texts)
    words = [word.casefold() for word in _WORDS.findall(column)]
    if any(is_number(text) and not re.fullmatch(r"-?\d+(\.0+)?", text) for text in distinct):
        return False
    while words[1:] and _NUMBERING.fullmatch(words[-1]):
        words.pop()
    if words and _CODE.fullmatch(words[-1]):
        return True
    if level in ("item", "word") or any(map(_QUANTITY.fullmatch, words)):
        return False
    if words == ["value"]:  # the trigger codes of BIDS
        return True
    codes = set(levels_of(distinct))
    return len(codes) <= min(_FEW_CODES, len(texts) / 2) and codes not in _CONTRAST_CODES


def item_categories(items: ItemTable, kinds: Mapping[str, ColumnKind]) -> dict[str, dict[str, str]]:
    """The condition and each categorical column, with the category of each ticked item by id."""
    chosen = [item for _, item in items.chosen()]
    columns = {CONDITION: [item.condition for item in chosen]}
    for at, name in enumerate(items.user_columns):
        if holds_categories(name, "item", texts := [item.values[at] for item in chosen], kinds):
            columns[name] = texts
    found = {}
    for name, texts in columns.items():
        plain = {text: category(text) for text in set(texts)}
        found[name] = {item.id: plain[text] for item, text in zip(chosen, texts, strict=True)}
    return found
