"""What the user has chosen in the Surprisal workspace. Blank means chosen automatically."""

from pydantic import Field, FiniteFloat

from syntrace.analysis.core.settings import Settings

BY_POSITION, EVERY_REGION, WHOLE_SENTENCE = "(word position)", "(every region)", "(whole sentence)"


class CurveChoices(Settings, frozen=True):
    measure: str = ""  # a column of the table of words
    region: str = ""  # a role, BY_POSITION or EVERY_REGION
    before: int = Field(default=2, ge=0, le=10)  # words
    after: int = Field(default=2, ge=0, le=10)
    compare: str = ""  # a column of the stimuli
    baseline: str = ""
    split: tuple[str, ...] | None = Field(default=None, max_length=2)
    units: str = ""  # the column whose values are independent
    only: tuple[str, str] | None = None  # a column and its value


class Key(Settings, frozen=True):
    """A column of people's data, and the column of the stimuli that it must agree with."""

    theirs: str
    ours: str
    labels: dict[str, str] = {}  # their label to ours; others must be the same on both sides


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
    measure: str = ""
    groups: str | None = None  # a column of the stimuli; blank for none
