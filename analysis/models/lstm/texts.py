"""The texts that go with a model: its vocabulary, its warm-up, and typed sentences."""

import json
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from syntrace import resources
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.text_files import (
    NumberedLine,
    below_title,
    is_filled,
    numbered_lines,
    read_text,
    unquoted,
)
from syntrace.analysis.models.lstm.network import END, UNKNOWN
from syntrace.analysis.stimuli.words import plain, split_words

DEFAULT_WARM_UP = resources.FOLDER / "lstm" / "warm-up.txt"
MAX_WARM_UP = 100_000  # characters
MAX_VOCABULARY_BYTES = 50_000_000

_WITH_NUMBER = re.compile(r'([^ \t]+?)(?:[ \t]++|[,;|] *+)"?(\d{1,18})(?:\.0)?"?[\t,;|]*+')
_JSON = re.compile(r'\s*[\[{]\s*"[^"\n]+"\s*[:,]')
_HEADERS = ("word", "words", "token", "tokens", "vocab", "vocabulary")
_MARK = re.compile(f"({UNKNOWN}|{END})")


def read_vocabulary(path: Path, size: int | None = None) -> tuple[str, ...]:
    """One word a line, perhaps followed by its count or row; or JSON, as a list or word: row.

    The model's `size` tells a header from a first word.
    """
    text = read_text(path, MAX_VOCABULARY_BYTES)
    words = _from_json(text, path.name) or _from_lines(text, path.name)
    if len(words) - 1 == size and words[0].casefold() in _HEADERS:
        del words[0]
    first_places: dict[str, int] = {}
    for place, word in enumerate(words, 1):
        if first_places.setdefault(word, place) != place:
            raise InputError(
                f'{path.name}: "{word[:40]}" is both word {first_places[word]} and word {place}. '
                "Choose the vocabulary that was saved with the model."
            )
    # Sentences have their accents composed. A model may know both spellings, though.
    composed = (unicodedata.normalize("NFC", word) for word in words)
    return tuple(
        new if first_places.setdefault(new, place) == place else word
        for place, (word, new) in enumerate(zip(words, composed, strict=True), 1)
    )


def default_warm_up() -> str:
    return DEFAULT_WARM_UP.read_text("utf-8")


def checked_warm_up(text: str, name: str = "The warm-up") -> str:
    if len(text) > MAX_WARM_UP:
        raise InputError(
            f"{name} has more than {MAX_WARM_UP:,} characters. A warm-up is a few sentences."
        )
    return text


def warm_up_tokens(text: str) -> tuple[str, ...]:
    """Each line closed by `<eos>`. One that has it already is taken to be split already."""
    tokens: list[str] = []
    lines = (line.strip() for _, line in numbered_lines(checked_warm_up(text), "The warm-up"))
    for line in filter(is_filled, lines):
        words = (unquoted(line) if line.endswith(f'{END}"') else line).split()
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


def _from_json(text: str, name: str) -> list[str]:
    try:
        content = json.loads(text)
        if isinstance(content, dict):
            return _in_row_order(list(content), [int(row) for row in content.values()])
        return list(map(str, content)) if isinstance(content, list) else []
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        if not _JSON.match(text):
            return []
        raise InputError(
            f"{name} is not a JSON list of words, nor words with their rows ({str(error)[:100]}). "
            "Correct it, or write one word a line."
        ) from error


def _from_lines(text: str, name: str) -> list[str]:
    """What is skipped here cannot shift the words unnoticed: the model checks their number."""
    stripped = ((number, line.strip(" \t")) for number, line in numbered_lines(text, name))
    lines: Sequence[NumberedLine] = [line for line in stripped if line[1]]
    if not lines:
        raise InputError(f"{name} is empty. Choose a file with one word a line.")
    rows = below_title([line for line in lines if is_filled(line[1])], _WITH_NUMBER.fullmatch)
    numbered = [match for _, row in rows if (match := _WITH_NUMBER.fullmatch(row))]
    if len(rows) == len(numbered) > 1:
        return _in_row_order(_unquoted([m[1] for m in numbered]), [int(m[2]) for m in numbered])
    lines = below_title(lines, _is_one_word)
    for number, line in lines:
        if not _is_one_word(line):
            raise InputError(
                f"{name}, line {number}: there are several words. "
                "A vocabulary has one word a line, in the model's order."
            )
    return _unquoted([line for _, line in lines])


def _is_one_word(line: str) -> bool:
    return " " not in line and "\t" not in line


def _unquoted(words: list[str]) -> list[str]:
    """A spreadsheet that saved them would have left no quotation mark bare."""
    bare = any('"' in word and unquoted(word) == word for word in words)
    return words if bare else list(map(unquoted, words))


def _in_row_order(words: list[str], numbers: list[int]) -> list[str]:
    """Numbers that are not the rows 0, 1, 2 ... in some order are counts."""
    if sorted(numbers) != list(range(len(words))):
        return words
    return [word for _, word in sorted(zip(numbers, words, strict=True))]
