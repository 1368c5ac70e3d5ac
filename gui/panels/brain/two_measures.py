"""Two measures against each other: where each fits better, and what each adds to the other."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from syntrace.analysis.analyses.comparison.step import COMPARISON, DOUBLED, LETTERED, Comparison
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.results import EffectResults, load_effect, on_one_scale
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.effects.views import cluster_vertices, largest_view
from syntrace.analysis.plots.cortex.layout import VIEWS
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.study.status import Status, StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.gui.panels.brain.analysis_list import AskingPanel
from syntrace.gui.panels.brain.base import show_view
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.views.cortex_item import warm_up
from syntrace.gui.views.maps_chart import MapsChart
from syntrace.gui.widgets import button, combo, fill, menu_button, row, tooltip

_Loaded = tuple[list[EffectResults], list[Overlay], str]  # with the view to begin in


class TwoMeasuresPanel(AskingPanel[Comparison]):
    field, step = "comparisons", COMPARISON
    hint = "Test which of two measures fits better, and what each adds to the other."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.measures = combo(10), combo(10)
        self.add = button("Compare", self._add, "Add this comparison to the study, and run it")
        shows = {name: partial(self._show_on_cortex, at) for at, name in enumerate(LETTERED)}
        self.cortex = menu_button("Cortex", shows)
        self.cortex.setToolTip("Show one test over time in 3D, with its clusters")
        self.chart = self.exportable(MapsChart((0, 0), (0, 1), (1, 0), (1, 1), view=VIEWS[0]))
        self.scriptable(self.address, self.chart)
        self.chart.setMinimumHeight(200)
        form = row("A", self.measures[0], "B", self.measures[1], *self.epoch_choice(), self.add)
        for place in (1, 3):
            form.setStretch(place, 1)
        self.body.addLayout(form)
        self.angle = self.chart.view_list()
        self.body.addLayout(self.listing(self.cortex, self.angle))
        for part, stretch in ((self.state, 0), (self.chart, 1), (self.remark, 0)):
            self.body.addWidget(part, stretch)
        self._loading = Request[_Loaded](self, "Loading a comparison", self.chart)
        self._drawn: _Loaded | None = None

    def keys(self, asked: Comparison) -> list[EffectKey]:
        return [EffectKey(question.name, asked.epoch) for question in asked.questions]

    def title(self, asked: Comparison) -> str:
        return EffectKey(f"{asked.one} and {asked.other}", asked.epoch).name

    def offer(self) -> str:
        study = self.session.study
        names = [name for name in study.measure_names if name not in study.controls]
        likely = [*dict.fromkeys([*study.tested, *names]), None, None]
        for box, first in zip(self.measures, likely, strict=False):
            fill(box, names, box.currentText() or first)
        self.add.setEnabled(len(names) > 1)
        return "" if len(names) > 1 else "It needs two measures."

    def prefill(self, asked: Comparison) -> None:
        for box, name in zip(self.measures, asked[:2], strict=True):
            box.setCurrentText(name)

    def draw(self, asked: Comparison | None, statuses: Sequence[Status]) -> None:
        standing, folder = self.session.standing, self.session.folder
        self.cortex.setEnabled(bool(statuses))
        if not (asked and statuses and standing and folder):
            self._loading.forget()
            return
        work = partial(_load, folder.results, standing, self.keys(asked))
        if not (loaded := self._loading.get(statuses, work)):
            return
        findings, overlays, view = loaded
        assert findings[2].group
        self.remark.setText(" ".join([DOUBLED, *findings[2].group.notes]))
        self.remark.setToolTip(tooltip(f"{findings[0].methods}\n\n{findings[2].methods}"))
        if loaded is not self._drawn:
            self._drawn = loaded
            title = EffectKey(f"A is {asked.one}; B is {asked.other}", asked.epoch).heading
            marks = dict.fromkeys(mark for each in findings for mark in each.marks)
            self.chart.begin(title, ", ".join(marks))
            for item, overlay in zip(self.chart.maps, overlays, strict=True):
                item.show_map(findings[0].mesh, overlay)
            self.chart.share_cells()
            show_view(self.angle, findings[0].mesh, view)

    def _add(self) -> None:
        one, other = (box.currentText() for box in self.measures)
        if one == other:
            self.notice.fail("Choose two different measures.")
        else:
            self.ask("Compare two measures", Comparison(one, other, self.epoch.currentText()))

    def _show_on_cortex(self, question: int) -> None:
        if comparison := self.chosen:
            self.session.results.select(self.keys(comparison)[question])
            self.session.panel_wanted.emit("Cortex")


def _load(
    store: ResultStore, standing: StudyStatus, keys: Sequence[EffectKey], _: Progress
) -> _Loaded:
    findings = [load_effect(store, standing, *key) for key in keys]
    overlays = on_one_scale([f.mass_overlay(n) for f, n in zip(findings, LETTERED, strict=True)])
    for overlay in overlays:
        warm_up(findings[0].mesh, overlay)
    # One mark of simulated data is enough, and leaves the other titles their room.
    overlays = [replace(o, simulated=o.simulated and at == 1) for at, o in enumerate(overlays)]
    clusters = [vertices for each in findings for vertices in cluster_vertices(each)]
    return findings, overlays, largest_view(findings[0].mesh, clusters)
