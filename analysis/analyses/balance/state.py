"""Which measures the sheet shows, and on which the conditions are compared and matched."""

from syntrace.analysis.analyses.measures.state import MeasuresStudy
from syntrace.analysis.analyses.stimuli.state import DesignStudy
from syntrace.analysis.core.settings import Settings, seed_setting, setting


class BalanceSettings(Settings, frozen=True):
    factors: tuple[str, ...] = ("condition",)
    measures: tuple[str, ...] = ()


class SubsetSettings(Settings, frozen=True):
    size: int | None = setting(
        None,
        "Keep",
        "How many sets to keep, or without sets how many items of each condition.",
        blank="how many?",
        ge=2,
        le=100_000,
    )
    seed: int = seed_setting("where the search starts", rare=False)


class Picked(Settings, frozen=True):
    """How the ticks were chosen, for the methods."""

    methods: str
    ids: str  # a digest of those that it left ticked


class BalanceStudy(DesignStudy, MeasuresStudy, frozen=True):
    sheet_measures: tuple[str, ...] = ()
    balance: BalanceSettings = BalanceSettings()
    subset: SubsetSettings = SubsetSettings()
    picked: Picked | None = None

    def renaming_of(self, old: str, new: str) -> dict[str, object]:
        renamed = {key: [new if n == old else n for n in names] for key, names in self.balance}
        return super().renaming_of(old, new) | {"balance": renamed}

    def removal_of(self, measure: str) -> dict[str, object]:
        compared = [name for name in self.balance.measures if name != measure]
        return super().removal_of(measure) | {
            "sheet_measures": [name for name in self.sheet_measures if name != measure],
            "balance": {"factors": self.balance.factors, "measures": compared},
        }
