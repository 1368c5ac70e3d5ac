"""Where and when a layer's held-out prediction depends on chosen units."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit, QSpinBox

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.encoding.lesion import ENCODING_LESION
from syntrace.analysis.analyses.encoding.model import EncodingLesion, FitOptions
from syntrace.analysis.analyses.encoding.plots import loss_plot
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.models.units.labels import read_labels
from syntrace.gui.panels.brain.encoding import FitPanel
from syntrace.gui.panels.brain.lesion_form import ABLATIONS
from syntrace.gui.panels.brain.questions import OneTest, Question
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.common.result_rows import ResultRow
from syntrace.gui.session import Session
from syntrace.gui.widgets import combo, label, named, tooltip

_FIELDS = EncodingLesion.model_fields


class EncodingLesionPanel(FitPanel[EncodingLesion]):
    field, step = "encoding_lesions", ENCODING_LESION
    hint = "Lesion units of a model, and see where a layer then predicts held-out words less well."

    def __init__(self, session: Session) -> None:
        super().__init__(session, EncodingLesion, FitOptions())
        self.units, self.ablation = QLineEdit(), named(combo(8), "Replaced by")
        self.ablation.addItems([*ABLATIONS.values()])
        self._replaced = label("Replaced by")
        self.random, self._seed = QSpinBox(maximum=1000), 0
        self.random.setValue(_FIELDS["random"].default)
        for name in ("units", "ablation", "random"):
            getattr(self, name).setToolTip(tooltip(str(_FIELDS[name].description)))
        self._opening = Request[Network](self, "Opening the LSTM")
        own = "Units", self.units, self._replaced, self.ablation, "Random lesions", self.random
        self.form.lay_out(*own)
        self.lay_out()
        self.follow(self.units.textEdited, self.ablation.activated, self.random.valueChanged)
        self.follow(session.selection.cluster.changed)
        self.form.model.activated.connect(lambda _: self.units.clear())  # they were the other's

    def start_afresh(self) -> None:
        super().start_afresh()
        self.units.clear()
        self.ablation.setCurrentIndex(0)
        self.random.setValue(_FIELDS["random"].default)
        self._seed = 0

    def more_values(self) -> dict[str, Any] | None:
        is_lstm, text = self.form.chosen_model.lstm, self.units.text()
        for part in (self._replaced, self.ablation):
            part.setVisible(not is_lstm)
        self.units.setPlaceholderText("22, or 1-20, 105" if is_lstm else "L8H5, or L9N1-20")
        own = {"random": self.random.value(), "seed": self._seed}
        if not text.strip():
            return None
        if not is_lstm:
            return own | {
                "units": read_labels(text, "Units"),
                "ablation": [*ABLATIONS][self.ablation.currentIndex()],
            }
        source = self.session.study.lstm.source
        network = self._opening.get(source, source.network)
        return own | {"units": network.read_units(text, "Units")} if network else None

    def prefill(self, asked: EncodingLesion) -> None:
        super().prefill(asked)
        self.units.setText(asked.unit_text)
        self.ablation.setCurrentText(ABLATIONS[asked.ablation])
        self.random.setValue(asked.random)
        self._seed = asked.seed

    def show_results(self, chosen: EncodingLesion, results: EffectResults) -> None:
        loss, selected = results.tested, self.session.selection.cluster.value
        cluster = selected if selected in loss.significant else None
        self.place.hide()
        self.remark.setText(loss.verdict())
        self.draw_plot(results, cluster, partial(loss_plot, results, chosen, cluster))


class _NeedsUnits(OneTest):
    asks, method = "Does a layer's prediction need certain units?", "encoding lesion"
    step, field = ENCODING_LESION, "encoding_lesions"
    prompt = "Choose the model, the units and a layer below, and press Test."
    panel, panel_title = EncodingLesionPanel, "Encoding lesion"
    others = ("Clusters", "Time course", "Analysis", "Overview")
    rows = (ResultRow(ENCODING_LESION, "Loss of prediction", panel_title),)

    def questions(self, study: Study) -> Iterator[Question]:
        for each in study.encoding_lesions:
            whole = f"Does layer {each.layer} predict less well without {each.named_units}?"
            yield Question(self, each.effect.name, whole, (each.effect,), each)


NEEDS_UNITS = _NeedsUnits()
