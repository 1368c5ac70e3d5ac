"""The controls that define a measure at a word. Only those of the chosen kind are shown."""

from pathlib import Path
from typing import cast

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from syntrace.analysis.analyses.measures.column import ALL_WORDS, ColumnMeasure
from syntrace.analysis.analyses.measures.control import Control, ControlMeasure
from syntrace.analysis.analyses.measures.hidden_state import HiddenMeasure
from syntrace.analysis.analyses.measures.lstm import SIGNAL_WORDS, LstmMeasure, unit_ranges
from syntrace.analysis.analyses.measures.state import AnyMeasure
from syntrace.analysis.analyses.measures.surprisal import SurprisalMeasure
from syntrace.analysis.analyses.measures.transformer import TransformerMeasure
from syntrace.analysis.analyses.words.activity import Activity, ActivityColumn
from syntrace.analysis.analyses.words.settings import USUAL_MODEL, WordModel
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.models.units.labels import highest_layer, label_ranges, read_labels
from syntrace.gui import dialogs
from syntrace.gui.widgets import button, column, combo, fill, named, row

_KINDS = {
    "units": "LSTM: a unit or a group",
    "layer": "LSTM: a whole layer",
    "depth": "LSTM: decoded depth",
    "surprisal": "LSTM: surprisal",
    "bert": "BERT: hidden state",
    "parts": "Transformer: heads or neurons",
    "states": "Transformer: a whole layer",
    "causal": "GPT-2 or the like: surprisal",
    "length": "Word length",
    "frequency": "Word frequency",
    "duration": "Word duration",
    "words": "A column of the table of words",
}
_OF_THE_LSTM = ("units", "layer", "depth", "surprisal")
_OF_A_TRANSFORMER = ("parts", "states")
_SUMMARIES = {
    "pattern": "Its pattern, for RSA",
    "component": "Its first component",
    "length": "Its length",
}
_EVERY_WORD = "Every word, as a column"
_CONTROLS = ("length", "frequency", "duration")
_ALL_WORDS = "All words"
_LAST_HEARD = "The same word"


class MeasureForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.kinds, self.role, self.word, self.signal = combo(22), combo(), combo(), combo()
        fill(self.kinds, list(_KINDS.values()), None)
        fill(self.signal, list(SIGNAL_WORDS.values()), None)
        self.units = QLineEdit(placeholderText="22, or 1-20, 105")
        self.ablated = QLineEdit(placeholderText="none")
        self.ablated.setToolTip("Switched off for this measure alone, from before the warm-up")
        self.layer = QSpinBox(minimum=1, maximum=1000)
        self.bert_layer = named(QSpinBox(), "Layer")
        self.every_layer = QCheckBox("Each layer")
        self.model = named(QLineEdit(USUAL_MODEL), "Model")
        self.model.setToolTip("A name at huggingface.co, downloaded once; or a local folder")
        self.labels = QLineEdit(placeholderText="L8H5, or L9N1-20, L3ffn")
        self.labels.setToolTip("L is a layer, H a head, N a neuron, and attn and ffn whole blocks")
        self.own_layer, self.taken = QSpinBox(maximum=1000), combo()
        self.own_layer.setToolTip("0 is the embedding")
        fill(self.taken, list(_SUMMARIES.values()), None)
        self.taken.setToolTip("A regression needs one number. One neuron is a number already")
        self.browse = button("Folder…", self._choose_folder)
        self.column, self.region, self.summary = combo(22), combo(), combo()
        self.column.setToolTip("Add models and your own columns in the Surprisal workspace")
        self.summary.setToolTip("What is taken where a region has several words")
        fill(self.summary, ["Mean", "Sum"], None)
        self.control = QCheckBox("As a control")
        self.control.setToolTip("Partial it out of every fit, in place of testing it")
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._shown_for: dict[QWidget, tuple[str, ...]] = {}
        for title, widget, kinds in (
            ("Measure", self.kinds, tuple(_KINDS)),
            ("At the word", self.role, tuple(kind for kind in _KINDS if kind != "words")),
            ("Column", self.column, ("words",)),
            ("At", self.region, ("words",)),
            ("Of several", self.summary, ("words",)),
            ("State of", self.word, ("bert",)),
            ("Units", self.units, ("units",)),
            ("Layer", self.layer, ("layer",)),
            ("Layer", column(row(self.bert_layer, self.every_layer)), ("bert",)),
            ("Signal", self.signal, ("units", "layer")),
            ("Without units", self.ablated, _OF_THE_LSTM),
            ("Model", column(row(self.model, self.browse)), ("causal", *_OF_A_TRANSFORMER)),
            ("Units", self.labels, ("parts",)),
            ("Layer", self.own_layer, ("states",)),
            ("Taken as", self.taken, _OF_A_TRANSFORMER),
            ("", self.control, tuple(_KINDS)),
        ):
            self._form.addRow(title, widget)
            self._shown_for[widget] = kinds
        self.every_layer.toggled.connect(self.bert_layer.setDisabled)
        self.kinds.currentIndexChanged.connect(self._show_kind)
        self.role.currentTextChanged.connect(self._show_word)
        self._roles: list[str] = []
        self._named: WordModel | None = None  # as the study has it, with any label
        self._show_kind()

    @property
    def kind(self) -> str:
        return list(_KINDS)[self.kinds.currentIndex()]

    @property
    def needs_network(self) -> bool:
        return self.kind in _OF_THE_LSTM

    def offer(self, roles: list[str], bert_layers: int, best_layer: int) -> None:
        self._roles = roles
        self._offer_roles()
        fill(self.word, [_LAST_HEARD, *roles], self.word.currentText())
        if self.bert_layer.maximum() != bert_layers - 1:
            self.bert_layer.setMaximum(bert_layers - 1)
            self.bert_layer.setValue(best_layer)

    def offer_words(self, columns: list[str], regions: list[str]) -> None:
        is_new = not self.column.count()
        fill(self.column, columns, self.column.currentText())
        fill(self.region, [*regions, _ALL_WORDS], self.region.currentText())
        if is_new and not regions:  # every other kind needs a role
            self.kinds.setCurrentText(_KINDS["words"])

    def suggest(self, measure: AnyMeasure) -> None:
        self.role.setCurrentText(measure.role)
        if isinstance(measure, ColumnMeasure):
            self.kinds.setCurrentText(_KINDS["words"])
            self.column.setCurrentText(measure.column)
            self.region.setCurrentText(measure.role or _ALL_WORDS)
            self.summary.setCurrentText(measure.summary.capitalize())
        elif isinstance(measure, LstmMeasure):
            self.kinds.setCurrentText(_KINDS[measure.kind])
            self.signal.setCurrentText(SIGNAL_WORDS[measure.signal])
            self.units.setText(unit_ranges(measure.units))
            self.ablated.setText(unit_ranges(measure.ablated))
            self.layer.setValue(measure.layer)
        elif isinstance(measure, HiddenMeasure):
            self.kinds.setCurrentText(_KINDS["bert"])
            self.bert_layer.setValue(measure.layer)
        elif isinstance(measure, TransformerMeasure):
            self._named = measure.model
            self.kinds.setCurrentText(_KINDS["parts" if measure.units else "states"])
            self.model.setText(str(measure.model.folder or measure.model.model))
            self.labels.setText(label_ranges(measure.units))
            # Whoever turns from units to a whole layer is not after the embedding.
            layer = highest_layer(measure.units) if measure.units else measure.layer
            self.own_layer.setValue(layer)

    def measures(self, network: Network | None) -> list[AnyMeasure | ActivityColumn]:
        """The network is needed where `needs_network` says so."""
        kind, role = self.kind, self.role.currentText()
        if kind == "words":
            everywhere = self.region.currentIndex() == self.region.count() - 1
            return [
                ColumnMeasure(
                    column=self.column.currentText(),
                    role=ALL_WORDS if everywhere else self.region.currentText(),
                    summary="sum" if self.summary.currentIndex() else "mean",
                )
            ]
        if not role:
            raise InputError(
                "This measure is taken at one word. Mark that word in the Stimuli workspace first."
            )
        if kind in _OF_A_TRANSFORMER:
            return [self._activity(role)]
        if kind in _CONTROLS:
            return [ControlMeasure(role=role, control=cast(Control, kind))]
        if kind == "bert":
            word = self.word.currentText() if self.word.currentIndex() else ""
            every = range(self.bert_layer.maximum() + 1)
            layers = every if self.every_layer.isChecked() else [self.bert_layer.value()]
            return [HiddenMeasure(role=role, word=word, layer=layer) for layer in layers]
        if kind == "causal":
            if not (model := self.model.text().strip()):
                raise InputError(f"Name a model, such as {USUAL_MODEL}, or choose its folder.")
            if Path(model).is_absolute():
                return [SurprisalMeasure(role=role, folder=Path(model))]
            return [SurprisalMeasure(role=role, model=model)]
        assert network
        settings: dict[str, object] = {"role": role, "kind": kind}
        if kind in ("units", "layer"):
            settings["signal"] = list(SIGNAL_WORDS)[self.signal.currentIndex()]
        if kind == "units":
            settings["units"] = network.read_units(self.units.text(), "Units")
        if kind == "layer":
            settings["layer"] = self.layer.value()
        if self.ablated.text().strip():
            settings["ablated"] = network.read_units(self.ablated.text(), "Without units")
        return [LstmMeasure.model_validate(settings)]

    def _activity(self, role: str) -> TransformerMeasure | ActivityColumn:
        if (model := WordModel.named(self.model.text())).lstm:
            raise InputError("The LSTM has measures of its own. Choose one of those.")
        if self._named and self._named.model_copy(update={"label": ""}) == model:
            model = self._named
        own = Activity(model=model, layer=self.own_layer.value())
        if self.kind == "parts":
            own = Activity(model=model, units=read_labels(self.labels.text(), "Units"))
        summary = "pattern" if own.is_one_neuron else [*_SUMMARIES][self.taken.currentIndex()]
        settings = dict(own) | {"summary": summary}
        if role != _EVERY_WORD:
            return TransformerMeasure.model_validate(settings | {"role": role})
        if summary == "pattern" and own.is_vector:
            raise InputError("A column holds one number for each word. Choose one under Taken as.")
        return ActivityColumn.model_validate(settings)

    def _offer_roles(self) -> None:
        every = [_EVERY_WORD] if self.kind in _OF_A_TRANSFORMER else []
        fill(self.role, [*self._roles, *every], self.role.currentText() or "MV")

    def _show_word(self, role: str) -> None:
        self.control.setEnabled(role != _EVERY_WORD)
        if role == _EVERY_WORD and not self.taken.currentIndex():
            self.taken.setCurrentText(_SUMMARIES["component"])

    def _show_kind(self) -> None:
        self._offer_roles()
        for widget, kinds in self._shown_for.items():
            self._form.setRowVisible(widget, self.kind in kinds)
        self.control.setChecked(self.kind in _CONTROLS)

    def _choose_folder(self) -> None:
        if folder := dialogs.open_folder(self, "Choose the model's folder"):
            self.model.setText(str(folder))
