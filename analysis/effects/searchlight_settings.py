"""The size of the searchlight, and the period that it searches."""

from typing import Literal

import numpy as np

from syntrace.analysis.core.settings import Settings, setting
from syntrace.analysis.recordings.admission import Period, whole_samples
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.spaces.surface import PUBLISHED_RADIUS_MM

_PERIOD = "time to fit, in ms from the epoch's zero, such as its word's onset. If blank, the"


class SearchlightSettings(Settings, frozen=True):
    radius_mm: float | None = setting(
        None,
        "Patch radius",
        "Sources within this path length along the white surface form a patch; for sensors it is "
        "a straight line. Published: 10 mm. If blank, that is taken on a cortex where it pools "
        "several sources, and elsewhere what reaches a ring of neighbours.",
        blank="automatic",
        unit="mm",
        ge=0,
        le=1000,
        published=PUBLISHED_RADIUS_MM,
    )
    radius_ms: float = setting(
        30.0,
        "Time radius",
        "Samples this near form a window, rounded to the nearest sample. Published: 30 ms.",
        unit="ms",
        ge=0,
        le=10_000,
    )
    noise: Literal["none", "variance", "covariance"] = setting(
        "covariance",
        "Noise normalisation",
        "Scale each source by its variance across items, or whiten each patch by its covariance. "
        "Published: covariance.",
    )
    start_ms: float | None = setting(
        None, "Period start", f"The first {_PERIOD} first full window.", unit="ms", rare=True
    )
    end_ms: float | None = setting(
        None, "Period end", f"The last {_PERIOD} last full window.", unit="ms", rare=True
    )

    def warnings(self) -> list[str]:
        warnings = []
        if self.radius_mm and not 1 <= self.radius_mm <= 70:
            warnings.append(
                f"A patch radius of {self.radius_mm:g} mm is unusual on the cortex. "
                "The unit is millimetres; 10 is typical, and sparse sensors need 40 to 70."
            )
        if 0 < self.radius_ms < 1:
            warnings.append(
                f"A time radius of {self.radius_ms:g} ms is unusual. "
                "The unit is milliseconds, and 30 is typical."
            )
        return warnings

    def on(self, mesh: Space, vertices: np.ndarray) -> "SearchlightSettings":
        """With a blank patch radius settled for those sources."""
        if self.radius_mm is not None:
            return self
        return self.model_copy(update={"radius_mm": mesh.automatic_radius_mm(vertices)})

    @property
    def patch_mm(self) -> float:
        if self.radius_mm is None:
            raise ValueError("the patch radius must first be settled with `on`")
        return self.radius_mm

    def radius_samples(self, step_ms: float) -> int:
        return whole_samples(self.radius_ms, step_ms)

    @property
    def period(self) -> Period:
        return Period(self.start_ms, self.end_ms, self.radius_ms)
