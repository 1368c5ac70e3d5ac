"""Where each of a study's measures comes from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from syntrace.analysis.errors import InputError
from syntrace.analysis.steps.depth import DEPTH, DepthMeasure, DepthRequest, request_depths
from syntrace.analysis.steps.measure import Measure
from syntrace.analysis.study.constraints import plain_measure
from syntrace.analysis.study.measure_kinds import AnyMeasure
from syntrace.analysis.study.state import Study
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task
from syntrace.analysis.study.word_measures import word_task


@dataclass(frozen=True)
class MeasureSource:
    """A measure before it is loaded: a column's is at hand, and a model's is a task's result."""

    digest: str = ""
    load: Callable[[], Measure] | None = None
    needs: tuple[Task, ...] = ()
    problem: str = ""


def measure_sources(
    study: Study, store: ResultStore
) -> tuple[list[Task], dict[str, MeasureSource]]:
    """The tasks that compute measures, and the source of each that meets the brain."""
    measures = (*study.depth_measures, *study.word_measures)
    tasks = {measure.name: model_task(study, measure, store) for measure in measures}
    names = [*study.tested, *study.controls, *(effect.measure for effect in study.fitted)]
    names += [choice.measure for choice in study.region_fits]
    return list(tasks.values()), {
        n: _source(study, n, tasks.get(n), store) for n in dict.fromkeys(names)
    }


def model_task(study: Study, measure: DepthMeasure | AnyMeasure, store: ResultStore) -> Task:
    if isinstance(measure, DepthMeasure):
        return _depth_task(study, measure, store.cache)
    return word_task(study, measure, store.cache)


def depth_request(study: Study, measure: DepthMeasure, cache: Path) -> DepthRequest:
    source = study.bert_source
    geometry = study.bert.geometry(source.probes().card.scheme)
    return request_depths(measure, study.items.analysed(), source, geometry, cache)


def _depth_task(study: Study, measure: DepthMeasure, cache: Path) -> Task:
    try:
        request = depth_request(study, measure, cache)
        inputs = request.inputs
    except InputError as error:
        return Task(DEPTH, measure, measure.name, problem=str(error))
    cost = 0.02 * len(request.items)
    return Task(DEPTH, measure, measure.name, inputs=inputs, request=lambda: request, cost=cost)


def _source(study: Study, name: str, task: Task | None, store: ResultStore) -> MeasureSource:
    if task:
        return MeasureSource(task.key, partial(store.read, task.key, task.step.result), (task,))
    try:
        measure = Measure.from_numbers(name, plain_measure(study, name))
        measure.check_varies()
    except InputError as error:
        return MeasureSource(problem=str(error))
    return MeasureSource(measure.digest, lambda: measure)
