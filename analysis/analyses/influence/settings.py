"""What a user decides about directed influence, and what the data then allow."""

from typing import Literal

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.settings import Settings, seed_setting, setting
from syntrace.analysis.core.wording import counted
from syntrace.analysis.stats import factors as nmf
from syntrace.analysis.stats.granger import highest_order

FEWEST_PARTICIPANTS = nmf.FOLDS
MOST_FACTORS = {"held-out": 8, "published search": 50}
_OPERATIONS_A_SECOND = 5e10  # of one core; it only serves the estimate of the time


class InfluenceSettings(Settings, frozen=True):
    choice: Literal["held-out", "fixed", "published search"] = setting(
        "held-out",
        "Choice of factors",
        "Held-out: the number from 2 to 8 that best predicts participants who were left out. "
        "Published search: the number from 2 to 50 with the least residual, which is slow and "
        "nearly always the largest.",
        published="published search",
    )
    count: int = setting(
        3, "Fixed number", "Factors for each effect, where the choice is fixed.", ge=1, le=50
    )
    surrogates: int = setting(
        1000,
        "Surrogates",
        "Versions of each time course that show what chance gives. Published: 1,000.",
        ge=200,
        le=100_000,
    )
    false_discovery_rate: float = setting(
        0.05,
        "False discovery rate",
        "Over all links, those within an effect included. Published: 0.05.",
        gt=0,
        le=0.5,
    )
    longest_lag_ms: float = setting(
        200.0,
        "Longest lag",
        "The model looks back at most this far, and less where observations are few.",
        unit="ms",
        rare=True,
        gt=0,
        le=10_000,
    )
    starts: int = setting(
        20,
        "Number of starts",
        "Factorisations from random starts, of which the best is kept. Published: 20.",
        rare=True,
        ge=1,
        le=1000,
    )
    seed: int = seed_setting("the starts, the held-out participants and the surrogates")

    def counts(self, participants: int, times: int) -> list[int]:
        """The numbers of factors to try: those that leave Granger causality enough observations."""
        if participants < FEWEST_PARTICIPANTS:
            raise InputError(
                f"Directed influence needs at least {FEWEST_PARTICIPANTS} participants, but has "
                f"{participants}. Add more."
            )
        fixed = self.choice == "fixed"
        wanted = [self.count] if fixed else list(range(2, MOST_FACTORS[self.choice] + 1))
        if counts := [each for each in wanted if highest_order(2 * each, participants, times)]:
            return counts
        raise InputError(
            f"For directed influence, {participants} participants with "
            f"{counted(times, 'time point')} each are too few for {counted(wanted[0], 'factor')} "
            "of each effect. Fit a longer period, add participants, or fix fewer factors."
        )

    def seconds(self, participants: int, sources: int, times: int) -> float:
        """Roughly how long one core takes."""
        counts = self.counts(participants, times)
        factors = self.starts * sum(counts)
        if self.choice == "held-out":
            factors = (nmf.FOLDS - 1) * nmf.FOLD_STARTS * sum(counts) + 3 * self.starts
        operations = 2 * 4 * nmf.UPDATES * factors * participants * sources * times
        return operations / _OPERATIONS_A_SECOND + self.surrogates / 1000
