"""A measure: a number or a vector per item id. The brain side does not know where it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import digest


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


class MeasureError(InputError):
    """The fault of one measure, so the others in its run can go on."""

    def __init__(self, measure: Measure, message: str) -> None:
        super().__init__(message)
        self.measure = measure.name
