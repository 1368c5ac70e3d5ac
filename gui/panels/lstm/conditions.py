"""One look for each agreement condition, in every plot."""

from collections.abc import Sequence
from typing import NamedTuple

from syntrace.analysis.stimuli.agreement_items import (
    PLURAL,
    SINGULAR,
    condition_label,
    condition_numbers,
)
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.wording import counted
from syntrace.gui.views.colours import BLUE, ORANGE, nth_colour

NUMBER_COLOURS = {SINGULAR: ORANGE, PLURAL: BLUE}
KEY = "S is singular and P plural: first the subject, then the next noun."


class Look(NamedTuple):
    colour: str
    dash: int


def look(condition: str, index: int) -> Look:
    """Colour for the subject's number, and line style for the other nouns'."""
    if not (numbers := condition_numbers(condition)):
        return Look(nth_colour(index + 2), 0)
    dash = sum(2**place for place, number in enumerate(numbers[1:]) if number == PLURAL)
    return Look(NUMBER_COLOURS[numbers[0]], dash if len(numbers) > 1 else 0)


def condition_names(conditions: Sequence[tuple[str, str]]) -> list[str]:
    """With their tasks, if there are several."""
    several = len({task for task, _ in conditions}) > 1
    return [f"{task} " * several + condition_label(name) for task, name in conditions]


def alignment_note(items: AgreementSet) -> str:
    if len(items.aligned.items) == len(items.items):
        return ""
    length = counted(len(items.aligned.sentences[0]), "word")
    return (
        f"The sentences differ in length, so only the {len(items.aligned.items):,} of "
        f"{len(items.items):,} that have {length} up to the verb are used. "
    )
