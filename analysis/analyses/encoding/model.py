"""What the user asks of an encoding model."""

import re
from typing import Self

from pydantic import model_validator

from syntrace.analysis.analyses.lesion.lesioning import Lesioning
from syntrace.analysis.analyses.words.settings import ModelOrName, WordModel
from syntrace.analysis.analyses.words.state import FREQUENCY, LENGTH, POSITION
from syntrace.analysis.core.settings import Settings, seed_setting, setting
from syntrace.analysis.effects.state import EffectKey

USUAL_CONTROLS = LENGTH, FREQUENCY, POSITION
MOST_LAYERS = 1000


class FitOptions(Settings, frozen=True):
    start_ms: float | None = setting(
        None, "Period start", "Of what is predicted.", unit="ms", blank="the epoch's"
    )
    end_ms: float | None = setting(
        None, "Period end", "Of what is predicted.", unit="ms", blank="the epoch's"
    )
    step_ms: float = setting(
        25.0,
        "Time step",
        "Samples are averaged in bins of about this length. With 0, each is predicted.",
        unit="ms",
        ge=0,
        le=60_000,
    )
    components: int = setting(
        50,
        "Components",
        "A layer is reduced to this many principal components of the training folds.",
        ge=1,
        le=2000,
    )
    folds: int = setting(5, "Folds", "Each is held out in turn.", ge=3, le=20)


class MapOptions(FitOptions, frozen=True):
    first_layer: int = setting(0, "First layer", "0 is the embedding.", ge=0, le=MOST_LAYERS)
    last_layer: int | None = setting(
        None,
        "Last layer",
        "To test a layer that you chose beforehand, make it both the first and the last.",
        blank="the model's",
        ge=0,
        le=MOST_LAYERS,
    )
    seed: int = seed_setting("the weights of the untrained network", rare=False)


class Fit(FitOptions, frozen=True):
    """What an encoding model and its lesion share."""

    model: ModelOrName = setting(WordModel(), "Model", "Whose layers give the words' vectors.")
    controls: tuple[str, ...] = setting(
        USUAL_CONTROLS, "Controls", "These are in the model with no penalty, and are not tested."
    )
    epoch: str = setting("", "Epoch", "If the study has several.")
    label: str = setting("", "Label", "It tells two tests of one layer apart.")

    @property
    def subject(self) -> str:
        raise NotImplementedError

    @property
    def effect(self) -> EffectKey:
        return EffectKey(", ".join(filter(None, [self.subject, self.label])), self.epoch)

    def keyed(self) -> Self:
        """For a task, whose inputs stand for the model's files."""
        return self.model_copy(update={"model": self.model.placeless})


class Encoding(Fit, MapOptions, frozen=True):
    layer: int | None = setting(
        None,
        "Layer",
        "The one to test. The best is chosen inside the training folds. The p of a named layer is "
        "multiplied by the number of layers in the map, since you may have chosen it there.",
        ge=0,
        le=MOST_LAYERS,
    )

    @model_validator(mode="after")
    def _layers_are_in_order(self) -> Self:
        given = [n for n in (self.first_layer, self.layer, self.last_layer) if n is not None]
        if given != sorted(given):
            raise ValueError("the tested layer must lie from the first layer to the last")
        return self

    @property
    def named_layer(self) -> int | None:
        return self.first_layer if self.first_layer == self.last_layer else self.layer

    @property
    def subject(self) -> str:
        which = "Best layer" if self.named_layer is None else f"Layer {self.named_layer}"
        return f"{which} of {self.model.title}"


class EncodingLesion(Fit, Lesioning, frozen=True):
    layer: int = setting(1, "Layer", "Whose prediction may be lost.", ge=1, le=MOST_LAYERS)

    @model_validator(mode="after")
    def _units_reach_the_layer(self) -> Self:
        labels = (re.match(r"L(\d+)", str(unit)) for unit in self.units)
        if (top := max((int(each[1]) for each in labels if each), default=1)) > self.layer:
            raise ValueError(
                f"units in layer {top} cannot change layer {self.layer}. Choose {top} or above"
            )
        return self

    @property
    def subject(self) -> str:
        return f"Prediction by layer {self.layer} lost without {self.named_units}"
