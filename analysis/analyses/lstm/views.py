"""The choices and words that the window's and the report's views of an LSTM have in common."""

import numpy as np

from syntrace.analysis.core.wording import counted
from syntrace.analysis.models.lstm.activity import Signal
from syntrace.analysis.stimuli.agreement_items import PLURAL, condition_numbers
from syntrace.analysis.stimuli.sets import AgreementSet

KEY = "S is singular and P plural: first the subject, then the next noun."
SIGNAL_NAMES: dict[Signal, str] = {  # in the order of the paper's figure
    "candidate": "Candidate",
    "input": "Input gate",
    "forget": "Forget gate",
    "cell": "Cell",
    "output": "Output gate",
    "hidden": "Hidden",
}
_USUAL_TASK = "nounpp"  # the paper's figures are of this one
_READABLE = 0.75  # AUC


def task_in_view(agreement: AgreementSet, wanted: str | None) -> str:
    tasks = agreement.tasks
    return next((task for task in (wanted, _USUAL_TASK, *tasks) if task and task in tasks), "")


def line_style(condition: str) -> int:
    """One for each combination of the numbers of the nouns after the subject."""
    others = condition_numbers(condition)[1:]
    return sum(2**place for place, number in enumerate(others) if number == PLURAL)


def alignment_note(items: AgreementSet) -> str:
    if len(items.aligned.items) == len(items.items):
        return ""
    length = counted(len(items.aligned.sentences[0]), "word")
    return (
        f"The sentences differ in length, so only the {len(items.aligned.items):,} of "
        f"{len(items.items):,} that have {length} up to the verb are used. "
    )


def decoded_items(items: AgreementSet) -> AgreementSet:
    """The incongruent ones if there are any, so that the next noun cannot stand in."""
    numbered = items.aligned.numbered
    return numbered.incongruent if numbered.incongruent.items else numbered


def subject_word(auc: np.ndarray) -> int:
    """The first word at which number can be read at all, or else the first word."""
    return int(np.argmax(auc.diagonal() > _READABLE))


def least_auc(each: np.ndarray, word: int) -> np.ndarray:
    """(units,) when trained at that word, and tested from there until just before the verb."""
    return each[:, word, word : max(word + 1, each.shape[2] - 1)].min(axis=1)
