"""Reading CoNLL-U, for depth probes and for corpus counts."""

import io
import re
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import TypeVar

import conllu
from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELDS

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.text_files import MAX_TITLE_LINES, read_plain_text, unquoted

T = TypeVar("T")

FILES = "CoNLL-U (*.conllu *.conll *.xz);;All files (*)"
MAX_SENTENCE_LINES = 2_000
MAX_SENTENCE_LENGTH = 1_000_000

_NEEDED = frozenset(DEFAULT_FIELDS[:8])  # as far as deprel
_TITLE = re.compile(rf"(?:(?!#|\d[-.\d]*+\s+\S+(?:\t|  )).*\n){{1,{MAX_TITLE_LINES}}}+(?=#|1[-\s])")
# A spreadsheet quotes the cells that hold a separator or a quotation mark.
_QUOTED_CELL = re.compile(r'"(?<![^\t\n]")(?=[^\t\n]*[,;"][^\t\n])[^\t\n]+')


def read_conllu(path: Path, digest: Callable[[list[conllu.Token]], T]) -> Iterator[T]:
    """`digest` gets each sentence's syntactic words, without ranges (3-4) and empty nodes (8.1).

    It may raise ValueError to refuse one.
    """
    text, done = _QUOTED_CELL.sub(lambda cell: unquoted(cell[0]), read_plain_text(path)), 0
    _check_sentences(text, path)
    file = io.StringIO(text)
    file.seek(title.end() if (title := _TITLE.match(text)) else 0)
    try:
        for tokens in conllu.parse_incr(file):
            if words := [token for token in tokens if isinstance(token.get("id"), int)]:
                if not all(word.keys() >= _NEEDED for word in words):
                    raise ValueError("a line has too few columns")
                yield digest(words)
                done += 1
    except (ParseException, ValueError) as error:
        raise InputError(
            f"{path}, sentence {done + 1}: {str(error)[:200]}. Correct it or remove it; "
            "the file must be CoNLL-U, with ten tab-separated columns."
        ) from error
    if not done:
        raise InputError(f"{path} holds no sentences. Choose a CoNLL-U file.")


def _check_sentences(text: str, path: Path) -> None:
    start = 0
    for stop in chain((gap.end() for gap in re.finditer(r"\n\s*\n", text)), [len(text)]):
        if stop - start > MAX_SENTENCE_LENGTH or text.count("\n", start, stop) > MAX_SENTENCE_LINES:
            line = text.count("\n", 0, start) + 1
            raise InputError(
                f"{path}, line {line}: the sentence has more than {MAX_SENTENCE_LINES:,} lines or "
                f"{MAX_SENTENCE_LENGTH:,} characters. Put a blank line after each sentence."
            )
        start = stop
