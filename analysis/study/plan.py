"""From a study's decisions to the tasks that would compute all its results."""

from collections.abc import Iterator
from functools import partial

from syntrace.analysis.errors import InputError
from syntrace.analysis.files import digest
from syntrace.analysis.steps.group import GROUP, GroupRequest
from syntrace.analysis.steps.participant import Participant
from syntrace.analysis.steps.rsa import RSA, Fit, FitRequest, samples_to_read
from syntrace.analysis.study.lstm_plan import lstm_tasks
from syntrace.analysis.study.measures import MeasureSource, measure_sources
from syntrace.analysis.study.roster import Enrolment
from syntrace.analysis.study.state import Study
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task

FITS_INPUT = "the fits"


def plan(study: Study, roster: list[Enrolment], store: ResultStore) -> list[Task]:
    """Each task comes after those that it needs."""
    model_tasks, sources = measure_sources(study, store)
    fits = [
        _fit_task(study, enrolment, name, sources) for enrolment in roster for name in study.tested
    ]
    groups = _group_tasks(study, roster, fits, store) if len(roster) > 1 else ()
    return [*lstm_tasks(study, store), *model_tasks, *fits, *groups]


def _fit_task(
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
    cost = 1.0
    if participant:
        inputs["the matched items"] = digest(participant.match.trials)
        inputs["the mesh"] = participant.mesh.digest
        try:
            cost = _fit_cost(study, participant)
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
        request=request,
        problem=next(filter(None, problems), ""),
        cost=cost,
    )


def _fit_cost(study: Study, participant: Participant) -> float:
    samples, contents = samples_to_read(study.searchlight, participant), participant.contents
    points = (len(contents.left) + len(contents.right)) * (samples.stop - samples.start)
    return 0.5 + 4e-9 * points * len(participant.match.trials) ** 2


def _group_tasks(
    study: Study, roster: list[Enrolment], fits: list[Task], store: ResultStore
) -> Iterator[Task]:
    def request(needs: list[Task]) -> GroupRequest:
        mesh = next(each.participant.mesh for each in roster if each.participant)
        return GroupRequest({fit.participant: store.read(fit.key, Fit) for fit in needs}, mesh)

    for name in study.tested:
        # Sorted, since the random sign flips go to participants by position.
        needs = sorted((fit for fit in fits if fit.measure == name), key=lambda f: f.participant)
        yield Task(
            GROUP,
            study.group,
            name,
            inputs={
                "the participants": digest([fit.participant for fit in needs]),
                FITS_INPUT: digest([fit.key for fit in needs]),
            },
            needs=tuple(needs),
            request=partial(request, needs),
            cost=2,
        )
