"""One test of agreement: the words before a verb, and the verb's correct and wrong forms.

In a two-prefix item the verb is the same, and the words before it are right or wrong for it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product, takewhile
from typing import NamedTuple

from syntrace.analysis.stimuli.english import DETERMINERS

NO_CONDITION = "all"
SINGULAR, PLURAL = "singular", "plural"
_NUMBERS = {
    **dict.fromkeys((SINGULAR, "sing", "sg", "s"), SINGULAR),
    **dict.fromkeys((PLURAL, "plur", "pl", "p"), PLURAL),
}
NUMBERED_AUXILIARIES = {
    **dict.fromkeys(("is", "was", "has", "does"), SINGULAR),
    **dict.fromkeys(("are", "were", "have", "do"), PLURAL),
}
_IRREGULAR_VERBS = {("has", "have"), *product(("is", "was"), ("are", "were"))}


@dataclass(frozen=True)
class AgreementItem:
    id: str
    task: str
    condition: str
    context: tuple[str, ...]
    correct: str
    wrong: str
    wrong_context: tuple[str, ...] = ()  # only in a two-prefix item

    @property
    def words(self) -> tuple[str, ...]:
        """All that the model must know."""
        return (*self.context, *self.wrong_context, self.correct, self.wrong)

    @property
    def label(self) -> str:
        return condition_label(self.condition)

    @property
    def subject_number(self) -> str | None:
        """SINGULAR, PLURAL, or None where the condition does not say."""
        return (*condition_numbers(self.condition), None)[0]

    @property
    def other_number(self) -> str | None:
        """The number of the noun after the subject, if the condition gives one."""
        return (*condition_numbers(self.condition), None, None)[1]


class AgreementFile(NamedTuple):
    items: tuple[AgreementItem, ...]
    skipped: tuple[str, ...] = ()  # for each pair that was left out, its line and the reason


def condition_numbers(condition: str) -> tuple[str, ...]:
    """The numbers that a condition such as `singular_plural` or `SP` starts with."""
    parts = list(condition) if set(condition) <= {"S", "P"} else condition.split("_")
    leading = takewhile(_NUMBERS.__contains__, map(str.casefold, parts))
    return tuple(_NUMBERS[part] for part in leading)


def condition_label(condition: str) -> str:
    """`SP` for `singular_plural`. What is not a number stays as it is."""
    letters = "".join(number[0].upper() for number in condition_numbers(condition))
    rest = "_".join(condition.split("_")[len(letters) :])
    return f"{letters} {rest}".strip()


def number_of_verb(correct: str, wrong: str) -> str | None:
    """The number of the correct form, where the two are an English verb's singular and plural."""
    correct, wrong = correct.casefold(), wrong.casefold()
    for number, singular, plural in ((SINGULAR, correct, wrong), (PLURAL, wrong, correct)):
        regular = (plural + "s", plural + "es", plural.removesuffix("y") + "ies")
        if singular in regular or (singular, plural) in _IRREGULAR_VERBS:
            return number
    return None


def number_of_shared_verb(verb: str, good: Sequence[str], bad: Sequence[str]) -> str | None:
    """The number of an English verb in the present that follows both a good and a bad subject."""
    if (verb := verb.casefold()) in NUMBERED_AUXILIARIES:
        return NUMBERED_AUXILIARIES[verb]
    # Other languages' endings mean other things.
    if DETERMINERS.isdisjoint(word.casefold() for word in good) and not (
        good and number_of_verb(good[-1], bad[-1])
    ):
        return None
    return SINGULAR if verb.endswith("s") and not verb.endswith(("ss", "us")) else PLURAL
