"""A power curve: what the simulated studies found, in numbers and in words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.study.frames import Parts, rows_table

USUAL_POWER = 0.8
LIMITS = (
    "The whole cortex is simulated, but on a coarse grid, with tidy noise and participants who "
    "differ little. Real power is likely to be lower."
)
COLUMNS = (
    *("participants", "studies", "found", "power", "power_low", "power_high"),
    *("any_cluster", "any_cluster_share", "any_cluster_low", "any_cluster_high"),
    *("measure", "region", "start_ms", "end_ms", "items"),
    *("rho_asked", "rho_obtained", "rho_low", "rho_high", "cohens_d", "note", "methods"),
)


@dataclass(frozen=True, eq=False)
class Outcomes:
    found: np.ndarray  # (studies, sizes): a significant cluster touches the effect
    anywhere: np.ndarray  # (studies, sizes): some cluster is significant
    fits: np.ndarray  # (studies, participants): the mean over the effect's sources and times
    spread: float  # the SD across participants of the fit at one source and time


@dataclass(frozen=True, eq=False, kw_only=True)
class Power(Outcomes):
    """It carries its own design, since a stale result is shown beside other settings."""

    measure: str
    region: str
    period: tuple[int, int]
    items: int
    asked: float
    cluster_p: float
    strength: float  # the signal's standard deviation over the noise's
    sizes: Sequence[int]
    notes: Sequence[str]
    methods: str
    simulated: bool = True

    @property
    def counted(self) -> np.ndarray:
        """What the curve counts. With no effect, a cluster anywhere is a false positive."""
        return self.found if self.asked else self.anywhere

    @property
    def obtained(self) -> tuple[float, float, float]:
        """The mean fit, and its 95% interval."""
        from scipy.special import stdtrit

        mean, size = float(self.fits.mean()), self.fits.size
        margin = float(stdtrit(size - 1, 0.975) * self.fits.std(ddof=1)) / math.sqrt(size)
        return mean, mean - margin, mean + margin

    @property
    def cohens_d(self) -> float:
        return self.obtained[0] / self.spread

    def describe_fit(self) -> str:
        mean, low, high = self.obtained
        return (
            f"Fit obtained: ρ = {mean:.3g} (95% CI {low:.3g} to {high:.3g}; {self.asked:g} was "
            f"asked for), which is Cohen's d = {self.cohens_d:.2f} at one source and time."
        )

    def verdict(self) -> str:
        share, low, high = shares(self.counted)
        enough = np.flatnonzero(share >= USUAL_POWER)
        highest = np.flatnonzero(share == share.max())
        at = int(enough[0] if self.asked and len(enough) else highest[-1])
        value = (
            f"{share[at]:.0%} (95% CI {low[at]:.0%} to {high[at]:.0%}) with {self.sizes[at]} "
            "participants"
        )
        if not self.asked:
            return f"With no effect, the highest simulated rate of false positives is {value}."
        if not len(enough):
            return f"Simulated power stays below {USUAL_POWER:.0%}; the highest is {value}."
        return f"Simulated power is {value}, the fewest tried that reach {USUAL_POWER:.0%}."

    @property
    def summary(self) -> str:
        return " ".join([self.verdict(), self.describe_fit(), *self.notes, LIMITS])

    def rows(self, note: str) -> list[list[str | float]]:
        """Under COLUMNS."""
        counts = [
            column.tolist()
            for outcomes in (self.found, self.anywhere)
            for column in (outcomes.sum(axis=0), *shares(outcomes))
        ]
        design: list[str | float] = [self.measure, self.region, *self.period, self.items]
        design += [self.asked, *self.obtained, self.cohens_d, note, self.methods]
        return [
            [size, len(self.found), *own, *design]
            for size, *own in zip(self.sizes, *counts, strict=True)
        ]


def shares(outcomes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's share of true rows, and its exact (Clopper-Pearson) 95% interval."""
    from scipy.special import betaincinv

    hits = outcomes.sum(axis=0)
    misses = len(outcomes) - hits
    low = np.where(hits > 0, betaincinv(hits.clip(1), misses + 1, 0.025), 0)
    high = np.where(misses > 0, betaincinv(hits + 1, misses.clip(1), 0.975), 1)
    return hits / len(outcomes), low, high


def power_tables(result: Power, *_: object) -> Parts:
    return {"power": rows_table(COLUMNS, result.rows("")).drop(columns=["note", "methods"])}
