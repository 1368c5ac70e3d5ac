"""What the user has chosen in the Surprisal workspace. Blank means chosen automatically."""

from typing import Literal

from pydantic import Field

from syntrace.analysis.core.settings import Settings

BY_POSITION, EVERY_REGION = "(word position)", "(every region)"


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


class ScatterChoices(Settings, frozen=True):
    data: str = ""  # by its name
    measure: str = ""
    groups: str | None = None  # a column of the stimuli; blank for none


Unit = Literal["bits", "nats"]
