"""The tasks of the LSTM analyses that a study asks for."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from syntrace.analysis.analyses.lstm.state import LstmStudy
from syntrace.analysis.analyses.lstm.steps import (
    CURVE,
    RANDOM_GROUPS,
    SWEEP,
    SYNTAX,
    AblationRequest,
    SyntaxRequest,
)
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.settings import Settings
from syntrace.analysis.core.step import Step
from syntrace.analysis.io.files import digest
from syntrace.analysis.models.ablation import Sweep
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.task import Task

LSTM_STEPS: tuple[Step[Any, Any, Any], ...] = (SWEEP, CURVE, RANDOM_GROUPS, SYNTAX)


def lstm_tasks(plan: Plan[LstmStudy]) -> list[Task]:
    study, store = plan.study, plan.store
    wanted = {step.name for step in LSTM_STEPS} & set(study.wanted)
    if not wanted:
        return []
    lstm, source = study.lstm, study.lstm.source
    shared, unreadable = {"the warm-up": digest(source.warm_up)}, ""
    try:
        shared["the LSTM"] = source.model_digest()
    except InputError as error:
        unreadable = str(error)

    def task(
        step: Step[Any, Any, Any],
        settings: Settings,
        request: Callable[[], object],
        inputs: dict[str, str],
        problem: str,
    ) -> Task:
        inputs, problem = shared | inputs, unreadable or problem
        return Task(step, settings, "", inputs=inputs, request=request, problem=problem, cost=5)

    def ablation(step: Step[Any, Any, Any], settings: Settings, name: str, **more: Any) -> Task:
        items, which = study.agreement.of(name), f' in the set "{name}"' if name else ""
        problem = "" if items.items else f"There are no agreement items{which}. Generate some."
        request = partial(AblationRequest, source, items, **more)
        return task(step, settings, request, {"the agreement items": items.digest}, problem)

    sweep = ablation(SWEEP, lstm.sweep, lstm.sweep.task)
    curve = ablation(
        CURVE, lstm.curve, lstm.sweep.task, swept=partial(store.read, sweep.key, Sweep)
    )
    group = ablation(RANDOM_GROUPS, lstm.random_groups, lstm.random_groups.task, units=lstm.ablated)
    no_group = "" if lstm.ablated else "No unit is switched off. Switch off the group to test."
    tasks = [
        sweep,
        replace(curve, needs=(sweep,)),
        replace(
            group,
            inputs=group.inputs | {"the units switched off": digest(lstm.ablated)},
            problem=group.problem or no_group,
        ),
        task(
            SYNTAX,
            lstm.syntax,
            partial(SyntaxRequest, source, study.trees),
            {"the tree sentences": study.trees.digest},
            "" if study.trees.sentences else "There are no tree sentences. Generate some.",
        ),
    ]
    if CURVE.name in wanted:
        wanted.add(SWEEP.name)
    return [each for each in tasks if each.step.name in wanted]
