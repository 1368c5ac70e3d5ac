"""An item's id inside a longer trial name, such as the last 07 of sub-01_item07."""

import re
from collections.abc import Sequence

# How many parts to drop from a name's start and from its end. Counts, unlike the text itself, carry
# over to other participants; and a name of another shape keeps too much or nothing, so that it
# matches no item rather than the wrong one.
Trim = tuple[int, int]

WHOLE: Trim = (0, 0)
_PART = re.compile(r"\d+|[^\d\s_./\\-]+")


def trimmed(name: str, trim: Trim) -> str:
    return name[_kept(name, trim)]


def bracketed(name: str, trim: Trim) -> str:
    kept = _kept(name, trim)
    return f"{name[: kept.start]}[{name[kept]}]{name[kept.stop :]}"


def varying_trims(names: Sequence[str]) -> list[Trim]:
    """What varies between the names, whole or one part of it, and with the label beside it."""
    split = [_PART.findall(name) for name in dict.fromkeys(names) if name]
    if len(split) < 2:
        return []
    first = _shared(split)
    last = _shared([parts[first:][::-1] for parts in split])
    trims = [(first, last), (first - 1, last), (first, last - 1), (first - 1, last - 1)]
    if len({*map(len, split)}) == 1:
        for place, parts in enumerate(zip(*split, strict=True)):
            after = len(split[0]) - place - 1
            if len(set(parts)) > 1:
                trims += [(place, after), (place - 1, after)]
    return [trim for trim in dict.fromkeys(trims) if min(trim) >= 0 and trim != WHOLE]


def _shared(split: Sequence[Sequence[str]]) -> int:
    """How many parts all begin with, leaving each at least one."""
    same = [len(set(parts)) == 1 for parts in zip(*split, strict=False)]
    return [*same[:-1], False].index(False)


def _kept(name: str, trim: Trim) -> slice:
    if trim == WHOLE:
        return slice(0, len(name))
    parts = list(_PART.finditer(name))
    kept = parts[trim[0] : max(len(parts) - trim[1], 0)]
    return slice(kept[0].start(), kept[-1].end()) if kept else slice(0, 0)
