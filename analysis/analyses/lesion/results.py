"""What a lesion costs a layer's fit or the effect of surprisal, and the verdict on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from syntrace.analysis.analyses.lesion.beyond_random import BeyondRandom
from syntrace.analysis.analyses.measures.lstm import spelled_units
from syntrace.analysis.analyses.rsa.rdms import fit_label
from syntrace.analysis.core.wording import counted, p_text
from syntrace.analysis.effects.slopes import signed
from syntrace.analysis.effects.tables import group_tables
from syntrace.analysis.study.frames import Parts, from_one, long_table, mne_map
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.task import Task


@dataclass(frozen=True, eq=False, kw_only=True)
class Loss(BeyondRandom):
    """The values are the t of the loss. For a layer, the p over items is the intact fit's."""

    intact: np.ndarray  # (sources, times): the mean fit, or slope
    lesioned: np.ndarray
    # (clusters, 2, participants, times): the intact and the lesioned one, averaged over the sources
    # of each cluster, as far as the last one that is significant or has the least p.
    courses: np.ndarray
    controls: Sequence[str]
    random_units: np.ndarray  # (random lesions, units in each)
    random_names: Sequence[str] = ()  # unless their numbers are their names
    analysed: Mapping[str, Sequence[int]] = field(default_factory=dict)  # see `Recorded.counts`
    run_methods: str = ""  # those of the model's readings, unless its settings tell them
    by_word: bool = False  # its items are words
    # Only of a slope:
    unit: str = ""  # such as "µV per SD"
    intact_t: np.ndarray = field(default_factory=lambda: np.empty(0))  # (sources, times)
    margin: np.ndarray = field(default_factory=lambda: np.empty(0))  # of the loss's 95% interval
    df: float = 0
    # Only of a response function's gain, which has a unit too. Its one time stands for all lags.
    lags_ms: np.ndarray = field(default_factory=lambda: np.empty(0))
    peak_lags_ms: np.ndarray = field(default_factory=lambda: np.empty(0))  # of the intact kernels

    @property
    def is_gain(self) -> bool:
        return bool(len(self.lags_ms))

    @property
    def scope(self) -> str:
        people = counted(len(self.participants), "participant")
        return f"{people} and {counted(self.sets, 'segment')}" if self.is_gain else super().scope

    def period_of(self, samples: np.ndarray, source: int, peak: int) -> tuple[float, float, float]:
        if not self.is_gain:
            return super().period_of(samples, source, peak)
        return float(self.lags_ms[0]), float(self.lags_ms[-1]), float(self.peak_lags_ms[source])

    @property
    def is_slope(self) -> bool:
        return bool(self.unit) and not self.is_gain

    @property
    def is_one_slope(self) -> bool:
        """Then its one cluster is that value, whichever way it went."""
        return self.is_slope and self.values.size == len(self.masses) == 1

    @property
    def intact_noun(self) -> str:
        return "the intact effect of surprisal" if self.unit else "the intact layer's fit"

    @property
    def item_noun(self) -> str:
        return "word" if self.by_word else "item"

    @property
    def fit_label(self) -> str:
        if self.is_gain:
            return f"Gain ({self.unit})"
        return f"Slope ({self.unit})" if self.is_slope else fit_label(bool(self.controls))

    @property
    def further_columns(self) -> dict[str, str]:
        return {"unit": self.unit} if self.unit else {}

    @property
    def random_labels(self) -> list[str]:
        return [*self.random_names] or [*map(spelled_units, self.random_units.tolist())]

    def with_courses(self, at: Callable[[np.ndarray], np.ndarray]) -> Self:
        """`at` gives (2, participants, sources, times) for the sources that are true."""
        drawn = range(1, 1 + max([0, *self.significant, *self.leading]))
        each = (np.ma.masked_invalid(at((self.labels == number).any(axis=1))) for number in drawn)
        return replace(self, courses=np.array([own.mean(axis=2).filled(np.nan) for own in each]))

    def verdict(self) -> str:
        if not self.is_one_slope:
            return super().verdict()
        loss, margin = self.losses.item(), self.margin.item()
        outcome = "significant" if len(self.significant) else "not significant"
        reached = int((self.random_losses >= loss).sum())
        tests = (
            f"t({self.df:.3g}) = {signed(round(self.values.item(), 2))}, p = "
            f"{p_text(max(self.p_participants[0], self.p_items[0]))} over {self.scope}"
        )
        first = f"The loss is {outcome} (p = {p_text(self.test_p)})"
        return (
            f"{first if loss > 0 else 'Nothing is lost'}. The slope is "
            f"{signed(self.intact.item())} {self.unit} intact (p = {p_text(self.intact_p[0])}), "
            f"and {signed(self.lesioned.item())} lesioned. The loss is {signed(loss)} (95% CI "
            f"{signed(loss - margin)} to {signed(loss + margin)}; "
            f"{tests if loss > 0 else 'it is not above zero, so its p is 1'}), and {reached:,} of "
            f"{counted(len(self.random_losses), 'random lesion')} lost as much. "
            f"{self.too_few_random}"
        ).strip()


def loss_tables(loss: Loss, snapshot: Snapshot, task: Task) -> Parts:
    parts, lesions = group_tables(loss, snapshot, task), {"lesion": from_one(loss.random_losses)}
    maps = {"intact": loss.intact, "lesioned": loss.lesioned}
    parts["clusters"] = parts["clusters"].assign(loss=loss.losses)
    parts["null"] = long_table(lesions, largest_loss=loss.random_losses)
    if loss.random_names:
        parts["null"] = parts["null"].assign(units=loss.random_names)
    if loss.is_slope:
        maps |= {"intact_t": loss.intact_t, "margin": loss.margin}
        parts["design"] = parts["design"].assign(df=loss.df, unit=loss.unit)
    return parts | {name: mne_map(loss.with_values(v), snapshot.space) for name, v in maps.items()}
