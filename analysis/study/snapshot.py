"""A study as it stands at one moment, and the stored results that a script may be given."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.study.address import Address, place_of
from syntrace.analysis.study.folder import Folder
from syntrace.analysis.study.state import S_co
from syntrace.analysis.study.status import StudyStatus, study_status
from syntrace.analysis.study.task import Task


@dataclass(frozen=True)
class Snapshot(Generic[S_co]):
    folder: Folder
    study: S_co
    threads: int = 1
    progress: Progress = field(default_factory=Progress)

    @cached_property
    def standing(self) -> StudyStatus[S_co]:
        return study_status(self.folder, self.study, self.progress.part(0, 0))

    @property
    def space(self) -> Space:
        """The one that all recordings lie on."""
        return next(each.participant.space for each in self.standing.enrolments if each.participant)

    @property
    def steps(self) -> list[str]:
        return list(dict.fromkeys(task.step.name for task in self.standing.status))

    def task(self, address: Address) -> Task:
        """A measure, epoch or participant may be left out where there is only one."""
        name, asked = address.name, address.options
        places = {task: place_of(task) for task in self.standing.status if task.step.name == name}
        if not places:
            raise self.no_step(name)
        fitting = {task: at for task, at in places.items() if asked.items() <= at.items()}
        exact = [t for t, at in fitting.items() if not any(at[k] for k in at.keys() - asked.keys())]
        if len(found := exact or list(fitting)) == 1:
            return found[0]
        choices = listed((str(Address.of(task).options) for task in found or places), 3)
        fault = "several results" if found else "no result"
        raise InputError(f'The step "{name}" has {fault} for {asked}. Choose among {choices}.')

    def no_step(self, name: str) -> InputError:
        steps = ", ".join(f'"{step}"' for step in self.steps) or "none"
        return InputError(
            f'The study plans no step "{name}". Correct the name, or add what that step needs '
            f"and run it. The steps planned are: {steps}."
        )

    def check_possible(self, tasks: Iterable[Task]) -> None:
        for task in tasks:
            if (status := self.standing.status[task]).state == "cannot run":
                raise InputError(status.reason)

    def check_current(self, tasks: Iterable[Task]) -> None:
        for task in tasks:
            self.check_possible([task])
            if (status := self.standing.status[task]).state != "current":
                state = f"is stale: {status.reason}" if status.record else "has not been run"
                raise InputError(
                    f'The result "{", ".join(filter(None, task.slot))}" {state}. Run the study.'
                )

    def rests_on_simulation(self, tasks: Iterable[Task]) -> bool:
        used = {(task.participant, task.epoch) for task in with_needs(tasks)}
        return bool(used) and any(
            each.participant.contents.simulated
            for each in self.standing.enrolments
            if each.participant and (each.recording.participant, each.recording.epoch) in used
        )


def with_needs(tasks: Iterable[Task]) -> list[Task]:
    """Each after all that it needs."""
    return list(dict.fromkeys(each for t in tasks for each in (*with_needs(t.needs), t)))
