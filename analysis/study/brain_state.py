"""The user's decisions about the brain results, beyond the settings of each step."""

from typing import NamedTuple

from syntrace.analysis.settings import Settings, setting
from syntrace.analysis.stats.corrections import Correction


class EffectKey(NamedTuple):
    """A measure in an epoch: what one group test is of."""

    measure: str
    epoch: str = ""

    @property
    def name(self) -> str:
        return f"{self.measure} ({self.epoch} epoch)" if self.epoch else self.measure

    @property
    def heading(self) -> str:
        """For narrow figures, which cut a long title in the middle."""
        return f"{self.epoch} epoch: {self.measure}" if self.epoch else self.measure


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
