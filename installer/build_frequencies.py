"""Remake resources/constraints/frequencies.tsv: python installer/build_frequencies.py TEXT..."""

import lzma
import sys
from collections import Counter
from pathlib import Path

from syntrace.analysis.stimuli.frequencies import BUNDLED
from syntrace.analysis.stimuli.words import counted_form

FEWEST = 2  # most of what occurs once is a name or a misprint


def main(paths: list[Path]) -> None:
    """The files are plain text, perhaps as .xz; the <doc> lines of a Wikipedia dump are skipped."""
    typed, counts = Counter[str](), Counter[str]()
    for path in paths:
        with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as file:
            for line in file:
                if not line.startswith(("<doc ", "<doc>", "</doc>")):
                    typed.update(line.split())
    for word, count in typed.items():
        if any(map(str.isalnum, form := counted_form(word))):
            counts[form] += count
    rows = [f"{word}\t{count}\n" for word, count in sorted(counts.items()) if count >= FEWEST]
    BUNDLED.write_text(f"word\tcount\n\t{counts.total()}\n" + "".join(rows), "utf-8")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
