"""A lesion's result, for a script."""

from syntrace.analysis.analyses.lesion.results import Loss
from syntrace.analysis.effects.tables import group_tables
from syntrace.analysis.study.frames import Parts, from_one, long_table, mne_map
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.task import Task


def loss_tables(loss: Loss, snapshot: Snapshot, task: Task) -> Parts:
    parts, lesions = group_tables(loss, snapshot, task), {"lesion": from_one(loss.random_losses)}
    return parts | {
        "clusters": parts["clusters"].assign(loss=loss.losses),
        "intact": mne_map(loss.with_values(loss.intact), snapshot.space),
        "lesioned": mne_map(loss.with_values(loss.lesioned), snapshot.space),
        "null": long_table(lesions, largest_loss=loss.random_losses),
    }
