"""Numbers as people write them in a column: decimal commas, grouped thousands, NA."""

import math
import re
from collections.abc import Iterable, Sequence

_MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none"})
_MARKS = frozenset(".,")
# In place of a file's marks, where only its separator speaks: a point could be either kind.
AMONG_SEMICOLONS = frozenset(",;")
_PLAIN = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?P<group>[,. '])\d{3}(?:(?P=group)\d{3})*(?:(?!(?P=group))[.,]\d+)?",
    re.ASCII,
)
_TYPOGRAPHY = str.maketrans("−–’\u00a0\u202f\u2009", "--'   ")


def is_missing(text: str) -> bool:
    return text.strip().lower() in _MISSING


def is_number(text: str) -> bool:
    text = _tidy(text)
    return bool(_PLAIN.fullmatch(text) or _GROUPED.fullmatch(text))


def number_text(value: float) -> str:
    """The shortest text that reads back as `value`; blank for NaN."""
    return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The marks that these cells prove to be decimal: "0,5" does, "1,234" does not."""
    marks: set[str] = set()
    for text in {_tidy(text) for text in texts if "." in text or "," in text}:
        if grouped := _GROUPED.fullmatch(text):
            marks.update((_MARKS - {grouped["group"]}).intersection(text))
        elif _PLAIN.fullmatch(text):
            marks.update(_MARKS.intersection(text))
    return marks


def plain_numbers(
    texts: Sequence[str], usual_marks: Iterable[str] = ()
) -> tuple[list[str], dict[int, str]]:
    """A column respelled as `float` reads it (blank where missing), and what is wrong by row.

    "1,234" may be about one or about a thousand. The rest of the column decides, then
    `usual_marks`, the decimal marks of the rest of the file. It is never guessed.
    """
    tidy = [_tidy(text) for text in texts]
    groups = {
        match["group"]
        for text in tidy
        if not _PLAIN.fullmatch(text) and (match := _GROUPED.fullmatch(text))
    }
    decimals = decimal_marks(tidy)
    if not decimals and not groups & _MARKS and (decimals := set(usual_marks)):
        groups = set(_MARKS - decimals)
        decimals = set(_MARKS) if decimals == AMONG_SEMICOLONS else decimals
    decimals = decimals or set(_MARKS - groups if groups & _MARKS else ".")
    plain, faults = [], {}
    for row, text in enumerate(tidy):
        try:
            plain.append("" if is_missing(text) else _respell(text, decimals, groups))
        except ValueError as fault:
            plain.append("")
            faults[row] = f'"{texts[row][:60]}" {fault}'
    return plain, faults


def to_floats(plain: Iterable[str]) -> list[float]:
    return [float(text or "nan") for text in plain]


def _respell(text: str, decimals: set[str], groups: set[str]) -> str:
    plain, grouped = _PLAIN.fullmatch(text), _GROUPED.fullmatch(text)
    if plain and grouped:
        mark = grouped["group"]
        if (mark in decimals) == (mark in groups):
            whole = text.replace(mark, "")
            raise ValueError(
                f"could mean {whole}, or a thousandth of that. Write {whole} for the first, "
                f"or {text}0 for the second."
            )
        if mark in decimals:
            grouped = None
    if grouped:
        text = text.replace(grouped["group"], "")
    text = text.replace(",", ".")
    if (plain or grouped) and math.isfinite(float(text)):
        return text
    raise ValueError("is not a number. Correct it, or leave the cell blank.")


def _tidy(text: str) -> str:
    return (text if text.isascii() else text.translate(_TYPOGRAPHY)).strip()
