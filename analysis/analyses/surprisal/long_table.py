"""One row for each word, with its item's columns, its regions and every measure."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from syntrace.analysis.analyses.surprisal.values import Source, in_unit
from syntrace.analysis.analyses.words.state import POSITION
from syntrace.analysis.analyses.words.table import table_of
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.regions import CRITICAL, region_words

Cell = str | float
_LONGEST_SENTENCE = 500  # letters; a story would otherwise be repeated for each of its words


@dataclass(frozen=True, eq=False)
class LongTable:
    columns: dict[str, Sequence[Cell]]  # by title; those of the words come before the item's
    notes: Sequence[str]
    methods: Sequence[str]

    def __len__(self) -> int:
        return len(self.columns["id"])

    def for_r(self) -> tuple[list[str], list[tuple[Cell, ...]]]:
        """Under names that a model formula takes without quotes."""
        names: list[str] = []
        for title in self.columns:
            stem = re.sub(r"^(?=\d)|^$", "x", re.sub(r"[\W_]+", "_", title.lower()).strip("_"))
            tries = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
            names.append(next(name for name in tries if name not in names))
        return names, list(zip(*self.columns.values(), strict=True))

    def order(self, title: str, falling: bool) -> list[int]:
        """The rows, sorted by a column, with its blanks last."""
        cells = self.columns[title]
        blank = [cell == "" or (isinstance(cell, float) and math.isnan(cell)) for cell in cells]
        filled = [row for row in range(len(self)) if not blank[row]]
        filled.sort(key=lambda row: _sorting(cells[row]), reverse=falling)
        return filled + [row for row in range(len(self)) if blank[row]]


def long_table(source: Source) -> LongTable:
    study, table = source.study, source.study.items
    words = table_of(study, source.store, None, source.threads, source.progress)
    items, roles = table.analysed(), table.role_names
    columns: dict[str, Sequence[Cell]] = {"id": words.ids, "position": words.positions.tolist()}

    def add(title: str, cells: Sequence[Cell]) -> None:
        columns[f"{title} (item)" if title in columns else title] = cells

    add("word", words.words)
    if roles:
        add("region", [name for item in items for name in _regions(item)])
    if CRITICAL in roles:
        add(f"from {CRITICAL}", [step for item in items for step in _steps(item)])
    for name, column in words.about.items():
        values, unit = in_unit(column, study.surprisal_unit)
        if name != POSITION:
            add(f"{name}, {unit}" if unit else name, values.tolist())
    for name, labels in words.labels.items():
        add(name, labels)
    sizes = [len(item.words) for item in items]
    for at, name in enumerate(table.columns[1:], 1):
        cells = [item.cells[at] for item in items]
        if name != "sentence" or max(map(len, cells), default=0) <= _LONGEST_SENTENCE:
            add(name, [cell for cell, size in zip(cells, sizes, strict=True) for _ in range(size)])
    return LongTable(columns, words.notes, words.methods)


def _regions(item: Item) -> list[str]:
    names: list[list[str]] = [[] for _ in item.words]
    for role in ItemTable((item,)).role_names:
        for word in region_words(item, role):
            names[word].append(role)
    return ["; ".join(own) for own in names]


def _steps(item: Item) -> list[Cell]:
    """0 within the critical region, and counted from its nearer end outside it."""
    if not (own := region_words(item, CRITICAL)):
        return [math.nan] * len(item.words)
    return [at - min(max(at, own[0]), own[-1]) for at in range(len(item.words))]


def _sorting(cell: Cell) -> tuple[float, list[str]]:
    if not isinstance(cell, str):
        return cell, []
    if re.fullmatch(r"-?[0-9]*\.?[0-9]+", cell):
        return float(cell), []
    return math.inf, [
        part.zfill(12) if part.isdecimal() else part for part in re.split(r"(\d+)", cell.casefold())
    ]
