"""What the user has chosen to look at in the ERPs workspace."""

from pydantic import Field

from syntrace.analysis.analyses.regression.state import RegressionStudy
from syntrace.analysis.core.settings import Settings

MOST_WAVES = 8


class ErpChoices(Settings, frozen=True):
    """None, or an empty list, leaves a choice to Syntrace."""

    epoch: str | None = None
    participant: str = ""  # blank for all who are included
    by: str | None = None  # a predictor; blank for all trials together
    bins: int = Field(default=3, ge=2, le=MOST_WAVES)  # of a predictor of numbers
    levels: tuple[str, ...] = Field(default=(), max_length=MOST_WAVES)  # of one of categories
    difference: tuple[str, str] | None = None  # of those levels, the first less the second
    channels: tuple[str, ...] = ()  # as `Space.describe` names them; their mean is drawn
    period_ms: tuple[float, float] | None = None  # both ends count
    negative_up: bool = False
    intervals: bool = False  # around each wave; a difference always has its own
    mapped: str | None = None  # the level to map; by default, the difference
    maps_in_period: bool = False  # or else they cover the epoch
    sort_by: str | None = None  # a predictor; blank for the order of recording
    trials_per_row: int | None = Field(default=None, ge=1)

    def changed(self, **changes: object) -> "ErpChoices":
        return ErpChoices.model_validate({**dict(self), **changes})


class ErpStudy(RegressionStudy, frozen=True):
    erp: ErpChoices = Field(default=ErpChoices(), exclude_if=lambda own: own == ErpChoices())

    def renaming_of(self, old: str, new: str) -> dict[str, object]:
        following = {key: new for key in ("by", "sort_by") if getattr(self.erp, key) == old}
        return super().renaming_of(old, new) | {"erp": self.erp.changed(**following)}
