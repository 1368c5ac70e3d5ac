"""The LSTM analyses that take long enough to be kept: ablations and the tree-depth regression."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings, seed_setting, setting
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.models import ablation
from syntrace.analysis.models.lstm.source import LstmSource
from syntrace.analysis.models.lstm.syntax import DepthRegression, regress_depth
from syntrace.analysis.stimuli.sets import AgreementSet, TreeSet
from syntrace.analysis.stimuli.trees import balanced_sample

_TASK_HELP = "The agreement items to score; blank for all of them."


class SweepSettings(Settings, frozen=True):
    task: str = setting("", "Set", _TASK_HELP)


class CurveSettings(Settings, frozen=True):
    most: int = setting(10, "Units to remove", "How far the curve goes.", ge=1, le=10_000)
    seed: int = seed_setting("which items rank the units and which score them", rare=False)


class RandomGroupSettings(Settings, frozen=True):
    task: str = setting("", "Set", _TASK_HELP)
    groups: int = setting(
        1000, "Random groups", "Each as large as the tested one. Published: 1,000.", ge=1, le=10_000
    )
    seed: int = seed_setting("the random groups", rare=False)


class SyntaxSettings(Settings, frozen=True):
    seed: int = seed_setting("the sample, the folds and the untrained network", rare=False)


@dataclass(frozen=True)
class AblationRequest:
    source: LstmSource
    items: AgreementSet
    units: tuple[int, ...] = ()  # the group to test
    swept: Callable[[], ablation.Sweep] | None = None  # for the curve


@dataclass(frozen=True)
class SyntaxRequest:
    source: LstmSource
    trees: TreeSet


def _sweep(
    _: SweepSettings, request: AblationRequest, threads: int, progress: Progress
) -> ablation.Sweep:
    scorer = request.source.scorer(request.items, progress.part(0, 0))
    return ablation.sweep(scorer, None, threads, progress)


def _curve(
    settings: CurveSettings, request: AblationRequest, threads: int, progress: Progress
) -> ablation.Curve:
    assert request.swept
    scorer = request.source.scorer(request.items, progress.part(0, 0))
    return ablation.cumulative_curve(
        scorer, request.swept(), settings.most, settings.seed, threads, progress
    )


def _random_groups(
    settings: RandomGroupSettings, request: AblationRequest, threads: int, progress: Progress
) -> ablation.GroupTest:
    return ablation.against_random_groups(
        request.source.scorer(request.items, progress.part(0, 0)),
        request.units,
        groups=settings.groups,
        seed=settings.seed,
        threads=threads,
        progress=progress,
    )


def regress(
    settings: SyntaxSettings, request: SyntaxRequest, threads: int, progress: Progress
) -> DepthRegression:
    trees, unbalanced = request.trees.sentences, ""
    try:
        points = balanced_sample(trees, settings.seed)
    except InputError as error:
        points = None
        unbalanced = f"Every word was used, so position may stand in for depth. {error}"
    fit = regress_depth(
        request.source.network(progress),
        [tree.words for tree in trees],
        [tree.depths for tree in trees],
        request.source.warm_up,
        points=points,
        seed=settings.seed,
        threads=threads,
        progress=progress,
    )
    return replace(fit, warning=unbalanced)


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
SYNTAX = Step(
    "tree depth",
    1,
    DepthRegression,
    one_by_one(regress),
    lambda s: (
        "Open nodes were regressed on standardised hidden states and log word frequency, by ridge "
        f"regression in nested 5-fold validation with folds split by sentence (seed {s.seed})."
    ),
)
