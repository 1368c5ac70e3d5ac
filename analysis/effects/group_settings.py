"""The settings of the verdict, and its words in a methods section."""

from syntrace.analysis.analyses.rsa.step import RSA
from syntrace.analysis.core.settings import Settings, seed_setting, setting
from syntrace.analysis.effects.searchlight_settings import SearchlightSettings

ONE_PARTICIPANT = (
    "There is no group test for one participant: the test asks whether a fit is consistent "
    "across people, so it needs at least two, and six or more to reach p < 0.05."
)
BOTH_TESTS = (
    "A cluster is significant only if it passes over participants and over items. Its p is that "
    "of the test that it does worst in."
)
NOW_OVER_ITEMS = "significance now needs a test over items too"


class GroupSettings(Settings, frozen=True):
    vertex_p: float = setting(
        0.01,
        "Vertex threshold p",
        "Points whose one-tailed t passes this p join clusters. Published: 0.01.",
        gt=0,
        le=0.5,
    )
    permutations: int = setting(
        5000,
        "Permutations",
        "Sign flips, the observed one included; all of them where fewer exist. Published: 5,000.",
        ge=2,
        le=1_000_000,
    )
    cluster_p: float = setting(
        0.05,
        "Cluster p",
        "The level that a cluster's p must be below. Published: 0.05.",
        rare=True,
        gt=0,
        le=1,
    )
    seed: int = seed_setting("the random sign flips")

    def warnings(self) -> list[str]:
        if self.permutations * self.cluster_p > 1:
            return []
        return [
            f"With {self.permutations} permutations, no cluster can have p < {self.cluster_p:g}. "
            "Thousands are usual."
        ]

    def methods(self, neighbours: str = "neighbours in space") -> str:
        return (
            f"Points whose one-tailed t across participants passed p < {self.vertex_p:g} were "
            f"joined across {neighbours} and consecutive times. For its p over participants, each "
            f"cluster's summed t was compared with the largest of up to {self.permutations:,} sign "
            f"flips (seed {self.seed})."
        )


class ItemSettings(Settings, frozen=True):
    shuffles: int = setting(
        1000,
        "Shuffles",
        "Orders of the measure over the items, the observed one included. The least p over items "
        "is one over this number.",
        ge=20,
        le=100_000,
    )
    seed: int = seed_setting("the shuffles")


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
        return f"{RSA.methods(self.searchlight)} {self.test_methods(over_items)}"

    def test_methods(self, over_items: str) -> str:
        return f"{self.group.methods()} {self.grid_methods} {over_items} {self.verdict_methods}"
