"""A lesion's loss of fit, and the verdict on it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from syntrace.analysis.analyses.rsa.rdms import fit_label
from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.group import Group
from syntrace.analysis.effects.tables import group_tables
from syntrace.analysis.stats.verdict import share_reaching
from syntrace.analysis.study.frames import Parts, from_one, long_table, mne_map
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.task import Task

_FAILURES = {
    "random_p": "losing other units costs as much",
    "intact_p": "the intact layer's fit is not significant",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Loss(Group):
    """The values are the paired t of the intact fit less the lesioned one."""

    intact: np.ndarray  # (sources, times): the mean fit
    lesioned: np.ndarray
    # (clusters, 2, participants, times): the intact and the lesioned fit, averaged over the sources
    # of each cluster, as far as the last one that is significant or has the least p.
    courses: np.ndarray
    controls: Sequence[str]
    losses: np.ndarray  # (clusters,): the mean loss, summed over each
    random_losses: np.ndarray  # (random lesions,): each one's greatest, among its own clusters
    random_units: np.ndarray  # (random lesions, units in each)
    intact_p: np.ndarray  # (clusters,): the least p of the intact layer's clusters that it overlaps
    analysed: Mapping[str, Sequence[int]] = field(default_factory=dict)  # see `Recorded.counts`

    @property
    def random_p(self) -> np.ndarray:
        """For each cluster, the share of lesions that lose as much, the chosen one included."""
        return share_reaching(np.append(self.random_losses, np.inf), self.losses, 0)

    @property
    def fit_label(self) -> str:
        return fit_label(bool(self.controls))

    @property
    def hurdles(self) -> dict[str, np.ndarray]:
        """Only a fit that is there can be lost, so the p over items is that of the intact layer.

        Ablating any unit disturbs the others, and can cost fit by chance on these very items. The
        random lesions meet the same items, and so allow for both.
        """
        return {**super().hurdles, "random_p": self.random_p, "intact_p": self.intact_p}

    @property
    def correction_remedy(self) -> str:
        at_its_least = self.test_p * (1 + len(self.random_losses)) < 1.5
        return "That takes more random lesions." if at_its_least else ""

    def verdict(self) -> str:
        text, count = super().verdict(), len(self.random_losses)
        if 1 / (1 + count) >= self.cluster_p:
            needed = math.floor(1 / self.cluster_p)
            return (
                f"{text} A loss must also exceed that of random lesions, and with {count} of them "
                f"none can; that takes at least {needed}."
            )
        if len(self.significant):
            return (
                f"{text} Where it is significant, the loss also exceeds that of "
                f"{counted(count, 'random lesion')}, and the intact layer's fit is significant."
            )
        if len(others := self.over_participants_only - 1):
            best = others[self.p[others].argmin()]
            failed = [
                why for name, why in _FAILURES.items() if self.hurdles[name][best] >= self.cluster_p
            ]
            text += f" In cluster {best + 1}, {' and '.join(failed)}." if failed else ""
        return text


def loss_tables(loss: Loss, snapshot: Snapshot, task: Task) -> Parts:
    parts, lesions = group_tables(loss, snapshot, task), {"lesion": from_one(loss.random_losses)}
    return parts | {
        "clusters": parts["clusters"].assign(loss=loss.losses),
        "intact": mne_map(loss.with_values(loss.intact), snapshot.space),
        "lesioned": mne_map(loss.with_values(loss.lesioned), snapshot.space),
        "null": long_table(lesions, largest_loss=loss.random_losses),
    }
