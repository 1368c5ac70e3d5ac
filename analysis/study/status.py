"""Where a study stands. Staleness is computed from the keys, never stored."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Generic, Literal

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.study.enrolment import Enrolment, enrol, participants_in
from syntrace.analysis.study.folder import Folder
from syntrace.analysis.study.plan import planned_tasks
from syntrace.analysis.study.state import S, S_co
from syntrace.analysis.study.store import Record
from syntrace.analysis.study.task import Task

State = Literal["current", "stale", "not run", "cannot run"]


@dataclass(frozen=True)
class Status:
    state: State
    reason: str = ""
    record: Record | None = None  # the current result, or else the latest one in its slot


@dataclass(frozen=True, eq=False)
class StudyStatus(Generic[S_co]):
    study: S_co
    enrolments: list[Enrolment]
    status: dict[Task, Status]  # in the order of the plan

    def tasks(self, step: str, measure: str, epoch: str | None = None) -> list[Task]:
        """In every epoch, unless one is named."""
        return [task for task in self._of.get((step, measure), ()) if epoch in (None, task.epoch)]

    @cached_property
    def _of(self) -> dict[tuple[str, str], list[Task]]:
        found: dict[tuple[str, str], list[Task]] = {}
        for task in self.status:
            found.setdefault((task.step.name, task.measure), []).append(task)
        return found

    def enrolled(self, epoch: str) -> list[Participant]:
        return participants_in(self.enrolments, epoch)

    @property
    def batches(self) -> list[list[Task]]:
        """What is to run. Tasks that go `together` share their costly part."""
        together = groupby(self.to_run, key=lambda t: (t.together or t.key, t.epoch, t.step.name))
        return [list(tasks) for _, tasks in together]

    def only(self, step: str) -> "StudyStatus":
        """Of one step's tasks and all that they need."""
        kept: set[Task] = set()
        for task in reversed(self.status):
            if task.step.name == step or task in kept:
                kept |= {task, *task.needs}
        return replace(self, status={task: s for task, s in self.status.items() if task in kept})

    @property
    def to_run(self) -> list[Task]:
        return [task for task, s in self.status.items() if s.state in ("stale", "not run")]

    @property
    def problems(self) -> list[str]:
        """A result that the results themselves rule out is no fault of the study."""
        reasons = (
            s.reason for t, s in self.status.items() if s.state == "cannot run" and not t.unfounded
        )
        return list(dict.fromkeys(reasons))

    @property
    def simulated(self) -> bool:
        return any(
            each.participant.contents.simulated for each in self.enrolments if each.participant
        )


def study_status(
    folder: Folder, study: S, progress: Progress, *, remote: bool = False
) -> StudyStatus[S]:
    """With `remote`, a cluster will run it, and its workers judge what fits in their memory."""
    folder.check_in_place()
    enrolments = enrol(study, folder.scans, progress)
    records = folder.results.records(progress)
    latest = {record.slot: record for record in records.values()}
    status: dict[Task, Status] = {}
    for task in planned_tasks(study, enrolments, folder.results):
        needs, old = [status[need] for need in task.needs], latest.get(task.slot)
        blocked = next((need.reason for need in needs if need.state == "cannot run"), "")
        too_large = "" if remote else task.too_large
        if task.key in records and not records[task.key].superseded:
            status[task] = Status("current", record=records[task.key])
        elif problem := task.problem or too_large or blocked or task.unfounded:
            status[task] = Status("cannot run", problem, old)
        elif task.key in folder.results.damaged:
            status[task] = Status("stale", "the stored result was damaged", old)
        elif old:
            status[task] = Status("stale", _why_stale(task, old, needs), old)
        else:
            status[task] = Status("not run")
    return StudyStatus(study, enrolments, status)


def _why_stale(task: Task, old: Record, needs: list[Status]) -> str:
    if old.revision < task.step.revision:
        return task.step.revised
    if old.superseded:
        return old.superseded
    if upstream := next((need.reason for need in needs if need.state == "stale"), ""):
        return upstream
    changed = [*_changed_settings(task.settings, old.settings)]
    changed += [name for name, value in task.inputs.items() if old.inputs.get(name) != value]
    return f"{(changed or ['the method'])[0]} changed"


def _changed_settings(settings: Settings, old: Mapping[str, object]) -> Iterator[str]:
    for name, value in settings.model_dump(mode="json").items():
        if (before := old.get(name)) == value:
            continue
        if isinstance(inner := getattr(settings, name), Settings) and isinstance(before, dict):
            yield from _changed_settings(inner, before)
        yield f"the {str(type(settings).model_fields[name].title).lower()}"
