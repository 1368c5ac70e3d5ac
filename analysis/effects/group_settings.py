"""The settings of the verdict, and its words in a methods section."""

from syntrace.analysis.core.settings import Settings, seed_setting, setting
from syntrace.analysis.stats.verdict import Tails

ONE_PARTICIPANT = (
    "There is no group test for one participant: the test asks whether a fit is consistent "
    "across people, so it needs at least two, and six or more to reach p < 0.05."
)
BOTH_TESTS = (
    "A cluster is significant only if it passes over participants and over items. Its p is that "
    "of the test that it does worst in."
)
ONE_TEST = (
    "Averages have no items and are tested over participants alone. One participant is tested over "
    "that person's trials alone."
)
NOW_OVER_ITEMS = "significance now needs a test over items too"


class GroupSettings(Settings, frozen=True):
    vertex_p: float = setting(
        0.01,
        "Vertex threshold p",
        "Points whose t passes this p join clusters. It is one-tailed in RSA, and two-tailed in "
        "regression. Published: 0.01.",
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

    def methods(self, neighbours: str = "neighbours in space", tails: Tails = Tails.ONE) -> str:
        tailed, each_sign = ("two", ", each sign apart") if tails is Tails.TWO else ("one", "")
        return (
            f"Points whose {tailed}-tailed t across participants passed p < {self.vertex_p:g} were "
            f"joined across {neighbours} and consecutive times{each_sign}. For its p over "
            "participants, each cluster's summed t was compared with the largest of up to "
            f"{self.permutations:,} sign flips (seed {self.seed})."
        )


class ItemSettings(Settings, frozen=True):
    shuffles: int = setting(
        1000,
        "Shuffles",
        "Orders of the measure over the items, or in regression sign flips of the sets, the "
        "observed one included. The least p over items is one over this number.",
        ge=20,
        le=100_000,
    )
    seed: int = seed_setting("the shuffles")
