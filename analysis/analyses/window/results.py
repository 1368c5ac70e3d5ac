"""Tests of windows as they stand in a study: corrected, in words and as rows."""

import math
from dataclasses import dataclass

from syntrace.analysis.analyses.window.model import ModelComparison
from syntrace.analysis.analyses.window.step import MODEL_TEST, Windowed
from syntrace.analysis.core.wording import counted, p_text
from syntrace.analysis.effects.results import corrected_p, current_tests
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import Record, ResultStore
from syntrace.analysis.study.task import Task

COLUMNS = (
    *("test", "estimate", "ci_low", "ci_high", "unit", "se", "t", "df", "effect_size"),
    *("effect_size_name", "p", "p_participants", "p_items", "corrected_p", "significant"),
    *("tested_over", "rows", "note"),
)
MODEL_COLUMNS = ("model", "beyond", *COLUMNS[1:])
NO_RANKING = (
    "A model adds to another if its slope is significant with the other in the regression. That "
    "one adds and the other does not is no test of which is the better."
)


@dataclass(frozen=True, eq=False)
class WindowResult:
    key: EffectKey
    found: Windowed
    record: Record
    corrected_p: float  # NaN if it is stale
    correction: str  # in words; blank where there is none to make

    @property
    def note(self) -> str:
        """What its figures and tables must carry."""
        applies = {"simulated": self.found.simulated, "stale": math.isnan(self.corrected_p)}
        return ", ".join([*(mark for mark, holds in applies.items() if holds), *self.found.marks])

    @property
    def holds(self) -> bool:
        return self.corrected_p < self.found.cluster_p

    @property
    def answer(self) -> str:
        found = self.found
        text = (
            f"{self.key.name} is {found.size}, with p = {p_text(found.test_p)} over {found.scope}"
        )
        if not len(found.significant):
            return f"Not significant: {text}."
        if math.isnan(self.corrected_p):
            return f"{text}, but it may not pass the correction for the study's other tests."
        after = f"; p = {p_text(self.corrected_p)} {self.correction}" if self.correction else ""
        return f"{'Yes' if self.holds else 'Not established'}: {text}{after}."

    @property
    def row(self) -> list[str | float]:
        """Under COLUMNS."""
        own = self.found
        value, margin = own.estimates.item(), own.margin.item()
        return [
            *(self.key.name, value, value - margin, value + margin, own.unit, own.se.item()),
            *(own.values.item(), own.df, own.standardised, own.effect_size_name, own.test_p),
            *(own.p_participants.item(), own.p_items.item(), self.corrected_p, self.holds),
            *(own.scope, sum(own.trials), self.note),
        ]


def load_window(store: ResultStore, standing: StudyStatus, task: Task) -> WindowResult:
    """Its latest result, which may be stale."""
    record = standing.status[task].record
    assert record
    found = store.read(record.key, Windowed)
    method, count = standing.study.reporting.correction, len(current_tests(standing))
    made = "with no correction" if method == "none" else f"after correction ({method})"
    correction = f"{made} for the study's {counted(count, 'test')}" if count > 1 else ""
    corrected = corrected_p(store, standing, task, found).item()
    return WindowResult(EffectKey(task.measure, task.epoch), found, record, corrected, correction)


@dataclass(frozen=True, eq=False)
class Compared:
    asked: ModelComparison
    tests: dict[tuple[str, str], WindowResult]  # by `asked.pairs`

    @property
    def first(self) -> WindowResult:
        return next(iter(self.tests.values()))

    @property
    def models(self) -> list[str]:
        return [name for name, other in self.tests if not other]

    @property
    def note(self) -> str:
        return max((each.note for each in self.tests.values()), key=len)

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(n for each in self.tests.values() for n in each.found.notes))

    @property
    def rows(self) -> list[list[str | float]]:
        """Under MODEL_COLUMNS."""
        return [[*pair, *each.row[1:]] for pair, each in self.tests.items()]

    @property
    def answer(self) -> str:
        if any(math.isnan(each.corrected_p) for each in self.tests.values()):
            return "Run it again for an answer."
        alone = [name for name in self.models if self.tests[name, ""].holds]
        verb = "has a significant slope" if len(alone) < 2 else "each have a significant slope"
        adding = []
        for name in self.models:
            others = [b for (a, b), test in self.tests.items() if a == name and b and test.holds]
            if others:
                adding.append(
                    f"{name} adds to {' and to '.join(self._over(name, b) for b in others)}"
                )
        if not adding:
            adding = ["none adds significantly to another"]
        elif not all(each.holds for (_, other), each in self.tests.items() if other):
            adding.append("no other addition is significant")
        return (
            f"{' and '.join(alone) or 'No model'} {verb} alone; {'; '.join(adding)} (over "
            f"{self.first.found.scope}, {self.first.correction})."
        )

    def _over(self, name: str, other: str) -> str:
        added, alone = (self.tests[name, each].found.estimates.item() for each in (other, ""))
        return other if added * alone > 0 else f"{other}, though with its sign reversed"


def comparison_tasks(standing: StudyStatus, asked: ModelComparison) -> list[Task]:
    return [standing.tasks(MODEL_TEST.name, *key)[0] for key in asked.effects]


def load_comparison(store: ResultStore, standing: StudyStatus, asked: ModelComparison) -> Compared:
    tests = (load_window(store, standing, task) for task in comparison_tasks(standing, asked))
    return Compared(asked, dict(zip(asked.pairs, tests, strict=True)))
