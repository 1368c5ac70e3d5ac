"""From a study's decisions to the tasks that would compute all its results."""

from collections.abc import Iterator

from syntrace.analysis.steps.recorded import settled
from syntrace.analysis.steps.searchlight_settings import SearchlightSettings
from syntrace.analysis.study.brain_state import EffectKey
from syntrace.analysis.study.cohorts import CohortSource, cohort_source
from syntrace.analysis.study.comparison_plan import comparison_tasks
from syntrace.analysis.study.influence_plan import influence_tasks
from syntrace.analysis.study.lesion_plan import lesion_tasks
from syntrace.analysis.study.lstm_plan import lstm_tasks
from syntrace.analysis.study.measures import MeasureSource, measure_sources
from syntrace.analysis.study.power_plan import power_tasks, with_planned_measure
from syntrace.analysis.study.region_plan import region_tasks
from syntrace.analysis.study.roster import Enrolment
from syntrace.analysis.study.rsa_plan import fit_task, fits_of, group_tasks
from syntrace.analysis.study.state import Study
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task


def searchlight_of(study: Study, roster: list[Enrolment]) -> SearchlightSettings:
    return settled(study.searchlight, [each.participant for each in roster if each.participant])


def plan(study: Study, roster: list[Enrolment], store: ResultStore) -> list[Task]:
    """Each task comes after those that it needs. The slowest come last."""
    model_tasks, sources = measure_sources(with_planned_measure(study), store)
    power = power_tasks(study, sources)  # whose simulated sources settle their own radius
    study = study.model_copy(update={"searchlight": searchlight_of(study, roster)})
    effects = study.fitted
    fits = [
        fit_task(study, enrolment, effect.measure, sources)
        for enrolment in roster
        for effect in effects
        if effect.epoch == enrolment.recording.epoch and not enrolment.left_out
    ]
    epochs = {effect.epoch for effect in study.tests} | {each.epoch for each in study.region_fits}
    cohorts = {epoch: cohort_source(study, roster, epoch, sources) for epoch in epochs}
    groups = list(group_tasks(study, cohorts, sources, fits, store))
    influence = influence_tasks(study, roster, groups, store)
    slow = [*_contrast_tasks(study, cohorts, sources, fits, groups, store), *power]
    return [*lstm_tasks(study, store), *model_tasks, *fits, *groups, *influence, *slow]


def _contrast_tasks(
    study: Study,
    cohorts: dict[str, CohortSource],
    sources: dict[str, MeasureSource],
    fits: list[Task],
    groups: list[Task],
    store: ResultStore,
) -> Iterator[Task]:
    for each in study.comparisons:
        own = {name: fits_of(EffectKey(name, each.epoch), fits) for name in each[:2]}
        yield from comparison_tasks(study, each, cohorts[each.epoch], sources, own, store)
    yield from region_tasks(study, cohorts, sources, groups, store)
    yield from lesion_tasks(study, cohorts, store)
