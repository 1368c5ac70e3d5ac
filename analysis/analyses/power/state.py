"""The study that a study plans."""

from syntrace.analysis.analyses.power.settings import PowerSettings
from syntrace.analysis.analyses.power.step import POWER
from syntrace.analysis.analyses.rsa.state import RsaStudy


class PowerStudy(RsaStudy, frozen=True):
    power: PowerSettings = PowerSettings()

    def renaming_of(self, old: str, new: str) -> dict[str, object]:
        changes = super().renaming_of(old, new)
        if self.power.measure == old:
            changes["power"] = self.power.model_copy(update={"measure": new})
        return changes

    def removal_of(self, measure: str) -> dict[str, object]:
        changes = super().removal_of(measure)
        if self.power.measure == measure:  # or the next run would simulate some other measure
            changes["power"] = self.power.model_copy(update={"measure": ""})
            changes["wanted"] = [step for step in self.wanted if step != POWER.name]
        return changes
