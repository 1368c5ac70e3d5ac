"""What a user decides when planning a study."""

import math
from functools import cache

from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.settings import Settings, seed_setting, setting
from syntrace.analysis.recordings.simulation import simulated_sources
from syntrace.analysis.spaces.anatomy import fsaverage

STEP_MS = 10
_LONGEST_EPOCH_MS, _LONGEST_RADIUS_MS = 2000, 500
_ENOUGH_STUDIES = 20


@cache
def plannable_regions() -> list[str]:
    names = {fsaverage().region(source) for source in simulated_sources()}
    return sorted(name for name in names if not name.endswith("medial wall"))


class PowerSettings(Settings, frozen=True):
    measure: str = setting("", "Measure", "The measure that the simulated brains follow.")
    region: str = setting(
        "left middle temporal", "Region", "The effect lies around the middle of this region."
    )
    start_ms: int = setting(
        200, "Effect start", "From the epoch's zero.", unit="ms", ge=0, le=_LONGEST_EPOCH_MS
    )
    end_ms: int = setting(
        350, "Effect end", "From the epoch's zero.", unit="ms", ge=0, le=_LONGEST_EPOCH_MS
    )
    fit: float = setting(
        0.01,
        "Effect size (ρ)",
        "The model fit that RSA papers plot: Spearman's ρ between the measure's and the brain's "
        "RDMs, averaged over participants, the region and the period. A paper's peak is higher "
        "than this mean, so take less. With 0, the curve is the rate of false positives.",
        ge=0,
        le=0.9,
    )
    items: int = setting(
        60,
        "Items",
        "Sentences per participant, after rejections. Their values are drawn from the study's.",
        ge=8,
        le=1000,
    )
    fewest: int = setting(8, "Fewest participants", "The curve's first point.", ge=2, le=200)
    most: int = setting(24, "Most participants", "The curve's last point.", ge=2, le=200)
    step: int = setting(4, "Participant step", "Between the curve's points.", ge=1, le=200)
    studies: int = setting(
        40,
        "Simulated studies",
        "More give narrower intervals: at worst about ±16 points with 40, and ±10 with 100.",
        ge=2,
        le=10_000,
    )
    extent_mm: float = setting(
        25.0,
        "Effect radius",
        "How far the effect reaches from the region's middle, along the white surface.",
        unit="mm",
        rare=True,
        ge=1,
        le=100,
    )
    epoch_ms: int = setting(
        600,
        "Epoch length",
        "The test searches from 0 to here, and corrects for all of it. Published: 600 ms.",
        unit="ms",
        rare=True,
        ge=STEP_MS,
        le=_LONGEST_EPOCH_MS,
    )
    seed: int = seed_setting("the items drawn and the simulated participants")

    @property
    def sizes(self) -> list[int]:
        return [*range(self.fewest, self.most, self.step), self.most]

    @property
    def times(self) -> int:
        return self.epoch_ms // STEP_MS + 1

    @property
    def period(self) -> tuple[int, int]:
        """The effect's first and last sample, in ms."""
        return STEP_MS * math.ceil(self.start_ms / STEP_MS), STEP_MS * (self.end_ms // STEP_MS)

    @property
    def pilots(self) -> int:
        """The participants on whom the effect's strength is set: more for a more exact curve."""
        return min(max(self.studies * self.most // 2, 40), 400)

    def warnings(self) -> list[str]:
        few = f"With under {_ENOUGH_STUDIES} simulated studies the curve is only a rough guess."
        return [few] if self.studies < _ENOUGH_STUDIES else []

    def check(self, searchlight: SearchlightSettings) -> None:
        """Apart from validation, since a user passes through such states between two edits."""
        if self.region not in plannable_regions():
            raise InputError(f'The simulated cortex has no region "{self.region}". Choose another.')
        if self.period[0] > self.period[1]:
            raise InputError(
                f"No sample lies from {self.start_ms} to {self.end_ms} ms; there is one every "
                f"{STEP_MS} ms. Let the effect end later or start earlier."
            )
        if self.end_ms > self.epoch_ms:
            raise InputError(
                f"The effect ends at {self.end_ms} ms, after the epoch of {self.epoch_ms} ms. Let "
                "it end earlier, or raise the epoch length under More settings."
            )
        if self.fewest > self.most:
            raise InputError(
                f"The fewest participants ({self.fewest}) are more than the most ({self.most}). "
                "Change one of the two."
            )
        if searchlight.radius_ms > _LONGEST_RADIUS_MS:
            raise InputError(
                f"A time radius of {searchlight.radius_ms:g} ms is too long to simulate; the limit "
                f"is {_LONGEST_RADIUS_MS} ms. Lower it in Analysis."
            )
