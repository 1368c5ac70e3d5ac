"""All that agreement, ablation and decoding ask of a model."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.stimuli.agreement_items import AgreementItem


@dataclass(frozen=True)
class Unit:
    """A part of a model that can be watched and switched off."""

    kind: str  # such as "unit" or "head"
    layer: int
    index: int  # among those of its kind in its layer
    label: str  # as the user reads it, such as "776" or "L8H5"
    number: int  # its place among the model's units, from 1, by which studies and results store it

    def __str__(self) -> str:
        return self.label


@dataclass(frozen=True, eq=False)
class UnitActivity:
    sentences: Sequence[tuple[str, ...]]
    units: Sequence[Unit]
    values: np.ndarray  # (sentences, longest, units) just after each word; NaN past the end
    sees_ahead: bool = False  # whether a word's values depend on the words after it


class PreparedItems(Protocol):
    """Agreement items with the work done that no lesion changes. Threads may share them."""

    @property
    def notes(self) -> Sequence[str]:
        """What about these items may mislead, with this model."""

    def log_probabilities(
        self, ablated: Collection[Unit], threads: int, progress: Progress
    ) -> np.ndarray:
        """(items, 2) in nats, of the correct and the wrong form."""

    def margins(
        self, groups: Sequence[Collection[Unit]], threads: int, progress: Progress
    ) -> np.ndarray:
        """(groups, items) their difference without each group, which may have a faster way."""


class LanguageModel(Hashable, Protocol):
    """What is computed from one may be kept for any that equals it."""

    @property
    def name(self) -> str: ...

    @property
    def units(self) -> Sequence[Unit]: ...

    @property
    def warm_up(self) -> Sequence[str]:
        """What it reads before every sentence."""

    @property
    def ranks_by_margin(self) -> bool:
        """Whether a sweep ranks its units by the margin lost, rather than the accuracy."""

    def numbers(self, kind: str) -> Sequence[int]:
        """Of all its units of that kind."""

    def unknown(self, words: Iterable[str]) -> tuple[str, ...]:
        """The distinct words that it cannot tell apart, in order of appearance."""

    def read_units(self, text: str, place: str) -> list[Unit]:
        """From the labels that a user typed in `place`."""

    def activity(
        self,
        sentences: Sequence[tuple[str, ...]],
        units: Sequence[Unit],
        signal: str,
        progress: Progress,
    ) -> UnitActivity:
        """Of the intact model. `signal` says what to read from a unit that holds several values."""

    def prepare(self, items: Sequence[AgreementItem], progress: Progress) -> PreparedItems: ...


def numbered_units(model: LanguageModel, numbers: Iterable[int]) -> list[Unit]:
    """The units that a study or a stored result names."""
    numbers, units = list(numbers), model.units
    if lacking := [number for number in numbers if not 1 <= number <= len(units)]:
        raise InputError(
            f"{model.name} has no unit {lacking[0]}. Choose units from 1 to {len(units)}."
        )
    return [units[number - 1] for number in numbers]


def unit_numbers(units: Iterable[Unit]) -> list[int]:
    return [unit.number for unit in units]


def unit_list(units: Iterable[Unit | int | str], most: int = 6) -> str:
    return listed(map(str, units), most) or "none"
