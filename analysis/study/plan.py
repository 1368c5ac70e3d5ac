"""From a study's decisions to the tasks that would compute all its results."""

from collections.abc import Iterator

from syntrace.analysis.steps.comparison import Comparison
from syntrace.analysis.steps.lesioned_layer import Lesion
from syntrace.analysis.steps.region_fit import RegionChoice
from syntrace.analysis.study.brain_state import EffectKey
from syntrace.analysis.study.cohorts import cohort_source
from syntrace.analysis.study.comparison_plan import comparison_tasks
from syntrace.analysis.study.influence_plan import influence_tasks
from syntrace.analysis.study.lesion_plan import lesion_tasks
from syntrace.analysis.study.lstm_plan import lstm_tasks
from syntrace.analysis.study.measures import MeasureSource, measure_sources
from syntrace.analysis.study.power_plan import power_tasks, with_planned_measure
from syntrace.analysis.study.region_plan import region_tasks
from syntrace.analysis.study.roster import Enrolment
from syntrace.analysis.study.rsa_plan import fit_task, fits_of, group_tasks, item_task
from syntrace.analysis.study.state import Study
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task


def plan(study: Study, roster: list[Enrolment], store: ResultStore) -> list[Task]:
    """Each task comes after those that it needs. The slowest come last."""
    model_tasks, sources = measure_sources(with_planned_measure(study), store)
    effects = study.fitted
    fits = [
        fit_task(study, enrolment, effect.measure, sources)
        for enrolment in roster
        for effect in effects
        if effect.epoch == enrolment.recording.epoch
    ]
    groups = list(group_tasks(study, roster, fits, store))
    item_tests = [
        item_task(study, roster, group, store)
        for group in groups
        if (group.measure, group.epoch) in study.item_tested
    ]
    influence = influence_tasks(study, roster, groups, store)
    slow = [
        *_contrast_tasks(study, roster, sources, fits, groups, store),
        *item_tests,
        *power_tasks(study, sources),
    ]
    return [*lstm_tasks(study, store), *model_tasks, *fits, *groups, *influence, *slow]


def _contrast_tasks(
    study: Study,
    roster: list[Enrolment],
    sources: dict[str, MeasureSource],
    fits: list[Task],
    groups: list[Task],
    store: ResultStore,
) -> Iterator[Task]:
    asked: tuple[Comparison | RegionChoice | Lesion, ...]
    asked = (*study.comparisons, *study.region_fits, *study.lesions)
    cohorts = {e: cohort_source(study, roster, e, sources) for e in {each.epoch for each in asked}}
    for each in study.comparisons:
        own = {name: fits_of(EffectKey(name, each.epoch), fits) for name in each[:2]}
        yield from comparison_tasks(study, each, cohorts[each.epoch], sources, own, store)
    yield from region_tasks(study, cohorts, sources, groups, store)
    yield from lesion_tasks(study, cohorts, store)
