"""Where each column of the table of words comes from, and what it means."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.metadata import version

import numpy as np

from syntrace.analysis.analyses.words.state import (
    FREQUENCY,
    LENGTH,
    PARSE_DEPTH,
    POSITION,
    WordsStudy,
)
from syntrace.analysis.analyses.words.steps import (
    WORD_SCORES,
    ModelColumns,
    activity_task,
    depths_task,
    scores_task,
    sentences_digest,
    sorted_items,
)
from syntrace.analysis.analyses.words.wording import unknown_note
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.files import digest
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.stimuli.languages import zipf_frequencies
from syntrace.analysis.stimuli.own_words import DURATION, ONSET
from syntrace.analysis.stimuli.word_ids import word_id
from syntrace.analysis.stimuli.words import letters
from syntrace.analysis.study.references import SPEER
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task

_OF_THE_SOUND = {
    ONSET: "A word's onset was counted in ms from the start of its item's sound.",
    DURATION: "A word's duration was its offset less its onset, in ms.",
}


@dataclass(frozen=True, eq=False)
class Column:
    values: np.ndarray  # (words,); NaN where blank
    unit: str
    methods: str
    notes: Sequence[str] = ()
    references: Sequence[str] = ()


@dataclass(frozen=True)
class ColumnSource:
    inputs: dict[str, str]  # digests of all that it depends on
    # Of those items' words, given the threads. It computes and stores what is lacking.
    read: Callable[[Sequence[Item], int, Progress], Column]
    task: Task | None = None  # if a model computes it


@dataclass(frozen=True, eq=False)
class Columns:
    """A study's. Nothing is read or computed until it is asked for."""

    study: WordsStudy
    store: ResultStore
    _tasks: dict[str, Task] = field(default_factory=dict)

    def tasks(self) -> list[Task]:
        return list(dict.fromkeys(filter(None, map(self.task, self.study.word_columns))))

    def task(self, name: str) -> Task | None:
        study, folder = self.study, self.store.cache
        if name not in self._tasks:
            for model in study.word_models:
                if name in (names := (model.surprisal_column, model.entropy_column)):
                    self._tasks.update(dict.fromkeys(names, scores_task(study, model, folder)))
            for column in (each for each in study.word_activity if each.name == name):
                self._tasks[name] = activity_task(study, column, folder)
            if name == PARSE_DEPTH and study.word_settings.parse_depth:
                self._tasks[name] = depths_task(study, folder)
        return self._tasks.get(name)

    def source(self, name: str) -> ColumnSource:
        study = self.study
        if name not in study.word_columns:
            raise InputError(
                f'The table of words has no column of numbers named "{name}". Add it, or choose '
                f"among {listed(study.word_columns, 12)}."
            )
        if task := self.task(name):
            if task.problem:
                raise InputError(task.problem)
            inputs = {**task.inputs, "the method": str(task.step.revision)}
            return ColumnSource(inputs, partial(self._of_model, name, task), task)
        inputs = {"the sentences": sentences_digest(sorted_items(study))}
        if name in (LENGTH, POSITION):
            return ColumnSource(inputs, lambda items, *_: _counted(name, items))
        if name == FREQUENCY:
            language = study.word_settings.language
            inputs |= {"the language": language, "the counts": _counts_version()}
            return ColumnSource(inputs, lambda items, *_: frequency_column(items, language))
        cells = study.own_words.texts(name, study.items)
        inputs["the column"] = digest(cells)
        return ColumnSource(inputs, lambda items, *_: _own(study, name, cells, items))

    def _of_model(
        self, name: str, task: Task, items: Sequence[Item], threads: int, progress: Progress
    ) -> Column:
        found = None
        if self.store.holds(task.key):
            with suppress(InputError):  # a damaged one is computed again
                found = self.store.read(task.key, ModelColumns)
        if not found:
            [found] = task.step.run(task.settings, [task.request()], threads, progress)
            with suppress(InputError):  # a read-only study still shows it
                self.store.write(task, found)
        index = int(name != task.measure)  # entropy is the second
        values, methods = (
            found.column(index, items),
            found.run_methods if index else found.first_methods,
        )
        unit = "nats" if task.step is WORD_SCORES else ""
        return Column(values, unit, methods, found.notes, found.references)


def word_ids(items: Sequence[Item]) -> list[str]:
    return [word_id(item.id, at + 1) for item in items for at in range(len(item.words))]


def _counted(name: str, items: Sequence[Item]) -> Column:
    if name == LENGTH:
        return length_column(items)
    places = [at + 1 for item in items for at in range(len(item.words))]
    return Column(np.array(places, float), "", "A word's position in its item counted from 1.")


def length_column(items: Sequence[Item]) -> Column:
    lengths = np.array([letters(word) for item in items for word in item.words], float)
    return Column(lengths, "letters", "A word's length was its number of letters and digits.")


def frequency_column(items: Sequence[Item], language: str) -> Column:
    words = [word for item in items for word in item.words]
    known = zipf_frequencies(words, language)
    absent = (word for word, zipf in known.items() if np.isnan(zipf))
    return Column(
        np.array([known[word] for word in words], float),
        "Zipf",
        "A word's frequency was on the Zipf scale, log10 of its occurrences per billion words, in "
        f"the {language} counts of wordfreq {_counts_version()} (Speer 2022), ignoring case and "
        "punctuation. It was left blank for a word that is not in them.",
        unknown_note(f"Not in the {language} counts, and so blank", absent),
        [SPEER],
    )


@cache
def _counts_version() -> str:
    return version("wordfreq")


def _own(study: WordsStudy, name: str, cells: dict[str, str], items: Sequence[Item]) -> Column:
    values, notes = np.array([float(cells[word] or "nan") for word in word_ids(items)]), []
    if edited := study.own_words.edited_since(name, study.items):
        notes.append(
            f'{counted(len(edited), "item")} changed after "{name}" was added: {listed(edited)}. '
            "Its values stayed with the words that remain, and new words are blank."
        )
    methods = _OF_THE_SOUND.get(name, f'"{name}" was the study\'s own value for each word.')
    return Column(values, "ms" if name in _OF_THE_SOUND else "", methods, notes)
