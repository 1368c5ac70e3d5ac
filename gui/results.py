"""The brain results that the selection points at, loaded once for all the panels that show them."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.cluster_table import Cluster
from syntrace.analysis.effects.results import (
    EffectResults,
    current_tests,
    latest_records,
    load_effect,
)
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.spaces.anatomy import load_mesh
from syntrace.analysis.spaces.maps import SourceMap, read_stc, stc_stem
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.study.status import StudyStatus
from syntrace.gui.jobs import Jobs
from syntrace.gui.selection import Selection

Source = tuple[str, str]  # a kind, and a participant or a path
CLUSTERS: Source = ("clusters", "")
GROUP_T: Source = ("t", "")
MASS: Source = ("mass", "")  # it has no time
MARGINAL: Source = ("marginal", "")
OF_GROUP = (CLUSTERS, GROUP_T, MASS, MARGINAL)


@dataclass(frozen=True, eq=False)
class Shown:
    """A map on the cortex."""

    source: Source
    title: str
    label: str  # what the values are
    map: SourceMap
    space: Space
    radius_mm: float = 0  # of the patch behind each value
    stale: str = ""
    about: dict[str, object] = field(default_factory=dict)
    vertices: np.ndarray = field(init=False)
    nearest: np.ndarray = field(init=False)  # see Space.nearest_source
    limits: tuple[float, float] = field(init=False)

    def __post_init__(self) -> None:
        vertices = self.space.sources_of(self.map, self.title)
        finite = self.map.values[np.isfinite(self.map.values)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
        limits = (-max(-low, high), max(-low, high)) if low < 0 < high else (low, high)
        object.__setattr__(self, "vertices", vertices)
        object.__setattr__(self, "nearest", self.space.nearest_source(vertices))
        object.__setattr__(self, "limits", limits)

    @property
    def is_file(self) -> bool:
        return self.source[0] == "file"

    @property
    def file_name(self) -> str:
        return self.title.replace(":", ",") + (" (simulated)" if self.map.simulated else "")

    def source_at(self, vertex: int | None) -> int | None:
        """The row of the map that stands for a mesh vertex."""
        if vertex is None or vertex >= self.space.count or self.nearest[vertex] < 0:
            return None
        return int(self.nearest[vertex])

    def patch(self, source: int) -> np.ndarray:
        """The rows that the searchlight pooled for this one."""
        return self.space.within(self.vertices[[source]], self.radius_mm)[:, self.vertices].indices


class Results(QObject):
    changed = Signal()
    damaged = Signal()

    def __init__(self, jobs: Jobs, selection: Selection, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs, self._selection = jobs, selection
        self._folder: StudyFolder | None = None
        self._standing: StudyStatus | None = None
        self._asked: tuple[object, object] | None = None
        self._loaded_from: object = None
        self._loaded_for: object = None
        self.switching = False  # `loaded` and `shown` are still those of an earlier selection
        self.loaded: EffectResults | None = None
        self.shown: Shown | None = None
        self.error = ""
        selection.measure.changed.connect(self._load)
        selection.epoch.changed.connect(self._load)
        selection.source.changed.connect(self._load)

    def follow(self, folder: StudyFolder | None, standing: StudyStatus | None) -> None:
        self._folder, self._standing = folder, standing
        if standing is None:
            self._asked = self._loaded_from = self.loaded = self.shown = None
            self.error, self.switching = "", False
            self.changed.emit()
            return
        names = [each.measure for each in standing.study.tests]
        if self._selection.measure.value not in names:
            self._selection.measure.set(next(iter(names), None))
        self._load()

    @property
    def effect(self) -> EffectKey | None:
        """The selected measure in the selected epoch, or else in the first that it is tested in."""
        effects = self._standing.study.tests if self._standing else []
        own = [effect for effect in effects if effect.measure == self._selection.measure.value]
        chosen = (effect for effect in own if effect.epoch == self._selection.epoch.value)
        return next(chosen, next(iter(own or effects), None))

    def select(self, effect: EffectKey) -> None:
        selection = self._selection
        if selection.source.value and selection.source.value[0] == "file":
            selection.source.set(None)
        selection.measure.set(effect.measure)
        selection.epoch.set(effect.epoch)

    def sources(self) -> dict[Source, str]:
        """What can be shown, with its name in a list."""
        return _sources(self.loaded, self._standing.study) if self._standing else {}

    def jump_to(self, cluster: Cluster) -> None:
        self._selection.cluster.set(cluster.cluster)
        self._selection.time.set(cluster.peak_ms)
        self._selection.vertex.set(cluster.peak_vertex)

    def show_cluster(self, cluster: Cluster) -> None:
        """Jump to it, on a map that has it."""
        assert self.loaded and self._standing
        source = self._selection.source
        if cluster.cluster not in self.loaded.reported(self._standing.study.reporting.marginal_p):
            source.set(GROUP_T)
        elif self.loaded.is_marginal(cluster.cluster):
            source.set(MARGINAL)
        elif self.shown and self.shown.source[0] in ("file", MARGINAL[0]):
            source.set(CLUSTERS)
        self.jump_to(cluster)

    def _load(self) -> None:
        folder, standing = self._folder, self._standing
        if not folder or not standing:
            return
        effect, wanted, study = self.effect, self._selection.source.value, standing.study
        records = effect and latest_records(standing, effect)
        others = [task and task.key for task in current_tests(standing).values()]
        origin = (effect, study.mesh, records, others, study.reporting.correction)
        if (asked := (origin, (wanted, study.maps, study.reporting.marginal_p))) == self._asked:
            return
        self._asked = asked
        known = self.loaded if origin == self._loaded_from else None

        def work(_: Progress) -> tuple[EffectResults | None, Shown | None]:
            results = known or (load_effect(folder.results, standing, *effect) if effect else None)
            sources = _sources(results, study)
            source = wanted if wanted in sources else next(iter(sources), None)
            return results, source and _show(source, results, study)

        def done(both: tuple[EffectResults | None, Shown | None]) -> None:
            before = self.loaded
            (self.loaded, self.shown), self._loaded_from, self.error = both, origin, ""
            self._loaded_for, self.switching = (effect, wanted), False
            now = self.loaded
            if now and now.group and (not before or before.records.get("") != now.records[""]):
                self._selection.cluster.set(None)
                if len(now.group.significant):
                    self.jump_to(now.leading)
            self.changed.emit()

        self._jobs.start("Loading results", work, done, self._fail, lane="results")
        switching = bool(self.loaded or self.shown) and (effect, wanted) != self._loaded_for
        if switching != self.switching:
            self.switching = switching
            self.changed.emit()

    def _fail(self, message: str) -> None:
        self.loaded = self._loaded_from = self.shown = None
        self.error, self.switching = message, False
        self.changed.emit()
        self.damaged.emit()


def _sources(results: EffectResults | None, study: Study) -> dict[Source, str]:
    sources = {}
    if results and (group := results.group):
        sources = {CLUSTERS: "Significant clusters"}
        if len(group.significant):
            sources[MASS] = "Their t-mass"
        if len(group.marginal(study.reporting.marginal_p)):
            sources[MARGINAL] = "Marginal clusters"
        sources[GROUP_T] = "Group t"
    sources |= {("fit", name): f"Fit of {name}" for name in (results.fits if results else ())}
    return sources | {("file", str(path)): f"File {stc_stem(path)}" for path in study.maps}


def _show(source: Source, results: EffectResults | None, study: Study) -> Shown:
    kind, name = source
    if kind == "file":
        path = Path(name)
        return Shown(source, stc_stem(path), "Value", read_stc(path), load_mesh(study.mesh))
    assert results
    result = results.fits[name] if kind == "fit" else results.group
    assert result
    some_fit = results.fits.get(name) or next(iter(results.fits.values()), None)
    what, label, values = (
        (name, results.fit_label, result)
        if kind == "fit"
        else _of_group(source, results, study.reporting.marginal_p)
    )
    return Shown(
        source,
        f"{results.effect.name}: {what}",
        label,
        values,
        results.space,
        radius_mm=some_fit.radius_mm if some_fit else 0,
        stale=results.stale.get(name, ""),
        about=result.about(results.effect.name, results.methods),
    )


def _of_group(
    source: Source, results: EffectResults, marginal_p: float
) -> tuple[str, str, SourceMap]:
    group = results.group
    assert group
    if source == MASS:
        mass = group.vertex_mass(group.significant.tolist())
        return "significant clusters", "t-mass", group.with_values(mass[:, None])
    if source == MARGINAL:
        what = f"marginal clusters ({group.cluster_p:g} ≤ p < {marginal_p:g})"
        return what, "t", results.t_inside(group.marginal(marginal_p).tolist())
    if source == CLUSTERS:
        what = "significant clusters" if len(group.significant) else "no significant cluster"
        return what if group.items else "not tested over items", "t", results.significant
    return "group t", "t", group
