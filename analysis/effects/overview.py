"""All of a study's tests in one list, with a correction across them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from syntrace.analysis.core.wording import counted, with_and
from syntrace.analysis.effects.cluster_table import Cluster, describe_clusters
from syntrace.analysis.effects.group import Group
from syntrace.analysis.effects.results import space_of
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.stats.corrections import Correction, corrected
from syntrace.analysis.stats.verdict import least_flip_p
from syntrace.analysis.study.analysis import Method, counted_methods, methods_of
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task

COLUMNS = (
    *("measure", "epoch", "state", "participants", "significant_clusters"),
    *("p", "p_participants", "p_items", "corrected_p", "effect_size"),
    *("start_ms", "end_ms", "peak_region", "tests", "correction", "data"),
)


@dataclass(frozen=True)
class Outcome:
    """One test, by its cluster with the least p. They are 1 if it has none, and NaN until run."""

    effect: EffectKey
    method: Method
    state: str
    participants: int = 0
    significant: int = 0
    leading: Cluster | None = None
    simulated: bool = False
    p: float = math.nan
    p_participants: float = math.nan
    p_items: float = math.nan
    effect_size: float = math.nan
    least_p_participants: float = 0  # that so many flips could give
    least_p_items: float = 0
    corrected_p: float = math.nan
    marks: Sequence[str] = ()

    @property
    def has_one_test(self) -> bool:
        return not math.isnan(self.p) and math.isnan(self.p_participants + self.p_items)

    @property
    def marked(self) -> str:
        """What follows its name."""
        return "".join(f" ({mark})" for mark in self.marks)


def overview(store: ResultStore, standing: StudyStatus) -> list[Outcome]:
    return [
        _outcome(store, standing, method, task)
        for method in counted_methods(standing.study)
        for effect in method.effects(standing.study)
        for task in standing.tasks(method.test.name, *effect)[:1]
    ]


def with_correction(outcomes: Sequence[Outcome], correction: Correction) -> list[Outcome]:
    """Every test counts; only current results get a corrected p."""
    every = corrected([o.p if o.state == "current" else math.nan for o in outcomes], correction)
    return [replace(outcome, corrected_p=p) for outcome, p in zip(outcomes, every, strict=True)]


def summary(outcomes: Sequence[Outcome], correction: Correction, level: float) -> str:
    text = _tests(outcomes)
    if waiting := sum(outcome.state != "current" for outcome in outcomes):
        text += f", {waiting} not current"
    if waiting == len(outcomes):
        return f"{text}."
    passed = sum(outcome.state == "current" and outcome.p < level for outcome in outcomes)
    text += f". {passed} significant at p < {level:g}"
    if correction != "none":
        text += f"; {sum(o.corrected_p < level for o in outcomes)} after correction ({correction})"
    return f"{text}."


def _tests(outcomes: Sequence[Outcome]) -> str:
    """How many there are of each method. One with a first level tests a measure in each epoch."""
    total, subjects = counted(len(outcomes), "test"), []
    methods = dict.fromkeys(outcome.method for outcome in outcomes)
    for method in methods:
        own = [outcome.effect for outcome in outcomes if outcome.method is method]
        if not method.first_level:
            subjects.append(counted(len(own), method.noun))
            continue
        names, epochs = {each.measure for each in own}, {each.epoch for each in own}
        where = "" if epochs == {""} else f" in {counted(len(epochs), 'epoch')}"
        subjects.append(counted(len(names), method.noun) + where)
    if not subjects:
        return total
    if all(method.first_level for method in methods):
        return f"{total} of {with_and(subjects)}"
    return f"{total} ({with_and(subjects)})"


def out_of_reach(outcomes: Sequence[Outcome], correction: Correction, level: float) -> str:
    """A warning where not even the strongest effect could pass the correction."""
    current = [outcome for outcome in outcomes if outcome.state == "current"]
    if correction not in ("Holm", "Bonferroni") or not current:
        return ""
    best = min(current, key=lambda o: max(o.least_p_participants, o.least_p_items))
    if (least := max(best.least_p_participants, best.least_p_items) * len(outcomes)) < level:
        return ""
    remedy = "shuffles"
    if best.least_p_participants >= best.least_p_items:
        every_flip = least_flip_p(2**best.participants, best.participants)
        remedy = "permutations" if every_flip * len(outcomes) < level else "participants"
    return (
        f"No corrected p can be below {min(least, 1):.2g}, however strong the effect. That takes "
        f"more {remedy}, or fewer tests."
    )


def table_rows(outcomes: Sequence[Outcome], correction: Correction) -> list[list[str | float]]:
    """Under COLUMNS."""
    return [
        [
            *(*o.effect, o.state, o.participants, o.significant),
            *(o.p, o.p_participants, o.p_items, o.corrected_p, o.effect_size),
            *((c.start_ms, c.end_ms, c.peak_region) if (c := o.leading) else ("", "", "")),
            *(
                len(outcomes),
                correction,
                ", ".join(["simulated", *o.marks] if o.simulated else o.marks),
            ),
        ]
        for o in outcomes
    ]


def _outcome(store: ResultStore, standing: StudyStatus, method: Method, task: Task) -> Outcome:
    effect, status = EffectKey(task.measure, task.epoch), standing.status[task]
    outcome = Outcome(effect, method, status.state)
    space, record = space_of(standing, effect.epoch), status.record
    if not record or record.values.get("mesh") != space.digest:
        return outcome
    group: Group = store.read(record.key, task.step.result)
    least_p = least_flip_p(group.labellings, len(group.participants)) if group.labellings else 0
    outcome = replace(
        outcome,
        participants=len(group.participants),
        significant=len(group.significant),
        simulated=group.simulated,
        p=group.test_p,
        least_p_participants=float(method.tails(task.settings).adjusted(least_p)),
        least_p_items=group.least_p_items,
        marks=group.marks,
    )
    if not group.leading:
        p_participants = 1.0 if group.labellings else math.nan
        return replace(
            outcome, p_participants=p_participants, p_items=1.0 if group.items else math.nan
        )
    [number] = group.leading
    mapped = method in methods_of(standing.study)
    return replace(
        outcome,
        leading=describe_clusters(group, space, most=number)[-1] if mapped else None,
        p_participants=float(group.p_participants[number - 1]),
        p_items=float(group.p_items[number - 1]),
        effect_size=float(group.effect_sizes[number - 1]),
    )
