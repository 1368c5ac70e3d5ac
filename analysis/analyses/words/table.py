"""The table of words, computed as far as it is lacking."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from syntrace.analysis.analyses.words.columns import Column, Columns, word_ids
from syntrace.analysis.analyses.words.state import POSITION, WordsStudy
from syntrace.analysis.analyses.words.steps import sentences_digest, sorted_items
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import digest
from syntrace.analysis.study.analysis import Live
from syntrace.analysis.study.frames import Parts, rows_table
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task


@dataclass(frozen=True, eq=False)
class WordTable:
    """A row for each word of each analysed item, in the order of the stimuli."""

    ids: list[str]  # of each word's item
    positions: np.ndarray  # from 1
    words: list[str]
    about: Mapping[str, Column]  # by name: each one's values, unit, methods, notes and references
    labels: Mapping[str, list[str]]  # by name, the user's own columns of text

    @property
    def columns(self) -> dict[str, np.ndarray]:
        """By name, (words,); NaN where blank."""
        return {name: column.values for name, column in self.about.items()}

    @property
    def notes(self) -> list[str]:
        """Each once, after the name of the first column that it is about."""
        about: dict[tuple[str, str], str] = {}
        for name, column in self.about.items():
            for note in column.notes:
                about.setdefault(
                    (name.removeprefix("Surprisal").removeprefix("Entropy"), note), name
                )
        return [f"{name}: {note}" for (_, note), name in about.items()]

    @property
    def methods(self) -> list[str]:
        """An entropy's repeats its model's surprisal's, which is then left out."""
        texts = dict.fromkeys(column.methods for column in self.about.values())
        return [t for t in texts if not any(other.startswith(f"{t} ") for other in texts)]

    @property
    def references(self) -> list[str]:
        return list(dict.fromkeys(each for own in self.about.values() for each in own.references))

    @property
    def header(self) -> list[str]:
        """Of `rows`."""
        return ["id", "position", "word", *(n for n in self.about if n != POSITION), *self.labels]

    def rows(self) -> Iterator[tuple[Any, ...]]:
        numbers = (own.values.tolist() for name, own in self.about.items() if name != POSITION)
        places = self.positions.tolist()
        return zip(self.ids, places, self.words, *numbers, *self.labels.values(), strict=True)


def word_table(snapshot: Snapshot[WordsStudy], columns: Sequence[str] | None = None) -> WordTable:
    """With all its columns, unless some are named. A model reads only the items new to it."""
    store = snapshot.folder.results
    return table_of(snapshot.study, store, columns, snapshot.threads, snapshot.progress)


def table_of(
    study: WordsStudy,
    store: ResultStore,
    names: Sequence[str] | None,
    threads: int,
    progress: Progress,
) -> WordTable:
    items, columns, own = study.items.analysed(), Columns(study, store), study.own_words
    texts = [name for name in own.columns if name not in own.numeric_columns]
    names = [*study.word_columns, *texts] if names is None else names
    sources = {name: columns.source(name) for name in names if name not in texts}
    slow = list(dict.fromkeys(source.task for source in sources.values() if source.task))
    about = {}
    for name, source in sources.items():
        done = slow.index(source.task) if source.task else 0
        part = progress.part(done / len(slow), (done + 1) / len(slow)) if source.task else progress
        about[name] = source.read(items, threads, part)
    cells = {name: own.texts(name, study.items) for name in names if name in texts}
    return WordTable(
        [item.id for item in items for _ in item.words],
        np.array([at + 1 for item in items for at in range(len(item.words))], int),
        [word for item in items for word in item.words],
        about,
        {name: [column[word] for word in word_ids(items)] for name, column in cells.items()},
    )


def word_needs(snapshot: Snapshot[WordsStudy], columns: Sequence[str] | None = None) -> list[Task]:
    """For a `Live` that reads the table: the stored results behind those columns."""
    study, planned = snapshot.study, {task.slot: task for task in snapshot.standing.status}
    every = Columns(study, snapshot.folder.results)
    tasks = filter(None, map(every.task, study.word_columns if columns is None else columns))
    return list(dict.fromkeys(planned[task.slot] for task in tasks))


def word_inputs(study: WordsStudy) -> dict[str, str]:
    """For a `Live` that reads the table."""
    sentences = sentences_digest(sorted_items(study))
    return {"the sentences": sentences, "your own word columns": digest(study.own_words.text)}


def _parts(snapshot: Snapshot[WordsStudy], columns: list[str] | None = None) -> Parts:
    table = word_table(snapshot, columns)
    return {
        "words": rows_table(table.header, table.rows()),
        "notes": table.notes,
        "methods": " ".join(table.methods),
    }


# What a `Live` that reads the table names.
WORD_SETTINGS = ("word_models", "word_settings", "word_activity")
LIVE = {
    "words": Live(
        _parts,
        WORD_SETTINGS,
        word_inputs,
        lambda snapshot, options: word_needs(snapshot, options["columns"]),
    )
}
