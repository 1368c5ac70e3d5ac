"""The results of one effect, loaded for showing or exporting."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import with_and
from syntrace.analysis.effects.cluster_table import Cluster, cluster_columns, describe_clusters
from syntrace.analysis.effects.group import FITS_INPUT, Group, ParticipantMap
from syntrace.analysis.effects.state import EffectKey, EffectsStudy
from syntrace.analysis.io.files import digest
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.spaces.anatomy import load_mesh
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.spaces.volume import Volume
from syntrace.analysis.stats.corrections import corrected_clusters
from syntrace.analysis.study.analysis import Method, counted_methods, methods_of, steps_of_tests
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import Record, ResultStore
from syntrace.analysis.study.task import Task


@dataclass(frozen=True, eq=False)
class EffectResults:
    effect: EffectKey
    method: Method
    space: Space
    fits: dict[str, ParticipantMap]  # by participant; none unless the method has a first level
    group: Group | None
    clusters: list[Cluster]
    records: dict[str, Record]  # by participant; "" for the group
    stale: dict[str, str]  # likewise: why that result is out of date
    corrected_p: np.ndarray  # of each cluster, across the study's tests; NaN if it is stale

    @property
    def tested(self) -> Group:
        """The group's result, where there must be one."""
        assert self.group
        return self.group

    @cached_property
    def vertices(self) -> np.ndarray:
        """The group's sources."""
        return self.space.sources_of(self.tested, self.effect.name)

    @cached_property
    def significant(self) -> SourceMap:
        return self.t_inside(self.tested.significant.tolist())

    def t_inside(self, clusters: Sequence[int]) -> SourceMap:
        """The group's t inside those clusters, and NaN elsewhere."""
        inside = np.isin(self.tested.labels, clusters)
        return self.tested.with_values(np.where(inside, self.tested.values, np.nan))

    def cluster_overlay(self, clusters: Sequence[int], title: str) -> Overlay:
        """The map of the published figure: each point's t-mass in those clusters."""
        mass = self.tested.vertex_mass(clusters)
        label = f"{self.space.place_noun.capitalize()} t-mass"
        high = np.nanmax(abs(mass), initial=1)
        low = -high if self.tested.signed else 0
        simulated, marked = self.tested.simulated, np.isfinite(mass)
        return Overlay(self.vertices, mass, low, high, label, title, simulated, marked=marked)

    def mass_overlay(self, what: str) -> Overlay:
        """The significant clusters' t-mass, under a title that says what was found."""
        if not (group := self.group):
            raise InputError(f"{self.effect.name} was tested on another mesh. Run the study.")
        found = group.significant.tolist()
        outcome = f"{'least p' if len(found) > 1 else 'p'} = {group.test_p:.2g}"
        if not found:
            outcome = "not significant" if group.is_tested else "not tested over items"
        return self.cluster_overlay(found, f"{what}: {outcome}")

    def reported(self, marginal_p: float) -> list[int]:
        """The significant clusters, and then any others below that p."""
        group = self.group
        return [*group.significant.tolist(), *group.marginal(marginal_p).tolist()] if group else []

    def listed(self, marginal_p: float) -> list[int]:
        """Those reported, and then any that only the published test finds."""
        others = self.group.over_participants_only.tolist() if self.group else []
        return [*dict.fromkeys([*self.reported(marginal_p), *others])]

    def is_marginal(self, cluster: int) -> bool:
        return self.group is not None and cluster not in self.group.significant

    def fits_at(self, sources: np.ndarray) -> dict[str, np.ndarray]:
        """The fits behind the group's t, averaged over those of its sources that have one.

        There are none if the fits have since changed.
        """
        group = self.tested
        keys = [self.records[name].key for name in group.participants if name in self.records]
        if not self.method.first_level or digest(keys) != self.records[""].inputs[FITS_INPUT]:
            return {}
        courses, wanted = {}, self.vertices[sources]
        for name in group.participants:
            fit = self.fits[name]
            rows = np.searchsorted(self.space.sources_of(fit, name), wanted)
            first = fit.sample_at(group.start_ms)
            values = fit.values[rows, first : first + group.values.shape[1]].astype(float)
            courses[name] = np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)
        return courses

    @property
    def marks(self) -> list[str]:
        """What every figure and table of the group's result must carry."""
        applies = {"simulated": self.group and self.group.simulated, "stale": "" in self.stale}
        own = self.group.marks if self.group else []
        return [*(mark for mark, holds in applies.items() if holds), *own]

    @cached_property
    def table(self) -> dict[str, list[Any]]:
        """Of the clusters, by column: the same in the window, the report and a script."""
        return cluster_columns(self.tested, self.space, self.corrected_p)

    @property
    def corrected(self) -> str:
        """A sentence, where the correction across tests takes a significant result away."""
        least = self.corrected_p.min(initial=1)
        if not (len(self.tested.significant) and least >= self.tested.cluster_p):
            return ""
        text = f"It does not pass the correction for the study's other tests (p = {least:.2g})."
        return f"{text} {self.tested.correction_remedy}".strip()

    @property
    def deep_peaks(self) -> str:
        """A sentence in a mixed space, whose cortex's larger clusters would hide the deep ones."""
        space, group = self.space, self.group
        if not (group and isinstance(space, Volume) and space.cortex):
            return ""
        passing = [n - 1 for n in group.significant if self.corrected_p[n - 1] < group.cluster_p]
        rows = [space.row_of(self.clusters[at].peak_vertex) for at in passing]
        names = dict.fromkeys(str(space.names[row]) for row in rows if row >= 0)
        all_pass = len(passing) == len(group.significant)
        which = "significant clusters" if all_pass else "clusters that pass the correction"
        return f"Under the cortex, {which} peak in {with_and(names, 4)}." if names else ""

    @property
    def leading(self) -> Cluster:
        """The cluster with the least p. There must be one."""
        return self.clusters[self.tested.leading[0] - 1]

    @property
    def fit_label(self) -> str:
        return self.method.label(any(fit.controls for fit in self.fits.values()))

    @property
    def methods(self) -> str:
        records = [*list(self.records.values())[:1], *filter(None, [self.records.get("")])]
        return " ".join(dict.fromkeys(record.methods for record in records))


