"""Numbers such as -999, which other programs write where a value is missing."""

import math
from collections import Counter
from collections.abc import Collection, Sequence

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import Table

# Each code, and how many times further from zero it must lie than any other value on its side.
CODES = {**dict.fromkeys((-99_999, -9999, -999, -99, 999, 9999, 99_999), 1.5), 99: 5}
_FEWEST_IN_A_HEAP, _HEAP = 5, 3
# 99 is an everyday number, so it takes this many values of a rating scale to show that it is none.
_FEWEST_BESIDE_99, _SCALE = 8, set(range(-10, 11))


def doubtful_codes(
    numbers: Sequence[float], real: Collection[float] = ()
) -> dict[float, list[int]]:
    """The codes that stand apart from the other values, each with its places.

    One stands apart by lying far beyond them, or by occurring far more often than any of them.
    """
    counts = Counter(number for number in numbers if not math.isnan(number))
    others = {number: count for number, count in counts.items() if number not in CODES}

    def stands_apart(code: float) -> bool:
        if not others:
            return code < 0
        if code == 99 and (sum(others.values()) < _FEWEST_BESIDE_99 or others.keys() - _SCALE):
            return False
        beyond = all(CODES[int(code)] * number / code < 1 for number in others)
        heaped = counts[code] >= max(_FEWEST_IN_A_HEAP, _HEAP * max(others.values()) + 1)
        return beyond or (heaped and abs(code) > 99)

    return {
        code: [place for place, number in enumerate(numbers) if number == code]
        for code in sorted(counts.keys() - others.keys() - set(real))
        if stands_apart(code)
    }


def code_fault(code: float) -> str:
    return f"{code:g} stands apart from the other values, like a code for a missing one."


def measure_numbers(table: Table, column: str, real: Collection[float] = ()) -> list[float]:
    """A column of a command's table. A likely code is refused, unless it is among the `real`."""
    numbers = table.numbers(column)
    for code, rows in doubtful_codes(numbers, real).items():
        raise InputError(
            f"{table.place(rows[0], column)}: {code_fault(code)} Leave such cells blank, or keep "
            f"them with --real-value={code:g}."
        )
    return numbers
