"""A stored result as tables and maps. One whose analysis gives no tables goes by its arrays."""

import numpy as np

from syntrace.analysis.study.frames import Parts, long_table, marked
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.task import Task


def stored_parts(snapshot: Snapshot, task: Task) -> Parts:
    snapshot.check_current([task])
    record = snapshot.standing.status[task].record
    assert record
    result = snapshot.folder.results.read(task.key, task.step.result)
    own = (each.tables[task.step] for each in snapshot.study.analyses() if task.step in each.tables)
    tables = next(own, None)
    parts = {"notes": list(getattr(result, "notes", ())), "methods": record.methods}
    parts |= tables(result, snapshot, task) if tables else _arrays(result)
    simulated = getattr(result, "simulated", False) or snapshot.rests_on_simulation([task])
    return marked(parts, simulated)


def _arrays(result: object) -> Parts:
    return {
        name: long_table(
            {f"axis_{at}": range(size) for at, size in enumerate(np.atleast_1d(values).shape)},
            value=values,
        )
        for name, values in vars(result).items()
        if isinstance(values, np.ndarray)
    }
