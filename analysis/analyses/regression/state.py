"""A study's regressions and contrasts."""

from pydantic import Field

from syntrace.analysis.analyses.regression.model import Regression
from syntrace.analysis.analyses.trials.state import TrialsStudy
from syntrace.analysis.effects.state import EffectsStudy


class RegressionStudy(TrialsStudy, EffectsStudy, frozen=True):
    regressions: tuple[Regression, ...] = Field(default=(), exclude_if=lambda given: not given)

    def renaming_of(self, old: str, new: str) -> dict[str, object]:
        renamed = [each.renamed(old, new) for each in self.regressions]
        return super().renaming_of(old, new) | {"regressions": renamed}

    def removal_of(self, measure: str) -> dict[str, object]:
        """One that also has other columns stays, and says what it lacks."""
        kept = [each for each in self.regressions if each.terms != [(measure,)]]
        return super().removal_of(measure) | {"regressions": kept}
