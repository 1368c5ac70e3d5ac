"""The tasks of a tested measure: each participant's fit, and the group's verdict."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TypeVar

from syntrace.analysis.analyses.rsa.cohorts import CohortSource, cohort_source, searchlight_of
from syntrace.analysis.analyses.rsa.costs import Cost, searchlight_cost, verdict_cost
from syntrace.analysis.analyses.rsa.group_test import GROUP, GroupRequest
from syntrace.analysis.analyses.rsa.limits import rsa_problem
from syntrace.analysis.analyses.rsa.sources import BrainSources
from syntrace.analysis.analyses.rsa.state import RsaStudy
from syntrace.analysis.analyses.rsa.step import RSA, Fit, FitRequest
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
        cohort = cohort_source(plan.study, plan.enrolments, epoch, plan.shared(BrainSources))
        return self.setdefault(epoch, cohort)


def sources_in_use(
    study: RsaStudy, store: ResultStore, enrolments: Sequence[Enrolment] = ()
) -> dict[str, MeasureSource]:
    """Of every measure that meets the brain."""
    sources = BrainSources(Plan(study, list(enrolments), store))
    return {name: sources[name] for name in study.measures_in_use}


def settled_study(plan: Plan[R]) -> R:
    """With one patch radius for everyone, as the tasks' keys must have it."""
    return plan.study.model_copy(update={"searchlight": searchlight_of(plan)})


def rsa_tasks(plan: Plan[RsaStudy]) -> list[Task]:
    """A recording's fits follow each other, as do an epoch's tests, and so share a pass."""
    study, cohorts = plan.shared(settled_study), plan.shared(Cohorts)
    fits = [task for each in plan.enrolments if not each.left_out for task in _fits(plan, each)]
    tests = []
    for epoch in study.epochs:
        needs = [fits_of(effect, fits) for effect in study.effects if effect.epoch == epoch]
        if needs and len(needs[0]) > 1:
            cost = verdict_cost(study.brain_settings, cohorts[epoch].people, len(needs))
            tests += [_group_task(plan, own, cost) for own in needs]
    return [*fits, *tests]


def fits_of(effect: EffectKey, tasks: list[Task]) -> list[Task]:
    """Sorted by participant, since the random sign flips go to them by position."""
    own = (t for t in tasks if t.step is RSA and (t.measure, t.epoch) == effect)
    return sorted(own, key=lambda task: task.participant)


def _fits(plan: Plan[RsaStudy], enrolment: Enrolment) -> Iterator[Task]:
    study, sources = plan.shared(settled_study), plan.shared(BrainSources)
    participant, recording = enrolment.participant, enrolment.recording
    if not (names := [each.measure for each in study.fitted if each.epoch == recording.epoch]):
        return
    cost, matched = Cost(), {}
    if participant:
        cost = searchlight_cost(study.searchlight, participant, len(names) + len(study.controls))
        matched = {
            "the matched items": digest(participant.match.trials),
            "the mesh": participant.space.digest,
        }

    def request(used: list[MeasureSource]) -> FitRequest:
        assert participant
        measure, *controls = (source.load() for source in used if source.load)
        return FitRequest(participant, measure, tuple(controls))

    for name in names:
        used = [sources[each] for each in (name, *study.controls)]
        problems = [
            rsa_problem(enrolment),
            *(sources.problem_for(each, participant) for each in (name, *study.controls)),
        ]
        if name in study.controls:
            problems.append(f'"{name}" is both tested and a control. Make it one or the other.')
        yield Task(
            RSA,
            study.searchlight,
            name,
            recording.participant,
            inputs={
                "the recording": enrolment.digest,
                "the measure": used[0].digest,
                "the controls": digest([source.digest for source in used[1:]]),
                **matched,
            },
            needs=tuple(task for source in used for task in source.needs),
            reads=(enrolment,),
            request=partial(request, used),
            problem=next(filter(None, problems), cost.problem),
            too_large=cost.too_large,
            cost=cost.seconds,
            epoch=recording.epoch,
            together=recording.participant,
        )


def _group_task(plan: Plan[RsaStudy], needs: list[Task], cost: Cost) -> Task:
    name, epoch = needs[0].measure, needs[0].epoch
    cohort, source = plan.shared(Cohorts)[epoch], plan.shared(BrainSources)[name]

    def request() -> GroupRequest:
        assert source.load
        return GroupRequest(cohort.load(), source.load(), plan.store.by_participant(needs, Fit))

    return Task(
        GROUP,
        plan.shared(settled_study).brain_settings,
        name,
        inputs={
            "the participants": digest([fit.participant for fit in needs]),
            FITS_INPUT: digest([fit.key for fit in needs]),
            "the sets": cohort.inputs["the sets"],
        },
        needs=tuple(needs),
        reads=cohort.enrolled,
        request=request,
        # The fits may be current although a recording has gone since, and this reads them again.
        problem=cohort.problem or cost.problem,
        too_large=cost.too_large,
        cost=cost.seconds,
        epoch=epoch,
        together=GROUP.name,
    )
