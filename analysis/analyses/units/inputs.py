"""What a result of the study's transformer rests on, whether it is stored or live."""

from collections.abc import Callable, Mapping
from dataclasses import astuple
from typing import Any

from syntrace.analysis.analyses.lstm.conditions import task_in_view
from syntrace.analysis.analyses.units.state import TransformerState, UnitsStudy
from syntrace.analysis.analyses.words.scoring import StudyModel
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings
from syntrace.analysis.core.step import Step
from syntrace.analysis.models.units.model import Transformer
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.study.analysis import Live
from syntrace.analysis.study.frames import Parts
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.task import Task

SECTION = "Transformer"  # of the report
THE_NAME = "the model's name"  # among a task's inputs, since its result bears it

Compute = Callable[[int, Progress], Any]  # given the threads


def transformer_of(study: UnitsStudy, title: str = "") -> TransformerState:
    """A saved figure gives the `title` of its model, so that it never turns into another's."""
    own = study.transformer
    if title and (own is None or own.title != title):
        raise InputError(f"It is of {title}. Choose that model again in the Units workspace.")
    if own is None:
        raise InputError('The study has no transformer. Set transformer={"model": NAME}.')
    return own


def set_of(study: UnitsStudy) -> str:
    """The one that the transformer's stored analyses use."""
    return task_in_view(study.agreement, study.transformer.task if study.transformer else None)


def analysed_items(study: UnitsStudy) -> AgreementSet:
    return study.agreement.of(set_of(study))


def transformer_task(
    plan: Plan[UnitsStudy],
    step: Step[Any, Any, Any],
    settings: Settings,
    compute: Callable[[Transformer, AgreementSet, int, Progress], Any],
    inputs: Mapping[str, str],
) -> Task:
    """Its request is a `Compute`, for a step that runs `computing`."""
    own, items = transformer_of(plan.study), analysed_items(plan.study)
    try:
        known = StudyModel(own.model, plan.study.lstm.source, plan.store.cache)
    except InputError as error:
        return Task(step, settings, "", problem=str(error))

    def run(threads: int, progress: Progress) -> Any:
        model = own.source.open(progress.part(0, 0))
        known.confirm()
        return compute(model, items, threads, progress)

    return Task(
        step,
        settings,
        "",
        inputs={**known.inputs, THE_NAME: own.title, "the agreement items": items.digest, **inputs},
        request=lambda: run,
        problem="" if items.items else "There are no agreement items. Generate or import some.",
        cost=5 + 0.2 * len(items.items),
    )


def computing(_: Settings, compute: Compute, threads: int, progress: Progress) -> Any:
    return compute(threads, progress)


def described(model: Transformer, methods: str) -> dict[str, Any]:
    """The fields of `OfTransformer`, but for its notes."""
    sizes = astuple(model.units)
    return {"model": model.name, "sizes": sizes, "ablation": model.ablation, "run_methods": methods}


def of_transformer(compute: Callable[..., Parts]) -> Live:
    """A live result that reads the transformer and the agreement items."""

    def model_inputs(snapshot: Snapshot, _: object) -> dict[str, str]:
        study, cache = snapshot.study, snapshot.folder.results.cache
        return StudyModel(transformer_of(study).model, study.lstm.source, cache).inputs

    return Live(
        compute,
        ("transformer",),
        lambda study: {"the agreement items": study.agreement.digest},
        recorded=model_inputs,
    )
