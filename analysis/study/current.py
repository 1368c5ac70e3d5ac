"""How a figure gets at a stored result, so that none is stale."""

from typing import Any, TypeVar

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.step import Step
from syntrace.analysis.study.snapshot import Snapshot

R = TypeVar("R")


def current_result(snapshot: Snapshot, step: Step[Any, Any, R], *subject: str) -> R:
    """The subject is a name and an epoch, where the step has several results."""
    if not (tasks := snapshot.standing.tasks(step.name, *(subject or [""]))):
        raise InputError(f"The study no longer has this {step.name} analysis.")
    if tasks[0].unfounded:
        raise InputError(tasks[0].unfounded)
    snapshot.check_current(tasks[:1])
    return snapshot.folder.results.read(tasks[0].key, step.result)


def simulated_note(simulated: bool) -> str:
    return "simulated" if simulated else ""
