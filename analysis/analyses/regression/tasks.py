"""A task for each tested term of each regression."""

from collections.abc import Callable
from functools import cache, partial

from syntrace.analysis.analyses.regression.coding import check_model
from syntrace.analysis.analyses.regression.design import Design
from syntrace.analysis.analyses.regression.frame import frame_of
from syntrace.analysis.analyses.regression.model import Regression, Term
from syntrace.analysis.analyses.regression.settings import RegressionSettings
from syntrace.analysis.analyses.regression.state import RegressionStudy
from syntrace.analysis.analyses.regression.step import (
    REGRESSION,
    RegressionRequest,
    basis_of_test,
    check_size,
)
from syntrace.analysis.analyses.trials.observed import Observed
from syntrace.analysis.analyses.trials.source import TrialSource, trial_source
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import TooLarge
from syntrace.analysis.io.files import digest
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.task import Task

_SECONDS_PER_VALUE = 1e-8


def regression_tasks(plan: Plan[RegressionStudy]) -> list[Task]:
    names = [effect.name for effect in plan.study.tests] if plan.study.regressions else []
    twice = {name for name in names if names.count(name) > 1}
    return [task for model in plan.study.regressions for task in tasks_of(plan, model, twice)]


def tasks_of(plan: Plan[RegressionStudy], model: Regression, twice: set[str]) -> list[Task]:
    """`twice` are the names that several of the study's tests have."""
    study, source = plan.study, trial_source(plan, model.epoch, model.names)
    people, problem, too_large, points = source.people, source.problem, "", 0
    try:
        if not problem:
            check_model(model, source.predictors)
            frame = frame_of(model, people)
            points = frame.shape[0] * frame.shape[1]
            # The least that it could need; the run counts the sets of the trials that it keeps.
            sets = max(len({source.sets[name] for name in each.match.trials}) for each in people)
            check_size(frame, people, sets)
    except TooLarge as error:
        too_large = str(error)
    except InputError as error:
        problem = str(error)
    for name in twice.intersection(effect.name for effect in model.effects):
        problem = f'Two tests are named "{name}". Remove one, or give its regression a label.'
    settings = RegressionSettings(
        model=model,
        group=study.group,
        item_test=study.item_test,
        basis=basis_of_test(people),
        one_participant=len(people) == 1,
        one_point=points == 1,
        of_participants=tuple(
            n for n, own in source.predictors.items() if own.level == "participant"
        ),
    )
    load = cache(source.load)  # so that the trials' predictors travel to a worker once
    return [
        Task(
            REGRESSION,
            settings,
            model.name_of(term),
            inputs=source.inputs,
            needs=source.needs,
            reads=source.reads,
            request=partial(_request, term, source, load),
            problem=problem,
            too_large=too_large,
            cost=1 + _SECONDS_PER_VALUE * points * sum(len(each.moments) for each in people),
            epoch=model.epoch,
            together=digest(model.model_dump(mode="json")),
        )
        for term in model.terms
    ]


def forewarnings(plan: Plan[RegressionStudy], model: Regression) -> list[str]:
    """What the run would leave out or warn of. Raises what it would refuse."""
    source = trial_source(plan, model.epoch, model.names)
    if source.problem:
        raise InputError(source.problem)
    check_model(model, source.predictors)
    frame_of(model, source.people)
    if not all(plan.store.holds(task.key) for task in source.needs):
        return []  # a model has yet to give its values
    return Design(model, source.predictors, source.load()).warnings()


def _request(term: Term, source: TrialSource, load: Callable[[], list[Observed]]) -> object:
    return RegressionRequest(term, source.predictors, load(), source.notes)
