"""Numbers as people write them in a column: decimal commas, thousands, percentages, NA."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import filterfalse, islice

_MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "#n/a", "#nv", "#n/d", "#n/b"})
_MARKS = frozenset(".,")
# In place of a file's marks, where there are only hints: a point could be either kind.
DOUBTFUL_POINT = frozenset(",;")
_PLAIN = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?P<group>[,. '])\d{3}(?:(?P=group)\d{3})*(?:(?!(?P=group))[.,]\d+)?",
    re.ASCII,
)
_UNIT = re.compile(r"^[$€£~<>]|(?:[$€£°]|ms|s|sec|hz|db)$", re.IGNORECASE)
_SAMPLE_CELLS = 1000
_WHOLES_PER_POINT = 4
_TYPOGRAPHY = str.maketrans("−–’\uff05\u00a0\u202f\u2009", "--'%   ")


def is_missing(text: str) -> bool:
    return text.strip().lower() in _MISSING


def is_number(text: str) -> bool:
    text = _tidy(text)
    return bool(_PLAIN.fullmatch(text) or _GROUPED.fullmatch(text))


def mostly_numbers(texts: Iterable[str]) -> bool:
    """Whether a column is one of numbers, so that other text in it is a fault."""
    filled = list(islice(filterfalse(is_missing, texts), _SAMPLE_CELLS))
    return bool(filled) and 2 * sum(map(is_number, filled)) >= len(filled)


def meant_as_numbers(texts: Iterable[str]) -> bool:
    """Also if they have units, as in "12 ms", or if a mark or a word stands in most cells."""
    filled = [text for text in texts if any(map(str.isalnum, text))]
    # Whole numbers beside a word are as likely to be labels.
    others = (text for text in dict.fromkeys(filled) if not text.isdecimal())
    return mostly_numbers(_UNIT.sub("", text) for text in filled) or mostly_numbers(others)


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
    distinct = dict.fromkeys(texts)  # a long column has few, and each is read once
    tidy = [_tidy(text) for text in distinct]
    groups = {
        match["group"]
        for text in tidy
        if not _PLAIN.fullmatch(text) and (match := _GROUPED.fullmatch(text))
    }
    decimals = decimal_marks(tidy)
    if not decimals and not groups & _MARKS and (decimals := set(usual_marks)):
        groups = set(_MARKS - decimals)
        decimals = set(_MARKS) if decimals == DOUBTFUL_POINT else decimals
    decimals = decimals or set(_MARKS - groups if groups & _MARKS else ".")
    plain, faults = {}, {}
    for text, number in zip(distinct, tidy, strict=True):
        try:
            plain[text] = "" if is_missing(text) else _respell(number, decimals, groups)
        except ValueError as fault:
            plain[text], faults[text] = "", f'"{text[:60]}" {fault}'
    if percentages := {text for text, number in plain.items() if number and has_percent(text)}:
        mixed = any(float(plain[text] or 0) for text in plain.keys() - percentages)
        for text in percentages:
            plain[text] = "" if mixed else f"{float(plain[text]) / 100:.15g}"
            if mixed:
                faults[text] = (
                    f'"{text[:60]}" has a % that other cells lack. Give it to all or none.'
                )
    by_row = {row: faults[text] for row, text in enumerate(texts) if text in faults}
    return [plain[text] for text in texts], by_row


def sheet_numbers(texts: Sequence[str]) -> tuple[list[str], dict[int, str]]:
    """As `plain_numbers`, for a column with no file around it: 4.200 among counts is a fault."""
    return plain_numbers(texts, DOUBTFUL_POINT if _points_among_counts(texts) else ())


def beyond_doubt(plain: Sequence[str]) -> list[str]:
    """Numbers whose points are known to be decimal, spelled so that `sheet_numbers` knows too."""
    if not _points_among_counts(plain) or decimal_marks(plain):
        return list(plain)
    return [f"{text}0" if "." in text and _GROUPED.fullmatch(text) else text for text in plain]


def _points_among_counts(texts: Sequence[str]) -> bool:
    if not (pointed := [text for text in texts if "." in text and _GROUPED.fullmatch(text)]):
        return False
    wholes = [text for text in texts if text.isdecimal()]
    widest = max(wholes, key=len, default="")[:3]
    outnumbered = len(widest) > 1 and len(wholes) >= _WHOLES_PER_POINT * len(pointed)
    return outnumbered or suggests_thousands([widest, *pointed])


def to_floats(plain: Iterable[str]) -> list[float]:
    return [float(text or "nan") for text in plain]


def suggests_thousands(texts: Sequence[str]) -> bool:
    """Whether points before three digits sit oddly as decimals: 1.433 by 512, or 1.200 by 12."""
    widest = max((len(text) for text in texts if text.isdecimal()), default=0)
    pointed = (text for text in texts if "." in text and _GROUPED.fullmatch(text))
    return widest in (2, 3) and any(
        text.endswith("0") or (widest == 3 and text[1] == ".") for text in pointed
    )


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


def has_percent(text: str) -> bool:
    return "%" in text or "\uff05" in text


def _tidy(text: str) -> str:
    """Without any percent sign."""
    text = (text if text.isascii() else text.translate(_TYPOGRAPHY)).strip()
    return text[:-1].rstrip() if text.endswith("%") else text.removeprefix("%").lstrip()
