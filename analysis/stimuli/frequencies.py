"""How often English words occur in the bundled counts."""

import math
from collections.abc import Mapping
from functools import cache

from syntrace import resources

BUNDLED = resources.FOLDER / "constraints" / "frequencies.tsv"


@cache
def log_frequencies() -> Mapping[str, float]:
    """log10 of the occurrences per million words. The row with no word holds the total."""
    _, (_, total), *rows = (line.split("\t") for line in BUNDLED.read_text("utf-8").splitlines())
    return {word: math.log10(1e6 * int(count) / int(total)) for word, count in rows}
