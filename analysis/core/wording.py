"""Counts and lists inside messages."""

import math
from collections.abc import Callable, Iterable


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(texts: Iterable[str], most: int = 6) -> str:
    texts = list(texts)
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def with_and(texts: Iterable[str], most: int | None = None) -> str:
    """Such as "a, b and c", or "a, b and 2 more"."""
    *others, last = texts
    if most and len(others) >= most:
        return listed([*others, last], most)
    return f"{', '.join(others)} and {last}" if others else last


def span(counts: Iterable[int]) -> str:
    """Such as "18 to 20", or "20" if they are all the same."""
    ordered = sorted(counts)
    return " to ".join(f"{count:,}" for count in dict.fromkeys([ordered[0], ordered[-1]]))


def short(number: float) -> str:
    """Three significant digits; blank for NaN."""
    return "" if math.isnan(number) else f"{number:z.3g}" if abs(number) < 999 else f"{number:.0f}"


def even_decimals(numbers: Iterable[float]) -> Callable[[float], str]:
    """Writes numbers of their size with two decimals, or more if all are small; blank for NaN."""
    largest = max((abs(number) for number in numbers if math.isfinite(number)), default=0) or 1
    decimals = max(2, 1 - math.floor(math.log10(largest)))
    form = f"z.{decimals}f" if decimals <= 6 else "z.2e"
    return lambda number: "" if math.isnan(number) else format(number, form)


def p_text(p: float) -> str:
    """Blank for NaN."""
    return "" if math.isnan(p) else f"{p:.2g}" if p < 0.01 else f"{p:.3f}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
