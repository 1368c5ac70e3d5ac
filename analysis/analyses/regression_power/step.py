"""Power curves for the test of one slope, from simulated studies."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from syntrace.analysis.analyses.power.results import USUAL_POWER, shares
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings, seed_setting, setting
from syntrace.analysis.core.step import Step, one_by_one
from syntrace.analysis.core.threads import single_threaded_blas
from syntrace.analysis.effects.group_settings import GroupSettings, ItemSettings
from syntrace.analysis.stats.regression_power import (
    FEWEST_ITEMS,
    MOST_ITEMS,
    Population,
    lone_p,
    predictor_values,
    simulated_estimates,
)

COLUMNS = ("participants", "items", "studies", "found", "power", "power_low", "power_high")
LIMITS = (
    "It is for one test of one window, with normal noise and no lost trials. A slope from a small "
    "or a published study tends to be too large."
)
_LARGEST = 10**6


class SlopePlan(Settings, frozen=True):
    predictor: Literal["a number", "two conditions"] = setting(
        "a number", "Predictor", "A number is normal over the items. Two conditions have half each."
    )
    slope: float = setting(
        0.5,
        "Slope or difference",
        "In the data's unit, for each unit of a number. With 0, the curves are false positives.",
        ge=-_LARGEST,
        le=_LARGEST,
    )
    predictor_sd: float = setting(
        1.0, "Predictor SD", "Of what any controls leave of the number.", gt=0, le=_LARGEST
    )
    participant_sd: float = setting(
        0.5, "Participants' SD", "Of their true slopes or differences.", ge=0, le=_LARGEST
    )
    item_sd: float = setting(
        1.0, "Items' SD", "Of their true responses, beyond the predictor.", ge=0, le=_LARGEST
    )
    noise_sd: float = setting(
        8.0, "Noise SD", "Of one participant's response to one item.", ge=0, le=_LARGEST
    )
    items: int = setting(
        120,
        "Items",
        "There are also curves for half and for twice as many.",
        ge=FEWEST_ITEMS,
        le=MOST_ITEMS,
    )
    fewest: int = setting(8, "Fewest participants", "The curves' first point.", ge=2, le=200)
    most: int = setting(48, "Most participants", "The curves' last point.", ge=2, le=200)
    step: int = setting(8, "Participant step", "Between the curves' points.", ge=1, le=200)
    studies: int = setting(
        1000,
        "Simulated studies",
        "At each point. With 1,000, the intervals are at worst about ±3 points.",
        rare=True,
        ge=20,
        le=10_000,
    )
    seed: int = seed_setting("the simulated studies")

    @property
    def sizes(self) -> list[int]:
        return [*range(self.fewest, self.most, self.step), self.most]

    @property
    def item_counts(self) -> list[int]:
        return [self.items // 2, self.items, 2 * self.items]

    @property
    def effect(self) -> str:
        return f"a {'slope' if self.predictor == 'a number' else 'difference'} of {self.slope:g}"

    def check(self) -> None:
        """Apart from validation, since a user passes through such states between two edits."""
        if self.fewest > self.most:
            raise InputError("The fewest participants are more than the most. Change one of them.")
        if not (self.participant_sd or self.noise_sd or self.item_sd):
            raise InputError("Nothing varies, so there is nothing to test. Give an SD above 0.")


class SlopePowerSettings(Settings, frozen=True):
    plan: SlopePlan = setting(SlopePlan(), "Plan", "")
    group: GroupSettings = setting(GroupSettings(), "Group test", "")
    item_test: ItemSettings = setting(ItemSettings(), "Test over items", "")

    def methods(self) -> str:
        plan, spread = self.plan, f"a normal predictor with SD {self.plan.predictor_sd:g}"
        predictor = spread if plan.predictor == "a number" else "one of two conditions, in turn"
        return (
            f"Power for {plan.effect} was estimated from {plan.studies:,} simulated studies at "
            f"each size (seed {plan.seed}). Every participant met every item once. An item had "
            f"{predictor}. Participants' slopes (SD {plan.participant_sd:g}), items' responses (SD "
            f"{plan.item_sd:g}) and noise (SD {plan.noise_sd:g}) were normal. A study counted if "
            "its two-tailed, two-way t (Cameron, Gelbach and Miller 2011) had p < "
            f"{self.group.cluster_p:g} under both up to {self.group.permutations:,} sign flips of "
            f"participants and up to {self.item_test.shuffles:,} of items (Cameron, Gelbach and "
            "Miller 2008). The 95% intervals are exact binomial ones."
        )


@dataclass(frozen=True, eq=False)
class SlopePower:
    """It carries its own design, since a stale result is shown beside other settings."""

    found: np.ndarray  # (studies, item counts, sizes)
    item_counts: Sequence[int]
    sizes: Sequence[int]
    effect: str
    is_null: bool
    level: float
    simulated: bool = True

    def verdict(self) -> str:
        """Of the number of items that was asked for."""
        share, low, high = (each[1] for each in shares(self.found))
        enough = np.flatnonzero(share >= USUAL_POWER)
        at = int(enough[0] if len(enough) and not self.is_null else share.argmax())
        value = (
            f"{share[at]:.0%} (95% CI {low[at]:.0%} to {high[at]:.0%}) with {self.sizes[at]} "
            f"participants and {self.item_counts[1]:,} items"
        )
        if self.is_null:
            return f"With no effect, the highest simulated rate of false positives is {value}."
        power, usual = f"Simulated power for {self.effect}", f"{USUAL_POWER:.0%}"
        if not len(enough):
            return f"{power} stays below {usual} with those items; the highest is {value}."
        return f"{power} is {value}, the fewest participants tried that reach {usual}."

    def rows(self) -> list[list[float]]:
        """Under COLUMNS."""
        numbers = (each.ravel().tolist() for each in (self.found.sum(axis=0), *shares(self.found)))
        points = zip(product(self.item_counts, self.sizes), *numbers, strict=True)
        return [[size, items, len(self.found), *own] for (items, size), *own in points]


def _run(settings: SlopePowerSettings, _: object, threads: int, progress: Progress) -> SlopePower:
    plan, group, over_items = settings.plan, settings.group, settings.item_test
    plan.check()
    population = Population(plan.slope, plan.participant_sd, plan.item_sd, plan.noise_sd)
    found = []
    with single_threaded_blas():
        for (items, size), bar in progress.each([*product(plan.item_counts, plan.sizes)]):
            bar.update(0, "Simulating studies")
            x = predictor_values(items, plan.predictor_sd, plan.predictor == "two conditions")
            each = simulated_estimates(population, x, size, plan.studies, plan.seed, bar)
            assert each.participants and each.sets
            p = np.maximum(
                lone_p(each.t[0], each.participants, group.permutations, group.seed),
                lone_p(each.t[0], each.sets, over_items.shuffles, over_items.seed),
            )
            found.append((p < group.cluster_p) & np.isfinite(each.t[0]))
    outcomes = np.transpose(found).reshape(plan.studies, len(plan.item_counts), -1)
    return SlopePower(
        outcomes, plan.item_counts, plan.sizes, plan.effect, not plan.slope, group.cluster_p
    )


SLOPE_POWER = Step("regression power", 1, SlopePower, one_by_one(_run), SlopePowerSettings.methods)
