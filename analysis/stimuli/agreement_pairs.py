"""Which word is scored in a good and a bad sentence, and after which words."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.stimuli.agreement_items import NUMBERED_AUXILIARIES, number_of_verb
from syntrace.analysis.stimuli.words import split_words

MAX_WORDS = 500  # in a sentence
_BEFORE_A_NOUN = ("the", "a", "an", "my", "your", "its", "our", "their")


class Unscorable(Exception):
    """A well-formed pair that no single word decides. The message is the cause."""


class Contrast(NamedTuple):
    """The last fields of an AgreementItem."""

    context: tuple[str, ...]
    correct: str
    wrong: str
    wrong_context: tuple[str, ...] = ()


def sentence_words(sentence: str, place: str) -> list[str]:
    words = unicodedata.normalize("NFC", sentence).split(maxsplit=MAX_WORDS)
    if len(words) > MAX_WORDS:
        raise InputError(f"{place}: the sentence has more than {MAX_WORDS} words. Shorten it.")
    return words


def sentence_tokens(sentence: str, place: str) -> list[str]:
    return split_words(sentence_words(sentence, place))[0]


def only_difference(good: Sequence[str], bad: Sequence[str]) -> int | None:
    """The position of the one word that differs by more than its letter case."""
    if len(good) != len(bad):
        return None
    differing = [at for at, word in enumerate(good) if word.casefold() != bad[at].casefold()]
    return differing[0] if len(differing) == 1 else None


def one_prefix(good: Sequence[str], bad: Sequence[str]) -> Contrast:
    """For sentences that are known to be decided by the word that differs."""
    at = _difference(good, bad)
    return Contrast(tuple(good[:at]), good[at], bad[at])


def two_prefixes(good: Sequence[str], bad: Sequence[str], word: str) -> Contrast:
    if not (good and bad):
        raise Unscorable("a prefix is blank")
    if tuple(good) == tuple(bad):
        raise Unscorable("both prefixes are the same")
    return Contrast(tuple(good), word, word, tuple(bad))


def unmarked(good: Sequence[str], bad: Sequence[str], subject: str | None = None) -> Contrast:
    """For a file that does not say which word to score, but perhaps the subject's number.

    The word that differs may be the subject, and then both sentences are still good at that word.
    """
    at = _difference(good, bad)
    after = [word for word in good[at + 1 :] if any(map(str.isalnum, word))]
    forms = good[at].casefold(), bad[at].casefold()
    as_verb = number_of_verb(*forms)
    auxiliary = all(split_words([form])[0][0] in NUMBERED_AUXILIARIES for form in forms)
    if not after or auxiliary or (subject and as_verb == subject):
        return one_prefix(good, bad)
    # In English, -s marks a singular verb but a plural noun.
    is_noun = (subject and as_verb) or not at or good[at - 1].casefold() in _BEFORE_A_NOUN
    if is_noun and good[at + 1] == after[0] and (not after[1:] or after[0] in NUMBERED_AUXILIARIES):
        return two_prefixes(good[: at + 1], bad[: at + 1], after[0])
    raise Unscorable(
        f'nothing says whether "{good[at]}" is the verb or comes before it; end both sentences at '
        "a verb that differs, or use the columns context, wrong_context, correct and wrong"
    )


def _difference(good: Sequence[str], bad: Sequence[str]) -> int:
    if list(good) == list(bad):
        raise Unscorable("both sentences are the same")
    if (at := only_difference(good, bad)) is None:
        raise Unscorable(f'"{" ".join(good)}" and "{" ".join(bad)}" do not differ in just one word')
    return at
