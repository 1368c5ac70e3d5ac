"""A transformer's units as settings keep them: by label, so that naming them needs no model."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Annotated

from pydantic import BeforeValidator

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import digest

_PART = re.compile(r"l([1-9]\d{0,3})(?:(attn|ffn)|([hn])([1-9]\d{0,4})(?:-(\d{1,5}))?)")
_LONGEST_LIST = 40  # characters of a name


def read_labels(text: str, place: str) -> tuple[str, ...]:
    """From text such as "L8H5, L9N120-125, L3attn", in order and each once."""
    return tuple(f"L{layer}{mark}{index or ''}" for layer, mark, index in _places(text, place))


def _places(text: str, place: str) -> list[tuple[int, str, int]]:
    """Each unit's layer, the mark of its kind, and its index; 0 for a block."""
    found: set[tuple[int, str, int]] = set()
    for part in re.findall(r"[^,;\s]+", re.sub(r"\s*[-–]\s*", "-", text)) or [""]:
        match = _PART.fullmatch(part.casefold())
        first, last = (int(match[4] or 0), int(match[5] or match[4] or 0)) if match else (1, 0)
        if not match or last < first:
            raise InputError(
                f'{place} has "{part[:40]}", which is no unit of a transformer. Give heads as in '
                "L8H5, neurons as in L8N120 or L8N1-20, or whole blocks as in L8attn and L8ffn."
            )
        mark = match[2] or match[3].upper()
        found.update((int(match[1]), mark, index) for index in range(first, last + 1))
    return sorted(found)


def _validated(given: object) -> object:
    if not given or not isinstance(given, str | Iterable):
        return given
    try:
        return read_labels(given if isinstance(given, str) else " ".join(map(str, given)), "It")
    except InputError as error:
        raise ValueError(str(error)) from None


Labels = Annotated[tuple[str, ...], BeforeValidator(_validated)]


def label_ranges(labels: Sequence[str]) -> str:
    """Such as "L8H5, L9N120-125", which `read_labels` reads."""
    places, parts = _places(" ".join(labels), "") if labels else [], []
    for _, own in groupby(enumerate(places), lambda at: (*at[1][:2], at[1][2] - at[0])):
        (layer, mark, first), *rest = (place for _, place in own)
        parts.append(f"L{layer}{mark}{first or ''}" + (f"-{rest[-1][2]}" if rest else ""))
    return ", ".join(parts)


def highest_layer(labels: Sequence[str]) -> int:
    return _places(" ".join(labels), "")[-1][0]


def named_labels(labels: Sequence[str]) -> str:
    """Short enough for the name of a measure or a test, and different for different units."""
    text = label_ranges(labels)
    return text if len(text) <= _LONGEST_LIST else f"{len(labels)} units #{digest(labels)[:6]}"
