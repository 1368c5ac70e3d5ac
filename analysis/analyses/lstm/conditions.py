"""The words and the look of agreement sets and conditions, in every plot and caption."""

from collections.abc import Iterable, Sequence

from syntrace.analysis.core.wording import counted
from syntrace.analysis.plots.colours import BLUE, ORANGE, nth_colour
from syntrace.analysis.stimuli.agreement_items import (
    PLURAL,
    SINGULAR,
    condition_label,
    condition_numbers,
)
from syntrace.analysis.stimuli.sets import AgreementSet

KEY = "S is singular and P plural: first the subject, then the next noun."
NUMBER_COLOURS = {SINGULAR: ORANGE, PLURAL: BLUE}
_USUAL_TASK = "nounpp"  # the paper's figures are of this one


def task_in_view(agreement: AgreementSet, wanted: str | None) -> str:
    tasks = agreement.tasks
    return next((task for task in (wanted, _USUAL_TASK, *tasks) if task and task in tasks), "")


def key_for(conditions: Iterable[str]) -> str:
    """Blank for minimal pairs whose conditions are not of number."""
    return KEY if any(map(condition_numbers, conditions)) else ""


def condition_look(condition: str, index: int) -> tuple[str, int]:
    """A colour for the subject's number, and a dash for the numbers of the other nouns."""
    if not (numbers := condition_numbers(condition)):
        return nth_colour(index + 2), 0
    dash = sum(2**place for place, number in enumerate(numbers[1:]) if number == PLURAL)
    return NUMBER_COLOURS[numbers[0]], dash


def condition_names(conditions: Sequence[tuple[str, str]]) -> list[str]:
    """With their sets, if there are several."""
    if len({task for task, _ in conditions}) > 1:
        return [f"{task} {condition_label(name)}" for task, name in conditions]
    return [condition_label(name) for _, name in conditions]


def alignment_note(items: AgreementSet) -> str:
    if len(items.aligned.items) == len(items.items):
        return ""
    length = counted(len(items.aligned.sentences[0]), "word")
    return (
        f"The sentences differ in length, so only the {len(items.aligned.items):,} of "
        f"{len(items.items):,} that have {length} up to the verb are used. "
    )
