"""A study's tests in windows, and its comparisons of language models."""

from pydantic import Field

from syntrace.analysis.analyses.regression.state import RegressionStudy
from syntrace.analysis.analyses.window.model import ModelComparison, Window

_FIELDS = "windows", "model_comparisons"


class WindowStudy(RegressionStudy, frozen=True):
    windows: tuple[Window, ...] = Field(default=(), exclude_if=lambda given: not given)
    model_comparisons: tuple[ModelComparison, ...] = Field(
        default=(), exclude_if=lambda given: not given
    )

    def renaming_of(self, old: str, new: str) -> dict[str, object]:
        own = {name: [each.renamed(old, new) for each in getattr(self, name)] for name in _FIELDS}
        return super().renaming_of(old, new) | own

    def removal_of(self, measure: str) -> dict[str, object]:
        """One that also has other columns stays, and says what it lacks."""
        kept = [each for each in self.windows if each.terms != [(measure,)]]
        return super().removal_of(measure) | {"windows": kept}
