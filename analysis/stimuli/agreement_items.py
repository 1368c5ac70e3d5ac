"""One test of agreement: the words before a verb, and the verb's correct and wrong forms."""

from dataclasses import dataclass
from itertools import product

SINGULAR, PLURAL = "singular", "plural"
_NUMBERS = {
    **dict.fromkeys((SINGULAR, "sing", "sg", "s"), SINGULAR),
    **dict.fromkeys((PLURAL, "plur", "pl", "p"), PLURAL),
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


@dataclass(frozen=True)
class AgreementFile:
    items: tuple[AgreementItem, ...]
    skipped: tuple[str, ...] = ()  # for each pair that was left out, its line and the reason


def condition_numbers(condition: str) -> tuple[str, ...]:
    """The numbers that a condition such as `singular_plural` or `SP` starts with."""
    parts = list(condition) if set(condition) <= {"S", "P"} else condition.split("_")
    numbers = []
    for part in parts:
        if part.casefold() not in _NUMBERS:
            break
        numbers.append(_NUMBERS[part.casefold()])
    return tuple(numbers)


def condition_label(condition: str) -> str:
    """`SP` for `singular_plural`. What is not a number stays as it is."""
    letters = "".join(number[0].upper() for number in condition_numbers(condition))
    rest = "_".join(condition.split("_")[len(letters) :])
    return f"{letters} {rest}".strip()


def number_of_verb(correct: str, wrong: str) -> str | None:
    """The number of the correct form, where the two are an English verb's singular and plural."""
    for number, singular, plural in ((SINGULAR, correct, wrong), (PLURAL, wrong, correct)):
        regular = (plural + "s", plural + "es", plural.removesuffix("y") + "ies")
        if singular in regular or (singular, plural) in _IRREGULAR_VERBS:
            return number
    return None
