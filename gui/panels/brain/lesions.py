"""Lesion to brain: where and when a layer's fit depends on chosen units."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtWidgets import QLineEdit, QSpinBox

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.lesion.layer import LESIONED_LAYER, Lesion, check_lesion
from syntrace.analysis.analyses.lesion.plots import lesion_plot
from syntrace.analysis.analyses.lesion.results import Loss
from syntrace.analysis.analyses.lesion.step import LESION
from syntrace.analysis.analyses.measures.lstm import unit_ranges
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.effects.results import EffectResults, load_effect
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.effects.views import opening_camera
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.plots.cortex.layout import Camera
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.gui.panels.brain.analysis_list import AnalysisListPanel
from syntrace.gui.panels.brain.questions import OneTest, Question
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.common.result_rows import ResultRow
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.view_list import ViewList
from syntrace.gui.widgets import button, combo, fill, row, tooltip

_FIELDS = Lesion.model_fields
_METHODS = {
    "Switch the units off": ["ablate"],
    "Drop their columns (a control)": ["drop columns"],
    "Both, as two tests": ["ablate", "drop columns"],
}


class _Loaded(NamedTuple):
    lesion: Lesion
    results: EffectResults
    overlay: Overlay
    camera: Camera  # to begin with


class LesionsPanel(AnalysisListPanel[Lesion, _Loaded]):
    field, step = "lesions", LESION
    hint = "Lesion units of the LSTM, and see where and when its fit to the brain depends on them."

    def __init__(self, session: Session) -> None:
        super().__init__(session, chart := Chart())
        self.chart, self.angle = chart, ViewList(chart)
        self.units, self.role = QLineEdit(placeholderText="22, or 1-20, 105"), combo(4)
        self.layer, self.random = QSpinBox(minimum=0), QSpinBox(maximum=1000)
        self.layer.setSpecialValueText("last")
        self.random.setValue(_FIELDS["random"].default)
        self.method = combo(24)
        self.method.addItems([*_METHODS])
        for name, widget in (
            *(("units", self.units), ("role", self.role), ("layer", self.layer)),
            *(("random", self.random), ("method", self.method)),
        ):
            widget.setToolTip(tooltip(str(_FIELDS[name].description)))
        self.add = button(
            "Lesion", self._add, "Add this lesion, and run it with any that are out of date"
        )
        self.cortex = button("Cortex", self._show_on_cortex, "Show it over time, in 3D")
        chart.setMinimumHeight(220)
        chart.vertex_picked.connect(lambda _, vertex: session.selection.vertex.set(vertex))
        self.add_parts(
            row("Units", self.units, "Word", self.role, "Layer", self.layer, *self.epoch_choice),
            row("Random lesions", self.random, "Method", self.method, None, self.add),
            self.listing(self.cortex, self.angle),
        )
        self.add_parts(self.state, self.chart, self.remark)
        self.role.textActivated.connect(self.epoch.setCurrentText)
        self._opening = Request[Network](self, "Opening the LSTM")
        self._network: Network | None = None
        self._switched_off: tuple[int, ...] = ()
        session.selection.cluster.changed.connect(lambda: self.draw(self.loaded))

    def keys(self, asked: Lesion) -> list[EffectKey]:
        return [asked.effect]

    def offer(self) -> str:
        self.cortex.setText(self.session.results.map_noun.capitalize())
        study, source = self.session.study, self.session.study.lstm.source
        if not study.items.role_names:
            return "It needs the sentences, with roles for their words, in the Stimuli workspace."
        fill(self.role, study.items.role_names, self.role.currentText() or study.epochs[0])
        if self._switched_off != study.lstm.ablated:
            self._switched_off = study.lstm.ablated
            self.units.setText(unit_ranges(study.lstm.ablated))
        self._network = self._opening.get((source.model, source.vocabulary), source.network)
        self.add.setEnabled(self._network is not None)
        if self._network:
            self.layer.setMaximum(len(self._network.layers))
        return ""

    def prefill(self, asked: Lesion) -> None:
        self.units.setText(unit_ranges(asked.units))
        self.role.setCurrentText(asked.role)
        self.layer.setValue(asked.layer)
        self.random.setValue(asked.random)
        self.method.setCurrentIndex([*_METHODS.values()].index([asked.method]))

    def load(self, store: ResultStore, standing: StudyStatus, asked: Lesion) -> _Loaded:
        results = load_effect(store, standing, *asked.effect)
        scene_of(results.space).warm_up(overlay := results.mass_overlay("Fit lost"))
        return _Loaded(asked, results, overlay, opening_camera(results))

    def draw(self, loaded: _Loaded | None) -> None:
        if not loaded:
            return
        results, loss = loaded.results, loaded.results.group
        assert isinstance(loss, Loss)
        sentences = loss.verdict(), results.corrected, *loss.notes
        self.remark.setText(" ".join(filter(None, sentences)))
        self.remark.setToolTip(tooltip(results.methods))
        selected = self.session.selection.cluster.value
        own = self.session.results.effect == results.effect and selected in loss.significant
        plot = lesion_plot(results, loaded.lesion, loaded.overlay, selected if own else None)
        plot.camera = loaded.camera
        self.chart.show_plot(plot)
        self.angle.follow(plot)

    def _add(self) -> None:
        network = self._network
        assert network
        try:
            lesion = Lesion(
                units=tuple(network.read_units(self.units.text(), "Units")),
                role=self.role.currentText(),
                layer=self.layer.value() or len(network.layers),
                epoch=self.epoch.currentText(),
                random=self.random.value(),
            )
            methods = _METHODS[self.method.currentText()]
            new = [lesion.model_copy(update={"method": method}) for method in methods]
            for each in new:
                check_lesion(each, network)
        except InputError as error:
            self.notice.fail(str(error))
        else:
            self.ask("Add a lesion", *new)

    def _show_on_cortex(self) -> None:
        if lesion := self.chosen:
            self.show_asked(lesion)
            self.session.panel_wanted.emit("Cortex")


class _Loss(OneTest):
    asks, method, step, field = "Does the fit need certain units?", "lesion", LESION, "lesions"
    prompt = "Choose the units and the word below, and press Lesion."
    panel, panel_title = LesionsPanel, "Lesions"
    rows = ResultRow(LESIONED_LAYER, "LSTM", "Lesions"), ResultRow(LESION, "Loss of fit", "Lesions")

    def questions(self, study: Study) -> Iterator[Question]:
        for lesion in study.lesions:
            name = lesion.effect.name
            yield Question(self, name, f"{name}: is fit lost?", (lesion.effect,), lesion)


LOSS = _Loss()
