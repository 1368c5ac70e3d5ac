"""People's values for items, words or effects, with how they match the items."""

from dataclasses import dataclass
from functools import cached_property

from pydantic import Field, FiniteFloat, ValidationError

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.settings import Settings
from syntrace.analysis.io.files import digest

WHOLE_SENTENCE = "(whole sentence)"


class Key(Settings, frozen=True):
    """A column of people's data, and the column of the stimuli that it must agree with."""

    theirs: str
    ours: str
    labels: dict[str, str] = Field(default_factory=dict)  # theirs to ours, where they differ


class Difference(Settings, frozen=True):
    factor: str
    level: str
    baseline: str


class Matching(Settings, frozen=True):
    value: str  # their column of numbers
    keys: tuple[Key, ...] = Field(min_length=1)
    place: str = ""  # their column that says where in the sentence, if any
    regions: dict[str, str] | None = None  # its labels to regions; None if they are positions
    first_position: int = 1
    word: str = ""  # their column of words, against which positions are checked
    region: str = WHOLE_SENTENCE  # where there is no such column
    difference: Difference | None = None  # if their values are effects


class PeopleRow(Settings, frozen=True):
    labels: tuple[str, ...]  # one for each key
    place: str = ""
    word: str = ""
    value: FiniteFloat
    rows: int = 1  # of the file, that were averaged

    @property
    def title(self) -> str:
        return ", ".join(filter(None, [*self.labels, self.place, self.word]))


class PeopleData(Settings, frozen=True):
    """The values are kept in the study, and matched anew to its items as they change."""

    name: str
    file: str
    matching: Matching
    rows: tuple[PeopleRow, ...]
    filters: tuple[str, ...] = ()  # in words, for the methods

    def with_column_renamed(self, old: str, new: str) -> "PeopleData":
        keys = [
            k.model_copy(update={"ours": new}) if k.ours == old else k for k in self.matching.keys
        ]
        if (effect := self.matching.difference) and effect.factor == old:
            effect = effect.model_copy(update={"factor": new})
        matching = self.matching.model_copy(update={"keys": tuple(keys), "difference": effect})
        return self.model_copy(update={"matching": matching})


@dataclass(frozen=True)
class People:
    """All that a study has. It is saved as a file of its own."""

    tables: tuple[PeopleData, ...] = ()

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.tables]

    def named(self, name: str) -> PeopleData:
        """A blank name means the first."""
        for each in self.tables:
            if name in ("", each.name):
                return each
        which = f' named "{name}"' if name else ""
        raise InputError(f"The study has no people's data{which}. Add them in the People panel.")

    def without(self, name: str) -> "People":
        return People(tuple(each for each in self.tables if each.name != name))

    @cached_property
    def text(self) -> str:
        written = (each.model_dump_json() for each in self.tables)
        return "".join(f"{line}\n" for line in written)

    @cached_property
    def digest(self) -> str:
        return digest(self.text)

    @classmethod
    def from_text(cls, text: str, name: str) -> "People":
        tables = []
        for number, line in enumerate(text.split("\n"), 1):
            try:
                tables += [PeopleData.model_validate_json(line)] if line.strip() else []
            except ValidationError as error:
                raise InputError(
                    f"{name}, line {number}: {error.errors()[0]['msg']}. Restore the file."
                ) from None
        return cls(tuple(tables))
