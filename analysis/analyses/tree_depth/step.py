"""The regression as a stored result: its step, its task and its tables."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from syntrace.analysis.analyses.lstm.inputs import model_task
from syntrace.analysis.analyses.lstm.state import LstmStudy, SyntaxSettings
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.models.lstm.source import LstmSource
from syntrace.analysis.models.lstm.syntax import DepthRegression, regress_depth
from syntrace.analysis.stimuli.sets import TreeSet
from syntrace.analysis.stimuli.trees import balanced_sample
from syntrace.analysis.study.frames import Parts, from_one, long_table
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.task import Task


@dataclass(frozen=True)
class SyntaxRequest:
    source: LstmSource
    trees: TreeSet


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


def tree_depth_tasks(plan: Plan[LstmStudy]) -> Iterator[Task]:
    study, trees = plan.study, plan.study.trees
    if SYNTAX.name in study.wanted:
        request = partial(SyntaxRequest, study.lstm.source, trees)
        problem = "" if trees.sentences else "There are no tree sentences. Generate some."
        inputs = {"the tree sentences": trees.digest}
        yield model_task(study, SYNTAX, study.lstm.syntax, request, inputs, problem)


def tree_depth_tables(fit: DepthRegression, *_: object) -> Parts:
    baselines = {"untrained_r2": fit.untrained_r2, "frequency_r2": fit.frequency_r2}
    units = {"unit": from_one(fit.weights)}
    notes = [fit.warning] if fit.warning else []
    if fit.unknown_words:
        notes.append(f"Read as <unk>: {', '.join(sorted(fit.unknown_words))}.")
    return {
        "folds": long_table({"fold": from_one(fit.r2)}, r2=fit.r2, **baselines),
        "units": long_table(units, weight=fit.weights, sd=fit.weight_spread, z=fit.z),
        "notes": notes,
    }
