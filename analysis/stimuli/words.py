"""From the words between spaces to the tokens that a treebank would have."""

import re
import string
import unicodedata
from collections.abc import Sequence

_CORE = re.compile(r"\w(?:.*\w)?", re.DOTALL)
_CLITIC = re.compile(r"(.+?)(n't|'(?:s|re|ve|ll|d|m))", re.IGNORECASE)
_MARKS = re.compile(r"\.{2,}|-{2,}|.", re.DOTALL)
_PUNCTUATION = string.punctuation + "…"
_LAST_WORD = re.compile(r"""[.!?…]["')\]»]*\Z""")
_TITLE = re.compile(r"\W*(Mr|Mrs|Ms|Dr|Prof|St|Mt|vs|[A-HJ-Z]|(\w\.)+\w)\.")
_CLOSING, _OPENING = re.compile(r"[.,;:!?%…)\]}]+"), frozenset("([{$£¿¡")
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


def plain(word: str) -> str:
    """However it was typed: macOS may keep accents apart from letters, and Word curls quotes."""
    return unicodedata.normalize("NFC", word).translate(_STRAIGHT)


def as_written(words: Sequence[str]) -> str:
    """The text in which the tokens of `split_words` stand."""
    return " ".join(map(plain, words))


def is_clitic(token: str) -> bool:
    return bool(re.fullmatch("n't|'(s|re|ve|ll|d|m)", plain(token), re.IGNORECASE))


def bare(word: str) -> str:
    return plain(word).strip(_PUNCTUATION).casefold() or word


def core_span(word: str) -> tuple[int, int]:
    """Where it is without the punctuation around it. A last vowel sign or accent is part of it."""
    start, stop = core.span() if (core := _CORE.search(word)) else (0, len(word))
    while stop < len(word) and unicodedata.category(word[stop]).startswith("M"):
        stop += 1
    return start, stop


def split_words(words: Sequence[str]) -> tuple[list[str], list[int]]:
    """The tokens, with punctuation and clitics split off, and the one that stands for each word.

    That is the word's first part, not counting an opening quote or bracket.
    """
    tokens: list[str] = []
    standing = []
    for word in map(plain, words):
        start, stop = core_span(word)
        before, core, after = word[:start], word[start:stop], word[stop:]
        if re.fullmatch("'(s|re|ve|ll|d|m)", before + core, re.IGNORECASE):
            before, core = "", before + core  # a clitic that was split off already
        tokens += _MARKS.findall(before)
        standing.append(len(tokens))
        tokens += clitic.groups() if (clitic := _CLITIC.fullmatch(core)) else [core]
        tokens += _MARKS.findall(after)
    return tokens, standing


def rejoined(tokens: Sequence[str]) -> list[str]:
    """Each token with the space after it, if it seems to have had one before `split_words`."""
    spelled: list[str] = []
    quoting, opened = set[str](), False
    for token in map(plain, tokens):
        before = spelled[-1].rstrip() if spelled else ""
        closes, opens = is_clitic(token) or bool(_CLOSING.fullmatch(token)), token in _OPENING
        if token in ("'", '"'):
            possessive = token == "'" and token not in quoting and before.endswith("s")
            closes = possessive or token in quoting
            opens = not closes
            quoting ^= set() if possessive else {token}
        if spelled and not (closes or opened):
            spelled[-1] += " "
        spelled.append(token)
        opened = opens
    return spelled


def counted_form(word: str) -> str:
    """As counts of a corpus list it: without its case, punctuation or clitic."""
    tokens, (standing,) = split_words([word])
    return bare(tokens[standing])


def letters(word: str) -> int:
    """How many letters and digits it has."""
    return sum(unicodedata.category(character)[0] in "LN" for character in plain(word))


def sentence_starts(words: Sequence[str]) -> list[int]:
    """The first word of each sentence of a story. A title's or an initial's stop ends none."""
    return [
        at
        for at, word in enumerate(map(plain, words))
        if not at
        or (
            _LAST_WORD.search(before := plain(words[at - 1]))
            and not _TITLE.fullmatch(before)
            and not word[core_span(word)[0]].islower()
        )
    ]
