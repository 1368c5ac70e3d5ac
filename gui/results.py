"""The brain results that the selection points at, loaded once for all the panels that show them."""

from PySide6.QtCore import QObject, Signal

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.cluster_table import Cluster
from syntrace.analysis.effects.results import (
    EffectResults,
    current_tests,
    latest_records,
    load_effect,
)
from syntrace.analysis.effects.shown import (
    CLUSTERS,
    GROUP_T,
    MARGINAL,
    Shown,
    Source,
    shown_map,
    sources_of,
)
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.study.status import StudyStatus
from syntrace.gui.jobs import Jobs
from syntrace.gui.selection import Selection


class Results(QObject):
    changed = Signal()
    damaged = Signal()
    selected = Signal()  # a test was chosen, even if it is the same one

    def __init__(self, jobs: Jobs, selection: Selection, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs, self._selection = jobs, selection
        self._folder: StudyFolder | None = None
        self._standing: StudyStatus | None = None
        self._asked: tuple[object, object] | None = None
        self._loaded_from: object = None
        self._loaded_for: object = None
        self.switching = False  # `loaded` and `shown` are of an earlier selection, or newly stale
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

    @property
    def map_noun(self) -> str:
        """Of the map that is shown, or else of those that the recordings will give."""
        people = (each.participant for each in self._standing.enrolments) if self._standing else ()
        own = self.shown or next(filter(None, people), None)
        return own.space.map_noun if own else Space.map_noun

    def select(self, effect: EffectKey) -> None:
        selection = self._selection
        if selection.source.value and selection.source.value[0] == "file":
            selection.source.set(None)
        selection.measure.set(effect.measure)
        selection.epoch.set(effect.epoch)
        self.selected.emit()

    def sources(self) -> dict[Source, str]:
        """What can be shown, with its name in a list."""
        return sources_of(self.loaded, self._standing.study) if self._standing else {}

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
        origin = (effect, study.mesh, study.regions, records, others, study.reporting.correction)
        if (asked := (origin, (wanted, study.maps, study.reporting.marginal_p))) == self._asked:
            return
        self._asked = asked
        known = self.loaded if origin == self._loaded_from else None

        def work(_: Progress) -> tuple[EffectResults | None, Shown | None]:
            results = known or (load_effect(folder.results, standing, *effect) if effect else None)
            sources = sources_of(results, study)
            source = wanted if wanted in sources else next(iter(sources), None)
            return results, source and shown_map(source, results, study)

        def done(both: tuple[EffectResults | None, Shown | None]) -> None:
            before = self.loaded
            (self.loaded, self.shown), self._loaded_from, self.error = both, origin, ""
            self._loaded_for, self.switching = (effect, wanted), False
            now = self.loaded
            if now and now.group and (not before or before.records.get("") != now.records[""]):
                if self._selection.cluster.value is not None:
                    self._selection.vertex.set(None)  # its outline would pass for a cluster here
                self._selection.cluster.set(None)
                if len(now.group.significant):
                    self.jump_to(now.leading)
            self.changed.emit()

        self._jobs.start("Loading results", work, done, self._fail, lane="results")
        switching = bool(self.loaded or self.shown) and (effect, wanted) != self._loaded_for
        if records and self.loaded and records[1].keys() - self.loaded.stale.keys():
            switching = True  # what is shown has gone stale, and does not say so yet
        if switching != self.switching:
            self.switching = switching
            self.changed.emit()

    def _fail(self, message: str) -> None:
        self.loaded = self._loaded_from = self.shown = None
        self.error, self.switching = message, False
        self.changed.emit()
        self.damaged.emit()
