"""Which columns hold categories. A category's numeric code is never taken for a quantity."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from syntrace.analysis.io.missing_codes import doubtful_codes
from syntrace.analysis.io.numerals import is_number, meant_as_numbers, mostly_numbers
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.own_words import OwnWords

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


def doubtful_levels(levels: Iterable[str], decided: Collection[float] = ()) -> list[float]:
    """Likely codes for a missing value. Among other codes, only a negative one is out of place."""
    negative = [float(level) for level in set(levels) if re.fullmatch(r"-[0-9]+", level)]
    return list(doubtful_codes(negative, decided))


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
        return not meant_as_numbers(set(texts))  # "12 ms" is a fault to be shown
    words = [word.casefold() for word in _WORDS.findall(column)]
    while words[1:] and _NUMBERING.fullmatch(words[-1]):
        words.pop()
    named = bool(words and _CODE.fullmatch(words[-1]))
    if not named and (level in ("item", "word") or any(map(_QUANTITY.fullmatch, words))):
        return False
    distinct = set(texts)
    if any(is_number(text) and not re.fullmatch(r"-?\d+(\.0+)?", text) for text in distinct):
        return False
    if named or words == ["value"]:  # BIDS has its trigger codes there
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
    ids = [item.id for item in chosen]
    return {name: _by_id(ids, texts) for name, texts in columns.items()}


def word_categories(
    own: OwnWords, items: ItemTable, kinds: Mapping[str, ColumnKind]
) -> dict[str, dict[str, str]]:
    """Likewise the user's own columns of the table of words, by word id."""
    columns = {name: own.texts(name, items) for name in own.columns}
    return {
        name: _by_id(cells, cells.values())
        for name, cells in columns.items()
        if holds_categories(name, "word", cells.values(), kinds)
    }


def _by_id(ids: Iterable[str], texts: Collection[str]) -> dict[str, str]:
    plain = {text: category(text) for text in set(texts)}
    return {name: plain[text] for name, text in zip(ids, texts, strict=True)}
