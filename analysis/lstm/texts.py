"""The texts that go with a model: its vocabulary, its warm-up, and typed sentences."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from syntrace import resources
from syntrace.analysis.errors import InputError
from syntrace.analysis.lstm.network import END, UNKNOWN
from syntrace.analysis.text_files import read_text
from syntrace.analysis.words import plain, split_words

DEFAULT_WARM_UP = resources.FOLDER / "lstm" / "warm-up.txt"
MAX_WARM_UP = 100_000  # characters

# str.splitlines would also break at control characters, which scraped vocabularies do contain.
_LINE_END = re.compile(r"\r\n|\r|\n")
_WITH_NUMBER = re.compile(r"(\S+)[ \t]+(\d+)")
_MARK = re.compile(f"({UNKNOWN}|{END})")


def read_vocabulary(path: Path) -> tuple[str, ...]:
    """One word a line, perhaps followed by its count or row; or JSON, as a list or word: row."""
    text = read_text(path)
    words = _from_json(text) or _from_lines(text, path.name)
    first_places: dict[str, int] = {}
    for place, word in enumerate(words, 1):
        if first_places.setdefault(word, place) != place:
            raise InputError(
                f'{path.name}: "{word[:40]}" is both word {first_places[word]} and word {place}. '
                "Choose the vocabulary that was saved with the model."
            )
    return tuple(words)


def default_warm_up() -> str:
    return DEFAULT_WARM_UP.read_text("utf-8")


def read_warm_up(path: Path | None = None) -> tuple[str, ...]:
    """The tokens of a file with one sentence a line; by default, of the bundled one."""
    return warm_up_tokens(read_text(path or DEFAULT_WARM_UP))


def checked_warm_up(text: str, name: str = "The warm-up") -> str:
    if len(text) > MAX_WARM_UP:
        raise InputError(
            f"{name} has more than {MAX_WARM_UP:,} characters. A warm-up is a few sentences."
        )
    return text


def warm_up_tokens(text: str) -> tuple[str, ...]:
    """Each line closed by `<eos>`. One that has it already is taken to be split already."""
    tokens: list[str] = []
    for words in filter(None, map(str.split, _LINE_END.split(checked_warm_up(text)))):
        tokens += map(plain, words) if words[-1] == END else [*split_text(words)[0], END]
    return tuple(tokens)


def split_text(text: str | Sequence[str]) -> tuple[list[str], list[int]]:
    """The tokens that a model reads, and which of them stands for each word between spaces."""
    tokens: list[str] = []
    standing = []
    for word in text.split() if isinstance(text, str) else text:
        if _MARK.search(word):  # its angle brackets are not punctuation
            parts, first = [part for part in _MARK.split(word) if part], 0
        else:
            parts, (first,) = split_words([word])
        standing.append(len(tokens) + first)
        tokens += parts
    return tokens, standing


def _from_json(text: str) -> list[str]:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        return []
    if isinstance(content, dict) and all(isinstance(row, int) for row in content.values()):
        return _in_row_order(list(content), list(content.values()))
    return list(map(str, content)) if isinstance(content, list) else []


def _from_lines(text: str, name: str) -> list[str]:
    lines = [line.strip(" \t") for line in _LINE_END.split(text.strip(" \t\r\n"))]
    if lines == [""]:
        raise InputError(f"{name} is empty. Choose a file with one word a line.")
    numbered = [match for line in lines if (match := _WITH_NUMBER.fullmatch(line))]
    if len(numbered) == len(lines):
        return _in_row_order([m[1] for m in numbered], [int(m[2]) for m in numbered])
    for number, line in enumerate(lines, 1):
        if not line or " " in line or "\t" in line:
            raise InputError(
                f"{name}, line {number}: {'there are several words' if line else 'it is blank'}. "
                "A vocabulary has one word a line, in the model's order."
            )
    return lines


def _in_row_order(words: list[str], numbers: list[int]) -> list[str]:
    """Numbers that are not the rows 0, 1, 2 ... in some order are counts."""
    if sorted(numbers) != list(range(len(words))):
        return words
    return [word for _, word in sorted(zip(numbers, words, strict=True))]
