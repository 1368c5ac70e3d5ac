"""The conditions side by side on each measure."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.stats.condition_tests import TEST_WORDING
from syntrace.analysis.stats.differences import Difference, Spread, difference_of, spread_of
from syntrace.analysis.stimuli.design import Design

MOST_CONDITIONS, MOST_MEASURES = 12, 12
_ROUNDING = 1e-9
MEAN_COLUMNS = ("measure", "condition", "items", "mean", "sd")
DIFFERENCE_COLUMNS = ("measure", "condition", "minus", *Difference._fields)
ON_P = (
    "A large p is no evidence of a match, since few items give a large p for any difference. "
    "Judge by the size of the difference."
)
Numbers = Mapping[str, Mapping[str, float]]  # by measure, then by id; NaN where blank


@dataclass(frozen=True, eq=False)
class Balance:
    design: Design
    values: Mapping[str, np.ndarray]  # by measure, (experimental items,)
    conditions: Mapping[str, np.ndarray]  # each one's rows
    differences: Mapping[tuple[str, str, str], Difference]  # by measure and two conditions

    @cached_property
    def means(self) -> dict[tuple[str, str], Spread]:
        return {
            (measure, name): spread_of(values[rows])
            for measure, values in self.values.items()
            for name, rows in self.conditions.items()
        }

    def mean_rows(self) -> list[list[str | float]]:
        return [[*names, *spread] for names, spread in self.means.items()]

    def difference_rows(self) -> list[list[str | float]]:
        return [[*names, *found] for names, found in self.differences.items()]

    @property
    def verdict(self) -> str:
        sizes = {  # conditions that differ, while neither varies, are as far apart as can be
            names: math.inf if math.isnan(own.standardised) else abs(own.standardised)
            for names, own in self.differences.items()
            if math.isfinite(own.difference)
        }
        if not sizes:
            return "No two conditions both have values."
        measure, one, other = names = max(sizes, key=sizes.__getitem__)
        if sizes[names] < _ROUNDING:
            return "The conditions have the same mean on every measure."
        where = f"in {measure}, between “{one}” and “{other}”"
        if math.isinf(sizes[names]):
            return f"There is a difference {where}, but no SD to measure it by."
        return f"The largest difference is {sizes[names]:.2f} SD, {where}."

    @property
    def notes(self) -> list[str]:
        blanks = {name: int(np.isnan(own).sum()) for name, own in self.values.items()}
        notes = [f"{name} is blank for {counted(n, 'item')}." for name, n in blanks.items() if n]
        if self.design.fillers:
            notes.append(f"Left out as fillers: {counted(len(self.design.fillers), 'item')}.")
        return notes

    @property
    def methods(self) -> str:
        used = dict.fromkeys(own.test for own in self.differences.values())
        tests = ", or ".join(TEST_WORDING[name] for name in used if name in TEST_WORDING)
        return (
            f"The {len(self.conditions)} conditions were compared on "
            f"{listed(self.values, MOST_MEASURES)}. Each difference of means was standardised by "
            "the root mean square of the two conditions' SDs."
        ) + (f" Its 95% interval and its uncorrected p came from {tests}." if tests else "")


def arrays_of(
    design: Design, numbers: Numbers
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Each measure's (experimental items,) values, and each condition's rows in them."""
    labels = np.array([*design.conditions.values()], object)
    values = {
        name: np.array([own.get(item, np.nan) for item in design.conditions], float)
        for name, own in numbers.items()
    }
    return values, {name: np.flatnonzero(labels == name) for name in design.names}


def check_comparable(design: Design, measures: int) -> None:
    if not 2 <= (count := len(design.names)) <= MOST_CONDITIONS:
        raise InputError(
            f"The items have {counted(count, 'condition')}, and from 2 to {MOST_CONDITIONS} can be "
            "compared. Choose other columns for the conditions."
        )
    if not 1 <= measures <= MOST_MEASURES:
        raise InputError(f"Choose from 1 to {MOST_MEASURES} measures to compare the conditions on.")


def balance_of(design: Design, numbers: Numbers, progress: Progress) -> Balance:
    check_comparable(design, len(numbers))
    values, conditions = arrays_of(design, numbers)
    set_of = {item.id: at for at, versions in enumerate(design.sets) for item in versions}
    sets = np.array([set_of[item] for item in design.conditions])
    differences = {
        (name, one, other): difference_of(values[name], conditions[one], conditions[other], sets)
        for name, _ in progress.each(list(values))
        for one, other in combinations(conditions, 2)
    }
    return Balance(design, values, conditions, differences)
