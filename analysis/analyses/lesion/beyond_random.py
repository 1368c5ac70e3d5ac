"""The verdict on any lesion: a loss counts only beyond random ones, where there was an effect."""

import math
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.group import Group
from syntrace.analysis.stats.verdict import share_reaching

HURDLES = {  # for a `Method`
    "random_p": ("p against\nrandom", "The share of lesions that lose as much"),
    "intact_p": ("p of the\nintact fit", "The intact model's own verdict there"),
}
RANDOM_METHODS = (
    "A loss had to pass two more tests, and took the largest of all four p. Its mean, summed "
    "over the cluster, was compared with the greatest such sum among each random lesion's own "
    "clusters: p is one more than the number that reach it, over one more than their number."
)


def further_tests(of: str) -> str:
    """For the methods of a loss `of` a gain or a slope."""
    return (
        f"{RANDOM_METHODS} Those clusters formed on t over participants. And it took the least p "
        f"of the intact {of}'s own clusters that it overlapped."
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class BeyondRandom(Group):
    """Its clusters are of a loss. `loss_sums` gives the first two fields."""

    losses: np.ndarray  # (clusters,): the mean loss, summed over each
    random_losses: np.ndarray  # (random lesions,): each one's greatest, among its own clusters
    intact_p: np.ndarray  # (clusters,): the least p of the intact model's clusters that it overlaps

    @property
    def intact_noun(self) -> str:
        """What is lost."""
        return "the intact model's effect"

    @property
    def random_p(self) -> np.ndarray:
        """For each cluster, the share of lesions that lose as much, the chosen one included."""
        return share_reaching(np.append(self.random_losses, np.inf), self.losses, 0)

    @property
    def hurdles(self) -> dict[str, np.ndarray]:
        """Ablating any unit disturbs the others, and can cost fit by chance on these very items.

        The random lesions meet the same items, and so allow for both.
        """
        return {**super().hurdles, "random_p": self.random_p, "intact_p": self.intact_p}

    @property
    def p(self) -> np.ndarray:
        """Stated again, so that it holds whatever a class inherits beside this one."""
        return np.asarray(np.max([*self.hurdles.values()], axis=0))

    @property
    def correction_remedy(self) -> str:
        at_its_least = self.test_p * (1 + len(self.random_losses)) < 1.5
        return "That takes more random lesions." if at_its_least else ""

    @property
    def too_few_random(self) -> str:
        """A sentence, if no loss could pass."""
        if 1 / (1 + (count := len(self.random_losses))) < self.cluster_p:
            return ""
        return (
            f"A loss must also exceed that of random lesions, and with {count} of them "
            f"none can; that takes at least {math.floor(1 / self.cluster_p)}."
        )

    def failures(self, cluster: int) -> str:
        """Why it does not pass the two further tests; blank if it does."""
        reasons = {
            "random_p": "losing other units costs as much",
            "intact_p": f"{self.intact_noun} is not significant",
        }
        own = {why: self.hurdles[name][cluster - 1] for name, why in reasons.items()}
        return " and ".join(why for why, p in own.items() if p >= self.cluster_p)

    def verdict(self) -> str:
        text = super().verdict()
        if self.too_few_random:
            return f"{text} {self.too_few_random}"
        if len(self.significant):
            return (
                f"{text} Where it is significant, the loss also exceeds that of "
                f"{counted(len(self.random_losses), 'random lesion')}, and {self.intact_noun} is "
                "significant."
            )
        if len(others := self.over_participants_only):
            best = int(others[self.p[others - 1].argmin()])
            text += f" In cluster {best}, {failed}." if (failed := self.failures(best)) else ""
        return text
