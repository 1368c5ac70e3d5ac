"""Word roles: their names, their written form, and following words through an edit."""

import re
from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.stimuli.words import bare

Roles = Mapping[str, int]  # role name to word index, from 0

STANDARD_ROLES = ("Det", "SN", "V1", "PP1", "PP2", "PP3", "MV", "END")
ROLE_MEANINGS = {
    "Det": "determiner",
    "SN": "subject noun",
    "V1": "first verb",
    "PP1": "first word of the phrase after V1",
    "PP2": "second word of that phrase",
    "PP3": "third word of that phrase",
    "MV": "main verb",
    "END": "last word",
}

_WRITTEN = re.compile(r"\s*([^=\s][^=]*)=([0-9]{1,6})(?::(\S+))?(?:\s+|$)")


def role_name(text: str, known: Sequence[str] = ()) -> str:
    """A typed name, spelled as the standard or known role that it means, if any."""
    name = " ".join(text.split())
    if not name or "=" in name or len(name) > 40:
        raise InputError('Give the role a name of 1 to 40 characters, with no "=" in it.')
    same = (role for role in (*STANDARD_ROLES, *known) if role.casefold() == name.casefold())
    return next(same, name)


def end_role(role: str) -> str:
    """A span is kept as two roles: its own on the first word, and this one on the last."""
    return f"{role} end"


def spans(roles: Roles) -> dict[str, range]:
    """The indices of each role's words. The end of a span is no role of its own."""
    ends = set(map(end_role, roles))
    return {
        name: range(first, max(first, roles.get(end_role(name), first)) + 1)
        for name, first in in_order(roles)
        if name not in ends
    }


def without_roles(roles: Roles, names: Collection[str]) -> dict[str, int]:
    """A span goes whole, whichever of its ends is named."""
    gone = {*names, *(name for name in roles if end_role(name) in names)}
    gone |= set(map(end_role, gone))
    return {name: index for name, index in roles.items() if name not in gone}


def with_span(roles: Roles, name: str, first: int, last: int) -> dict[str, int]:
    kept = {role: index for role, index in roles.items() if role != end_role(name)}
    return kept | {name: first} | ({end_role(name): last} if last > first else {})


def moved_roles(roles: Roles, moves: Mapping[int, int]) -> dict[str, int]:
    """Those whose words have a new index. A span that lost an end is dropped, not shortened."""
    lost = [name for name, index in roles.items() if index not in moves]
    return {name: moves[index] for name, index in without_roles(roles, lost).items()}


def in_order(roles: Roles) -> list[tuple[str, int]]:
    return sorted(roles.items(), key=lambda role: (role[1], role[0] == "END", role[0]))


def write_roles(roles: Roles, words: Sequence[str]) -> str:
    """Such as "SN=2:dog V1=3:found". The word exposes a sentence edited in another program."""
    return " ".join(f"{name}={index + 1}:{words[index]}" for name, index in in_order(roles))


def read_roles(text: str, words: Sequence[str]) -> tuple[dict[str, int], list[str]]:
    """The roles whose word is where the text says, and the names of the others.

    Raises ValueError if the text is not in the form that `write_roles` gives.
    """
    roles: dict[str, int] = {}
    misplaced, start = [], 0
    while start < len(text):
        match = _WRITTEN.match(text, start)
        if match is None or match[1] in roles:
            raise ValueError(text)
        name, index, word = match[1], int(match[2]) - 1, match[3]
        if 0 <= index < len(words) and word in (None, words[index]):
            roles[name] = index
        else:
            misplaced.append(name)
        start = match.end()
    whole = without_roles({**roles, **dict.fromkeys(misplaced, 0)}, misplaced)
    return whole, misplaced


def word_moves(before: Sequence[str], after: Sequence[str]) -> dict[int, int]:
    """The new index of each word that is still there, or that one other word replaced."""
    old, new = [bare(word) for word in before], [bare(word) for word in after]
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    moves: dict[int, int] = {}
    for kind, start, stop, new_start, new_stop in matcher.get_opcodes():
        if kind == "equal" or stop - start == new_stop - new_start == 1:
            moves.update(zip(range(start, stop), range(new_start, new_stop), strict=True))
    return moves


def follow_edit(roles: Roles, before: Sequence[str], after: Sequence[str]) -> dict[str, int]:
    """Each role stays with its word, or with the one word that replaced it. Others are dropped."""
    if not roles:
        return {}
    old, new = [bare(word) for word in before], [bare(word) for word in after]
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    shared = sum(block.size for block in blocks)
    if 2 * shared <= min(len(old), len(new)):
        return {}  # another sentence, whatever small words it has in common
    followed = moved_roles(roles, word_moves(before, after))
    if roles.get("END") == len(old) - 1 and new:
        followed["END"] = len(new) - 1
    return followed
