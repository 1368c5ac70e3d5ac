"""A study as it stands at one moment, and the stored results that a script may be given."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from syntrace.analysis.brain.mesh import Mesh
from syntrace.analysis.errors import InputError
from syntrace.analysis.progress import Progress
from syntrace.analysis.scripting.address import Address, place_of
from syntrace.analysis.study.folder import StudyFolder
from syntrace.analysis.study.state import Study
from syntrace.analysis.study.survey import Survey, survey_study
from syntrace.analysis.study.task import Task
from syntrace.analysis.wording import listed


@dataclass(frozen=True)
class Snapshot:
    folder: StudyFolder
    study: Study
    threads: int = 1
    progress: Progress = field(default_factory=Progress)

    @cached_property
    def survey(self) -> Survey:
        return survey_study(self.folder, self.study, self.progress.part(0, 0))

    @property
    def mesh(self) -> Mesh:
        """The one that all recordings lie on."""
        return next(each.participant.mesh for each in self.survey.roster if each.participant)

    @property
    def steps(self) -> list[str]:
        return list(dict.fromkeys(task.step.name for task in self.survey.status))

    def task(self, address: Address) -> Task:
        """A measure, epoch or participant may be left out where there is only one."""
        name, asked = address.name, address.options
        places = {task: place_of(task) for task in self.survey.status if task.step.name == name}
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
            if (status := self.survey.status[task]).state == "cannot run":
                raise InputError(status.reason)

    def check_current(self, tasks: Iterable[Task]) -> None:
        for task in tasks:
            self.check_possible([task])
            if (status := self.survey.status[task]).state != "current":
                state = f"is stale: {status.reason}" if status.record else "has not been run"
                raise InputError(
                    f'The result "{", ".join(filter(None, task.slot))}" {state}. Run the study.'
                )

    def rests_on_simulation(self, tasks: Iterable[Task]) -> bool:
        used = {(task.participant, task.epoch) for task in with_needs(tasks)}
        return any(
            each.participant.contents.simulated
            for each in self.survey.roster
            if each.participant and (each.recording.participant, each.recording.epoch) in used
        )


def with_needs(tasks: Iterable[Task]) -> list[Task]:
    """Each after all that it needs."""
    return list(dict.fromkeys(each for t in tasks for each in (*with_needs(t.needs), t)))
