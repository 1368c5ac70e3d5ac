"""Which model the Units workspace studies, and what the user has decided about a transformer."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, field_validator

from syntrace.analysis.analyses.lstm.state import MOST_PINNED, CurveSettings, LstmState, LstmStudy
from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.core.settings import Settings, seed_setting, setting

# A head (L8H5), a neuron (L8N120) or a whole block. No LSTM's unit can be taken for one.
Label = Annotated[str, StringConstraints(pattern=r"^L[1-9][0-9]*[A-Za-z]*[0-9]*$", max_length=20)]


class HeadGroupSettings(Settings, frozen=True):
    groups: int = setting(
        200, "Random groups", "Each has as many units of each kind as yours.", ge=1, le=10_000
    )
    seed: int = seed_setting("the random groups", rare=False)


class TransformerState(Settings, frozen=True):
    model: WordModel = WordModel()
    shown: bool = True  # or else the workspace shows the LSTM, and this keeps its results
    ablation: Literal["mean", "zero"] = setting(
        "mean", "Ablation", "What stands in for a unit that is switched off."
    )
    ablated: tuple[Label, ...] = ()
    pinned: Annotated[tuple[Label, ...], Field(max_length=MOST_PINNED)] = ()
    task: str = setting("", "Set", "Of the stored analyses; blank for nounpp, or else the first.")
    curve: CurveSettings = CurveSettings()
    random_groups: HeadGroupSettings = HeadGroupSettings()

    @field_validator("model", mode="before")
    @classmethod
    def _by_name(cls, given: object) -> object:
        return WordModel.named(given) if isinstance(given, str) else given

    @field_validator("model")
    @classmethod
    def _is_no_lstm(cls, model: WordModel) -> WordModel:
        if model.lstm:
            raise ValueError("the LSTM is no transformer; set shown to False to study it")
        return model

    def edited(self, **changes: object) -> Self:
        return type(self)(**{**dict(self), **changes})


Studied = LstmState | TransformerState


class UnitsStudy(LstmStudy, frozen=True):
    transformer: TransformerState | None = Field(default=None, exclude_if=lambda own: own is None)

    @property
    def studied(self) -> Studied:
        """The model in the Units workspace, with its units that are off or pinned."""
        return self.transformer if self.transformer and self.transformer.shown else self.lstm

    def studying(self, model: WordModel) -> dict[str, object]:
        """The changes that put it in the workspace. Another transformer starts afresh."""
        own = self.transformer
        if model.lstm:
            return {"transformer": own and own.edited(shown=False)}
        if own and own.model == model:
            return {"transformer": own.edited(shown=True)}
        return {"transformer": TransformerState(model=model)}
