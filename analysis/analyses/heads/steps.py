"""A transformer's ablations that are kept, and the tasks of those that a study wants."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from syntrace.analysis.analyses.agreement.live import scorer_of
from syntrace.analysis.analyses.units.inputs import computing, described, transformer_task
from syntrace.analysis.analyses.units.names import OfTransformer, named_units
from syntrace.analysis.analyses.units.state import (
    HeadCurveSettings,
    HeadGroupSettings,
    ScreenSettings,
    UnitsStudy,
)
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.core.wording import counted
from syntrace.analysis.io.files import digest
from syntrace.analysis.models import ablation
from syntrace.analysis.models.agreement import AgreementScorer
from syntrace.analysis.models.units.model import Transformer
from syntrace.analysis.models.units.screening import screen_neurons
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.task import Task


@dataclass(frozen=True, eq=False)
class HeadSweep(OfTransformer, ablation.Sweep):
    """Of every head, or of the neurons that a screen picked."""


@dataclass(frozen=True, eq=False)
class HeadCurve(OfTransformer, ablation.Curve):
    @property
    def lost(self) -> np.ndarray:
        """In the margin, which ranked the units. Accuracy would stop at its luckiest dip."""
        overall = np.nan_to_num(self.margin) @ self.counts / self.counts.sum()
        return overall[0] - overall[1:]


@dataclass(frozen=True, eq=False)
class HeadGroupTest(OfTransformer, ablation.GroupTest):
    pass


HEAD_SWEEP = Step(
    "head sweep",
    1,
    HeadSweep,
    one_by_one(computing),
    lambda _: (
        "Each attention head in turn was ablated, and the heads were ranked by the margin lost, "
        "averaged over the conditions."
    ),
)
NEURON_SCREEN: Step[ScreenSettings, Any, HeadSweep] = Step(
    "neuron screen",
    1,
    HeadSweep,
    one_by_one(computing),
    lambda s: (
        "The margin lost without each neuron was estimated on half of the items, as the margin's "
        f"gradient times the change that ablation makes (seed {s.seed}). The top {s.best:,} were "
        "then each ablated."
    ),
)
HEAD_CURVE: Step[HeadCurveSettings, Any, HeadCurve] = Step(
    "transformer cumulative",
    1,
    HeadCurve,
    one_by_one(computing),
    lambda s: (
        f"The {s.of} were ranked by the margin lost on half of the items, and the top 1 to "
        f"{s.most} were ablated together and scored on the other half"
        + (f" (seed {s.seed})" if s.of == "heads" else ", which the screen had not used")
        + ". Items that differed only in number or in the tested word were kept in the same half."
    ),
)
HEAD_GROUPS: Step[HeadGroupSettings, Any, HeadGroupTest] = Step(
    "transformer random groups",
    3,
    HeadGroupTest,
    one_by_one(computing),
    lambda s: (
        "The margin and accuracy without the group were each compared with those without each of "
        f"{s.groups:,} random groups with as many units of each kind, drawn from all layers "
        f"(seed {s.seed}). Only the half of the items that the cumulative curve holds out of its "
        "ranking was scored."
    ),
)


def head_tasks(plan: Plan[UnitsStudy]) -> Iterator[Task]:
    if (own := plan.study.transformer) is None:
        return
    wanted, curve, groups = plan.study.wanted, own.curve, own.random_groups
    halving = own.screen.seed if curve.of == "neurons" else curve.seed

    def task(
        step: Step[Any, Any, Any],
        settings: Settings,
        run: Callable[[AgreementScorer, int, Progress], object],
        inputs: dict[str, str] | None = None,
    ) -> Task:
        def compute(model: Transformer, items: AgreementSet, threads: int, bar: Progress) -> Any:
            scorer = scorer_of(model, items, bar.part(0, 0))
            used = (
                f"That used {model.name}, {own.ablation} ablation and "
                f'{counted(len(scorer.items), "item")} of the set "{items.items[0].task}".'
            )
            found = vars(run(scorer, threads, bar))
            return step.result(**found, **described(model, used), notes=tuple(scorer.warnings()))

        inputs = {"the kind of ablation": own.ablation, **(inputs or {})}
        return transformer_task(plan, step, settings, compute, inputs)

    def sweep(scorer: AgreementScorer, threads: int, progress: Progress) -> object:
        return ablation.sweep(scorer, None, threads, progress)

    def screen(scorer: AgreementScorer, threads: int, progress: Progress) -> object:
        return screen_neurons(scorer, own.screen.best, own.screen.seed, threads, progress)

    def cumulative(scorer: AgreementScorer, threads: int, progress: Progress) -> object:
        swept = plan.store.read(sweeps[curve.of].key, HeadSweep)
        return ablation.cumulative_curve(scorer, swept, curve.most, curve.seed, threads, progress)

    def test(scorer: AgreementScorer, threads: int, progress: Progress) -> object:
        group, count, seed = named_units(scorer.model, own.ablated), groups.groups, groups.seed
        held = ~ablation.ranking_half(scorer, halving)
        return ablation.against_random_groups(scorer, group, count, seed, threads, progress, held)

    needed, sweeps = curve.of if HEAD_CURVE.name in wanted else "", dict[str, Task]()
    if HEAD_SWEEP.name in wanted or needed == "heads":
        sweeps["heads"] = task(HEAD_SWEEP, Settings(), sweep)
    if NEURON_SCREEN.name in wanted or needed == "neurons":
        sweeps["neurons"] = task(NEURON_SCREEN, own.screen, screen)
    yield from sweeps.values()
    if needed:
        ranked = task(HEAD_CURVE, curve, cumulative, {"the ranking": sweeps[needed].key})
        yield replace(ranked, needs=(sweeps[needed],), cost=ranked.cost / 8)
    if HEAD_GROUPS.name in wanted:
        off = {"the units switched off": digest(own.ablated), "the held-out half": f"{halving}"}
        tested = task(HEAD_GROUPS, groups, test, off)
        no_group = "" if own.ablated else "No unit is switched off. Switch off the group to test."
        yield replace(tested, problem=tested.problem or no_group)
