"""Which model the Units workspace studies, and what the user has decided about a transformer."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator

from syntrace.analysis.analyses.lstm.state import MOST_PINNED, CurveSettings, LstmState, LstmStudy
from syntrace.analysis.analyses.words.settings import ModelOrName, WordModel
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings, seed_setting, setting
from syntrace.analysis.models.transformer.hub import cached_folder
from syntrace.analysis.models.units.labels import Labels
from syntrace.analysis.models.units.layout import Ablation
from syntrace.analysis.models.units.model import Transformer
from syntrace.analysis.models.units.source import TransformerSource

MOST_PATCHED = 48
_STEPS = (
    *("head sweep", "neuron screen", "transformer cumulative"),
    *("transformer random groups", "patching"),
)


class HeadCurveSettings(CurveSettings, frozen=True):
    of: Literal["heads", "neurons"] = setting(
        "heads", "Of", "The heads of the sweep, or the neurons that the screen picked."
    )


class HeadGroupSettings(Settings, frozen=True):
    groups: int = setting(
        200, "Random groups", "Each has as many units of each kind as yours.", ge=1, le=10_000
    )
    seed: int = seed_setting("the random groups", rare=False)


class ScreenSettings(Settings, frozen=True):
    best: int = setting(
        30, "Neurons to confirm", "The screen's best are each really ablated.", ge=1, le=1000
    )
    seed: int = seed_setting("the half of the items that the screen uses", rare=False)


class PatchSettings(Settings, frozen=True):
    units: Labels = setting(
        (), "Units copied", "With none, each layer's residual stream.", max_length=MOST_PATCHED
    )
    pairs: int = setting(
        60, "Pairs, at most", "A larger set is sampled at random.", ge=1, le=10_000
    )
    seed: int = seed_setting("the sample of pairs", rare=False)


class TransformerState(Settings, frozen=True):
    model: ModelOrName = WordModel()
    shown: bool = True  # or else the workspace shows the LSTM, and this keeps its results
    ablation: Ablation = "mean"
    ablated: Labels = ()  # so no unit of the LSTM can be taken for one
    pinned: Annotated[Labels, Field(max_length=MOST_PINNED)] = ()
    task: str = ""  # the set of its stored analyses; blank for nounpp, or else the first
    curve: HeadCurveSettings = HeadCurveSettings()
    random_groups: HeadGroupSettings = HeadGroupSettings()
    screen: ScreenSettings = ScreenSettings()
    patching: PatchSettings = PatchSettings()

    @field_validator("model")
    @classmethod
    def _is_no_lstm(cls, model: WordModel) -> WordModel:
        if model.lstm:
            raise ValueError("the LSTM is no transformer; set shown to False to study it")
        return model

    @property
    def title(self) -> str:
        return self.model.title

    @property
    def source(self) -> TransformerSource:
        return TransformerSource(self.model, self.ablation)

    @property
    def is_here(self) -> bool:
        """Whether it needs no download."""
        return bool(self.model.folder or cached_folder(self.model.model))

    def opened_here(self, progress: Progress) -> Transformer:
        """For what should not start a download that nobody has asked for."""
        if not self.is_here:
            raise InputError(
                f"{self.title} is not on this computer. Download it in the Units workspace."
            )
        return self.source.open(progress)

    def edited(self, **changes: object) -> Self:
        return type(self)(**{**dict(self), **changes})


Studied = LstmState | TransformerState


class UnitsStudy(LstmStudy, frozen=True):
    transformer: TransformerState | None = Field(default=None, exclude_if=lambda own: own is None)

    @property
    def shown_transformer(self) -> TransformerState | None:
        return self.transformer if self.transformer and self.transformer.shown else None

    @property
    def studied(self) -> Studied:
        """The model in the Units workspace, with its units that are off or pinned."""
        return self.shown_transformer or self.lstm

    def studied_with(self, **changes: object) -> dict[str, object]:
        """The changes to the study that make those to `studied`."""
        return {"transformer" if self.shown_transformer else "lstm": self.studied.edited(**changes)}

    def studying(self, model: WordModel) -> dict[str, object]:
        """The changes that put it in the workspace.

        Another transformer starts afresh, and no run of the study sweeps it unasked.
        """
        own = self.transformer
        if model.lstm:
            return {"transformer": own and own.edited(shown=False)}
        if own and own.model == model:
            return {"transformer": own.edited(shown=True)}
        wanted = tuple(step for step in self.wanted if step not in _STEPS)
        return {"transformer": TransformerState(model=model), "wanted": wanted}
