"""The user's decisions about the brain results, beyond the settings of each step."""

from typing import NamedTuple

from syntrace.analysis.core.settings import Settings, setting
from syntrace.analysis.effects.group_settings import GroupSettings, ItemSettings
from syntrace.analysis.recordings.choices import STORY_EPOCH
from syntrace.analysis.stats.corrections import Correction
from syntrace.analysis.study.analysis import methods_of
from syntrace.analysis.study.state import BaseStudy


class EffectKey(NamedTuple):
    """A measure in an epoch: what one group test is of."""

    measure: str
    epoch: str = ""

    @property
    def where(self) -> str:
        """Such as "MV epoch". A story is not cut into any."""
        return self.epoch if self.epoch in ("", STORY_EPOCH) else f"{self.epoch} epoch"

    @property
    def name(self) -> str:
        return f"{self.measure} ({self.where})" if self.epoch else self.measure

    @property
    def heading(self) -> str:
        """For narrow figures, which cut a long title in the middle."""
        where = self.where.capitalize() if self.epoch == STORY_EPOCH else self.where
        return f"{where}: {self.measure}" if where else self.measure


class Reporting(Settings, frozen=True):
    """How results are shown. It makes nothing stale."""

    correction: Correction = setting(
        "Holm",
        "Correction across tests",
        "Holm and Bonferroni limit the chance of any false effect among all the tests. The false "
        "discovery rate (Benjamini and Hochberg) limits their expected share.",
    )
    marginal_p: float = setting(
        0.1,
        "Marginal p",
        "Clusters below this p that are not significant can be shown, marked as marginal.",
        gt=0,
        le=1,
    )


class EffectsStudy(BaseStudy, frozen=True):
    controls: tuple[str, ...] = ()
    group: GroupSettings = GroupSettings()
    item_test: ItemSettings = ItemSettings()
    reporting: Reporting = Reporting()

    def renaming_of(self, old: str, new: str) -> dict[str, object]:
        controls = [new if name == old else name for name in self.controls]
        return super().renaming_of(old, new) | {"controls": controls}

    def removal_of(self, measure: str) -> dict[str, object]:
        controls = [name for name in self.controls if name != measure]
        return super().removal_of(measure) | {"controls": controls}

    @property
    def tests(self) -> list[EffectKey]:
        """Every test over the whole space that the study asks for."""
        return [EffectKey(*each) for method in methods_of(self) for each in method.effects(self)]
