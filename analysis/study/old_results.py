"""Which stored results a study can do without."""

from syntrace.analysis.steps.group import GROUP
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.survey import Survey


def old_results(store: ResultStore, survey: Survey) -> list[str]:
    """The keys of those that are neither current nor shown as stale."""
    records = store.records().values()
    kept = {task.key for task in survey.status} - store.damaged
    kept |= {status.record.key for status in survey.status.values() if status.record}
    # While an input is away, there is no telling which of these will be current again.
    waiting = {task.slot for task, status in survey.status.items() if status.state == "cannot run"}
    kept |= {record.key for record in records if record.slot in waiting}
    # The report counts the group tests that were run and then taken out of the study.
    dropped = {r.slot: r.key for r in records if r.slot[:1] == (GROUP.name,)}
    planned = {task.slot for task in survey.status}
    kept |= {key for slot, key in dropped.items() if slot not in planned}
    return sorted({*(record.key for record in records), *store.damaged} - kept)
