"""A signed effect in the data's own unit, tested with two tails."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from syntrace.analysis.core.wording import counted, p_text, short
from syntrace.analysis.effects.group import Group

# What a participant's rows are: trials of known items, trials of unknown ones, or averages.
Basis = Literal["items", "trials", "averages"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Slopes(Group):
    """Averages have no p over items, and one participant none over participants."""

    signed: ClassVar[bool] = True

    estimates: np.ndarray  # (sources, times)
    se: np.ndarray
    margin: np.ndarray  # so much to each side gives the 95% interval
    df: float
    each: np.ndarray  # (participants, sources, times): their own coefficients
    quantity: str  # such as "Slope"
    unit: str  # such as "µV per nat"
    basis: Basis
    trials: list[int]  # of each participant
    by_word: bool = False  # its items are words

    @property
    def item_noun(self) -> str:
        return "word" if self.by_word else "item"

    @property
    def label(self) -> str:
        return f"{self.quantity} ({self.unit})"

    @property
    def p(self) -> np.ndarray:
        return np.asarray(np.fmax(self.p_participants, self.p_items))

    @property
    def is_tested(self) -> bool:
        return True

    @property
    def scope(self) -> str:
        people, trials = counted(len(self.participants), "participant"), sum(self.trials)
        if self.basis == "averages":
            return f"{people} (averages have no items)"
        if self.basis == "items" and len(self.participants) > 1:
            return super().scope
        rows = counted(trials, "trial")
        rows += f" in {self.sets:,} sets" if self.sets < trials else ""
        if len(self.participants) == 1:
            return f"one participant's {rows}"
        return f"{people} and {rows} of unknown items"

    @property
    def marks(self) -> list[str]:
        return ["one participant"] if len(self.participants) == 1 else []

    @property
    def further_columns(self) -> dict[str, str]:
        over = "participants" if self.basis == "averages" else f"participants and {self.basis}"
        return {
            "unit": self.unit,
            "tested_over": "one participant's trials" if self.marks else over,
        }

    @property
    def strongest(self) -> tuple[int, int]:
        """The source and the sample of the leading cluster's peak, or else of the largest t."""
        size = np.nan_to_num(abs(self.values) if self.signed else self.values)
        size = size * np.isin(self.labels, self.leading) if self.leading else size
        source, sample = np.unravel_index(size.argmax(), size.shape)
        return int(source), int(sample)

    def size_at(self, source: int, sample: int) -> str:
        """Such as "−0.057 µV per nat (95% CI −0.086 to −0.028)"."""
        value, margin = float(self.estimates[source, sample]), float(self.margin[source, sample])
        ends = " to ".join(signed(end) for end in (value - margin, value + margin))
        return f"{signed(value)} {self.unit} (95% CI {ends})"

    def verdict(self) -> str:
        found = len(self.significant)
        if self.values.size == 1:
            outcome = "significant" if found else "not significant"
            return f"It is {outcome} (p = {p_text(self.test_p)}) over {self.scope}."
        if found:
            return super().verdict()
        best = f"the best has p = {p_text(self.test_p)}"
        why = best if len(self.p) else "no point passed the threshold"
        return f"No cluster is significant over {self.scope}; {why}."

    def vertex_mass(self, clusters: Sequence[int]) -> np.ndarray:
        """Where a source is in clusters of both signs, of the sign that has more."""
        above, below = (
            super(Slopes, self).vertex_mass([n for n in clusters if sign * self.masses[n - 1] > 0])
            for sign in (1, -1)
        )
        return np.where(np.isnan(above) | (-below > above), below, above)


def signed(number: float) -> str:
    return f"+{short(number)}" if number > 0 else short(number).replace("-", "−")
