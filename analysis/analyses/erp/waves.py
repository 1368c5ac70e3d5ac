"""Grand averages and their difference, with intervals over participants or one person's trials."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from syntrace.analysis.analyses.erp.levels import levels_of
from syntrace.analysis.analyses.erp.reading import Averages, read_averages, read_trials
from syntrace.analysis.analyses.erp.request import ErpRequest
from syntrace.analysis.analyses.erp.state import ErpChoices
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.spaces.sensors import SensorLayout, channel_key

_CENTRAL = ("cz", "cpz", "pz", "fcz")


class Estimate(NamedTuple):
    mean: np.ndarray
    margin: np.ndarray  # half of its 95% interval; NaN if there is none
    size: int  # how many participants or trials

    @property
    def interval(self) -> tuple[np.ndarray, np.ndarray] | None:
        known = np.isfinite(self.margin).any()
        return (self.mean - self.margin, self.mean + self.margin) if known else None


@dataclass(frozen=True, eq=False)
class Waves:
    request: ErpRequest
    choices: ErpChoices  # all filled in
    names: list[str]  # of the conditions or bins that have trials
    pair: tuple[int, int] | None  # among them, the first less the second
    averages: Averages
    rows: list[int]  # of the chosen channels, among the places
    # For each wave, (participants, times) at those channels, or one person's (trials, times).
    units: list[np.ndarray]

    @property
    def participants(self) -> list[str]:
        return [each.name for each in self.request.source.people]

    @property
    def over(self) -> str:
        """What the intervals are over. One person's averages have none."""
        if len(self.participants) > 1:
            return "participants"
        return "" if self.request.averaged else "trials"

    @cached_property
    def paired(self) -> bool:
        if not (self.pair and self.over == "participants"):
            return False
        return bool(self.averages.counts[:, list(self.pair)].all(axis=1).any())

    @cached_property
    def difference(self) -> str:
        """Its name; blank if there is none."""
        if not self.pair:
            return ""
        by = self.request.predictor
        if by and not by.categorical:
            return "Highest − lowest bin"
        return " − ".join(self.names[at] for at in self.pair)

    def estimates(self, *, in_period: bool = False) -> dict[str, Estimate]:
        """Of each wave and then the difference: (times,), or (1,) for the period's mean."""
        units, inside = self.units, self.request.samples()
        if in_period:
            units = [own[:, inside].mean(axis=1, keepdims=True) for own in units]
        found = dict(zip(self.names, map(one_sample, units), strict=True))
        if self.pair:
            first, second = (units[at] for at in self.pair)
            found[self.difference] = (
                one_sample(first - second) if self.paired else two_samples(first, second)
            )
        if not self.over:
            return {name: own._replace(margin=own.margin * np.nan) for name, own in found.items()}
        return found

    @cached_property
    def everywhere(self) -> dict[str, np.ndarray]:
        """(places, times) of each wave and then the difference."""
        each = self.averages.each
        found = {name: known_mean(each[:, at]) for at, name in enumerate(self.names)}
        if self.pair:
            first, second = self.pair
            found[self.difference] = (
                known_mean(each[:, first] - each[:, second])
                if self.paired
                else found[self.names[first]] - found[self.names[second]]
            )
        return found

    @property
    def mapped(self) -> str:
        asked = self.choices.mapped
        return asked if asked and asked in self.names else self.difference or self.names[0]


def find_waves(request: ErpRequest, progress: Progress) -> Waves:
    people, choices = request.source.load(), request.choices
    names, codes = levels_of(request, people)
    averages = read_averages(request, people, codes, len(names), progress)
    if not (kept := np.flatnonzero(averages.counts.any(axis=0)).tolist()):
        raise InputError(f"None of these trials is of {listed(names)}. Choose other levels.")
    if len(kept) < len(names):
        note = f"No trial is of {listed(n for at, n in enumerate(names) if at not in kept)}."
        averages = Averages(
            averages.each[:, kept], averages.counts[:, kept], [note, *averages.notes]
        )
        names = [names[at] for at in kept]
    channels = choices.channels or (central_channel(request) or _strongest(request, averages.each),)
    rows = [request.places.index(name) for name in channels]
    if len(people) > 1:
        units = [*averages.each[:, :, rows].mean(axis=2, dtype=float).swapaxes(0, 1)]
    else:
        [trials] = read_trials(request, people, rows, progress)
        units = [trials.data[codes[0][trials.rows] == wave] for wave in kept]
    pair = _pair(request, names)
    return Waves(request, choices.changed(channels=channels), names, pair, averages, rows, units)


def central_channel(request: ErpRequest) -> str:
    """Of an EEG cap; otherwise blank."""
    space, names = request.space, request.places
    if not isinstance(space, SensorLayout) or len(names) == 1:
        return names[0] if len(names) == 1 else ""
    keys = {channel_key(name): name for name in names}
    if usual := next((keys[key] for key in _CENTRAL if key in keys), ""):
        return usual
    if space.has_map and request.unit == "µV":
        return names[np.hypot(*space.flat[request.frame.vertices].T).argmin()]
    return ""


def one_sample(units: np.ndarray) -> Estimate:
    """Of (units, points). A unit that has NaN is left out."""
    mean, variance, count = _moments(units)
    return Estimate(mean, _critical(count - 1) * np.sqrt(variance), count)


def two_samples(first: np.ndarray, second: np.ndarray) -> Estimate:
    """The first's mean less the second's, with Welch's interval."""
    (one, v1, n1), (other, v2, n2) = _moments(first), _moments(second)
    spread = v1**2 / max(n1 - 1, 1) + v2**2 / max(n2 - 1, 1)
    df = np.divide((v1 + v2) ** 2, spread, out=np.ones_like(spread), where=spread > 0)
    return Estimate(one - other, _critical(df) * np.sqrt(v1 + v2), n1 + n2)


def known_mean(values: np.ndarray) -> np.ndarray:
    """Along the first axis, of what is not NaN."""
    known = np.isfinite(values)
    counts = known.sum(axis=0)
    return values.sum(0, float, where=known) / np.where(counts, counts, np.nan)


def _moments(units: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """The mean, its variance and the count."""
    units = units[np.isfinite(units).all(axis=1)]
    mean, count = known_mean(units), len(units)
    return mean, units.var(axis=0, ddof=1) / count if count > 1 else mean * np.nan, count


def _critical(df: float | np.ndarray) -> np.ndarray:
    from scipy.special import stdtrit

    return np.asarray(stdtrit(np.maximum(df, 1), 0.975))


def _strongest(request: ErpRequest, each: np.ndarray) -> str:
    """In the mean of all waves, so that the choice favours no difference between them."""
    response = known_mean(each.reshape(-1, *each.shape[2:]))
    return request.places[np.nan_to_num(response**2).sum(axis=1).argmax()]


def _pair(request: ErpRequest, names: Sequence[str]) -> tuple[int, int] | None:
    asked = request.choices.difference
    if asked and {*asked} <= {*names}:
        return names.index(asked[0]), names.index(asked[1])
    return (len(names) - 1, 0) if len(names) > 1 else None
