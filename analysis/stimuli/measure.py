"""A measure: a number or a vector per item id. The brain side does not know where it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import digest
from syntrace.analysis.stimuli.categories import levels_of
from syntrace.analysis.stimuli.word_ids import item_and_position


@dataclass(frozen=True, eq=False)
class Measure:
    name: str
    ids: Sequence[str]
    values: np.ndarray  # (items,) or (items, components); NaN where blank

    @classmethod
    def from_numbers(cls, name: str, numbers: Mapping[str, float]) -> "Measure":
        ids = sorted(numbers)  # so that the table's order matters to nothing
        return cls(name, ids, np.array([numbers[item] for item in ids], dtype=float))

    @property
    def digest(self) -> str:
        return digest([list(self.ids), self.values.tolist()])

    def filled(self) -> set[str]:
        """The ids that have a value."""
        return {i for i, row in zip(self.ids, self.values, strict=True) if np.isfinite(row).all()}

    def of(self, ids: Sequence[str]) -> np.ndarray:
        """(ids,) or (ids, components), in the order given."""
        place = {item: index for index, item in enumerate(self.ids)}
        return self.values[[place[item] for item in ids]]

    def over_words(self, words: Sequence[str]) -> Self:
        """With those word ids as well, each with the value of its item."""
        known = set(self.ids)
        items = {word: item for word in words if (item := item_and_position(word)[0]) in known}
        if not items:
            return self
        return replace(self, ids=[*self.ids, *items], values=self.of([*self.ids, *items.values()]))

    def rows(self, ids: Sequence[str]) -> list[list[str | float]]:
        """Each id, then its values."""
        values = self.of(ids).reshape(len(ids), -1).tolist()
        return [[item, *numbers] for item, numbers in zip(ids, values, strict=True)]

    def check_varies(self) -> None:
        values = self.of(sorted(self.filled()))
        if not len(values):
            raise InputError(f'"{self.name}" is blank for every item. Fill it in, or leave it out.')
        if (values == values[0]).all():
            raise InputError(
                f'"{self.name}" has the same value for every item, so it cannot be compared with '
                "the brain. Choose a measure that varies."
            )


@dataclass(frozen=True, eq=False)
class Categories(Measure):
    """A same-or-different model: a number for two levels, and for more a vector with one 1."""

    levels: Sequence[str]


def same_or_different(name: str, categories: Mapping[str, str]) -> Categories:
    """`categories` is by id, and "" where blank. Refused unless it sorts the ids into groups."""
    ids, levels = sorted(categories), levels_of(categories.values())
    if len(levels) > max(2, sum(map(bool, categories.values())) / 2):
        raise InputError(
            f'"{name}" is taken for categories, but most occur only once, so hardly any two items '
            "are the same. Choose a column that groups them; or, if it is a quantity, say so under "
            "Predictors in the Recordings panel (in a script, with `column_kinds`)."
        )
    number = {level: at for at, level in enumerate(levels)}
    places = np.array([number.get(categories[each], -1) for each in ids], int)
    if len(levels) > 2:
        values = np.eye(len(levels))[places]
    else:  # codes keep their numbers, and so the results that were stored for them
        coded = all(level.isascii() and level.isdecimal() for level in levels)
        codes = [float(level) if coded else float(at) for at, level in enumerate(levels)]
        values = np.array([*(codes if len({*codes}) == len(codes) else (0, 1)), np.nan])[places]
    values[places < 0] = np.nan
    found = Categories(name, ids, values, levels)
    found.check_varies()
    return found


class MeasureError(InputError):
    """The fault of one measure, so the others in its run can go on."""

    def __init__(self, measure: Measure, message: str) -> None:
        super().__init__(message)
        self.measure = measure.name
