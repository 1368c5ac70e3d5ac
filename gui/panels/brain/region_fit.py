"""A region as one pattern: a measure's fit by layer and time, beside the noise ceiling."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from syntrace.analysis.analyses.region_fit.circularity import circularity, circularity_mark
from syntrace.analysis.analyses.region_fit.step import COLUMNS, REGION_FIT, RegionChoice, RegionFit
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.spaces.regions import read_regions, rows_of
from syntrace.analysis.study.status import Status, StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.brain.analysis_list import AskingPanel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.cluster_chart import TIME
from syntrace.gui.views.colours import BLUE, GREY, INK
from syntrace.gui.views.heat_map import HeatMap, Side
from syntrace.gui.widgets import Notice, button, combo, fill, row, tooltip

_Loaded = tuple[RegionFit, str]  # with any warning of circularity


class RegionFitPanel(AskingPanel[RegionChoice]):
    field, step = "region_fits", REGION_FIT
    hint = "Fit a measure to one region in each of its layers, beside the noise ceiling."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.measure, self.region = combo(10), combo(10)
        self.measure.setAccessibleName("Measure")
        self.add = button("Fit", self._add, "Add this region to the study, and run it")
        self.export = button("Export…", self._export, "Save every layer and time as a table")
        self.layers, self.course = self.exportable(HeatMap()), self.exportable(Chart())
        self.layers.picked.connect(self._pick)
        self.warning = Notice()
        form = row(self.measure, "in", self.region, *self.epoch_choice(), self.add)
        for place in (0, 2):
            form.setStretch(place, 1)
        self.body.addLayout(form)
        self.body.addLayout(self.listing(self.export))
        self.body.addWidget(self.state)
        self.body.addLayout(row(self.layers, self.course), 1)
        self.body.addWidget(self.warning)
        self.body.addWidget(self.remark)
        self._atlas = Request[list[str]](self, "Reading regions")
        self._loading = Request[_Loaded](self, "Loading a region", self.layers, self.course)
        self._region = ""  # outlasts the list, which is empty while an atlas is read
        self.region.textActivated.connect(lambda name: setattr(self, "_region", name))
        self._regions: dict[str, tuple[str, bool]] = {}  # by entry: (region, from_clusters)
        self._shown: tuple[RegionChoice, RegionFit, str] | None = None  # with its figure's note
        self.scriptable(self.address, self.layers, self.course)
        self.follow(self.epoch.activated, session.selection.region_fit.changed)

    @property
    def selected(self) -> tuple[str, str] | None:
        return self.session.selection.region_fit.value

    def select(self, key: EffectKey) -> None:
        self.session.selection.region_fit.set(key)

    def keys(self, asked: RegionChoice) -> list[EffectKey]:
        return [EffectKey(asked.name, asked.epoch)]

    def offer(self) -> str:
        study, standing = self.session.study, self.session.standing
        names = [name for name in study.measure_names if name not in study.controls]
        fill(
            self.measure, names, self.measure.currentText() or self.session.selection.measure.value
        )
        epoch = self.epoch.currentText() or study.epochs[0]
        atlas: list[str] | None = None
        if standing and (people := standing.enrolled(epoch)):
            files, first = study.regions, people[0]
            atlas = self._atlas.get(
                (first.mesh.digest, first.vertices.tobytes(), self.atlas_key()),
                lambda _: list(rows_of(read_regions(files, first.mesh), first.vertices)),
            )
        self._regions = {name: (name, False) for name in atlas or ()}
        tested = (effect.measure for effect in study.effects if effect.epoch == epoch)
        self._regions |= {RegionChoice("", n, "", True).place: (n, True) for n in tested if atlas}
        fill(self.region, list(self._regions), self._region)
        self.add.setEnabled(bool(names and self._regions))
        return "" if names else "It needs a measure."

    def prefill(self, asked: RegionChoice) -> None:
        self.measure.setCurrentText(asked.measure)
        self._region = asked.place
        self.outdate()  # the regions are those of its epoch

    def draw(self, asked: RegionChoice | None, statuses: Sequence[Status]) -> None:
        standing, folder, loaded = self.session.standing, self.session.folder, None
        if asked and statuses and standing and folder and (record := statuses[0].record):
            work = partial(_load, folder.results, standing, asked, record.key)
            results = [status.record and status.record.key for status in standing.status.values()]
            loaded = self._loading.get((record.key, results), work)
        else:
            self._loading.forget()
        self.export.setEnabled(loaded is not None)
        self.warning.say(loaded[1] if loaded else "", "warning")
        if not (asked and loaded and record):
            self._shown = None
            return
        found, warning = loaded
        # A narrow plot keeps just the ends of its title, so the marks that matter most come last.
        marks = [*filter(None, [circularity_mark(asked, warning)])]
        marks += ["stale"] * (statuses[0].state != "current") + ["simulated"] * found.simulated
        said = [*["Simulated data."] * found.simulated, found.verdict(), *found.notes]
        self.remark.setText(" ".join(said))
        self.remark.setToolTip(tooltip(record.methods))
        if self._shown != (shown := (asked, found, ", ".join(marks))):
            self._shown = shown
            self._draw_layers(*shown)
            self._pick(found.peak[0])

    def _draw_layers(self, choice: RegionChoice, found: RegionFit, note: str) -> None:
        self.layers.setVisible(len(found.layers) > 1)
        most = float(np.nanmax(np.abs(found.mean)))
        self.layers.note = note
        self.layers.show_values(
            self.keys(choice)[0].heading + f" ({note})" * bool(note),
            found.mean,
            Side(TIME, [f"{time:g}" for time in found.times_ms]),
            Side("Layer", found.layers),
            found.fit_label,
            (-most, most),
            diverging=True,
        )
        self.layers.contour(found.inside)

    def _pick(self, layer: int) -> None:
        if not self._shown:
            return
        choice, found, note = self._shown
        times, mean, sem = found.times_ms, found.mean[layer], found.sem[layer]
        self.course.begin(self.keys(choice)[0].heading, note)
        axes = self.course.axes(TIME, found.fit_label)
        low, high = found.ceiling
        axes.line("Noise ceiling, lower", times, low, GREY, band=(low, high), width=1)
        axes.line("Upper bound", times, high, GREY, dash=1, width=1)
        name = f"Layer {found.layers[layer]}" if any(found.layers) else "Mean"
        axes.line(f"{name} ± SEM", times, mean, BLUE, band=(mean - sem, mean + sem))
        inside = found.inside[layer]
        axes.points("In a significant cluster", times[inside], mean[inside], INK, size=3)
        axes.rule(y=0)

    def _add(self) -> None:
        region, from_clusters = self._regions[self.region.currentText()]
        measure, epoch = self.measure.currentText(), self.epoch.currentText()
        self.ask("Fit a region", RegionChoice(measure, region, epoch, from_clusters))

    def _export(self) -> None:
        if self._shown:
            choice, found, note = self._shown
            name = choice.name + f" ({note})" * bool(note)
            export_table(self.session.jobs, self.notice, name, COLUMNS, found.rows(choice, note))


def _load(
    store: ResultStore, standing: StudyStatus, choice: RegionChoice, key: str, _: Progress
) -> _Loaded:
    found = store.read(key, RegionFit)
    return found, circularity(store, standing, choice, found.vertices)
