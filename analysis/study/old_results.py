"""Which stored results a study can do without."""

from syntrace.analysis.study.analysis import counted_methods
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def old_results(store: ResultStore, standing: StudyStatus) -> list[str]:
    """The keys of those that are neither current nor shown as stale."""
    records = store.records().values()
    kept = {task.key for task in standing.status} - store.damaged
    kept |= {status.record.key for status in standing.status.values() if status.record}
    # While an input is away, there is no telling which of these will be current again.
    waiting = {
        task.slot for task, status in standing.status.items() if status.state == "cannot run"
    }
    kept |= {record.key for record in records if record.slot in waiting}
    # The report counts the group tests that were run and then taken out of the study.
    tests = [(method.test.name,) for method in counted_methods(standing.study)]
    dropped = {record.slot: record.key for record in records if record.slot[:1] in tests}
    planned = {task.slot for task in standing.status}
    kept |= {key for slot, key in dropped.items() if slot not in planned}
    return sorted({*(record.key for record in records), *store.damaged} - kept)
