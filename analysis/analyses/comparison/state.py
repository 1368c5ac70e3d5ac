"""A study's comparisons."""

from syntrace.analysis.analyses.comparison.step import Comparison
from syntrace.analysis.analyses.rsa.state import RsaStudy
from syntrace.analysis.effects.state import EffectKey


class ComparisonStudy(RsaStudy, frozen=True):
    comparisons: tuple[Comparison, ...] = ()

    def renaming_of(self, old: str, new: str) -> dict[str, object]:
        now = [(*(new if n == old else n for n in c[:2]), c.epoch) for c in self.comparisons]
        return super().renaming_of(old, new) | {"comparisons": now}

    def removal_of(self, measure: str) -> dict[str, object]:
        kept = [each for each in self.comparisons if measure not in each[:2]]
        return super().removal_of(measure) | {"comparisons": kept}

    @property
    def fitted(self) -> list[EffectKey]:
        compared = (EffectKey(name, each.epoch) for each in self.comparisons for name in each[:2])
        return list(dict.fromkeys([*super().fitted, *compared]))
