"""The tasks of a study's lesions: the LSTM's layers, and then their fits to the brain."""

from syntrace.analysis.analyses.lesion.layer import (
    LESIONED_LAYER,
    Lesion,
    LesionedLayer,
    request_layer,
)
from syntrace.analysis.analyses.lesion.state import LesionStudy
from syntrace.analysis.analyses.lesion.step import (
    LESION,
    LesionRequest,
    LesionSettings,
    check_lesion_memory,
)
from syntrace.analysis.analyses.rsa.cohorts import CohortSource
from syntrace.analysis.analyses.rsa.costs import seconds_per_fit
from syntrace.analysis.analyses.rsa.tasks import Cohorts, settled_study
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import TooLarge
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task

_USUAL_PATCH = 20
_BY_WORD = "A lesion is fitted at one word of each item, but these trials are words. Cut at a role."


def lesion_tasks(plan: Plan[LesionStudy]) -> list[Task]:
    """Those of one epoch follow each other, and so share a pass over its recordings."""
    study, cohorts, store = plan.shared(settled_study), plan.shared(Cohorts), plan.store
    lesions = sorted(study.lesions, key=lambda lesion: lesion.epoch)
    layers = [_layer_task(study, lesion) for lesion in lesions]
    pairs = zip(lesions, layers, strict=True)
    return [*layers, *(_brain_task(study, *pair, cohorts[pair[0].epoch], store) for pair in pairs)]


def _layer_task(study: LesionStudy, lesion: Lesion) -> Task:
    try:
        # Results are found by name, so one of them would be shown for both.
        if study.tests.count(lesion.effect) > 1:
            raise InputError(f'The study has "{lesion.name}" twice in one epoch. Remove one.')
        request = request_layer(lesion, study.items.analysed(), study.lstm.source)
    except InputError as error:
        return Task(LESIONED_LAYER, lesion, lesion.name, problem=str(error), epoch=lesion.epoch)
    return Task(
        LESIONED_LAYER,
        lesion,
        lesion.name,
        inputs=request.inputs,
        request=lambda: request,
        cost=1 + 0.02 * lesion.random,
        epoch=lesion.epoch,
    )


def _brain_task(
    study: LesionStudy, lesion: Lesion, layer: Task, cohort: CohortSource, store: ResultStore
) -> Task:
    people, points, models = len(cohort.people), cohort.sources * cohort.samples, lesion.random + 2
    too_large = ""
    try:
        check_lesion_memory(lesion.name, models, people, cohort.items, points)
    except TooLarge as error:
        too_large = str(error)
    fit = seconds_per_fit(cohort.items, _USUAL_PATCH, models, study.searchlight.noise)
    by_word = any(person.match.by_word for person in cohort.people)
    return Task(
        LESION,
        LesionSettings(**dict(study.brain_settings), lesion=lesion),
        lesion.name,
        inputs={"the lesioned layer": layer.key, **cohort.inputs},
        needs=(layer, *cohort.needs),
        reads=cohort.enrolled,
        request=lambda: LesionRequest(cohort.load(), store.read(layer.key, LesionedLayer)),
        problem=cohort.problem or (_BY_WORD if by_word else ""),
        too_large=too_large,
        cost=1 + people * points * fit,
        epoch=lesion.epoch,
        together=LESION.name,
    )
