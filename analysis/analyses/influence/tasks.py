"""The task of directed influence between the two effects that a study compares."""

from contextlib import suppress

from syntrace.analysis.analyses.influence.settings import FEWEST_PARTICIPANTS
from syntrace.analysis.analyses.influence.state import InfluenceStudy
from syntrace.analysis.analyses.influence.step import INFLUENCE, InfluenceRequest
from syntrace.analysis.analyses.rsa.group_test import GROUP
from syntrace.analysis.analyses.rsa.recorded import largest_extent
from syntrace.analysis.analyses.rsa.step import Fit
from syntrace.analysis.analyses.rsa.tasks import settled_study
from syntrace.analysis.core.errors import InputError, Unfounded
from syntrace.analysis.effects.group import Group
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.io.files import digest
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.study.enrolment import Enrolment, participants_in
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task


def why_no_influence(study: InfluenceStudy) -> str:
    """Nothing if the study's two effects allow it."""
    if not (pair := study.compared):
        return "Directed influence is between two effects. Test at least two measures in one epoch."
    if pair[0] == pair[1]:
        return "Directed influence is between two effects. Choose two that differ."
    if pair[0].epoch != pair[1].epoch:
        return "Different epochs have different clocks. Choose two effects of one epoch."
    people = {each.participant for each in study.recordings if each.epoch == pair[0].epoch}
    if len(people) < FEWEST_PARTICIPANTS:
        return f"Directed influence needs at least {FEWEST_PARTICIPANTS} participants. Add more."
    return ""


def influence_tasks(plan: Plan[InfluenceStudy]) -> list[Task]:
    """A pair that allows none is no fault of the study: it may be chosen for its overlap."""
    study, enrolments, store = plan.shared(settled_study), plan.enrolments, plan.store
    groups = [task for task in plan.tasks if task.step is GROUP]
    if (
        INFLUENCE.name not in study.wanted
        or not (pair := study.compared)
        or why_no_influence(study)
    ):
        return []
    needs = [g for effect in pair for g in groups if (g.measure, g.epoch) == effect]
    if len(needs) < len(pair):  # all but one participant are left out
        return []

    def request() -> InfluenceRequest:
        if lacking := _not_significant(needs, study.group.cluster_p, store):
            raise Unfounded(lacking)
        effects = {
            effect.name: store.by_participant(group.needs, Fit)
            for effect, group in zip(pair, needs, strict=True)
        }
        return InfluenceRequest(effects, _people(study, enrolments)[0].space)

    problem, unfounded, seconds = "", "", 0.0
    with suppress(InputError):  # a damaged result is computed again first
        unfounded = _not_significant(needs, study.group.cluster_p, store)
    try:
        seconds = influence_seconds(study, enrolments)
    except InputError as error:
        problem = str(error)
    inputs = {
        "the choice of effects": digest([effect.name for effect in pair]),
        "the fits": digest([fit.key for group in needs for fit in group.needs]),
        "the group tests": digest([group.key for group in needs]),
    }
    task = Task(
        INFLUENCE,
        study.influence,
        "",
        inputs=inputs,
        needs=tuple(needs),
        request=request,
        problem=problem,
        unfounded=unfounded,
        cost=max(seconds, 1),
    )
    return [task]


def _not_significant(groups: list[Task], level: float, store: ResultStore) -> str:
    """Fits that merely resemble an effect, or noise, would be given factors and links too."""
    for task in groups:
        if store.holds(task.key) and store.test_p(task.key, Group) >= level:
            return (
                f"Directed influence is between two effects, and "
                f"{EffectKey(task.measure, task.epoch).name} has no significant cluster. Choose "
                "two that have."
            )
    return ""


def influence_seconds(study: InfluenceStudy, enrolments: list[Enrolment]) -> float:
    """Roughly, on one core; 0 while too few recordings can be read. Impossible settings raise."""
    if len(people := _people(study, enrolments)) < FEWEST_PARTICIPANTS:
        return 0
    first, searchlight = people[0], study.searchlight
    _, sources, samples = largest_extent(searchlight, [first])
    times = samples - 2 * searchlight.radius_samples(first.contents.step_ms)
    return study.influence.seconds(len(people), sources, times)


def _people(study: InfluenceStudy, enrolments: list[Enrolment]) -> list[Participant]:
    return participants_in(enrolments, pair[0].epoch) if (pair := study.compared) else []
