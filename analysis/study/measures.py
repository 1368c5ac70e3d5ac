"""Where each of a study's measures comes from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from syntrace.analysis.bert.depths import probes_for
from syntrace.analysis.errors import InputError
from syntrace.analysis.files import digest
from syntrace.analysis.steps.depth import DEPTH, DepthMeasure, request_depths
from syntrace.analysis.steps.measure import Measure
from syntrace.analysis.study.state import Study
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task


@dataclass(frozen=True)
class MeasureSource:
    """A measure before it is loaded: a column's is at hand, and BERT's is a task's result."""

    digest: str = ""
    load: Callable[[], Measure] | None = None
    needs: tuple[Task, ...] = ()
    problem: str = ""


def measure_sources(
    study: Study, store: ResultStore
) -> tuple[list[Task], dict[str, MeasureSource]]:
    """The tasks that compute measures, and the source of each tested measure and control."""
    depths = {measure.name: _depth_task(study, measure) for measure in study.depth_measures}
    names = (*study.tested, *study.controls)
    return list(depths.values()), {n: _source(study, n, depths.get(n), store) for n in names}


def _depth_task(study: Study, measure: DepthMeasure) -> Task:
    try:
        probes = probes_for(study.model)
        request = request_depths(measure, study.items.analysed(), probes, study.model_folder)
    except InputError as error:
        return Task(DEPTH, measure, measure.name, problem=str(error))
    inputs = {"the sentences": digest(request.readings), "the model": probes.digest}
    cost = 5 + 0.05 * len(request.readings)
    return Task(DEPTH, measure, measure.name, inputs=inputs, request=lambda: request, cost=cost)


def _source(study: Study, name: str, task: Task | None, store: ResultStore) -> MeasureSource:
    if task:
        return MeasureSource(task.key, partial(store.read, task.key, Measure), (task,))
    try:
        measure = Measure.from_numbers(name, study.items.numbers(name))
        measure.check_varies()
    except InputError as error:
        return MeasureSource(problem=str(error))
    return MeasureSource(measure.digest, lambda: measure)
