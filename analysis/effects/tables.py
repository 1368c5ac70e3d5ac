"""Maps and verdicts, for a script."""

import pandas as pd

from syntrace.analysis.effects.cluster_table import cluster_columns
from syntrace.analysis.effects.group import Group
from syntrace.analysis.effects.results import corrected_p
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.study.frames import Parts, mne_map
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.task import Task


def map_tables(result: SourceMap, snapshot: Snapshot, _: Task) -> Parts:
    return {"map": mne_map(result, snapshot.space)}


def group_tables(group: Group, snapshot: Snapshot, task: Task) -> Parts:
    corrected = corrected_p(snapshot.folder.results, snapshot.standing, task, group)
    table = cluster_columns(group, snapshot.space, corrected)
    design = {
        "participants": len(group.participants),
        "sign_flips": group.labellings,
        "threshold_t": group.threshold,
        "cluster_p": group.cluster_p,
        "items": group.items,
        "sets": group.sets,
    }
    return {
        **map_tables(group, snapshot, task),
        "labels": mne_map(group.with_values(group.labels), snapshot.space),
        "clusters": pd.DataFrame(table).astype({"significant": bool}),
        "design": pd.DataFrame([design]),
    }
