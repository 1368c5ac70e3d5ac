"""Tables with an item's versions side by side, and the columns that place a critical word."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from syntrace.analysis.io.numerals import plain_numbers
from syntrace.analysis.io.tables import Table
from syntrace.analysis.stimuli.marks import unmarked
from syntrace.analysis.stimuli.words import bare

_SAMPLED_ROWS, _MOST_COMPARED = 200, 16
_LEAST_SHARED = 0.6  # of the words of two versions
_CRITICAL = re.compile(r"crit|target|disamb|\bcw\b|\broi\b")
_POSITION = re.compile(r"position|\bpos\b|\bloc\b|location")
_NUMBER = re.compile(r"\b(index|idx|number|num|nr|no)\b")


@dataclass(frozen=True)
class Version:
    """A column of sentences that is one condition of each row's set."""

    column: str
    position: str = ""  # the column that gives its critical word
    label: str = ""  # by default, the column's name

    @property
    def name(self) -> str:
        return " ".join(self.label.split()) or self.column


def suggest_versions(table: Table, prose: Sequence[str]) -> tuple[Version, ...]:
    """Those of the `prose` columns that say nearly the same in each row; none, or two or more."""
    texts = {name: table.texts(name)[:_SAMPLED_ROWS] for name in prose[:_MOST_COMPARED]}
    groups = (
        [other for other in texts if other == name or _are_versions(texts[name], texts[other])]
        for name in texts
    )
    if len(columns := max(groups, key=len, default=[])) < 2:
        return ()
    named = [name for name in table.columns if _names_critical(name) or _names_position(name)]
    fitting = [name for name in named if any(_fits(table, name, own) for own in columns)]
    own_parts = _own_parts(fitting)
    return tuple(
        # A column without a heading is better called what its positions are called.
        Version(column, at, own_parts.get(at, "") if re.fullmatch(r"column \d+", column) else "")
        for column, at in zip(columns, _paired(columns, fitting), strict=True)
    )


def suggest_position(table: Table, sentence: str) -> str:
    """The one column that is named for the critical word's position and holds positions."""
    found = [n for n in table.columns if _names_critical(n) and _fits(table, n, sentence)]
    return found[0] if len(found) == 1 else ""


def _are_versions(ones: Sequence[str], others: Sequence[str]) -> bool:
    pairs = [(one, other) for one, other in zip(ones, others, strict=True) if one and other]
    return 2 * sum(_alike(unmarked(one), unmarked(other)) for one, other in pairs) > len(pairs)


def _alike(one: str, other: str) -> bool:
    """Not a copy, a sentence's frame or the question about it."""
    short, long = sorted((text.casefold().rstrip(" ._…") for text in (one, other)), key=len)
    if long.startswith(short) or one.endswith("?") != other.endswith("?"):
        return False
    first, second = (Counter(map(bare, text.split())) for text in (one, other))
    return 2 * (first & second).total() >= _LEAST_SHARED * (first + second).total()


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z0-9])|[\W_]+", " ", name).casefold().strip()


def _names_position(name: str) -> bool:
    return bool(_POSITION.search(_words(name)))


def _names_critical(name: str) -> bool:
    words = _words(name)
    numbered = _names_position(name) or _NUMBER.search(words)
    return words in ("critical", "critical word") or bool(numbered and _CRITICAL.search(words))


def _fits(table: Table, positions: str, sentences: str) -> bool:
    rows = zip(plain_numbers(table.texts(positions))[0], table.texts(sentences), strict=True)
    given = [(float(text), len(sentence.split())) for text, sentence in rows if text and sentence]
    fitting = sum(number.is_integer() and 1 <= number <= most for number, most in given)
    return fitting > 0.9 * len(given) and all(number != 0 for number, _ in given)


def _own_parts(names: Sequence[str]) -> dict[str, str]:
    """Each name without the words that all of them start or end with."""
    words = [_words(name).split() for name in names]
    start = _shared_start(words)
    end = _shared_start([own[start:][::-1] for own in words])
    return {n: " ".join(own[start : len(own) - end]) for n, own in zip(names, words, strict=True)}


def _shared_start(names: Sequence[Sequence[str]]) -> int:
    return len([*takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False))])


def _paired(columns: Sequence[str], positions: Sequence[str]) -> Sequence[str]:
    """Each column's positions: the only ones, those named after it, or else in the file's order."""
    if len(positions) == 1:
        return [positions[0]] * len(columns)
    parts, own = _own_parts(positions), _own_parts(columns)
    named = [
        [at for at, part in parts.items() if part and own[column].startswith(part)]
        for column in columns
    ]
    paired = [max(found, key=lambda at: len(parts[at]), default="") for found in named]
    left = [at for at in positions if at not in paired]
    if len(left) != paired.count(""):
        return paired
    return [at or left.pop(0) for at in paired]
