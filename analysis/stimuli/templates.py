"""Agreement items from templates and a lexicon. The default texts explain their own syntax."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from random import Random
from typing import NamedTuple

from syntrace import resources
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.stimuli.agreement_items import PLURAL, SINGULAR, AgreementItem
from syntrace.analysis.stimuli.lexicon import Entry, parse_lexicon, rule_lines
from syntrace.analysis.stimuli.words import split_words

MAX_ITEMS = 200_000
MAX_TEMPLATES = 200
MAX_WORDS = 60

_PIECES = re.compile(r"\{[^{}]*\}|[^\s{}]+|[{}]")
_SLOT = re.compile(r"\{\s*([\w-]+)(?:\s+([1-4]|singular|plural|any))?\s*\}")
_NUMBERS = (SINGULAR, PLURAL)
_PATIENCE = 5_000  # unusable draws, after which the lexicon counts as used up
_PATIENCE_REGAINED = 50  # by a usable draw, so that a rare one cannot keep the search going


class GeneratedAgreement(NamedTuple):
    items: tuple[AgreementItem, ...]
    notes: tuple[str, ...]  # for each task that the lexicon could not fill


class _Slot(NamedTuple):
    text: str  # the class, or the word itself
    is_class: bool = False
    number: str = ""  # a digit, "singular", "plural" or "any"


class _Template(NamedTuple):
    task: str
    place: str
    slots: tuple[_Slot, ...]

    @property
    def digits(self) -> list[str]:
        return sorted({slot.number for slot in self.slots if slot.number.isdigit()})


def default_templates() -> str:
    return (resources.FOLDER / "lstm" / "templates.txt").read_text("utf-8")


def default_lexicon() -> str:
    return (resources.FOLDER / "lstm" / "lexicon.txt").read_text("utf-8")


def task_names(templates_text: str) -> list[str]:
    return list(_parse(templates_text))


def generate_agreement(
    templates_text: str,
    lexicon_text: str,
    tasks: Sequence[str] | None,
    per_condition: int,
    seed: int,
) -> GeneratedAgreement:
    """Items for those tasks (None: all). A task's conditions use the same words.

    An item depends only on the seed, its task and its id, so a short preview is part of the
    full set. Where the lexicon allows fewer items, each condition gets that many, with a note.
    """
    templates, lexicon = _chosen(_parse(templates_text), tasks), parse_lexicon(lexicon_text)
    conditions = sum(2 ** len(template.digits) for template in templates)
    if not 1 <= per_condition * max(conditions, 1) <= MAX_ITEMS:
        raise InputError(
            f"Ask for 1 to {MAX_ITEMS // max(conditions, 1):,} items per condition, not "
            f"{per_condition:,}: the limit is {MAX_ITEMS:,} items in all."
        )
    items: list[AgreementItem] = []
    notes = []
    for template in templates:
        random = Random(f"{seed} {template.task}")
        sets = list(islice(_matched_sets(template, lexicon, random), per_condition))
        if not sets:
            raise InputError(
                f'{template.place}: "{template.task}" cannot be filled without using a word '
                "twice. Add words to its classes in the lexicon."
            )
        if len(sets) < per_condition:
            notes.append(
                f"{template.task} has {counted(len(sets), 'item')} per condition, not "
                f"{per_condition:,}. For more, add words to the lexicon."
            )
        items += (item for matched in sets for item in matched)
    return GeneratedAgreement(tuple(items), tuple(notes))


def _matched_sets(
    template: _Template, lexicon: Mapping[str, Sequence[Entry]], random: Random
) -> Iterator[list[AgreementItem]]:
    """For each choice of words, one item per condition."""
    choices = [_entries(slot, template.place, lexicon) for slot in template.slots]
    written = {slot.text.casefold() for slot in template.slots if not slot.is_class}
    seen: set[tuple[str, ...]] = set()
    failures = 0
    for entries in _shuffled_product(choices, random):
        # A class of one plain word, such as "the", is meant to recur.
        varied = (e for e, c in zip(entries, choices, strict=True) if len(e) > 1 or len(c) > 1)
        forms = [form.casefold() for entry in varied for form in entry]
        sentences = {}
        if len(set(forms)) == len(forms) and written.isdisjoint(forms):
            sentences = _inflected(template, entries, random)
        if not sentences or not seen.isdisjoint(sentences.values()):
            failures += 1
            if failures > _PATIENCE:
                return
            continue
        failures = max(0, failures - _PATIENCE_REGAINED)
        matched = []
        for condition, (*context, correct) in sentences.items():
            seen.add((*context, correct))
            (wrong,) = set(entries[-1]) - {correct}
            item_id = f"{template.task}-{len(seen)}"
            matched.append(
                AgreementItem(item_id, template.task, condition, tuple(context), correct, wrong)
            )
        yield matched


def _inflected(
    template: _Template, entries: Sequence[Entry], random: Random
) -> dict[str, tuple[str, ...]]:
    """The sentence in each condition."""
    digits = template.digits
    numbers = [random.choice(_NUMBERS) if s.number == "any" else s.number for s in template.slots]
    sentences = {}
    for condition in product(_NUMBERS, repeat=len(digits)):
        of_digit = dict(zip(digits, condition, strict=True))
        words = [
            entry[of_digit.get(number, number) == PLURAL]
            for entry, number in zip(entries, numbers, strict=True)
        ]
        sentences["_".join(condition)] = tuple(words)
    return sentences


def _shuffled_product(choices: Sequence[Sequence[Entry]], random: Random) -> Iterator[list[Entry]]:
    """Every combination once, by a Fisher-Yates shuffle that stores only what it has moved."""
    moved: dict[int, int] = {}
    for last in range(math.prod(map(len, choices)) - 1, -1, -1):
        drawn = random.randrange(last + 1)
        index, moved[drawn] = moved.get(drawn, drawn), moved.get(last, last)
        combination = []
        for entries in choices:
            index, own = divmod(index, len(entries))
            combination.append(entries[own])
        yield combination


def _entries(slot: _Slot, place: str, lexicon: Mapping[str, Sequence[Entry]]) -> Sequence[Entry]:
    if not slot.is_class:
        return [(slot.text,)]
    if slot.text not in lexicon:
        raise InputError(
            f'{place}: the lexicon has no class "{slot.text}". Add it there, or use one of its '
            f"classes: {listed(lexicon, 20) or 'it has none'}."
        )
    entries = lexicon[slot.text]
    if len(entries[0]) == 2 and not slot.number:
        raise InputError(
            f'{place}: the words of "{slot.text}" show number, so say which: '
            f"{{{slot.text} 1}}, {{{slot.text} 2}}, or singular, plural or any."
        )
    if len(entries[0]) == 1 and slot.number:
        raise InputError(
            f'{place}: the words of "{slot.text}" have one form. Write {{{slot.text}}}, or give '
            "them as singular/plural in the lexicon."
        )
    return entries


def _chosen(templates: Mapping[str, _Template], tasks: Sequence[str] | None) -> list[_Template]:
    for task in tasks or ():
        if task not in templates:
            raise InputError(f'No template is named "{task}". Choose from {listed(templates, 20)}.')
    return [templates[task] for task in dict.fromkeys(templates if tasks is None else tasks)]


def _parse(text: str) -> dict[str, _Template]:
    templates: dict[str, _Template] = {}
    for place, line in rule_lines(text, "Templates"):
        task, colon, sentence = map(str.strip, line.partition(":"))
        if not (task and colon and sentence) or "{" in task:
            raise InputError(
                f"{place}: write a name, a colon and a sentence, as in: "
                "simple: The {person 1} {verb 1}"
            )
        if len(templates) == MAX_TEMPLATES:
            raise InputError(
                f"{place}: there are more than {MAX_TEMPLATES} templates. Remove some."
            )
        if task in templates:
            raise InputError(f'{place}: an earlier template is also named "{task}". Rename one.')
        slots = [slot for piece in _PIECES.findall(sentence) for slot in _slots(piece, place)]
        if len(slots) > MAX_WORDS:
            raise InputError(f"{place}: there are more than {MAX_WORDS} words. Remove some.")
        if slots[-1].number != "1":
            raise InputError(
                f"{place}: end the sentence at the verb to be tested, and give it the subject's "
                "digit: {verb 1}."
            )
        if not any(slot.number == "1" for slot in slots[:-1]):
            raise InputError(f"{place}: the verb agrees with nothing. Add a subject: {{person 1}}.")
        templates[task] = _Template(task, place, tuple(slots))
    if not templates:
        raise InputError("There are no templates. Add one: simple: The {person 1} {verb 1}")
    return templates


def _slots(piece: str, place: str) -> list[_Slot]:
    if piece[0] not in "{}":
        return [_Slot(token) for token in split_words([piece])[0]]
    if not (match := _SLOT.fullmatch(piece.casefold())):
        raise InputError(
            f'{place}: "{piece[:40]}" is not a slot. Between a pair of braces write a class, then '
            "perhaps a digit from 1 to 4, singular, plural or any: {person 1}."
        )
    return [_Slot(match[1], True, match[2] or "")]
