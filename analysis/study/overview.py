"""All of a study's tests in one list, with a correction across them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from syntrace.analysis.steps.cluster_table import Cluster, describe_clusters
from syntrace.analysis.steps.comparison import ComparisonSettings
from syntrace.analysis.steps.group import GROUP, Group, least_p
from syntrace.analysis.steps.item_test import ITEM_TEST
from syntrace.analysis.study.brain_state import Correction, EffectKey
from syntrace.analysis.study.findings import group_task, mesh_of, read_item_test, status_of
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.survey import Survey
from syntrace.analysis.study.task import Task
from syntrace.analysis.wording import counted

COLUMNS = (
    *("measure", "epoch", "state", "participants", "significant_clusters"),
    *("p", "corrected_p", "item_state", "item_p", "corrected_item_p"),
    *("start_ms", "end_ms", "peak_region", "tests", "correction", "data"),
)


@dataclass(frozen=True)
class Outcome:
    """One test. Its p is that of its largest cluster: 1 if it has none, and NaN until it is run."""

    effect: EffectKey
    state: str
    item_state: str = ""  # nothing, unless the item test is asked for
    participants: int = 0
    significant: int = 0
    largest: Cluster | None = None
    simulated: bool = False
    p: float = math.nan
    item_p: float = math.nan
    least_p: float = 0  # that so many flips could give
    least_item_p: float = 0
    corrected_p: float = math.nan
    corrected_item_p: float = math.nan
    is_contrast: bool = False


def overview(store: ResultStore, survey: Survey) -> list[Outcome]:
    tasks = filter(None, (group_task(survey, effect) for effect in survey.study.tests))
    return [_outcome(store, survey, task) for task in tasks]


def with_correction(outcomes: Sequence[Outcome], method: Correction) -> list[Outcome]:
    """Every test counts, under either null; only current results get a corrected p."""
    flips = corrected([o.p if o.state == "current" else math.nan for o in outcomes], method)
    items = [o.item_p if o.item_state == "current" else math.nan for o in outcomes]
    return [
        replace(outcome, corrected_p=p, corrected_item_p=item_p)
        for outcome, p, item_p in zip(outcomes, flips, corrected(items, method), strict=True)
    ]


def corrected(p: Sequence[float], method: Correction) -> list[float]:
    """A NaN stays one, and counts as a test that found nothing."""
    values, count = np.nan_to_num(np.array(p, float), nan=1), len(p)
    order = np.argsort(values)
    if method == "Bonferroni":
        values *= count
    elif method == "Holm":
        values[order] = np.maximum.accumulate(values[order] * np.arange(count, 0, -1))
    elif method == "false discovery rate":
        steps = values[order] * count / np.arange(1, count + 1)
        values[order] = np.minimum.accumulate(steps[::-1])[::-1]
    return np.where(np.isnan(p), np.nan, values.clip(max=1)).tolist()


def summary(outcomes: Sequence[Outcome], method: Correction, level: float) -> str:
    measures, epochs = (
        {outcome.effect[part] for outcome in outcomes if not outcome.is_contrast} for part in (0, 1)
    )
    where = f" in {counted(len(epochs), 'epoch')}" * (epochs != {""})
    kinds = [f"{counted(len(measures), 'measure')}{where}"] * bool(measures)
    kinds += ["lesions or comparisons"] * any(outcome.is_contrast for outcome in outcomes)
    text = f"{counted(len(outcomes), 'test')} of {', and of '.join(kinds)}"
    if waiting := sum(outcome.state != "current" for outcome in outcomes):
        text += f", {waiting} not current"
    passed = sum(outcome.state == "current" and outcome.p < level for outcome in outcomes)
    text += f". By sign flips, {passed} with p < {level:g}"
    if method != "none":
        text += f"; {sum(o.corrected_p < level for o in outcomes)} after correction ({method})"
    if shuffled := [outcome for outcome in outcomes if outcome.item_state == "current"]:
        passed = sum(outcome.item_p < level for outcome in shuffled)
        text += f". By the item test, {passed} of {len(shuffled)}"
        if method != "none":
            text += f"; {sum(o.corrected_item_p < level for o in shuffled)} after correction"
    return f"{text}."


def out_of_reach(outcomes: Sequence[Outcome], method: Correction, level: float) -> str:
    """A warning where not even the strongest effect could pass the correction."""
    if method not in ("Holm", "Bonferroni"):
        return ""
    warnings, current = [], [o for o in outcomes if o.state == "current"]
    most = max((o.participants for o in current), default=0)
    enough = least_p(2**most, most) * len(outcomes) < level  # if every flip were taken
    for floors, what, remedy in (
        ([o.least_p for o in current], "p", "permutations" if enough else "participants"),
        ([o.least_item_p for o in outcomes if o.item_state == "current"], "item p", "shuffles"),
    ):
        if (least := min(filter(None, floors), default=0) * len(outcomes)) >= level:
            warnings.append(
                f"No corrected {what} can be below {min(least, 1):.2g}, however strong the "
                f"effect. That takes more {remedy}, or fewer tests."
            )
    return " ".join(warnings)


def table_rows(outcomes: Sequence[Outcome], method: Correction) -> list[list[str | float]]:
    """Under COLUMNS."""
    return [
        [
            *(*o.effect, o.state, o.participants, o.significant, o.p, o.corrected_p),
            *(o.item_state, o.item_p, o.corrected_item_p),
            *((c.start_ms, c.end_ms, c.peak_region) if (c := o.largest) else ("", "", "")),
            *(len(outcomes), method, "simulated" * o.simulated),
        ]
        for o in outcomes
    ]


def _outcome(store: ResultStore, survey: Survey, task: Task) -> Outcome:
    effect = EffectKey(task.measure, task.epoch)
    status, item_status = survey.status[task], status_of(survey, ITEM_TEST.name, effect)
    item_state = item_status.state if item_status else ""
    outcome = Outcome(effect, status.state, item_state, is_contrast=task.step is not GROUP)
    mesh, record = mesh_of(survey, effect.epoch), status.record
    if not record or record.values.get("mesh") != mesh.digest:
        return outcome
    group: Group = store.read(record.key, task.step.result)
    shuffled = read_item_test(store, item_status, record)
    tails = task.settings.question.tails if isinstance(task.settings, ComparisonSettings) else 1
    return replace(
        outcome,
        participants=len(group.participants),
        significant=len(group.significant),
        largest=next(iter(describe_clusters(group, mesh, most=1)), None),
        simulated=group.simulated,
        p=float(group.p.min(initial=1)),
        item_p=float(shuffled.p.min(initial=1)) if shuffled else math.nan,
        least_p=tails * least_p(group.labellings, len(group.participants)),
        least_item_p=1 / len(shuffled.null) if shuffled else 0,
    )
