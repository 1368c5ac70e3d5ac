"""The controls that put a lesion together. Only those that apply are shown."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from syntrace.analysis.analyses.lesion.response import response_of
from syntrace.analysis.analyses.lesion.settings import EVERY_WORD, Lesion
from syntrace.analysis.analyses.lesion.slope import regression_of
from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.models.units.layout import UnitLayout
from syntrace.gui.panels.brain.lag_boxes import BACKWARD_LAGS, LagBoxes
from syntrace.gui.panels.brain.regression_form import Times
from syntrace.gui.panels.common.ticks import Ticks
from syntrace.gui.widgets import combo, fill, label, named, row, stack, tooltip

_METHODS = {
    "Switch the units off": ["ablate"],
    "Drop their columns (a control)": ["drop columns"],
    "Both, as two tests": ["ablate", "drop columns"],
}
ABLATIONS = {"mean": "Their mean", "zero": "Zero"}
_LOST = {
    "layer": "A layer's fit",
    "surprisal": "The effect of surprisal",
    "response": "A response function",
}
_OWN_WORD = "Each trial's own"


class LesionForm(QWidget):
    changed = Signal()

    def __init__(self, *after: QWidget) -> None:
        super().__init__()
        self._models: list[WordModel] = []
        self.models, self.units, self.role = combo(7), QLineEdit(), combo(11)
        self.ablation, self.method, self.lost = combo(8), combo(16), combo(17)
        self.layer, self.random = QSpinBox(minimum=0), QSpinBox(maximum=1000)
        self.layer.setSpecialValueText("last")
        self.random.setValue(Lesion().random)
        self.controls = Ticks("Controls", "None", "These are in the regression beside surprisal")
        self.times, self.lags = Times(), LagBoxes()
        self.method.addItems([*_METHODS])
        self.ablation.addItems([*ABLATIONS.values()])
        self.lost.addItems([*_LOST.values()])
        self._titles = {}
        for name, title, widget in (
            *(("model", "Model", self.models), ("units", "Units", self.units)),
            *(("ablation", "Replaced by", self.ablation), ("method", "Method", self.method)),
            *(("random", "Random lesions", self.random), ("of", "Loss of", self.lost)),
            *(("role", "Word", self.role), ("layer", "Layer", self.layer)),
            ("controls", "Controls", self.controls),
        ):
            self._titles[named(widget, title)] = label(title)
            if widget is not self.controls:
                widget.setToolTip(tooltip(str(Lesion.model_fields[name].description)))
        self.models.setToolTip("Add others in the Units or the Surprisal workspace")
        parts = [part for widget, title in self._titles.items() for part in (title, widget)]
        above, below = row(*parts[:10]), row(*parts[10:], self.times, self.lags, None, *after)
        above.setStretchFactor(self.units, 1)
        below.setStretchFactor(self.controls, 3)
        stack(self, above, below, margin=0, spacing=4)
        self.lags.hide()  # with every control at once, the row would widen the window
        for box in (self.models, self.ablation, self.method, self.lost, self.role):
            box.activated.connect(lambda _: self.changed.emit())
        for spin in (self.layer, self.random):
            spin.setKeyboardTracking(False)
            spin.valueChanged.connect(lambda _: self.changed.emit())
        self.units.textEdited.connect(lambda _: self.changed.emit())
        self.controls.changed.connect(self.changed)
        self.times.changed.connect(self.changed)
        self.lags.changed.connect(self.changed)
        # One model's units mean nothing in another.
        self.models.currentIndexChanged.connect(lambda _: self.units.clear())

    @property
    def model(self) -> WordModel:
        return self._models[self.models.currentIndex()]

    @property
    def of(self) -> str:
        return [*_LOST][self.lost.currentIndex()]

    def offer_models(self, models: Sequence[WordModel]) -> None:
        if (models := [*dict.fromkeys(models)]) != self._models:
            chosen, units = self.model if self._models else None, self.units.text()
            self._models = models
            fill(self.models, [model.title for model in models], None)
            if chosen in models:
                self.choose_units(chosen, units)

    def offer_words(self, roles: Sequence[str], usual: str, *, own_word: bool) -> None:
        """`own_word` is whether each trial has a word of its own."""
        entries = [*([_OWN_WORD] if own_word else []), *roles]
        fill(self.role, entries, self.role.currentText() or usual)

    def offer_losses(self, *, of_a_story: bool) -> None:
        entries = [text for of, text in _LOST.items() if of != "response" or of_a_story]
        fill(self.lost, entries, self.lost.currentText())

    def choose_units(self, model: WordModel, units: str, ablation: str = "") -> None:
        self.models.setCurrentIndex(self._models.index(model))
        self.units.setText(units)
        if ablation:
            self.ablation.setCurrentText(ABLATIONS[ablation])

    def choose_loss(self, of: str) -> None:
        self.lost.setCurrentText(_LOST[of])

    def choose(self, asked: Lesion) -> None:
        self.choose_units(asked.model, asked.unit_text, asked.ablation)
        self.choose_loss(asked.of)
        self.role.setCurrentText(asked.role or _OWN_WORD)
        self.random.setValue(asked.random)
        self.method.setCurrentIndex([*_METHODS.values()].index([asked.method]))
        if asked.of == "layer":
            self.layer.setMaximum(max(asked.layer, self.layer.maximum()))
            self.layer.setValue(asked.layer)
        else:
            self.controls.ticked = list(asked.controls)
            if asked.of == "response":
                self.lags.choose(response_of(asked))
            else:
                self.times.choose(regression_of(asked))

    def arrange(self, units: Network | UnitLayout | None) -> None:
        """`units` are the model's, once they are known."""
        is_lstm, of_layer = self.model.lstm, self.of == "layer"
        self.units.setPlaceholderText("22, or 1-20, 105" if is_lstm else "L8H5, L9N1-20, L3ffn")
        for widget, shown in (
            *((self.ablation, not is_lstm), (self.method, is_lstm and of_layer)),
            *((self.layer, of_layer), (self.controls, not of_layer)),
            (self.role, self.role.count() > 1 or self.role.currentText() != _OWN_WORD),
        ):
            widget.setVisible(shown)
            self._titles[widget].setVisible(shown)
        self.lags.setVisible(self.of == "response")
        if self.of != "surprisal":
            self.times.hide()
        if units is not None:
            self.layer.setMaximum(len(units.layers) if isinstance(units, Network) else units.layers)

    def lesions(self, units: Network | UnitLayout, epoch: str) -> list[Lesion]:
        """It refuses units that the model lacks."""
        role, text = self.role.currentText(), self.units.text()
        settings: dict[str, object] = {
            "model": self.model,
            "of": self.of,
            "role": EVERY_WORD if role == _OWN_WORD else role,
            "epoch": epoch,
            "random": self.random.value(),
        }
        methods = ["ablate"]
        if isinstance(units, Network):
            settings["units"] = units.read_units(text, "Units")
            methods = _METHODS[self.method.currentText()] if self.of == "layer" else methods
        else:
            settings["units"] = [unit.label for unit in units.read(text, "Units")]
            settings["ablation"] = [*ABLATIONS][self.ablation.currentIndex()]
        if self.of == "layer":
            settings["layer"] = self.layer.value() or self.layer.maximum()
        elif self.of == "response":
            if not (lags := self.lags.chosen):
                raise InputError(BACKWARD_LAGS)
            settings |= {"controls": self.controls.ticked, "role": EVERY_WORD, **dict(lags)}
        else:
            settings |= {"controls": self.controls.ticked, **self.times.settings}
        return [Lesion.model_validate(settings | {"method": method}) for method in methods]
