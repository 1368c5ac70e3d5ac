"""The columns of words that a model must compute. Each is stored, and cached item by item."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from syntrace.analysis.analyses.words import wording
from syntrace.analysis.analyses.words.activity import ActivityColumn
from syntrace.analysis.analyses.words.scoring import StudyModel
from syntrace.analysis.analyses.words.settings import WordModel, WordSettings
from syntrace.analysis.analyses.words.state import PARSE_DEPTH, WordsStudy
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.io.files import digest
from syntrace.analysis.models.known_models import with_edition
from syntrace.analysis.models.words.cache import REVISION
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.stimuli.words import sentence_starts
from syntrace.analysis.study.references import HEWITT
from syntrace.analysis.study.task import Task


@dataclass(frozen=True, eq=False)
class ModelColumns:
    ids: Sequence[str]  # of the items, sorted
    counts: np.ndarray  # (items,) their words
    values: np.ndarray  # (columns, words): surprisal and entropy, or one other; NaN where blank
    notes: Sequence[str]
    run_methods: str
    first_methods: str  # as much of that as is about the first column
    references: Sequence[str]

    def column(self, index: int, items: Sequence[Item]) -> np.ndarray:
        """(words,) in the order of those items."""
        parts = np.split(self.values[index], np.cumsum(self.counts))
        of_item = dict(zip(self.ids, parts, strict=False))
        return np.concatenate([np.empty(0), *(of_item[item.id] for item in items)])


Compute = Callable[[int, Progress], ModelColumns]  # given the threads


def _run(_: Settings, compute: Compute, threads: int, progress: Progress) -> ModelColumns:
    return compute(threads, progress)


WORD_SCORES = Step("word scores", REVISION, ModelColumns, one_by_one(_run), lambda _: "")
WORD_DEPTHS = Step("word depths", 1, ModelColumns, one_by_one(_run), lambda _: "")

WORD_ACTIVITY = Step("word activity", 1, ModelColumns, one_by_one(_run), lambda _: "")


def sorted_items(study: WordsStudy) -> list[Item]:
    """So that the table's order matters to nothing."""
    return sorted(study.items.analysed(), key=lambda item: item.id)


def sentences_digest(items: Sequence[Item]) -> str:
    return digest([(item.id, " ".join(item.words)) for item in items])


def convention_inputs(settings: WordSettings) -> dict[str, str]:
    return {"the word boundary": str(settings.boundary), **window_inputs(settings)}


def window_inputs(settings: WordSettings) -> dict[str, str]:
    return {"the window": digest([settings.window, settings.overlap])}


def scores_task(study: WordsStudy, model: WordModel, cache: Path) -> Task:
    settings, subject = study.word_settings, model.surprisal_column
    try:
        items, known = sorted_items(study), StudyModel(model, study.lstm.source, cache)
    except InputError as error:
        return Task(WORD_SCORES, Settings(), subject, problem=str(error))

    def compute(threads: int, progress: Progress) -> ModelColumns:
        scores = known.score([item.sentence for item in items], settings, threads, progress)
        values = np.hstack([np.empty((2, 0)), *([own.surprisal, own.entropy] for own in scores)])
        methods = wording.surprisal_methods(model, settings, scores)
        return ModelColumns(
            [item.id for item in items],
            np.array([len(item.words) for item in items], int),
            values,
            wording.score_notes(settings, scores),
            f"{methods} {wording.entropy_methods(settings, scores)}",
            methods,
            wording.score_references(scores),
        )

    inputs = {
        **known.inputs,
        "the sentences": sentences_digest(items),
        **({} if model.lstm else convention_inputs(settings)),
        "the place of entropy": settings.entropy,
    }
    cost = 1 + 0.03 * len(items)
    return Task(WORD_SCORES, Settings(), subject, inputs=inputs, request=lambda: compute, cost=cost)


def activity_task(study: WordsStudy, column: ActivityColumn, cache: Path) -> Task:
    settings, own = study.word_settings, column.keyed()
    try:
        items, known = sorted_items(study), StudyModel(column.model, study.lstm.source, cache)
    except InputError as error:
        return Task(WORD_ACTIVITY, own, column.name, problem=str(error))

    def compute(threads: int, progress: Progress) -> ModelColumns:
        texts, counts = [item.sentence for item in items], [len(item.words) for item in items]
        points = [(row, at) for row, count in enumerate(counts) for at in range(count)]
        values, _, notes = column.read(texts, points, settings, threads, progress)
        known.confirm()
        ids, methods = [item.id for item in items], column.methods
        return ModelColumns(ids, np.array(counts, int), values[None], notes, methods, methods, [])

    inputs = {**known.inputs, "the sentences": sentences_digest(items), **window_inputs(settings)}
    cost = 1 + 0.02 * len(items)
    return Task(WORD_ACTIVITY, own, column.name, inputs=inputs, request=lambda: compute, cost=cost)


def depths_task(study: WordsStudy, cache: Path) -> Task:
    source = study.bert_source
    try:
        items, probes, known = sorted_items(study), source.probes(), source.known(cache)
        edition, layer = known.edition(), probes.card.best_layer
    except InputError as error:
        return Task(WORD_DEPTHS, Settings(), PARSE_DEPTH, problem=str(error))

    def compute(threads: int, progress: Progress) -> ModelColumns:
        sentences = [sentence for item in items for sentence in _sentences(item)]
        table = source.table(sentences, [("END", 0)], cache, threads, progress)
        known.confirm(edition)
        depths = np.concatenate([[], *(table.depths[each.words][layer] for each in sentences)])
        methods = (
            f"A word's parse depth was read by a structural probe from layer {layer} of "
            f"{probes.card.model}, which was given each whole sentence on its own."
        )
        return ModelColumns(
            [item.id for item in items],
            np.array([len(item.words) for item in items], int),
            depths[None],
            [],
            methods,
            methods,
            [HEWITT],
        )

    model = with_edition(probes.digest, edition)
    inputs = {"the model": model, "the sentences": sentences_digest(items)}
    cost = 1 + 0.05 * len(items)
    return Task(
        WORD_DEPTHS, Settings(), PARSE_DEPTH, inputs=inputs, request=lambda: compute, cost=cost
    )


def _sentences(item: Item) -> list[Item]:
    """A tree is of one sentence, and a story has many."""
    words = item.words
    return [
        Item(item.id, sentence=" ".join(words[start:stop]), roles={"END": stop - start - 1})
        for start, stop in pairwise([*sentence_starts(words), len(words)])
    ]
