"""What the user asks of a lesion: what it may cost, and where that is looked for."""

from typing import Any, Literal, Self

from pydantic import model_validator

from syntrace.analysis.analyses.lesion.lesioning import Lesioning
from syntrace.analysis.analyses.response.model import Lags
from syntrace.analysis.core.settings import setting
from syntrace.analysis.effects.state import EffectKey

EVERY_WORD = ""  # as a role
_OF_A_REGRESSION = "controls", "start_ms", "end_ms", "baseline_ms"


def _unset(value: object) -> bool:
    return value in (None, ())


class Lesion(Lesioning, frozen=True):
    of: Literal["layer", "surprisal", "response"] = setting(
        "layer",
        "What may be lost",
        "A layer's fit in RSA, the slope of the model's surprisal in a regression, or what that "
        "surprisal gains in a story's response function.",
        exclude_if=lambda own: own == "layer",
    )
    role: str = setting(
        "MV", "Word", "The role of the word that is read. Blank for the word of each trial."
    )
    layer: int = setting(1, "Layer", "Whose hidden state is fitted, from 1.", ge=1, le=1000)
    epoch: str = setting("", "Epoch", "Of the recordings.")
    method: Literal["ablate", "drop columns"] = setting(
        "ablate",
        "Method",
        "Ablation reruns the network without the units, from the warm-up. Dropping their columns "
        "from the intact layer is a control: the other units keep what they got from them.",
    )
    controls: tuple[str, ...] = setting(
        (), "Controls", "These are in the regression beside surprisal.", exclude_if=_unset
    )
    start_ms: float | None = setting(
        None, "Period start", "If blank, the epoch's.", unit="ms", exclude_if=_unset
    )
    end_ms: float | None = setting(
        None, "Period end", "If blank, the epoch's.", unit="ms", exclude_if=_unset
    )
    baseline_ms: tuple[float, float] | None = setting(
        None, "Baseline covariate", "As in a regression.", unit="ms", exclude_if=_unset
    )

    @model_validator(mode="before")
    @classmethod
    def _surprisal_is_of_each_trials_word(cls, given: Any) -> Any:
        of_surprisal = isinstance(given, dict) and given.get("of") in ("surprisal", "response")
        return {"role": EVERY_WORD, **given} if of_surprisal else given

    @model_validator(mode="after")
    def _has_only_what_applies(self) -> Self:
        if self.method != "ablate" and not (self.model.lstm and self.of == "layer"):
            raise ValueError("only a layer of the LSTM has columns of units to drop")
        for name in _OF_A_REGRESSION if self.of == "layer" else ():
            if not _unset(getattr(self, name)):
                raise ValueError(f"{name} is for surprisal; a layer's fit goes by the study's own")
        if self.of == "response":
            if self.role or self.baseline_ms:
                raise ValueError("a response function is of every word, and has no baseline")
            Lags(**self.model_dump(include={"start_ms", "end_ms"}))
        return self

    @property
    def name(self) -> str:
        action = "Lesion of" if self.method == "ablate" else "Columns dropped,"
        if self.of == "response":
            return f"{action} {self.named_units}: response function"
        if self.of == "surprisal":
            return f"{action} {self.named_units}: surprisal{self.role and f' at {self.role}'}"
        return f"{action} {self.named_units}: layer {self.layer} at {self.role or 'every word'}"

    @property
    def effect(self) -> EffectKey:
        return EffectKey(self.name, self.epoch)

    @property
    def layer_methods(self) -> str:
        """A transformer's random lesions are told of by its run."""
        word = self.role or "each word"
        if not self.model.lstm:
            return (
                f"The model ({self.model.origin}) read each sentence up to {word}, where the "
                f"hidden state of layer {self.layer} was taken, averaged over the word's pieces. "
                f"It was {self.rerun}"
            )
        lesion = (
            f"It was {self.rerun}"
            if self.method == "ablate"
            else f"As a control, the columns of {self.spelled_units} were dropped, and nothing "
            "was rerun."
        )
        others = (
            f" The same was done for up to {self.random:,} distinct random groups of as many "
            f"other units from the same layers (seed {self.seed})."
        )
        return (
            f"The LSTM read the warm-up and each sentence up to {word}, where the hidden "
            f"state of layer {self.layer} was taken. {lesion}{others if self.random else ''}"
        )
