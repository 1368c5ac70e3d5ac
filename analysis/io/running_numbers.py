"""Columns that count trials. They match numbered items perfectly, and wrongly."""

import re
from collections.abc import Sequence
from itertools import pairwise

_COUNTER = re.compile(
    r"(?!.*(?:item|stim|sent|word|type|code))"
    r"(?:.*(?:trial|order|position|sequence|counter|epoch|index|thisn).*|row|unnamed.*)",
    re.IGNORECASE,
)
_ORDER = re.compile(r"order|position", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"(\d{1,18})(?:[.,]0+)?")


def is_named_as_counter(name: str, texts: Sequence[str]) -> bool:
    """Its name tells even where the rows have been sorted by something else."""
    return bool((_COUNTER.fullmatch(name) or _ORDER.search(name)) and _whole_numbers(texts))


def counts_rows(texts: Sequence[str]) -> bool:
    """Up or down, though trials be missing, repeated, or counted afresh in each block."""
    rises = [later > one for one, later in pairwise(_whole_numbers(texts)) if later != one]
    return bool(rises) and not 0.25 < sum(rises) / len(rises) < 0.75


def is_running_number(name: str, texts: Sequence[str]) -> bool:
    return is_named_as_counter(name, texts) or counts_rows(texts)


def _whole_numbers(texts: Sequence[str]) -> list[int]:
    """Empty unless most are; a log has blanks and words in the rows between its trials."""
    numbers = [int(found[1]) for text in texts if (found := _WHOLE_NUMBER.fullmatch(text))]
    return numbers if 2 * len(numbers) > sum(text not in ("", "n/a") for text in texts) else []
