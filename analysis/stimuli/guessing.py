"""A first guess at the roles of an English sentence, from small words and verb forms alone.

Only a statement that opens with a noun phrase and a verb in a past form gets any. A missing role
shows in the sheet, and a wrong one would not.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from syntrace.analysis.stimuli import english
from syntrace.analysis.stimuli.english import (
    AUXILIARIES,
    DETERMINERS,
    PREPOSITIONS,
    RELATIVES,
    is_past,
)
from syntrace.analysis.stimuli.roles import Roles
from syntrace.analysis.stimuli.words import bare

_ENDS_A_PHRASE = (
    DETERMINERS
    | PREPOSITIONS
    | english.PRONOUNS
    | english.QUESTION_WORDS
    | english.SUBORDINATORS
    | english.COORDINATORS
)
_AFTER_A_VERB = DETERMINERS | PREPOSITIONS | english.OBJECT_PRONOUNS | english.NUMBERS
_ALSO_PRONOUNS = frozenset({"this", "that", "these", "those", "one", "some", "each", "several"})
_LONGEST_NOUN = 3  # with its adjectives
_ENGLISH_WORD = re.compile(r"[a-zé]+(?:-[a-z]+)*(?:'s)?")
_PLURAL_OR_PRESENT = re.compile(r".*[^su']s")


def guess_roles(words: Sequence[str], known: Roles | None = None) -> dict[str, int]:
    """`known` roles, and guesses that fit them. A role with no likely word is left out."""
    roles = dict(known or {})
    if not words:
        return roles
    plain = [bare(word) for word in words]
    guesses = _opening(words, plain, roles)
    if (first := roles.get("V1", guesses.get("V1"))) is not None:
        main = roles["MV"] if "MV" in roles else _main_verb(plain, first)
        if main is not None:
            guesses["MV"] = main
        guesses.update(zip(("PP1", "PP2", "PP3"), _phrase(plain, first + 1, main), strict=False))
    for name, index in guesses.items():
        if index not in roles.values():
            roles.setdefault(name, index)
    roles.setdefault("END", len(words) - 1)
    return roles


def last_word_role(words: Sequence[str]) -> dict[str, int]:
    """The one standard role that suits any sentence."""
    return {"END": len(words) - 1} if words else {}


def mostly_standard(every: Iterable[Roles]) -> bool:
    """Whether a study is of the shape that the standard roles describe: "The dog found … was"."""
    fits = [{"SN", "V1", "MV"} <= roles.keys() for roles in every]
    return 2 * sum(fits) >= len(fits)


def _opening(words: Sequence[str], plain: Sequence[str], known: Roles) -> dict[str, int]:
    """Det, SN and V1, if the sentence opens with them."""
    if words[-1].rstrip("\"'”’)").endswith("?"):
        return {}
    start = int(plain[0] in english.SUBORDINATORS and _is(plain, 1, DETERMINERS))
    if (noun := _noun(plain, start, known.get("V1"))) is None:
        return {}
    verb = noun + 1
    if _is(plain, verb, PREPOSITIONS) and (inner := _noun(plain, verb + 1, known.get("V1"))):
        verb = inner + 1
    if _is(plain, verb, RELATIVES):
        verb += 1
        while _is(plain, verb, AUXILIARIES | {"been"}):
            verb += 1
    while verb < len(plain) and english.is_adverb(plain[verb]):
        verb += 1
    determined = plain[start] in DETERMINERS
    if verb >= min(len(plain), known.get("MV", len(plain))) or known.get("SN", noun) != noun:
        return {}
    if verb != known.get("V1", verb if _is_first_verb(plain, verb, determined) else None):
        return {}
    if not all(word[-1].isalpha() for word in words[start:noun]):
        return {}  # a comma ends the phrase
    return {**({"Det": start} if determined else {}), "SN": noun, "V1": verb}


def _noun(words: Sequence[str], start: int, verb: int | None) -> int | None:
    """The last word of the plain noun phrase that starts there, if one does."""
    first = end = start + _is(words, start, DETERMINERS)
    # Straight after "the" it is an adjective, as in "the retired judge".
    adjective_fits = first > start and words[start] not in _ALSO_PRONOUNS
    while end < len(words) and end != verb and _is_content(word := words[end]):
        if (is_past(word) or english.is_adverb(word)) and not (adjective_fits and end == first):
            break
        end += 1
    if not 0 < end - first <= (_LONGEST_NOUN if first > start else 1):
        return None
    *before, noun = words[first:end]
    if any(_PLURAL_OR_PRESENT.fullmatch(word) or word in english.TIMES for word in before):
        return None
    return None if (before and english.is_stative(noun)) or noun.endswith("'s") else end - 1


def _is_first_verb(words: Sequence[str], index: int, determined: bool) -> bool:
    if not is_past(words[index]):
        return False
    if not determined:  # then nothing has shown yet that this is English
        phrase = index + 1 + _is(words, index + 1, PREPOSITIONS)
        return _is(words, phrase, DETERMINERS) and not words[0].endswith("ing")
    # Before a noun it might be an adjective, as in "the dog eats fried fish".
    after = words[index + 1 :]
    return not after or after[0] in _AFTER_A_VERB or english.is_adverb(after[0])


def _phrase(words: Sequence[str], start: int, main: int | None) -> range:
    """The prepositional phrase that starts there, if one does."""
    if not _is(words, start, PREPOSITIONS):
        return range(0)
    if main is not None:
        return range(start, main)
    determined = _is(words, start + 1, DETERMINERS)
    noun = start + 1 + determined
    if (words[start] == "to" and not determined) or not any(map(_is_content, words[noun:][:1])):
        return range(0)  # an infinitive, or a particle as in "stood up"
    joined = takewhile(lambda word: _is_content(word) or word == "and", words[noun:])
    return range(start, noun + len([*joined]))


def _main_verb(words: Sequence[str], first: int) -> int | None:
    """The verb after the phrase that follows the first verb."""
    noun = first + 1
    clause = _is(words, noun, frozenset({"that"})) and _is(words, noun + 1, DETERMINERS)
    noun += clause or _is(words, noun, PREPOSITIONS)
    noun += _is(words, noun, DETERMINERS)
    if noun == first + 1 or noun >= len(words) or not _is_content(words[noun]):
        return None
    infinitive = words[noun - 1] == "to"  # as in "hoped to get paid"
    for index in range(noun + 1, min(noun + 1 + _LONGEST_NOUN, len(words))):
        word = words[index]
        if word in _ENDS_A_PHRASE:
            break
        stative = english.is_stative(word) and word != "like" and index < len(words) - 1
        if word in AUXILIARIES or (not infinitive and (is_past(word) or stative)):
            return index
    return None


def _is_content(word: str) -> bool:
    small = word.removesuffix("'s") in _ENDS_A_PHRASE or word in AUXILIARIES
    return not small and bool(_ENGLISH_WORD.fullmatch(word))


def _is(words: Sequence[str], index: int, kind: frozenset[str]) -> bool:
    return index < len(words) and words[index] in kind
