"""Where each of a study's measures comes from, and its values for a script."""

import math
from functools import partial
from pathlib import Path

from syntrace.analysis.analyses.bert.constraints import plain_measure
from syntrace.analysis.analyses.measures.depth import (
    DEPTH,
    DepthMeasure,
    DepthRequest,
    request_depths,
)
from syntrace.analysis.analyses.measures.state import AnyMeasure, MeasuresStudy
from syntrace.analysis.analyses.measures.word_measure import WORD_MEASURE, WordValues, varying
from syntrace.analysis.analyses.measures.word_tasks import word_task
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import column_key
from syntrace.analysis.stimuli.categories import doubtful_levels, item_categories
from syntrace.analysis.stimuli.measure import Measure, same_or_different
from syntrace.analysis.study.frames import Parts, table_by_id
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import MeasureSource, Task


class Sources(dict[str, MeasureSource]):
    """Of each measure, by name. A column is read only when it is asked for."""

    def __init__(self, plan: Plan[MeasuresStudy]) -> None:
        self._study, self._store = study, store = plan.study, plan.store
        measures = (*study.depth_measures, *study.word_measures)
        self.tasks = {measure.name: model_task(study, measure, store) for measure in measures}

    def __missing__(self, name: str) -> MeasureSource:
        return self.setdefault(name, _source(self._study, name, self.tasks.get(name), self._store))


def measure_tasks(plan: Plan[MeasuresStudy]) -> list[Task]:
    return list(plan.shared(Sources).tasks.values())


def model_task(
    study: MeasuresStudy, measure: DepthMeasure | AnyMeasure, store: ResultStore
) -> Task:
    if isinstance(measure, DepthMeasure):
        return _depth_task(study, measure, store.cache)
    return word_task(study, measure, store)


def depth_request(study: MeasuresStudy, measure: DepthMeasure, cache: Path) -> DepthRequest:
    return request_depths(measure, study.sentences, study.bert_source, study.geometry, cache)


def _depth_task(study: MeasuresStudy, measure: DepthMeasure, cache: Path) -> Task:
    try:
        request = depth_request(study, measure, cache)
        inputs = request.inputs
    except InputError as error:
        return Task(DEPTH, measure, measure.name, problem=str(error))
    cost = 0.02 * len(request.items)
    return Task(DEPTH, measure, measure.name, inputs=inputs, request=lambda: request, cost=cost)


def _source(
    study: MeasuresStudy, name: str, task: Task | None, store: ResultStore
) -> MeasureSource:
    if task and task.step is WORD_MEASURE:
        return MeasureSource(task.key, lambda: varying(store.read(task.key, WordValues)), (task,))
    if task:
        return MeasureSource(task.key, partial(store.read, task.key, task.step.result), (task,))
    try:
        measure = _of_column(study, name)
    except InputError as error:
        return MeasureSource(problem=str(error))
    return MeasureSource(measure.digest, lambda: measure)


def _of_column(study: MeasuresStudy, name: str) -> Measure:
    study.items.analysed()  # refuses faulty ids
    for column, cells in item_categories(study.items, study.column_kinds).items():
        if column_key(column) == column_key(name):
            if column in study.items.numeric_columns and doubtful_levels(cells.values()):
                study.items.numbers(column)  # which asks about the code
            return same_or_different(name, cells)
    numbers = plain_measure(study, name)
    unused = {part for part in study.story_parts if math.isnan(numbers.get(part, 0))}
    measure = Measure.from_numbers(name, {i: v for i, v in numbers.items() if i not in unused})
    measure.check_varies()
    return measure


def measure_tables(measure: Measure, _: Snapshot, task: Task) -> Parts:
    named = measure if isinstance(measure, WordValues) else task.request()
    values = measure.values.reshape(len(measure.ids), -1)
    columns = list(named.columns) if isinstance(named, WordValues | DepthRequest) else None
    return {"values": table_by_id(values, measure.ids, columns)}
