"""How often each noun is an agent or a patient, and each verb has an object, as a table."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal

from syntrace import resources
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import Stamp, stamp_of
from syntrace.analysis.io.tables import Table, read_table, write_table
from syntrace.analysis.stimuli.words import bare

BUNDLED = resources.FOLDER / "constraints" / "english.tsv"

Part = Literal["noun", "verb"]
# Counts, then the ratio that a table of norms gives in their place.
FIGURES: dict[Part, tuple[str, ...]] = {
    "noun": ("agent", "patient", "agenthood"),
    "verb": ("object", "other", "passive", "transitivity"),
}
_NORMS = ("agenthood", "transitivity")


@dataclass(frozen=True, eq=False)
class Counts:
    figures: dict[tuple[Part, str], dict[str, float]] = field(default_factory=dict)  # by lemma
    lemmas: dict[tuple[Part, str], str] = field(default_factory=dict)  # by form, where it differs


def load_counts(path: Path | None) -> Counts:
    """A file that `write_counts` wrote; by default the bundled one."""
    return _load(stamp_of(path or BUNDLED))


@lru_cache(2)
def _load(stamp: Stamp) -> Counts:
    table = read_table(stamp.path, header=True)
    names = ["word", *(name for part in FIGURES for name in (*FIGURES[part], f"{part} forms"))]
    return counts_from_table(table, {name: name for name in names if table.find(name) is not None})


def counts_from_table(table: Table, columns: Mapping[str, str]) -> Counts:
    """`columns` names the table's column for "word", and for whichever FIGURES it has."""
    for pair in (("agent", "patient"), ("object", "other")):
        if len(given := [name for name in pair if name in columns]) == 1:
            raise InputError(
                f'A ratio needs both counts. Choose a column for each of "{pair[0]}" and '
                f'"{pair[1]}", not just "{given[0]}".'
            )
    if not {"agent", "object", *_NORMS} & columns.keys():
        raise InputError(f"Choose the columns of {table.name} that hold counts or norms.")
    counts, words = Counts(), [bare(word) for word in table.texts(columns.get("word", "word"))]
    for part, names in FIGURES.items():
        numbers = {name: table.numbers(columns[name]) for name in names if name in columns}
        forms = table.texts(columns[f"{part} forms"]) if f"{part} forms" in columns else None
        for row, word in enumerate(words):
            figures = {name: v[row] for name, v in numbers.items() if not math.isnan(v[row])}
            for name, value in figures.items():
                if value < 0 or (name in _NORMS and not value):
                    raise InputError(
                        f"{table.place(row, columns[name])}: a count cannot be negative, and a "
                        "norm is a ratio above 0. Correct it or leave it blank."
                    )
            if figures and not word:
                raise InputError(f"{table.place(row, columns['word'])}: it is blank. Fill it in.")
            if figures and counts.figures.setdefault((part, word), figures) is not figures:
                raise InputError(
                    f'{table.place(row, columns["word"])}: the {part} "{word}" is there twice. '
                    "Keep one row."
                )
            counts.lemmas.update(
                {(part, form): word for form in forms[row].split()} if forms else {}
            )
    if not counts.figures:
        raise InputError(f"Those columns of {table.name} are blank. Choose others.")
    return counts


def write_counts(path: Path, counts: Counts) -> None:
    rows: dict[str, dict[str, str | float]] = {}
    for (_, lemma), figures in counts.figures.items():
        rows.setdefault(lemma, {"word": lemma}).update(figures)
    for (part, form), lemma in sorted(counts.lemmas.items()):
        if row := rows.get(lemma):
            row[f"{part} forms"] = f"{row.get(f'{part} forms', '')} {form}".strip()
    names = ["word", *FIGURES["noun"], *FIGURES["verb"], "noun forms", "verb forms"]
    names = [name for name in names if any(name in row for row in rows.values())]
    write_table(
        path, names, ([rows[lemma].get(name, "") for name in names] for lemma in sorted(rows))
    )
