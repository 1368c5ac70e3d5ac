"""The controls that put an encoding model together, or a lesion of one."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QSpinBox, QWidget

from syntrace.analysis.analyses.encoding.model import (
    MOST_LAYERS,
    USUAL_CONTROLS,
    Encoding,
    Fit,
    FitOptions,
)
from syntrace.analysis.analyses.trials.predictors import Predictor
from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.gui.forms import SettingsForm
from syntrace.gui.panels.common.ticks import Ticks
from syntrace.gui.widgets import column, combo, drop_down, fill, named, row, stack, tooltip

_BEST = -1


class EncodingForm(QWidget):
    changed = Signal()

    def __init__(self, kind: type[Fit], options: FitOptions, *after: QWidget) -> None:
        """`options` are those of the kind's settings that drop down from a button."""
        super().__init__()
        self.model, self._models = named(combo(10), "Model"), list[WordModel]()
        self.model.setToolTip("Whose layers give the words' vectors. Add others in Surprisal")
        self.layer = named(QSpinBox(minimum=1, maximum=MOST_LAYERS), "Layer")
        self.layer.setToolTip(tooltip(str(kind.model_fields["layer"].description)))
        if kind is Encoding:
            self.layer.setMinimum(_BEST)
            self.layer.setValue(_BEST)
            self.layer.setSpecialValueText("best")
        self.controls = Ticks("Controls", "None", "The layer must add to what these predict")
        self._options, self.settings = options, SettingsForm(options)
        self.options = QPushButton("Options")
        self.options.setToolTip("The period, the time step, the components and the folds")
        drop_down(self.options, holder := column(self.settings))
        holder.setContentsMargins(8, 8, 8, 8)
        self._names, self._has_controls = list[str](), False
        self.settings.edited.connect(self._take_options)
        for signal in (self.model.activated, self.layer.valueChanged, self.controls.changed):
            signal.connect(lambda *_: self.changed.emit())
        self._rest: list[QWidget | str] = ["Layer", self.layer, "Controls", self.controls]
        self._rest += [self.options, *after]

    def lay_out(self, *lesion: QWidget | str) -> None:
        """A lesion's controls follow the model, whose units they name, and the rest go below."""
        first = "Model", self.model
        rows = [row(*first, *lesion), row(*self._rest)] if lesion else [row(*first, *self._rest)]
        stack(self, *rows, margin=0)
        rows[-1].setStretchFactor(self.controls, 1)

    @property
    def chosen_model(self) -> WordModel:
        return self._models[self.model.currentIndex()]

    @property
    def values(self) -> dict[str, Any]:
        layer = None if self.layer.value() == _BEST else self.layer.value()
        own = {"model": self.chosen_model, "layer": layer, "controls": self.controls.ticked}
        return dict(self._options) | own

    def reset(self) -> None:
        """The options are out of sight, so another study's would go unnoticed."""
        self._options, self._models, self._has_controls = type(self._options)(), [], False
        self.settings.show_settings(self._options)
        self.layer.setValue(self.layer.minimum())

    def offer_models(self, models: Sequence[WordModel], chosen: WordModel | None = None) -> None:
        chosen = chosen or (self.chosen_model if self._models else models[0])
        # Of two with one title, the chosen one is kept.
        titled = {each.title: each for each in models[::-1]} | {chosen.title: chosen}
        titles = [*dict.fromkeys(each.title for each in (*models, chosen))]
        self._models = [titled[title] for title in titles]
        fill(self.model, titles, chosen.title)

    def offer_controls(self, predictors: Sequence[Predictor]) -> None:
        usual = [p.name for p in predictors if p.origin == "word" and p.column in USUAL_CONTROLS]
        self._names = [each.name for each in predictors if each.level != "participant"]
        self.controls.offer(self._names, None if self._has_controls else usual)
        self._has_controls |= bool(usual)

    def choose(self, asked: Fit, layer: int | None) -> None:
        self.offer_models(self._models, asked.model)
        self.layer.setValue(_BEST if layer is None else layer)
        self.controls.offer([*dict.fromkeys([*self._names, *asked.controls])], asked.controls)
        own = {name: getattr(asked, name) for name in type(self._options).model_fields}
        self._options, self._has_controls = self._options.model_copy(update=own), True
        self.settings.show_settings(self._options)

    def _take_options(self, options: FitOptions, _: str) -> None:
        self._options = options
        self.changed.emit()
