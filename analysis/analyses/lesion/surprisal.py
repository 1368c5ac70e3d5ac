"""Every word's surprisal: intact, under the chosen lesion, and under each random one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from syntrace.analysis.analyses.lesion.costs import reading_seconds
from syntrace.analysis.analyses.lesion.lesioning import Lesioning
from syntrace.analysis.analyses.lesion.reading import Lesioned, under_each
from syntrace.analysis.analyses.words import wording
from syntrace.analysis.analyses.words.columns import word_ids
from syntrace.analysis.analyses.words.scoring import StudyModel, TextScores, score_texts
from syntrace.analysis.analyses.words.state import WordsStudy
from syntrace.analysis.analyses.words.steps import (
    WORD_SCORES,
    convention_inputs,
    sentences_digest,
    sorted_items,
)
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.models.words.lstm import LstmScorer
from syntrace.analysis.models.words.opening import scorer_of
from syntrace.analysis.models.words.scores import Scorer
from syntrace.analysis.study.frames import Parts, rows_table
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.task import Task

_LEAST_CHANGE = 1e-4  # nats; single precision alone could give less


@dataclass(frozen=True, eq=False)
class LesionedSurprisal:
    """In nats. A word that is blank in one reading is NaN in all."""

    ids: Sequence[str]  # of the words
    intact: np.ndarray  # (words,)
    lesioned: np.ndarray  # (lesions, words): the chosen one first
    units: np.ndarray  # (lesions, units in each), by their numbers
    names: Sequence[str]  # of each lesion's units
    notes: Sequence[str]
    run_methods: str
    references: Sequence[str]


_Compute = Callable[[int, Progress], LesionedSurprisal]  # given the threads


def _run(_: Lesioning, compute: _Compute, threads: int, progress: Progress) -> LesionedSurprisal:
    return compute(threads, progress)


LESIONED_SURPRISAL = Step(
    "lesioned surprisal", 1, LesionedSurprisal, one_by_one(_run), lambda _: ""
)


def planned_surprisal(plan: Plan[WordsStudy], asked: Lesioning) -> Task:
    """Its task, which joins the plan if no analysis has asked for it before."""
    known, own = plan.shared(_Planned), asked.lesioning
    if own not in known:
        known[own] = _task(plan.study, own, plan.store.cache)
        plan.tasks.append(known[own])
    return known[own]


class _Planned(dict[Lesioning, Task]):
    def __init__(self, _: Plan[WordsStudy]) -> None: ...


def _task(study: WordsStudy, asked: Lesioning, cache: Path) -> Task:
    model, settings, lstm = asked.model, study.word_settings, study.lstm.source
    name = f"Surprisal without {asked.named_units}"
    try:
        items, known = sorted_items(study), StudyModel(model, lstm, cache)
    except InputError as error:
        return Task(LESIONED_SURPRISAL, asked.keyed(), name, problem=str(error))
    texts = [item.sentence for item in items]

    def compute(threads: int, progress: Progress) -> LesionedSurprisal:
        def read(own: Lesioned, part: Progress) -> list[TextScores]:
            scorer: Scorer = (
                scorer_of(own.network)
                if own.network
                else LstmScorer(lstm.network(part), lstm.warm_up, own.ablated)
            )
            return score_texts(model, texts, settings, threads, part, scorer=scorer)

        drawn = asked.drawn(lstm, progress.part(0, 0))
        readings = under_each(drawn, texts, settings, read, threads, progress)
        scores = next(readings)
        intact, chosen = _joined(scores), _joined(next(readings))
        if not (abs(intact - chosen) > _LEAST_CHANGE).any():
            raise InputError("The lesion changes no word's surprisal. Choose other units.")
        values = np.array([intact, chosen, *map(_joined, readings)])
        known.confirm()
        values[:, ~np.isfinite(values).all(axis=0)] = np.nan
        methods = wording.surprisal_methods(model, settings, scores)
        return LesionedSurprisal(
            word_ids(items),
            values[0],
            values[1:],
            np.array(drawn.groups),
            drawn.names,
            wording.score_notes(settings, scores),
            f"{methods} The model was {asked.rerun} {drawn.methods}".strip(),
            wording.score_references(scores),
        )

    inputs = {
        **known.inputs,
        "the sentences": sentences_digest(items),
        "the definition of a word's probability": str(WORD_SCORES.revision),
        **({} if model.lstm else convention_inputs(settings)),
    }
    return Task(
        LESIONED_SURPRISAL,
        asked.keyed(),
        name,
        inputs=inputs,
        request=lambda: compute,
        problem="" if any(texts) else "Surprisal needs the items' sentences. Add them in Stimuli.",
        cost=1 + reading_seconds(asked, [len(item.words) for item in items]),
    )


def _joined(scores: Sequence[TextScores]) -> np.ndarray:
    return np.concatenate([own.surprisal for own in scores])


def surprisal_tables(found: LesionedSurprisal, _: Snapshot, __: Task) -> Parts:
    words = zip(found.ids, found.intact, found.lesioned[0], strict=True)
    return {
        "words": rows_table(("word", "intact", "lesioned"), words),
        "random_lesions": rows_table(("lesion", "units"), enumerate(found.names[1:], 1)),
        "random": found.lesioned[1:],
    }
