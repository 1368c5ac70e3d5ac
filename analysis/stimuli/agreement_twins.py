"""For each agreement item, the same words with the subject's number flipped."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from syntrace.analysis.stats.fitting import numberless
from syntrace.analysis.stimuli.agreement_items import (
    AgreementItem,
    condition_numbers,
    number_of_verb,
)

Context = tuple[str, ...]

_DETERMINER_LETTERS = 5


def flipped_contexts(items: Sequence[AgreementItem]) -> dict[AgreementItem, Context]:
    """Of the items that have one. No word is made up: each stands in that place in the set.

    A two-prefix item has its own. Others take that of their twin in the set, or failing that, get
    their subject's other form, if the subject is the only word that tells the number.
    """
    found = {item: item.wrong_context for item in items if item.wrong_context}
    templates, alike = defaultdict(list), defaultdict(list)
    for item in items:
        if _number(item) and not item.wrong_context:
            templates[item.task, len(item.context)].append(item)
            alike[item.task, len(item.context), condition_numbers(item.condition)[1:]].append(item)
    for group in templates.values():
        found.update(_with_other_subjects(group))
    for group in alike.values():
        found.update(_twins(group))
    return {item: found[item] for item in items if item in found}


def _twins(items: Sequence[AgreementItem]) -> Iterator[tuple[AgreementItem, Context]]:
    telling, contexts = _telling(items), defaultdict(list)

    def rest(item: AgreementItem) -> Context:
        return tuple(word for at, word in enumerate(item.context) if at not in telling)

    for item in items:
        contexts[item.correct, item.wrong, rest(item)].append(item.context)
    for item in items:
        others = contexts[item.wrong, item.correct, rest(item)]
        if twin := next((own for own in others if _is_flipped(item.context, own)), None):
            yield item, twin


def _with_other_subjects(items: Sequence[AgreementItem]) -> Iterator[tuple[AgreementItem, Context]]:
    if len(telling := _telling(items)) != 1:
        return
    [at], subjects = telling, defaultdict[tuple[Context, str], dict[str | None, str]](dict)
    for item in items:
        subjects[item.context[:at], numberless(item.context[at])][_number(item)] = item.context[at]
    for item in items:
        for number, word in subjects[item.context[:at], numberless(item.context[at])].items():
            if number != _number(item):
                yield item, (*item.context[:at], word, *item.context[at + 1 :])


def _telling(items: Sequence[AgreementItem]) -> set[int]:
    """The places at which no word goes with both numbers."""
    return {
        at
        for at in range(len(items[0].context))
        if len({i.context[at] for i in items}) == len({(i.context[at], _number(i)) for i in items})
    }


def _is_flipped(one: Context, other: Context) -> bool:
    """Whether they differ only in forms of the same words, and in determiners before those."""
    differing = {at for at, word in enumerate(one) if word != other[at]}
    inflected = {at for at in differing if _same_stem(one[at], other[at])}
    return bool(inflected) and all(
        at + 1 in inflected and max(len(one[at]), len(other[at])) <= _DETERMINER_LETTERS
        for at in differing - inflected
    )


def _same_stem(one: str, other: str) -> bool:
    """In other languages than English, it is enough that only their ends differ."""
    least = max(3, min(len(one), len(other)) - 1, max(len(one), len(other)) - 2)
    return numberless(one) == numberless(other) or one[:least] == other[:least]


def _number(item: AgreementItem) -> str | None:
    return item.subject_number or number_of_verb(item.correct, item.wrong)
