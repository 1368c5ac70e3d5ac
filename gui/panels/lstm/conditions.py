"""One look for each agreement condition, in every plot."""

from collections.abc import Sequence
from typing import NamedTuple

from syntrace.analysis.analyses.lstm.views import line_style
from syntrace.analysis.stimuli.agreement_items import (
    PLURAL,
    SINGULAR,
    condition_label,
    condition_numbers,
)
from syntrace.gui.views.colours import BLUE, ORANGE, nth_colour

NUMBER_COLOURS = {SINGULAR: ORANGE, PLURAL: BLUE}


class Look(NamedTuple):
    colour: str
    dash: int


def look(condition: str, index: int) -> Look:
    """Colour for the subject's number, and line style for the other nouns'."""
    if not (numbers := condition_numbers(condition)):
        return Look(nth_colour(index + 2), 0)
    return Look(NUMBER_COLOURS[numbers[0]], line_style(condition))


def condition_names(conditions: Sequence[tuple[str, str]]) -> list[str]:
    """With their tasks, if there are several."""
    several = len({task for task, _ in conditions}) > 1
    return [f"{task} " * several + condition_label(name) for task, name in conditions]
