"""What the user asks of one model of a story, and its words in a methods section."""

from typing import Self

from pydantic import model_validator

from syntrace.analysis.analyses.stories.source import ENVELOPE_METHODS
from syntrace.analysis.core.settings import Settings, setting
from syntrace.analysis.core.wording import with_and
from syntrace.analysis.effects.gains import gain_methods
from syntrace.analysis.effects.group_settings import GroupSettings, ItemSettings

WORD_ONSET = "word onset"
GAIN, GAIN_UNIT = "Held-out gain", "% of variance"


class Lags(Settings, frozen=True):
    start_ms: float = setting(
        -100.0, "Lags from", "The first lag after a word's onset.", unit="ms", ge=-2000, le=3000
    )
    end_ms: float = setting(800.0, "Lags to", "The last lag.", unit="ms", ge=-2000, le=3000)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end_ms <= self.start_ms:
            raise ValueError("the lags must end after they start")
        return self


class ResponseModel(Lags, frozen=True):
    """Each predictor is tested with word onset and all the rest in the model."""

    predictors: tuple[str, ...] = setting((), "Predictors", "Each is tested.")
    controls: tuple[str, ...] = setting((), "Controls", "These are in the model, and not tested.")
    label: str = setting("", "Label", "It tells two models of one predictor apart.")

    @property
    def tested(self) -> list[str]:
        return [*dict.fromkeys(self.predictors)]

    @property
    def names(self) -> list[str]:
        return [*dict.fromkeys([*self.predictors, *self.controls])]

    def name_of(self, predictor: str) -> str:
        """No two tests of a study may share it."""
        return ", ".join(filter(None, [f"Gain from {predictor}", self.label]))

    def renamed(self, old: str, new: str) -> Self:
        lists = {"predictors": self.predictors, "controls": self.controls}
        changes = {k: tuple(new if n == old else n for n in own) for k, own in lists.items()}
        return self.model_copy(update=changes)


class ResponseSettings(Settings, frozen=True):
    model: ResponseModel = setting(ResponseModel(), "Model", "")
    group: GroupSettings = setting(GroupSettings(), "Group test", "")
    item_test: ItemSettings = setting(ItemSettings(), "Test over segments", "")
    # What the data are like, so that the methods describe only what was run.
    one_participant: bool = setting(False, "One participant", "")
    envelope: bool = setting(False, "Envelope", "")

    def methods(self) -> str:
        smoothed = "The envelope's had a light penalty on its second differences."
        sentences = [
            self.gain_methods(),
            "Kernels were fitted to all folds by least squares (Smith and Kutas 2015).",
            smoothed if self.envelope else "",
            "Their intervals are from the same variance, not enlarged, and are not corrected for "
            "the number of points.",
        ]
        return " ".join(filter(None, sentences))

    def gain_methods(self) -> str:
        model = self.model
        sentences = [
            "Each participant's continuous signal was regressed on "
            f"{with_and([WORD_ONSET, *model.names])} at lags from {model.start_ms:g} to "
            f"{model.end_ms:g} ms, by ridge regression (Crosse et al. 2016). A word's predictors "
            "were impulses at its onset, centred and scaled alike.",
            ENVELOPE_METHODS if self.envelope else "",
            "Bad samples were left out, and a straight line was removed from the signal and the "
            "lagged predictors in every stretch of up to 15 s. The story's segments formed up to "
            "10 contiguous folds, with a gap as long as the lags. The penalty was chosen among 10 "
            f"by cross-validation inside the training folds. To test {' or '.join(model.tested)}, "
            "the other predictors were left unpenalised. Its gain was the held-out "
            "variance that it explained, less the mean of that over all shuffles of its signs, in "
            "which what the others left of it was reversed in one half of every segment.",
            gain_methods(self.group, self.item_test, one_participant=self.one_participant),
        ]
        return " ".join(filter(None, sentences))
