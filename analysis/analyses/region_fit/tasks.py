"""The tasks of a region's fit: its measure in every layer, and then the fit itself."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from syntrace.analysis.analyses.measures.depth import DepthMeasure
from syntrace.analysis.analyses.measures.every_layer import EVERY_LAYER, Layers, LayersRequest
from syntrace.analysis.analyses.measures.hidden_state import HiddenMeasure
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.analyses.measures.tasks import MeasureSource, model_task
from syntrace.analysis.analyses.measures.transformer import TransformerMeasure
from syntrace.analysis.analyses.measures.tree import TreeMeasure
from syntrace.analysis.analyses.region_fit.state import RegionFitStudy
from syntrace.analysis.analyses.region_fit.step import (
    REGION_FIT,
    RegionChoice,
    RegionRequest,
    RegionSettings,
    check_region_memory,
)
from syntrace.analysis.analyses.rsa.cohorts import CohortSource
from syntrace.analysis.analyses.rsa.group_test import GROUP
from syntrace.analysis.analyses.rsa.sources import BrainSources, heard_words
from syntrace.analysis.analyses.rsa.tasks import Cohorts, settled_study
from syntrace.analysis.analyses.words.scoring import model_network
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import TooLarge
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.group import Group
from syntrace.analysis.io.files import digest
from syntrace.analysis.spaces.regions import read_regions
from syntrace.analysis.stimuli.measure import Measure
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task

_Layered = DepthMeasure | HiddenMeasure | LstmMeasure | TransformerMeasure | TreeMeasure


def region_tasks(plan: Plan[RegionFitStudy]) -> list[Task]:
    study, cohorts, store = plan.shared(settled_study), plan.shared(Cohorts), plan.store
    sources, groups = plan.shared(BrainSources), [task for task in plan.tasks if task.step is GROUP]
    names = {choice.measure for choice in study.region_fits}
    layers = {
        measure.name: _layers_task(study, measure, store)
        for measure in (*study.depth_measures, *study.word_measures)
        if measure.name in names
        and isinstance(measure, _Layered)
        and (not isinstance(measure, LstmMeasure) or measure.kind == "layer")
        and not (isinstance(measure, TransformerMeasure) and measure.units)
    }
    fits = [
        _fit_task(
            study, c, cohorts[c.epoch], layers.get(c.measure), sources[c.measure], groups, store
        )
        for c in study.region_fits
    ]
    return [*layers.values(), *fits]


def _layers_task(study: RegionFitStudy, measure: _Layered, store: ResultStore) -> Task:
    def compute(layer: int, threads: int, progress: Progress) -> Measure:
        task = model_task(study, measure.model_copy(update={"layer": layer}), store)
        if task.problem:
            raise InputError(task.problem)
        [found] = task.step.run(task.settings, [task.request()], threads, progress)
        assert isinstance(found, Measure)
        return found

    def request() -> LayersRequest:
        if isinstance(measure, LstmMeasure):
            layers = range(1, len(study.lstm.source.network(Progress()).layers) + 1)
        elif isinstance(measure, TransformerMeasure):
            layers = range(1 + model_network(measure.model, Progress()).depth)
        else:
            layers = range(len(study.bert_source.probes().maps))
        return {layer: partial(compute, layer) for layer in layers}

    own = model_task(study, measure, store)
    inputs = {**own.inputs, "the method": str(own.step.revision)}
    return Task(
        EVERY_LAYER, own.settings, measure.name, inputs=inputs, request=request, problem=own.problem
    )


def _fit_task(
    study: RegionFitStudy,
    choice: RegionChoice,
    cohort: CohortSource,
    layers: Task | None,
    source: MeasureSource,
    groups: Sequence[Task],
    store: ResultStore,
) -> Task:
    problem, needs = cohort.problem or source.problem, (layers,) if layers else source.needs
    region = _Region("", lambda: np.empty(0, int), ())
    too_large = ""
    if choice.measure in study.controls:
        problem = f'"{choice.measure}" is a control. Untick it, or fit another measure.'
    try:
        if cohort.people:  # even with a problem: the key must hold while a drive is away
            region = _region(study, choice, cohort, groups, store)
            size = len(cohort.people), cohort.items, cohort.sources, cohort.samples
            check_region_memory(choice, *size)
    except TooLarge as error:
        too_large = str(error)
    except InputError as error:
        problem = problem or str(error)

    def request() -> RegionRequest:
        assert source.load
        if not layers:
            return RegionRequest(cohort.load(), region.vertices(), [source.load()], False)
        found = store.read(layers.key, Layers)
        words = heard_words(cohort.people)
        measures = [each.over_words(words) for each in found.measures()]
        return RegionRequest(cohort.load(), region.vertices(), measures, True, found.notes)

    measure = layers.key if layers else source.digest
    return Task(
        REGION_FIT,
        RegionSettings(**dict(study.brain_settings), choice=choice),
        choice.name,
        inputs={"the measure": measure, "the region": region.digest, **cohort.inputs},
        needs=(*needs, *region.needs, *cohort.needs),
        reads=cohort.enrolled,
        request=request,
        problem=problem,
        too_large=too_large,
        cost=1 + len(cohort.people),
        epoch=choice.epoch,
    )


class _Region(NamedTuple):
    digest: str
    vertices: Callable[[], np.ndarray]
    needs: tuple[Task, ...]


def _region(
    study: RegionFitStudy,
    choice: RegionChoice,
    cohort: CohortSource,
    groups: Sequence[Task],
    store: ResultStore,
) -> _Region:
    space = cohort.people[0].space
    if not choice.from_clusters:
        if (vertices := read_regions(study.regions, space).get(choice.region)) is None:
            raise InputError(f'The atlas has no "{choice.region}". Choose the region again.')
        return _Region(digest(vertices.tolist()), lambda: vertices, ())
    own = (task for task in groups if (task.measure, task.epoch) == (choice.region, choice.epoch))
    if not (group := next(own, None)):
        raise InputError(
            f"The region is {choice.place}, which is no longer tested. Tick it in the Analysis "
            "panel, or remove this fit in the Compare panel."
        )

    def clustered() -> np.ndarray:
        found = store.read(group.key, Group)
        if not len(found.significant):
            raise InputError(
                f'"{choice.region}" has no significant cluster to take as a region. Remove this '
                "fit in the Compare panel."
            )
        inside = found.inside.any(axis=1)
        return space.sources_of(found, choice.region)[inside]

    return _Region(group.key, clustered, (group,))
