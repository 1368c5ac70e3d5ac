"""When a cluster is significant. Every analysis takes its thresholds and its verdict from here.

Everyone hears the same items, so a measure that resembles a true effect by chance does so in
everyone (Clark 1973). A cluster must therefore pass over participants and over items.
"""

from dataclasses import dataclass
from enum import Enum, auto
from itertools import count

import numpy as np

from syntrace.analysis.core.wording import counted


class Tails(Enum):
    ONE = auto()  # clusters above zero
    TWO = auto()  # clusters of each sign, under one null
    ONE_OF_TWO = auto()  # clusters above zero, where the opposite direction is a test of its own

    @property
    def signs(self) -> tuple[int, ...]:
        return (1, -1) if self is Tails.TWO else (1,)

    def adjusted(self, p: np.ndarray | float) -> np.ndarray:
        """Doubled, where either of two tests could have been claimed."""
        return np.asarray(np.minimum(2 * p, 1) if self is Tails.ONE_OF_TWO else p)


def t_threshold(point_p: float, observations: int, tails: Tails = Tails.ONE) -> float:
    """What the size of a one-sample t must exceed for that p."""
    from scipy.special import stdtrit

    return abs(float(stdtrit(observations - 1, point_p / len(tails.signs))))


def z_threshold(point_p: float) -> float:
    from scipy.special import ndtri

    return abs(float(ndtri(point_p)))


def share_reaching(null: np.ndarray, masses: np.ndarray, slack: float) -> np.ndarray:
    """(clusters,) p. The (labellings,) null includes the observed; within `slack`, masses tie."""
    return (len(null) - np.searchsorted(np.sort(null), masses * (1 - slack))) / len(null)


def p_by_point(labels: np.ndarray, p: np.ndarray) -> np.ndarray:
    """(places, times), as the labels: the p of each point's cluster, and 1 outside clusters."""
    return np.append(1.0, p)[labels]


def least_within(labels: np.ndarray, point_p: np.ndarray) -> np.ndarray:
    """(clusters,): the least of another test's `p_by_point` inside each cluster."""
    least, inside = np.ones(labels.max(initial=0)), labels > 0
    np.minimum.at(least, labels[inside] - 1, point_p[inside])
    return least


def least_flip_p(labellings: int, flipped: int) -> float:
    """Where all flips are listed, the observed one comes up twice, as in MNE.

    Two tails list half as many, and so have the same least p.
    """
    return (2 if labellings == 2**flipped else 1) / labellings


def too_few_flips(
    labellings: int, participants: int, cluster_p: float, tails: Tails = Tails.ONE
) -> str:
    """A warning with the remedy that would work, if not even the strongest effect could pass."""
    if tails.adjusted(least_flip_p(labellings, participants)) < cluster_p:
        return ""
    fault = f"no cluster can reach p < {cluster_p:g}"
    needed = next(n for n in count(2) if tails.adjusted(least_flip_p(2**n, n)) < cluster_p)
    if participants < needed:
        return f"With {participants} participants {fault}; that takes at least {needed}."
    return f"With {labellings} sign flips {fault}; that takes more permutations."


@dataclass(frozen=True, eq=False, kw_only=True)
class Verdict:
    """The clusters of the test over participants, each with its p under both nulls."""

    participants: list[str]
    items: int  # 0 in an old result that was never tested over items
    sets: int
    labels: np.ndarray  # (places, times): 0, or a cluster's number, from 1 by falling size of mass
    p_participants: np.ndarray  # (clusters,)
    p_items: np.ndarray  # NaN where there was no such test, and then nothing is significant
    cluster_p: float

    @property
    def hurdles(self) -> dict[str, np.ndarray]:
        """Each p that a cluster must pass, by its column in a table."""
        return {"p_participants": self.p_participants, "p_items": self.p_items}

    @property
    def p(self) -> np.ndarray:
        """(clusters,): the largest of each one's p."""
        return np.asarray(np.max([*self.hurdles.values()], axis=0))

    @property
    def is_tested(self) -> bool:
        """Not so an old result, which lacks the test over items that it needs."""
        return bool(self.items)

    @property
    def item_noun(self) -> str:
        return "item"

    @property
    def scope(self) -> str:
        """What it was tested over."""
        sets = f" in {self.sets:,} sets" if self.sets < self.items else ""
        people = counted(len(self.participants), "participant")
        return f"{people} and {counted(self.items, self.item_noun)}{sets}"

    @property
    def test_p(self) -> float:
        """The least p of any cluster, and 1 if there is none."""
        return float(self.p.min(initial=1)) if self.is_tested else np.nan

    @property
    def significant(self) -> np.ndarray:
        """The numbers of the significant clusters."""
        return 1 + np.flatnonzero(self.p < self.cluster_p)

    @property
    def inside(self) -> np.ndarray:
        """(places, times): whether a significant cluster includes it."""
        return np.isin(self.labels, self.significant)

    @property
    def leading(self) -> list[int]:
        """The number of the cluster with the least p, and among equals the largest; or none."""
        return [1 + int(at) for at in np.argsort(self.p, kind="stable")[:1]]

    def marginal(self, below: float) -> np.ndarray:
        """The numbers of the clusters that are not significant, yet have a p below that."""
        return 1 + np.flatnonzero((self.p >= self.cluster_p) & (self.p < below))

    @property
    def over_participants_only(self) -> np.ndarray:
        """The numbers of the clusters that the published test alone would have reported."""
        passing = 1 + np.flatnonzero(self.p_participants < self.cluster_p)
        return np.setdiff1d(passing, self.significant)

    def verdict(self) -> str:
        people, level = counted(len(self.participants), "participant"), f"p < {self.cluster_p:g}"
        if not self.is_tested:
            return "Nothing counts as significant yet, since it has not been tested over items."
        if not len(self.p):
            return f"No cluster is significant: no point passed the threshold in {people}."
        if found := len(self.significant):
            text = f"{counted(found, 'significant cluster')}: {level} over {self.scope}."
        else:
            text = f"No cluster is significant in {people}; the best has p = {self.test_p:.2g}."
        if len(others := self.over_participants_only):
            which = counted(len(others), "other" if found else "cluster")
            # One may pass over items too, and fail a further test.
            only = "" if (self.p_items[others - 1] < self.cluster_p).any() else " only"
            text += f" {which} passed over participants{only}, which is not enough."
        return text
