"""A task for each tested predictor of each model."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from syntrace.analysis.analyses.regression.coding import unit_of
from syntrace.analysis.analyses.response.frame import Frame, check_model, check_size, lags_of
from syntrace.analysis.analyses.response.model import ResponseModel, ResponseSettings
from syntrace.analysis.analyses.response.state import ResponseStudy
from syntrace.analysis.analyses.response.step import RESPONSE, ResponseRequest, blank_notes
from syntrace.analysis.analyses.stories.listeners import Listener
from syntrace.analysis.analyses.stories.source import StorySource, story_source
from syntrace.analysis.analyses.stories.state import ENVELOPE
from syntrace.analysis.analyses.trials.predictors import Predictor
from syntrace.analysis.analyses.words.state import FREQUENCY, LENGTH, POSITION
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import TooLarge
from syntrace.analysis.io.files import digest
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.task import Task

_SECONDS_PER_SECOND, _SECONDS_PER_CUBE = 2e-3, 4e-8  # of a recording; of a model's columns
_UNITS = {LENGTH: "letter", FREQUENCY: "Zipf unit", POSITION: "word"}


class Checked(NamedTuple):
    problem: str
    too_large: str = ""
    cost: float = 1


def response_tasks(plan: Plan[ResponseStudy]) -> list[Task]:
    return [task for model in plan.study.responses for task in _tasks_of(plan, model)]


def checked(model: ResponseModel, source: StorySource) -> Checked:
    """All that can be told before any value is loaded."""
    if source.problem:
        return Checked(source.problem)
    people, too_large = source.people, ""
    lags = len(lags_of(model, 1000 / people[0].contents.step_ms))
    levels = (len(each.levels) - 2 for each in source.predictors.values() if each.categorical)
    predictors = 1 + len(model.names) + sum(levels)
    try:
        check_model(model)
        check_size(predictors, lags, len(people[0].vertices), len(people))
    except TooLarge as error:
        too_large = str(error)
    except InputError as error:
        return Checked(str(error))
    fitting = len(people) * _SECONDS_PER_CUBE * (predictors * lags) ** 3
    return Checked(
        "", too_large, 1 + fitting + _SECONDS_PER_SECOND * sum(p.seconds for p in people)
    )


def settings_of(
    study: ResponseStudy, model: ResponseModel, source: StorySource
) -> ResponseSettings:
    return ResponseSettings(
        model=model,
        group=study.group,
        item_test=study.item_test,
        one_participant=len(source.people) == 1,
        envelope=bool(source.sounds),
    )


def forewarnings(plan: Plan[ResponseStudy], model: ResponseModel) -> list[str]:
    """What the run would leave out. Raises what it would refuse."""
    source = story_source(plan, model.names)
    if problem := checked(model, source).problem:
        raise InputError(problem)
    if source.sounds or not all(plan.store.holds(task.key) for task in source.needs):
        return []  # the values take a while yet
    frame = Frame(model, source.load())
    return [*blank_notes([*map(frame.design, frame.listeners)]), *frame.notes]


def _tasks_of(plan: Plan[ResponseStudy], model: ResponseModel) -> list[Task]:
    study, source = plan.study, story_source(plan, model.names)
    (problem, too_large, cost), effects = checked(model, source), study.gains_of(model)
    for twice in (effect for effect in effects if study.tests.count(effect) > 1):
        problem = f'Two tests are named "{twice.measure}". Remove one, or give its model a label.'
    load = cache(source.load)  # so that the predictors travel to a worker once
    return [
        Task(
            RESPONSE,
            settings_of(study, model, source),
            effect.measure,
            inputs=source.inputs,
            needs=source.needs,
            reads=source.reads,
            request=partial(_request, name, source, load),
            problem=problem,
            too_large=too_large,
            cost=cost / len(effects),
            epoch=effect.epoch,
            together=digest(model.model_dump(mode="json")),
        )
        for name, effect in zip(model.tested, effects, strict=True)
    ]


def _request(name: str, source: StorySource, load: Callable[[], list[Listener]]) -> ResponseRequest:
    units = {own: _unit(predictor) for own, predictor in source.predictors.items()}
    return ResponseRequest(name, load(), {ENVELOPE: "SD"} | units, source.notes)


def _unit(predictor: Predictor) -> str:
    """A column of the user's own may have one of these names, and any unit."""
    computed = predictor.origin == "word" and not predictor.editable
    return (
        _UNITS[predictor.column] if computed and predictor.column in _UNITS else unit_of(predictor)
    )
