"""A first guess at the roles of an English sentence, from small words and verb forms alone."""

from collections.abc import Sequence

from syntrace.analysis.stimuli.roles import Roles, bare


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_DETERMINERS = _words(
    "the a an this that these those my your his her its our their each every some no one several"
)
_PREPOSITIONS = _words(
    "aboard about above across after against along alongside among around at before behind below "
    "beneath beside between beyond by despite down during for from in inside into near of off on "
    "onto outside over past through throughout to toward towards under underneath until up upon "
    "with within without"
)
_AUXILIARIES = _words(
    "am is are was were has have had do does did will would can could shall should may might must"
)
_RELATIVES = _words("who that which")
_IRREGULAR_PAST = _words(
    "ate became beaten began bent bit blew blown bought bound bred broke broken brought built "
    "burnt burst came cast caught chose chosen cut dealt drank drawn drew driven drove dug eaten "
    "fed fell felt fled flew flown flung forgot fought found froze frozen gave given got grew "
    "grown heard held hid hidden hit hung hurt kept knew known laid led left lent lit lost made "
    "meant met paid put ran rang read ridden rode rose run said sang sank sat saw seen sent set "
    "shook shot shown shut slept slid sold sought sped spent split spoke spread spun stole stolen "
    "stood struck stuck stung sung sunk swam swept swung taken taught thought threw thrown told "
    "took torn understood went woke won wore worn written wrote"
)
_ENDS_A_PHRASE = _DETERMINERS | _PREPOSITIONS | _RELATIVES | _words("and but or")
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
        relative = next((i for i in range(1, first) if plain[i] in _RELATIVES), first)
        noun = roles.get(
            "SN", next((i for i in range(1, relative) if plain[i] in _PREPOSITIONS), relative) - 1
        )
        guesses["SN"] = noun if noun >= 0 else None
        guesses["Det"] = next((i for i in range(noun) if plain[i] in _DETERMINERS), None)
        main = guesses["MV"] = roles["MV"] if "MV" in roles else _main_verb(plain, first)
        if _is(plain, first + 1, _PREPOSITIONS):
            phrase = range(first + 1, len(plain) if main is None else main)
            guesses.update(zip(("PP1", "PP2", "PP3"), phrase, strict=False))
    elif plain[0] in _DETERMINERS:
        guesses["Det"] = 0
    for name, index in guesses.items():
        if index is not None and index not in roles.values():
            roles.setdefault(name, index)
    roles.setdefault("END", len(words) - 1)
    return roles


def _first_verb(words: Sequence[str]) -> int | None:
    for index in range(1, len(words)):
        # Straight after a determiner it is an adjective, as in "the retired judge".
        if _is_past(words[index]) and words[index - 1] not in _DETERMINERS:
            return index
    usual_frame = _is(words, 0, _DETERMINERS) and _is(words, 3, _PREPOSITIONS)
    return 2 if usual_frame and words[2] not in _AUXILIARIES else None


def _main_verb(words: Sequence[str], first: int) -> int | None:
    """The word after the phrase that follows the first verb."""
    noun = first + 1
    noun += _is(words, noun, _PREPOSITIONS)
    noun += _is(words, noun, _DETERMINERS)
    if noun == first + 1:
        return None
    candidates = []
    for index in range(noun + 1, min(noun + 2 + _LONGEST_PHRASE_EXTRA, len(words))):
        if words[index] in _ENDS_A_PHRASE:
            break
        if words[index] in _AUXILIARIES or _is_past(words[index]):
            return index
        candidates.append(index)
    return candidates[0] if candidates and candidates[0] < len(words) - 1 else None


def _is_past(word: str) -> bool:
    return word in _IRREGULAR_PAST or (len(word) > 3 and word.endswith("ed"))


def _is(words: Sequence[str], index: int, kind: frozenset[str]) -> bool:
    return index < len(words) and words[index] in kind
