"""A first guess at the roles of an English sentence, from small words and verb forms alone."""

from collections.abc import Sequence

from syntrace.analysis.english import AUXILIARIES, DETERMINERS, PREPOSITIONS, RELATIVES, is_past
from syntrace.analysis.stimuli.roles import Roles
from syntrace.analysis.words import bare

_ENDS_A_PHRASE = DETERMINERS | PREPOSITIONS | RELATIVES | {"and", "but", "or"}
_LONGEST_PHRASE_EXTRA = 2  # adjectives allowed between a determiner and its noun


def guess_roles(words: Sequence[str], known: Roles | None = None) -> dict[str, int]:
    """`known` roles, and guesses that fit them. A role with no likely word is left out."""
    roles = dict(known or {})
    if not words:
        return roles
    plain = [bare(word) for word in words]
    first = roles["V1"] if "V1" in roles else _first_verb(plain[: roles.get("MV")])
    guesses: dict[str, int | None] = {"V1": first}
    if first is not None:
        relative = next((i for i in range(1, first) if plain[i] in RELATIVES), first)
        noun = roles.get(
            "SN", next((i for i in range(1, relative) if plain[i] in PREPOSITIONS), relative) - 1
        )
        guesses["SN"] = noun if noun >= 0 else None
        guesses["Det"] = next((i for i in range(noun) if plain[i] in DETERMINERS), None)
        main = guesses["MV"] = roles["MV"] if "MV" in roles else _main_verb(plain, first)
        if _is(plain, first + 1, PREPOSITIONS):
            phrase = range(first + 1, len(plain) if main is None else main)
            guesses.update(zip(("PP1", "PP2", "PP3"), phrase, strict=False))
    elif plain[0] in DETERMINERS:
        guesses["Det"] = 0
    for name, index in guesses.items():
        if index is not None and index not in roles.values():
            roles.setdefault(name, index)
    roles.setdefault("END", len(words) - 1)
    return roles


def _first_verb(words: Sequence[str]) -> int | None:
    for index in range(1, len(words)):
        # Straight after a determiner it is an adjective, as in "the retired judge".
        if is_past(words[index]) and words[index - 1] not in DETERMINERS:
            return index
    usual_frame = _is(words, 0, DETERMINERS) and _is(words, 3, PREPOSITIONS)
    return 2 if usual_frame and words[2] not in AUXILIARIES else None


def _main_verb(words: Sequence[str], first: int) -> int | None:
    """The word after the phrase that follows the first verb."""
    noun = first + 1
    noun += _is(words, noun, PREPOSITIONS)
    noun += _is(words, noun, DETERMINERS)
    if noun == first + 1:
        return None
    candidates = []
    for index in range(noun + 1, min(noun + 2 + _LONGEST_PHRASE_EXTRA, len(words))):
        if words[index] in _ENDS_A_PHRASE:
            break
        if words[index] in AUXILIARIES or is_past(words[index]):
            return index
        candidates.append(index)
    return candidates[0] if candidates and candidates[0] < len(words) - 1 else None


def _is(words: Sequence[str], index: int, kind: frozenset[str]) -> bool:
    return index < len(words) and words[index] in kind
