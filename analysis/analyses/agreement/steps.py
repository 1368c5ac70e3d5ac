"""The ablations that take long enough to be kept, and the tasks of those that a study wants."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from syntrace.analysis.analyses.agreement.live import scorer_of
from syntrace.analysis.analyses.lstm.inputs import model_task
from syntrace.analysis.analyses.lstm.state import (
    CurveSettings,
    LstmStudy,
    RandomGroupSettings,
    SweepSettings,
)
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.io.files import digest
from syntrace.analysis.models import ablation
from syntrace.analysis.models.agreement import AgreementScorer
from syntrace.analysis.models.language_model import LanguageModel, numbered_units
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.task import Task


@dataclass(frozen=True)
class AblationRequest:
    open_model: Callable[[Progress], LanguageModel]
    items: AgreementSet
    units: tuple[int, ...] = ()  # the group to test
    swept: Callable[[], ablation.Sweep] | None = None  # for the curve

    def scorer(self, progress: Progress) -> AgreementScorer:
        return scorer_of(self.open_model(progress.part(0, 0)), self.items, progress.part(0, 0))


def _sweep(
    _: SweepSettings, request: AblationRequest, threads: int, progress: Progress
) -> ablation.Sweep:
    return ablation.sweep(request.scorer(progress), None, threads, progress)


def _curve(
    settings: CurveSettings, request: AblationRequest, threads: int, progress: Progress
) -> ablation.Curve:
    assert request.swept
    return ablation.cumulative_curve(
        request.scorer(progress), request.swept(), settings.most, settings.seed, threads, progress
    )


def _random_groups(
    settings: RandomGroupSettings, request: AblationRequest, threads: int, progress: Progress
) -> ablation.GroupTest:
    scorer = request.scorer(progress)
    group = numbered_units(scorer.model, request.units)
    return ablation.against_random_groups(
        scorer, group, settings.groups, settings.seed, threads, progress
    )


SWEEP = Step(
    "sweep",
    1,
    ablation.Sweep,
    one_by_one(_sweep),
    lambda s: (
        "Each unit in turn had all its weights zeroed before the warm-up, and agreement was "
        f"scored on {s.task or 'every set'}."
    ),
)
CURVE = Step(
    "cumulative",
    2,
    ablation.Curve,
    one_by_one(_curve),
    lambda s: (
        "Units were ranked by their worst loss of accuracy on half of the items, and the top 1 to "
        f"{s.most} were ablated together and scored on the other half (seed {s.seed}). "
        "Items that differed only in number or in the verb were kept in the same half."
    ),
)
RANDOM_GROUPS = Step(
    "random groups",
    1,
    ablation.GroupTest,
    one_by_one(_random_groups),
    lambda s: (
        f"Accuracy without the group was compared with that without each of {s.groups:,} random "
        f"groups of its size, on {s.task or 'every set'} (seed {s.seed})."
    ),
)


def ablation_tasks(plan: Plan[LstmStudy]) -> Iterator[Task]:
    study, lstm = plan.study, plan.study.lstm

    def task(step: Step[Any, Any, Any], settings: Settings, name: str, **more: Any) -> Task:
        items, which = study.agreement.of(name), f' in the set "{name}"' if name else ""
        problem = "" if items.items else f"There are no agreement items{which}. Generate some."
        request = partial(AblationRequest, lstm.source.open, items, **more)
        inputs = {"the agreement items": items.digest}
        return model_task(study, step, settings, request, inputs, problem)

    if SWEEP.name in study.wanted or CURVE.name in study.wanted:
        sweep = task(SWEEP, lstm.sweep, lstm.sweep.task)
        yield sweep
    if CURVE.name in study.wanted:
        swept = partial(plan.store.read, sweep.key, ablation.Sweep)
        yield replace(task(CURVE, lstm.curve, lstm.sweep.task, swept=swept), needs=(sweep,))
    if RANDOM_GROUPS.name in study.wanted:
        test = task(RANDOM_GROUPS, lstm.random_groups, lstm.random_groups.task, units=lstm.ablated)
        no_group = "" if lstm.ablated else "No unit is switched off. Switch off the group to test."
        inputs = test.inputs | {"the units switched off": digest(lstm.ablated)}
        yield replace(test, inputs=inputs, problem=test.problem or no_group)
