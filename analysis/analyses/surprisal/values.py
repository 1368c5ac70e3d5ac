"""A column of the table of words, item by item, in the unit that the user chose."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.analyses.surprisal.choices import Unit
from syntrace.analysis.analyses.surprisal.state import SurprisalStudy
from syntrace.analysis.analyses.words.columns import Column
from syntrace.analysis.analyses.words.state import LENGTH
from syntrace.analysis.analyses.words.table import table_of
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.study.store import ResultStore

PER_NAT = {"nats": 1.0, "bits": 1 / math.log(2)}


@dataclass(frozen=True)
class Source:
    """All that it takes to read the table. The report has no snapshot."""

    study: SurprisalStudy
    store: ResultStore
    threads: int
    progress: Progress


@dataclass(frozen=True, eq=False)
class WordValues:
    name: str
    unit: str
    by_id: Mapping[str, np.ndarray]  # each item's (words,)
    adds_up: bool = True  # over a region, as log probabilities do
    methods: str = ""
    notes: Sequence[str] = ()
    references: Sequence[str] = ()

    @property
    def label(self) -> str:
        return f"{self.name} in {self.unit}" if self.unit else self.name

    @property
    def pooling(self) -> str:
        return "summed" if self.adds_up else "averaged"

    def over(self, item: Item, words: range) -> float:
        """NaN if there are none, or if one of them is blank."""
        if not words:
            return math.nan
        total = float(self.by_id[item.id][words.start : words.stop].sum())
        return total if self.adds_up else total / len(words)


def usual_measure(study: SurprisalStudy) -> str:
    return study.word_columns[0]


def in_unit(column: Column, unit: Unit) -> tuple[np.ndarray, str]:
    if column.unit == "nats":
        return column.values * PER_NAT[unit], unit
    return column.values, column.unit


def word_values(source: Source, name: str, unit: Unit | None = None) -> WordValues:
    study, name = source.study, name or usual_measure(source.study)
    column = table_of(study, source.store, [name], source.threads, source.progress).about[name]
    (values, shown), items = in_unit(column, unit or study.surprisal_unit), study.items.analysed()
    parts = np.split(values, np.cumsum([len(item.words) for item in items], dtype=int))
    by_id = {item.id: part for item, part in zip(items, parts, strict=False)}
    adds_up = name in (LENGTH, *(model.surprisal_column for model in study.word_models))
    methods = column.methods + (" Nats were converted to bits." if shown == "bits" else "")
    return WordValues(name, shown, by_id, adds_up, methods, column.notes, column.references)
