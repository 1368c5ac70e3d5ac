"""A stored measure, for a script."""

import pandas as pd

from syntrace.analysis.analyses.measures.depth import DepthRequest
from syntrace.analysis.analyses.measures.word_measure import WordValues
from syntrace.analysis.stimuli.measure import Measure
from syntrace.analysis.study.frames import Parts
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.task import Task


def measure_tables(measure: Measure, _: Snapshot, task: Task) -> Parts:
    named = measure if isinstance(measure, WordValues) else task.request()
    values = measure.values.reshape(len(measure.ids), -1)
    columns = list(named.columns) if isinstance(named, WordValues | DepthRequest) else None
    return {"values": pd.DataFrame(values, pd.Index(measure.ids, name="id"), columns)}
