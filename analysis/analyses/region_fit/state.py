"""The regions that a study fits."""

from syntrace.analysis.analyses.region_fit.step import RegionChoice
from syntrace.analysis.analyses.rsa.state import RsaStudy


class RegionFitStudy(RsaStudy, frozen=True):
    region_fits: tuple[RegionChoice, ...] = ()

    def renaming_of(self, old: str, new: str) -> dict[str, object]:
        def now(name: str) -> str:
            return new if name == old else name

        fits = [
            (now(c.measure), now(c.region) if c.from_clusters else c.region, *c[2:])
            for c in self.region_fits
        ]
        return super().renaming_of(old, new) | {"region_fits": fits}

    def removal_of(self, measure: str) -> dict[str, object]:
        kept = [each for each in self.region_fits if not each.uses(measure)]
        return super().removal_of(measure) | {"region_fits": kept}

    @property
    def measures_in_use(self) -> list[str]:
        return [*super().measures_in_use, *(choice.measure for choice in self.region_fits)]
