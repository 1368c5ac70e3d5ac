"""Computing what is missing or stale. Each result is stored as it comes, so a run resumes."""

from dataclasses import dataclass, field

from syntrace.analysis.errors import InputError
from syntrace.analysis.progress import Progress
from syntrace.analysis.steps.rsa import MeasureError
from syntrace.analysis.study.folder import StudyFolder
from syntrace.analysis.study.state import Study
from syntrace.analysis.study.survey import survey_study
from syntrace.analysis.study.task import Task


@dataclass
class RunLog:
    """Written by the run and read by whoever watches it; tasks go by their keys."""

    running: frozenset[str] = frozenset()
    done: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)


def run_study(
    folder: StudyFolder, study: Study, threads: int, progress: Progress, log: RunLog, step: str = ""
) -> None:
    """Do all that can be done, then raise InputError for the first thing that could not.

    Given a step's name, do only that step and what it needs.
    """
    survey = survey_study(folder, study, progress.part(0, 0))
    if step:
        survey = survey.only(step)
    total, spent = survey.seconds_to_run, 0.0
    skipped: set[str] = set()
    for batch in survey.batches:
        part = progress.part(spent / total, (spent + batch[0].cost) / total)
        spent += batch[0].cost
        lost = skipped | log.failed.keys()
        skipped |= {task.key for task in batch if any(need.key in lost for need in task.needs)}
        ready = [task for task in batch if task.key not in skipped]
        while ready:
            _run_batch(folder, ready, threads, part, log)
            ready = [task for task in ready if task.key not in {*log.done, *log.failed}]
    if problems := list(dict.fromkeys([*log.failed.values(), *survey.problems])):
        more = f" ({len(problems) - 1} more to mend after this.)" if len(problems) > 1 else ""
        raise InputError(problems[0] + more)


def _run_batch(
    folder: StudyFolder, tasks: list[Task], threads: int, progress: Progress, log: RunLog
) -> None:
    log.running = frozenset(task.key for task in tasks)
    try:
        requests = [task.request() for task in tasks]
        results = tasks[0].step.run(tasks[0].settings, requests, threads, progress)
        for task, result in zip(tasks, results, strict=True):
            folder.results.write(task, result)
            log.done.append(task.key)
    except InputError as error:
        left = [task for task in tasks if task.key not in log.done]
        blamed = [t for t in left if isinstance(error, MeasureError) and t.measure == error.measure]
        log.failed.update({task.key: str(error) for task in blamed or left})
    finally:
        log.running = frozenset()
