"""One measure's results, loaded for showing or exporting."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from syntrace.analysis.brain.anatomy import load_mesh
from syntrace.analysis.brain.maps import SourceMap
from syntrace.analysis.brain.mesh import Mesh
from syntrace.analysis.files import digest
from syntrace.analysis.steps.cluster_table import Cluster, describe_clusters
from syntrace.analysis.steps.group import GROUP, Group
from syntrace.analysis.steps.rsa import RSA, Fit
from syntrace.analysis.study.plan import FITS_INPUT
from syntrace.analysis.study.store import Record, ResultStore
from syntrace.analysis.study.survey import Survey


@dataclass(frozen=True, eq=False)
class Findings:
    measure: str
    mesh: Mesh
    fits: dict[str, Fit]  # by participant
    group: Group | None
    clusters: list[Cluster]
    records: dict[str, Record]  # by participant; "" for the group
    stale: dict[str, str]  # likewise: why that result is out of date

    @cached_property
    def significant(self) -> SourceMap:
        """The group's t inside significant clusters, and NaN elsewhere."""
        assert self.group
        inside = np.isin(self.group.labels, self.group.significant)
        return self.group.with_values(np.where(inside, self.group.values, np.nan))

    def fits_at(self, source: int) -> dict[str, np.ndarray]:
        """The fits behind the group's t at one of its sources; none if they have since changed."""
        group = self.group
        assert group
        keys = [self.records[name].key for name in group.participants if name in self.records]
        if digest(keys) != self.records[""].inputs[FITS_INPUT]:
            return {}
        right = source >= len(group.left)
        number = group.right[source - len(group.left)] if right else group.left[source]
        courses = {}
        for name in group.participants:
            fit = self.fits[name]
            row = np.searchsorted(fit.right if right else fit.left, number) + right * len(fit.left)
            first = fit.sample_at(group.start_ms)
            courses[name] = fit.values[row, first : first + group.values.shape[1]]
        return courses

    @property
    def fit_label(self) -> str:
        partial = any(fit.controls for fit in self.fits.values())
        return "Partial Spearman ρ" if partial else "Spearman ρ"

    @property
    def methods(self) -> str:
        records = [*list(self.records.values())[:1], *filter(None, [self.records.get("")])]
        return " ".join(dict.fromkeys(record.methods for record in records))


def latest_records(survey: Survey, measure: str) -> tuple[dict[str, Record], dict[str, str]]:
    """The `records` and `stale` of the measure's findings, which are cheap to compare."""
    records, stale = {}, {}
    for task in (*survey.tasks(RSA.name, measure), *survey.tasks(GROUP.name, measure)):
        status = survey.status[task]
        if status.record:
            records[task.participant] = status.record
            if status.state != "current":
                stale[task.participant] = status.reason
    return records, stale


def load_findings(store: ResultStore, survey: Survey, measure: str) -> Findings:
    mesh = load_mesh(survey.study.mesh)
    records, stale = latest_records(survey, measure)
    # A result from another mesh cannot be drawn on this one, even marked as stale.
    records = {name: r for name, r in records.items() if r.values.get("mesh") == mesh.digest}
    fits = {name: store.read(record.key, Fit) for name, record in records.items() if name}
    group = store.read(records[""].key, Group) if "" in records else None
    clusters = describe_clusters(group, mesh) if group else []
    return Findings(measure, mesh, fits, group, clusters, records, stale)
