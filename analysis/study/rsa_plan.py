"""The tasks of a tested measure: each participant's fit, the group test and the item test."""

from collections.abc import Iterator
from typing import cast

from syntrace.analysis.brain.cluster_cost import cluster_seconds
from syntrace.analysis.errors import InputError
from syntrace.analysis.files import digest
from syntrace.analysis.processor import TooLarge
from syntrace.analysis.steps.group import GROUP, Group, GroupRequest, check_group
from syntrace.analysis.steps.item_test import ITEM_TEST, ItemRequest
from syntrace.analysis.steps.participant import Participant
from syntrace.analysis.steps.recorded import points_read
from syntrace.analysis.steps.rsa import RSA, Fit, FitRequest, check_searchlight
from syntrace.analysis.study.brain_state import EffectKey
from syntrace.analysis.study.cohorts import mesh_problem
from syntrace.analysis.study.measures import MeasureSource
from syntrace.analysis.study.roster import Enrolment, participants_in
from syntrace.analysis.study.run_cost import cost_of_item_test, searchlight_seconds
from syntrace.analysis.study.state import Study
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task

FITS_INPUT = "the fits"
GROUP_INPUT = "the group test"


def fits_of(effect: EffectKey, tasks: list[Task]) -> list[Task]:
    """Sorted by participant, since the random sign flips go to them by position."""
    own = (t for t in tasks if t.step is RSA and (t.measure, t.epoch) == effect)
    return sorted(own, key=lambda task: task.participant)


def fit_task(
    study: Study, enrolment: Enrolment, name: str, sources: dict[str, MeasureSource]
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
            cost = searchlight_seconds(study, participant, tested + len(study.controls), 1)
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
    study: Study, roster: list[Enrolment], fits: list[Task], store: ResultStore
) -> Iterator[Task]:
    for effect in study.effects:
        if len(needs := fits_of(effect, fits)) > 1:
            yield _group_task(study, participants_in(roster, effect.epoch), needs, store)


def _group_task(
    study: Study, people: list[Participant], needs: list[Task], store: ResultStore
) -> Task:
    def request() -> GroupRequest:
        return GroupRequest(store.by_participant(needs, Fit), people[0].mesh)

    # Both of a duplicate's fits may be stored, each from a time when the other was not there.
    twice = (each.problem for fit in needs for each in fit.reads if each.duplicate)
    problem, too_large = next(twice, mesh_problem(people)), ""
    seconds, settings = 1.0, study.group
    try:
        points = max((points_read(study.searchlight, each) for each in people), default=1)
        seconds = cluster_seconds(len(needs), points, settings.permutations, settings.vertex_p)
        check_group(settings, len(needs), points)
    except TooLarge as error:
        too_large = str(error)
    except InputError as error:
        problem = problem or str(error)
    return Task(
        GROUP,
        study.group,
        needs[0].measure,
        inputs={
            "the participants": digest([fit.participant for fit in needs]),
            FITS_INPUT: digest([fit.key for fit in needs]),
        },
        needs=tuple(needs),
        request=request,
        problem=problem,
        too_large=too_large,
        cost=seconds,
        epoch=needs[0].epoch,
    )


def item_task(study: Study, roster: list[Enrolment], group: Task, store: ResultStore) -> Task:
    def request() -> ItemRequest:
        fits = [cast(FitRequest, fit.request()) for fit in group.needs]
        heard = {item for fit in fits for item in fit.participant.match.trials}
        items = heard.intersection(*(m.filled() for m in (fits[0].measure, *fits[0].controls)))
        return ItemRequest(study.searchlight, fits, store.read(group.key, Group), sorted(items))

    # The fits may be current although a recording has gone since, and this reads them again.
    problem, seconds = next((fit.problem for fit in group.needs if fit.problem), ""), 1.0
    try:
        cost = cost_of_item_test(study, roster, group.epoch)
        seconds = cost.seconds(1)
        cost.check(group.measure)
    except InputError as error:
        problem = problem or str(error)
    return Task(
        ITEM_TEST,
        study.item_test,
        group.measure,
        inputs={GROUP_INPUT: group.key},
        needs=(group,),
        reads=tuple(each for fit in group.needs for each in fit.reads),
        request=request,
        problem=problem,
        cost=seconds,
        epoch=group.epoch,
    )
