"""Keeping text that a spreadsheet would run as a formula as text, and getting it back."""

import re

from syntrace.analysis.io.numerals import is_number

# Text that has apostrophes there already gains one more, so that `unguard` is exact.
_FORMULA = re.compile(r"[\s']*+(=.|[-+@].*\w)", re.DOTALL)


def guard(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) and not is_number(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
