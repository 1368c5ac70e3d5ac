"""A region as one pattern: a measure's fit by layer and time, beside the noise ceiling."""

from collections.abc import Iterator
from typing import NamedTuple

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.measures.every_layer import EVERY_LAYER
from syntrace.analysis.analyses.region_fit.circularity import circularity, circularity_mark
from syntrace.analysis.analyses.region_fit.plots import draw_course, draw_layers
from syntrace.analysis.analyses.region_fit.step import COLUMNS, REGION_FIT, RegionChoice, RegionFit
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.spaces.regions import read_regions, rows_of
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.brain.analysis_list import AnalysisListPanel
from syntrace.gui.panels.brain.answers import first_sentence, marked
from syntrace.gui.panels.brain.base import stretched
from syntrace.gui.panels.brain.names import NameList
from syntrace.gui.panels.brain.questions import Kind, Question, stored_key
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.common.result_rows import ResultRow
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import Notice, button, fill, row, tooltip


class _Loaded(NamedTuple):
    choice: RegionChoice
    found: RegionFit
    warning: str  # of circularity
    note: str  # for its figures and its table
    methods: str

    def plot(self, layer: str | None) -> Plot:
        """An empty one, for that layer or for all."""
        measure, region, epoch, from_clusters = self.choice
        where = {"other" if from_clusters else "region": region}
        plot = Plot(self.choice.key.heading, self.note)
        return plot.known_as("region fit", measure=measure, epoch=epoch, layer=layer, **where)


class RegionFitPanel(AnalysisListPanel[RegionChoice, _Loaded]):
    field, step = "region_fits", REGION_FIT
    hint = "Fit a measure to one region in each of its layers, beside the noise ceiling."

    def __init__(self, session: Session) -> None:
        super().__init__(session, *(charts := (Chart(), Chart())))
        self.layers, self.course = charts
        self.measure, self.region = NameList("Measure", 10), NameList("Region", 10)
        self.add = button("Fit", self._add, "Add this region to the study, and run it")
        self.export = button("Export…", self._export, "Save every layer and time as a table")
        self.layers.cell_picked.connect(lambda layer, _: self._pick(layer))
        self.warning = Notice()
        form = row(self.measure, "in", self.region, *self.epoch_choice, self.add)
        self.add_parts(stretched(form, 0, 2), self.listing(self.export), self.state)
        self.body.addLayout(row(self.layers, self.course), 1)
        self.add_parts(self.warning, self.remark)

        self._atlas = Request[list[str]](self, "Reading regions")
        self._region = ""  # outlasts the list, which is empty while an atlas is read
        self.region.textActivated.connect(lambda name: setattr(self, "_region", name))
        self._regions: dict[str, tuple[str, bool]] = {}  # by entry: (region, from_clusters)
        self.follow(self.epoch.activated, session.selection.result.changed)

    @property
    def selected(self) -> tuple[str, str] | None:
        return self.session.selection.result.value

    def select(self, key: EffectKey) -> None:
        self.session.selection.result.set(key)

    def keys(self, asked: RegionChoice) -> list[EffectKey]:
        return [asked.key]

    def offer(self) -> str:
        study, standing = self.session.study, self.session.standing
        names = [name for name in self.session.brain_measures if name not in study.controls]
        measure = self.measure.currentText() or self.session.selection.measure.value
        fill(self.measure, names, measure)
        epoch = self.epoch.currentText() or study.epochs[0]
        atlas: list[str] | None = None
        if standing and (people := [each for each in standing.enrolled(epoch) if each.is_placed]):
            files, first = study.regions, people[0]
            centres = first.space.centres(first.vertices)
            atlas = self._atlas.get(
                (first.space.digest, first.vertices.tobytes(), self.atlas_key()),
                lambda _: list(rows_of(read_regions(files, first.space), centres)),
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

    def load(self, store: ResultStore, standing: StudyStatus, asked: RegionChoice) -> _Loaded:
        status = standing.status[standing.tasks(REGION_FIT.name, *asked.key)[0]]
        assert status.record
        found = store.read(status.record.key, RegionFit)
        warning = circularity(store, standing, asked, found.vertices)
        # A narrow plot keeps just the ends of its title, so the marks that matter most come last.
        marks = [
            circularity_mark(asked, warning),
            "" if status.state == "current" else "stale",
            "simulated" if found.simulated else "",
        ]
        return _Loaded(asked, found, warning, ", ".join(filter(None, marks)), status.record.methods)

    def draw(self, loaded: _Loaded | None) -> None:
        self.warning.say(loaded.warning if loaded else "", "warning")
        if not loaded:
            return
        found = loaded.found
        said = " ".join([found.verdict(), *found.notes])
        self.remark.setText(f"Simulated data. {said}" if found.simulated else said)
        self.remark.setToolTip(tooltip(loaded.methods))
        self.layers.setVisible(len(found.layers) > 1)
        self.layers.show_plot(draw_layers(loaded.plot(None), found))
        self._pick(found.peak[0])

    def _pick(self, layer: int) -> None:
        if loaded := self.loaded:
            plot = loaded.plot(str(loaded.found.layers[layer]))
            self.course.show_plot(draw_course(plot, loaded.found, layer))

    def _add(self) -> None:
        region, from_clusters = self._regions[self.region.currentText()]
        measure, epoch = self.measure.currentText(), self.epoch.currentText()
        self.ask("Fit a region", RegionChoice(measure, region, epoch, from_clusters))

    def _export(self) -> None:
        if self.loaded:
            choice, found, _, note, _ = self.loaded
            name = f"{choice.name} ({note})" if note else choice.name
            export_table(self.session.jobs, self.notice, name, COLUMNS, found.rows(choice, note))


class _InRegion(Kind):
    asks, method = "How well does a region fit?", "region fit"
    step, field = REGION_FIT, "region_fits"
    prompt = "Choose a measure and a region below, and press Fit."
    panel, panel_title = RegionFitPanel, "Region fit"
    rows = (
        ResultRow(EVERY_LAYER, "Every layer", "Region fit", by_name=True),
        ResultRow(REGION_FIT, "Region", "Region fit", by_name=True),
    )

    def questions(self, study: Study) -> Iterator[Question]:
        for fit in study.region_fits:
            name = fit.key.name
            yield Question(self, name, f"How good is the fit of {name}?", (fit.key,), fit)

    def answer(self, store: ResultStore, standing: StudyStatus, question: Question) -> str:
        fit = store.read(stored_key(standing, question), RegionFit)
        text = first_sentence(fit.verdict())
        if circularity(store, standing, question.asked, fit.vertices):
            text = f"{text[:-1]}, but see the warning below on how the region was chosen."
        return marked(text, fit.simulated)


IN_REGION = _InRegion()
