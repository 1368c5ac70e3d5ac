"""From a study's decisions to the tasks that would compute all its results."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, Self, TypeVar

from syntrace.analysis.study.enrolment import Enrolment
from syntrace.analysis.study.state import S, S_co
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Plan(Generic[S_co]):
    """Each analysis in turn adds its tasks, and can build on those before it."""

    study: S_co
    enrolments: list[Enrolment]
    store: ResultStore
    tasks: list[Task] = field(default_factory=list)
    _made: dict[object, Any] = field(default_factory=dict)

    def shared(self, make: Callable[[Self], T]) -> T:
        """What several analyses need is made once."""
        if make not in self._made:
            self._made[make] = make(self)
        return self._made[make]


def planned_tasks(study: S, enrolments: list[Enrolment], store: ResultStore) -> list[Task]:
    """Each task comes after those that it needs."""
    plan = Plan(study, enrolments, store)
    for analysis in study.analyses():
        plan.tasks.extend(list(analysis.tasks(plan)))
    return plan.tasks
