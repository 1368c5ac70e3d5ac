"""The tasks of a tested measure: each participant's fit, and the group's verdict."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from syntrace.analysis.analyses.measures.tasks import Sources
from syntrace.analysis.analyses.rsa.cohorts import CohortSource, cohort_source, searchlight_of
from syntrace.analysis.analyses.rsa.costs import check_verdict, searchlight_seconds, verdict_seconds
from syntrace.analysis.analyses.rsa.group_test import GROUP, GroupRequest
from syntrace.analysis.analyses.rsa.state import RsaStudy
from syntrace.analysis.analyses.rsa.step import RSA, Fit, FitRequest, check_searchlight
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import TooLarge
from syntrace.analysis.effects.group import FITS_INPUT
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.io.files import digest
from syntrace.analysis.study.enrolment import Enrolment
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import MeasureSource, Task

R = TypeVar("R", bound=RsaStudy)


class Cohorts(dict[str, CohortSource]):
    """Of each epoch."""

    def __init__(self, plan: Plan[RsaStudy]) -> None:
        self._plan = plan

    def __missing__(self, epoch: str) -> CohortSource:
        plan = self._plan
        cohort = cohort_source(plan.study, plan.enrolments, epoch, plan.shared(Sources))
        return self.setdefault(epoch, cohort)


def sources_in_use(study: RsaStudy, store: ResultStore) -> dict[str, MeasureSource]:
    """Of every measure that meets the brain."""
    sources = Sources(Plan(study, [], store))
    return {name: sources[name] for name in study.measures_in_use}


def settled_study(plan: Plan[R]) -> R:
    """With one patch radius for everyone, as the tasks' keys must have it."""
    return plan.study.model_copy(update={"searchlight": searchlight_of(plan)})


def rsa_tasks(plan: Plan[RsaStudy]) -> list[Task]:
    study, sources = plan.shared(settled_study), plan.shared(Sources)
    effects = study.fitted
    fits = [
        fit_task(study, enrolment, effect.measure, sources)
        for enrolment in plan.enrolments
        for effect in effects
        if effect.epoch == enrolment.recording.epoch and not enrolment.left_out
    ]
    return [*fits, *group_tasks(study, plan.shared(Cohorts), sources, fits, plan.store)]


def fits_of(effect: EffectKey, tasks: list[Task]) -> list[Task]:
    """Sorted by participant, since the random sign flips go to them by position."""
    own = (t for t in tasks if t.step is RSA and (t.measure, t.epoch) == effect)
    return sorted(own, key=lambda task: task.participant)


def fit_task(
    study: RsaStudy, enrolment: Enrolment, name: str, sources: dict[str, MeasureSource]
) -> Task:
    participant = enrolment.participant
    used = [sources[name], *(sources[control] for control in study.controls)]
    problems = [enrolment.problem, *(source.problem for source in used)]
    if name in study.controls:
        problems.append(f'"{name}" is both tested and a control. Make it one or the other.')
    inputs = {
        "the recording": enrolment.digest,
        "the measure": used[0].digest,
        "the controls": digest([source.digest for source in used[1:]]),
    }
    cost, too_large = 1.0, ""
    if participant:
        inputs["the matched items"] = digest(participant.match.trials)
        inputs["the mesh"] = participant.mesh.digest
        try:
            tested = sum(effect.epoch == enrolment.recording.epoch for effect in study.fitted)
            cost = searchlight_seconds(
                study.searchlight, participant, tested + len(study.controls), 1
            )
            check_searchlight(study.searchlight, participant, tested + len(study.controls), 1)
        except TooLarge as error:
            too_large = str(error)
        except InputError as error:
            problems.append(str(error))

    def request() -> FitRequest:
        assert participant
        measure, *controls = (source.load() for source in used if source.load)
        return FitRequest(participant, measure, tuple(controls))

    return Task(
        RSA,
        study.searchlight,
        name,
        enrolment.recording.participant,
        inputs=inputs,
        needs=tuple(task for source in used for task in source.needs),
        reads=(enrolment,),
        request=request,
        problem=next(filter(None, problems), ""),
        too_large=too_large,
        cost=cost,
        epoch=enrolment.recording.epoch,
    )


def group_tasks(
    study: RsaStudy,
    cohorts: Mapping[str, CohortSource],
    sources: Mapping[str, MeasureSource],
    fits: list[Task],
    store: ResultStore,
) -> Iterator[Task]:
    """Those of one epoch follow each other, and so share a pass over its recordings."""
    for epoch in study.epochs:
        for effect in study.effects:
            if effect.epoch == epoch and len(needs := fits_of(effect, fits)) > 1:
                yield _group_task(study, cohorts[epoch], sources[effect.measure], needs, store)


def _group_task(
    study: RsaStudy,
    cohort: CohortSource,
    source: MeasureSource,
    needs: list[Task],
    store: ResultStore,
) -> Task:
    def request() -> GroupRequest:
        assert source.load
        return GroupRequest(cohort.load(), source.load(), store.by_participant(needs, Fit))

    # The fits may be current although a recording has gone since, and this reads them again.
    problem, too_large, seconds, epoch = cohort.problem, "", 1.0, needs[0].epoch
    try:
        if cohort.people:
            tested = sum(effect.epoch == epoch for effect in study.effects)
            seconds = verdict_seconds(study.brain_settings, cohort.people, tested, 1)
            check_verdict(study.brain_settings, cohort.people, 1)
    except TooLarge as error:
        too_large = str(error)
    except InputError as error:
        problem = problem or str(error)
    return Task(
        GROUP,
        study.brain_settings,
        needs[0].measure,
        inputs={
            "the participants": digest([fit.participant for fit in needs]),
            FITS_INPUT: digest([fit.key for fit in needs]),
            "the sets": cohort.inputs["the sets"],
        },
        needs=tuple(needs),
        reads=cohort.enrolled,
        request=request,
        problem=problem,
        too_large=too_large,
        cost=seconds,
        epoch=epoch,
        together=GROUP.name,
    )