def group_task(standing: StudyStatus, effect: EffectKey) -> Task | None:
    """The effect's cluster test, whichever its method."""
    steps = steps_of_tests(standing.study)
    return next((task for step in steps for task in standing.tasks(step.name, *effect)), None)


def method_of(study: EffectsStudy, effect: EffectKey) -> Method:
    """The first of the methods, for an effect that the study does not test."""
    methods = methods_of(study)
    return next((each for each in methods if effect in each.effects(study)), methods[0])


def latest_records(
    standing: StudyStatus, effect: EffectKey
) -> tuple[dict[str, Record], dict[str, str]]:
    """The `records` and `stale` of the effect's results, which are cheap to compare."""
    records, stale = {}, {}
    method = method_of(standing.study, effect)
    steps = filter(None, [method.first_level, method.test])
    for task in (task for step in steps for task in standing.tasks(step.name, *effect)):
        status = standing.status[task]
        if status.record:
            records[task.participant] = status.record
            if status.state != "current":
                stale[task.participant] = status.reason
    return records, stale


def counted_tests(study: EffectsStudy) -> list[EffectKey]:
    """Those over the whole space, and then those of one point."""
    return [EffectKey(*each) for own in counted_methods(study) for each in own.effects(study)]


def counted_tasks(standing: StudyStatus) -> list[Task]:
    study = standing.study
    asked = ((own, effect) for own in counted_methods(study) for effect in own.effects(study))
    return [task for own, effect in asked for task in standing.tasks(own.test.name, *effect)[:1]]


def current_tests(standing: StudyStatus) -> dict[EffectKey, Task | None]:
    """Every test that a correction counts, with its task if its result is current."""
    tasks = {EffectKey(task.measure, task.epoch): task for task in counted_tasks(standing)}
    return {e: t if standing.status[t].state == "current" else None for e, t in tasks.items()}


def corrected_p(store: ResultStore, standing: StudyStatus, task: Task, group: Group) -> np.ndarray:
    """Of that task's clusters, across the study's tests. NaN unless it is current."""
    tests = current_tests(standing)
    if not tests.pop(EffectKey(task.measure, task.epoch), None):
        return np.full(len(group.p), np.nan)
    others = [store.test_p(t.key, t.step.result) if t else math.nan for t in tests.values()]
    return corrected_clusters(group.p, others, standing.study.reporting.correction)


def space_of(standing: StudyStatus, epoch: str) -> Space:
    people = standing.enrolled(epoch)
    return people[0].space if people else load_mesh(standing.study.mesh)


def load_effect(
    store: ResultStore, standing: StudyStatus, measure: str, epoch: str = ""
) -> EffectResults:
    effect, space = EffectKey(measure, epoch), space_of(standing, epoch)
    records, stale = latest_records(standing, effect)
    # A result from another mesh cannot be drawn on this one, even marked as stale.
    records = {name: r for name, r in records.items() if r.values.get("mesh") == space.digest}
    method, fits = method_of(standing.study, effect), {}
    if first := method.first_level:
        fits = {name: store.read(r.key, first.result) for name, r in records.items() if name}
    if "" not in records or not (task := group_task(standing, effect)):
        return EffectResults(effect, method, space, fits, None, [], records, stale, np.empty(0))
    group: Group = store.read(records[""].key, task.step.result)
    corrected = corrected_p(store, standing, task, group)
    clusters = describe_clusters(group, space)
    return EffectResults(effect, method, space, fits, group, clusters, records, stale, corrected)


def current_effect(snapshot: Snapshot, measure: str, epoch: str) -> EffectResults:
    """It is refused unless its group test is current."""
    effect = EffectKey(measure, epoch)
    if not (task := group_task(snapshot.standing, effect)):
        raise InputError(f"The study no longer tests {effect.name}.")
    snapshot.check_current([task])
    results = load_effect(snapshot.folder.results, snapshot.standing, *effect)
    if not results.group:
        raise InputError(f"{effect.name} was tested on another mesh. Run the study.")
    return results
