"""Computing what is missing or stale. Each result is stored as it comes, so a run resumes."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial

from syntrace.analysis.core.errors import InputError, Unfounded
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.remote.machines import Batch, Machines, machines_for
from syntrace.analysis.stimuli.measure import MeasureError
from syntrace.analysis.study.enrolment import check_unchanged
from syntrace.analysis.study.folder import Folder
from syntrace.analysis.study.state import BaseStudy
from syntrace.analysis.study.status import StudyStatus, study_status
from syntrace.analysis.study.task import Task


@dataclass
class RunLog:
    """Written by the run and read by whoever watches it; tasks go by their keys."""

    running: frozenset[str] = frozenset()
    done: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    unfounded: dict[str, str] = field(default_factory=dict)
    _changing: threading.Lock = field(default_factory=threading.Lock, compare=False, repr=False)

    @contextmanager
    def noting(self, keys: set[str]) -> Iterator[None]:
        with self._changing:
            self.running |= keys
        try:
            yield
        finally:
            with self._changing:
                self.running -= keys


def run_study(
    folder: Folder,
    study: BaseStudy,
    threads: int,
    progress: Progress,
    log: RunLog,
    step: str = "",
    scheduler: str | None = None,
) -> None:
    """Do all that can be done, then raise InputError for the first thing that could not.

    Recordings that conflict with each other, as two of one person do, stop the run at once.

    Given a step's name, do only that step and what it needs. Given a scheduler's address, send
    the steps that can travel to its workers; a cluster that cannot take them stops the run at once.
    """
    standing = study_status(folder, study, progress.part(0, 0), remote=bool(scheduler))
    if step:
        standing = standing.only(step)
    _refuse_conflicts(standing)
    remote = [task.key for task in standing.to_run if task.step.remote]
    with ExitStack() as stack:
        try:
            chosen = machines_for(scheduler if remote else None, threads, progress)
            machines = stack.enter_context(chosen)
        except InputError as error:
            log.failed.update(dict.fromkeys(remote, str(error)))
            raise
        batch_of: dict[Task, Batch] = {}
        skipped: set[str] = set()
        for tasks in standing.batches:
            work = partial(_work, folder, machines, tasks, log, skipped)
            after = frozenset(batch_of[n] for task in tasks for n in task.needs if n in batch_of)
            batch_of |= dict.fromkeys(tasks, Batch(tasks[0].step, work, tasks[0].cost, after))
        machines.work_through(list(dict.fromkeys(batch_of.values())), progress)
    failures = [log.failed[task.key] for task in standing.to_run if task.key in log.failed]
    if step:  # what was asked for by name must not be passed over in silence
        failures += [*log.unfounded.values(), *filter(None, (t.unfounded for t in standing.status))]
    if problems := list(dict.fromkeys([*failures, *standing.problems])):
        more = f" ({len(problems) - 1} more to mend after this.)" if len(problems) > 1 else ""
        raise InputError(problems[0] + more)


def _refuse_conflicts(standing: StudyStatus) -> None:
    """Their remedy may change everyone's fits, so none is computed first."""
    conflicts = (each for task in standing.status for each in task.reads if each.in_conflict)
    if first := next(conflicts, None):
        raise InputError(first.problem)


def _work(
    folder: Folder,
    machines: Machines,
    tasks: list[Task],
    log: RunLog,
    skipped: set[str],
    progress: Progress,
) -> None:
    for task in tasks:
        if any(need.key in skipped or need.key in log.failed for need in task.needs):
            skipped.add(task.key)
    ready = [task for task in tasks if task.key not in skipped]
    while ready:
        with log.noting({task.key for task in ready}):
            _attempt(folder, machines, ready, log, progress)
        ended = {*log.done, *log.failed, *log.unfounded}
        ready = [task for task in ready if task.key not in ended]


def _attempt(
    folder: Folder, machines: Machines, tasks: list[Task], log: RunLog, progress: Progress
) -> None:
    def keep(index: int, result: object) -> None:
        for enrolment in tasks[index].reads:
            check_unchanged(enrolment, folder.scans)
        folder.check_in_place()
        folder.results.write(tasks[index], result)
        log.done.append(tasks[index].key)

    try:
        requests = [task.request() for task in tasks]
        machines.run(tasks[0].step, tasks[0].settings, requests, progress, keep)
    except Unfounded as error:
        log.unfounded.update({task.key: str(error) for task in tasks})
    except InputError as error:
        left = [task for task in tasks if task.key not in log.done]
        blamed = [t for t in left if isinstance(error, MeasureError) and t.measure == error.measure]
        log.failed.update({task.key: str(error) for task in blamed or left})
