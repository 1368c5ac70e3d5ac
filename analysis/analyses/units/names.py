"""Units as a study, a script and a table name them: the LSTM's by number, and others by label."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.language_model import LanguageModel, Unit, numbered_units
from syntrace.analysis.models.units.layout import Ablation, UnitLayout

UnitName = int | str


@dataclass(frozen=True, eq=False, kw_only=True)
class OfTransformer:
    """What a stored result adds, so that it can be read where its model is absent."""

    model: str  # its title
    sizes: tuple[int, int, int, int, str]  # the fields of its layout
    ablation: Ablation
    run_methods: str
    notes: tuple[str, ...]

    @property
    def layout(self) -> UnitLayout:
        return UnitLayout(*self.sizes)


def name_of(unit: Unit) -> UnitName:
    return unit.number if unit.label.isdecimal() else unit.label


def names_in(result: object, numbers: Iterable[int]) -> list[UnitName]:
    """Of the units that a stored result holds by number."""
    if isinstance(result, OfTransformer):
        layout = result.layout
        return [layout[number - 1].label for number in numbers]
    return [int(number) for number in numbers]


def named_units(model: LanguageModel, names: Iterable[UnitName]) -> list[Unit]:
    """It refuses one that the model lacks."""
    return [unit for name in names for unit in _named(model, name)]


def present_units(model: LanguageModel, names: Iterable[UnitName | None]) -> list[Unit]:
    """Each once, less those that it lacks, as its files may have changed since they were chosen."""
    found: list[Unit] = []
    for name in filter(None, dict.fromkeys(names)):
        with suppress(InputError):
            found += [unit for unit in _named(model, name) if name_of(unit) == name]
    return found


def _named(model: LanguageModel, name: UnitName) -> list[Unit]:
    if isinstance(name, str):
        return model.read_units(name, "The list of units")
    return numbered_units(model, [name])
