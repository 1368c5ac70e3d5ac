"""One result that a study needs, with the key that says whether it has been computed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from syntrace.analysis.core.settings import Settings
from syntrace.analysis.core.step import Step
from syntrace.analysis.io.files import digest
from syntrace.analysis.stimuli.measure import Measure
from syntrace.analysis.study.enrolment import Enrolment


@dataclass(frozen=True, eq=False)
class Task:
    step: Step[Any, Any, Any]
    settings: Settings
    measure: str
    participant: str = ""
    # A digest for each input, under the words that explain a stale result: "the recording".
    inputs: dict[str, str] = field(default_factory=dict)
    needs: tuple["Task", ...] = ()
    reads: tuple[Enrolment, ...] = ()  # the recordings whose files it opens
    request: Callable[[], object] = object  # called once the needs have been computed
    problem: str = ""  # why it cannot run
    too_large: str = ""  # why it cannot run on this computer
    unfounded: str = ""  # why the results that it needs, which are stored, give it no ground
    cost: float = 1  # roughly in seconds; it only divides the progress bar
    epoch: str = ""
    together: str = ""  # tasks that follow each other with the same text here run as one batch

    @property
    def slot(self) -> tuple[str, ...]:
        """What the result is of, whatever the settings: a stale result has the same slot."""
        return self.step.name, self.measure, self.participant, *filter(None, [self.epoch])

    @cached_property
    def key(self) -> str:
        settings = self.settings.model_dump(mode="json")
        return digest([self.slot, self.step.revision, settings, self.inputs])


@dataclass(frozen=True)
class MeasureSource:
    """A measure before it is loaded: a column's is at hand, and a model's is a task's result."""

    digest: str = ""
    load: Callable[[], Measure] | None = None
    needs: tuple[Task, ...] = ()
    problem: str = ""


def count_results(tasks: Iterable[Task]) -> int:
    """As the window lists them: a step's participants and epochs are one result."""
    return len({(task.step.name, task.measure) for task in tasks})
