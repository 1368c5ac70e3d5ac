"""The size and the period of the searchlight, and the words for it and its verdict."""

from typing import Literal

import numpy as np

from syntrace.analysis.core.settings import Settings, setting
from syntrace.analysis.effects.group_settings import GroupSettings, ItemSettings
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

    def on(self, space: Space, vertices: np.ndarray) -> "SearchlightSettings":
        """With a blank patch radius settled for those sources."""
        if self.radius_mm is not None:
            return self
        return self.model_copy(update={"radius_mm": space.automatic_radius_mm(vertices)})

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

    def methods(self) -> str:
        noise = {
            "none": "were not noise-normalised",
            "variance": "were scaled by each source's standard deviation across items",
            "covariance": "were whitened by their Ledoit-Wolf covariance across items",
        }[self.noise]
        return (
            f"Patterns of the sources within {self.patch_mm:g} mm along the white surface (for "
            "sensors, in a straight line) and the "
            f"samples within {self.radius_ms:g} ms {noise}. Their 1 - Pearson distances were "
            "compared with the measure's distances (absolute difference, or cosine for a vector) "
            "by Spearman's correlation, partial where there were controls."
        )


class BrainSettings(Settings, frozen=True):
    """The study's own, gathered so that they enter a result's key and methods."""

    searchlight: SearchlightSettings = setting(SearchlightSettings(), "Searchlight", "")
    group: GroupSettings = setting(GroupSettings(), "Group test", "")
    item_test: ItemSettings = setting(ItemSettings(), "Test over items", "")

    @property
    def grid_methods(self) -> str:
        return (
            "For its p over items, participants' ranked RDMs were averaged, at one patch for each "
            "patch radius and one window for each time radius."
        )

    @property
    def shuffle_methods(self) -> str:
        items = self.item_test
        return (
            f"The measure was fitted to that mean in {items.shuffles:,} orders (the observed one "
            f"included; seed {items.seed}), which moved whole sets of items among sets of their "
            "size and items within sets (Winkler et al. 2015). With controls, its residuals from a "
            "regression on them were shuffled, and the prediction added back. The controls, and "
            "whether two items share a set, were partialled out. Each point's fits were "
            f"standardised over the orders, and those passing p < {self.group.vertex_p:g} as a z "
            "were clustered. Each such cluster's summed z was compared with each order's largest."
        )

    @property
    def jackknife_methods(self) -> str:
        items = self.item_test
        return (
            "The difference was fitted to that mean without each set of items in turn (without "
            "each hundredth, if there were more sets), with the controls and whether two items "
            "share a set partialled out. The jackknife's pseudo-values went through the same "
            f"cluster test, with up to {items.shuffles:,} sign flips (seed {items.seed})."
        )

    @property
    def verdict_methods(self) -> str:
        return (
            "A cluster over participants took the least p of the clusters over items that it "
            f"overlapped. It was significant only if both of its p were below "
            f"{self.group.cluster_p:g}, and its p is the larger. That says nothing exact about its "
            "onset or border."
        )

    def methods(self, over_items: str) -> str:
        """Of a searchlight and its verdict."""
        return f"{self.searchlight.methods()} {self.test_methods(over_items)}"

    def test_methods(self, over_items: str) -> str:
        return f"{self.group.methods()} {self.grid_methods} {over_items} {self.verdict_methods}"
