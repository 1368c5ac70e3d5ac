"""Each item's value of any measure that is one number, computed as far as it is lacking."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from syntrace.analysis.analyses.bert.constraints import plain_measure
from syntrace.analysis.analyses.measures.column import ColumnMeasure
from syntrace.analysis.analyses.measures.depth import DepthMeasure
from syntrace.analysis.analyses.measures.hidden_state import HiddenMeasure
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.analyses.measures.state import AnyMeasure, MeasuresStudy
from syntrace.analysis.analyses.measures.surprisal import SurprisalMeasure
from syntrace.analysis.analyses.measures.tasks import model_task
from syntrace.analysis.analyses.measures.transformer import TransformerMeasure
from syntrace.analysis.analyses.measures.tree import TreeMeasure
from syntrace.analysis.analyses.measures.word_measure import WordValues
from syntrace.analysis.analyses.words.columns import Columns
from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.analyses.words.state import FREQUENCY, LENGTH, PARSE_DEPTH
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.hub import cached_folder
from syntrace.analysis.stimuli.measure import Measure
from syntrace.analysis.stimuli.regions import is_span
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task

_computing = threading.Lock()  # two panels that show one measure compute it once


@dataclass(frozen=True)
class ItemNumbers:
    values: dict[str, dict[str, float]] = field(default_factory=dict)  # by measure, then by id
    faults: dict[str, str] = field(default_factory=dict)  # by measure, why it has no values
    notes: dict[str, Sequence[str]] = field(default_factory=dict)  # such as why some are blank
    absent_models: list[str] = field(default_factory=list)  # whose download would mend some
    titled: dict[str, dict[str, float]] = field(default_factory=dict)  # `values`, with the units

    def whole(self) -> dict[str, dict[str, float]]:
        for fault in self.faults.values():
            raise InputError(fault)
        return self.titled


def item_numbers(
    study: MeasuresStudy, store: ResultStore, names: Sequence[str], threads: int, progress: Progress
) -> ItemNumbers:
    """Of the analysed items, NaN where blank. Merely looking at a study downloads nothing."""
    found = ItemNumbers()
    with progress.holding(_computing):
        for name, part in progress.each(names):
            try:
                if model := _absent_model(study, store, name):
                    found.absent_models.append(model)
                    raise InputError(
                        f'"{name}" needs the model {model}, which is not on this computer. Press '
                        "Download, or run the study."
                    )
                found.values[name], found.notes[name] = _numbers(study, store, name, threads, part)
                found.titled[title_of(study, name)] = found.values[name]
            except InputError as error:
                found.faults[name] = str(error)
    return found


def title_of(study: MeasuresStudy, name: str) -> str:
    """With the unit, if it could be mistaken: the Surprisal workspace shows bits, and sums."""
    measure = _measure(study, name)
    if isinstance(measure, SurprisalMeasure) or (
        isinstance(measure, LstmMeasure) and measure.kind == "surprisal"
    ):
        return f"{name} (nats)"
    if not isinstance(measure, ColumnMeasure):
        return name
    if measure.column == FREQUENCY:
        return f"{name} (Zipf)"
    averaged = measure.summary == "mean" and is_span(study.items, measure.role)
    if measure.column == LENGTH and measure.role and averaged:
        return f"{name} (letters per word)"
    if not any(measure.column in (m.surprisal_column, m.entropy_column) for m in study.word_models):
        return name
    return f"{name} (nats per word)" if averaged else f"{name} (nats)"


def needed_task(study: MeasuresStudy, store: ResultStore, name: str) -> Task | None:
    """The stored result that a model must compute for it, if any."""
    if isinstance(measure := _measure(study, name), ColumnMeasure):
        return Columns(study, store).task(measure.column)
    return model_task(study, measure, store) if measure else None


def _measure(study: MeasuresStudy, name: str) -> DepthMeasure | AnyMeasure | None:
    every: list[DepthMeasure | AnyMeasure] = [*study.depth_measures, *study.word_measures]
    return next((each for each in every if each.name == name), None)


def _numbers(
    study: MeasuresStudy, store: ResultStore, name: str, threads: int, progress: Progress
) -> tuple[dict[str, float], Sequence[str]]:
    if name not in study.scalar_measure_names:
        raise InputError(
            f'The study has no measure "{name}" that is one number an item. Untick it.'
        )
    if (measure := _measure(study, name)) is None:
        return dict(plain_measure(study, name)), ()
    stored = _stored(model_task(study, measure, store), store, threads, progress)
    return dict(
        zip(stored.ids, stored.values.ravel().tolist(), strict=True)
    ), stored.notes if isinstance(stored, WordValues) else ()


def _stored(task: Task, store: ResultStore, threads: int, progress: Progress) -> Measure:
    if store.holds(task.key):
        with suppress(InputError):  # a damaged one is computed again
            stored: Measure = store.read(task.key, task.step.result)
            return stored
    if task.problem:
        raise InputError(task.problem)
    [stored] = task.step.run(task.settings, [task.request()], threads, progress)
    with suppress(InputError):  # a read-only study still shows it
        store.write(task, stored)
    return stored


def _absent_model(study: MeasuresStudy, store: ResultStore, name: str) -> str:
    measure, task = _measure(study, name), needed_task(study, store, name)
    if not task or task.problem or store.holds(task.key):
        return ""
    column = measure.column if isinstance(measure, ColumnMeasure) else ""
    if isinstance(measure, DepthMeasure | HiddenMeasure | TreeMeasure) or column == PARSE_DEPTH:
        return "" if study.bert_source.is_here() else study.bert_source.model
    readers: list[WordModel | SurprisalMeasure] = [
        each
        for each in study.word_models
        if not each.lstm and column in (each.surprisal_column, each.entropy_column)
    ]
    readers += [measure] if isinstance(measure, SurprisalMeasure) else []
    readers += [measure.model] if isinstance(measure, TransformerMeasure) else []
    readers += [each.model for each in study.word_activity if each.name == column]
    return next((r.model for r in readers if not (r.folder or cached_folder(r.model))), "")
