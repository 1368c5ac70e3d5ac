"""Reading CoNLL-U, for depth probes and for corpus counts."""

import lzma
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import conllu
from conllu.exceptions import ParseException

from syntrace.analysis.errors import InputError
from syntrace.analysis.text_files import cannot_read

T = TypeVar("T")

FILES = "CoNLL-U (*.conllu *.conll *.xz);;All files (*)"


def read_conllu(path: Path, digest: Callable[[list[conllu.Token]], T]) -> Iterator[T]:
    """`digest` gets each sentence's syntactic words, without ranges (3-4) and empty nodes (8.1).

    It may raise ValueError to refuse one.
    """
    opener, done = lzma.open if path.suffix == ".xz" else open, 0
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            for tokens in conllu.parse_incr(file):
                if words := [token for token in tokens if isinstance(token["id"], int)]:
                    if any("deprel" not in word for word in words):
                        raise ValueError("a line has too few columns")
                    yield digest(words)
                    done += 1
    except OSError as error:
        raise cannot_read(path, error) from error
    except (EOFError, lzma.LZMAError) as error:
        raise InputError(f"{path} is damaged or cut short. Copy it again.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8, as CoNLL-U must be. Save it as UTF-8.") from error
    except (ParseException, ValueError) as error:
        raise InputError(
            f"{path}, sentence {done + 1}: {error}. Correct it or remove it; "
            "the file must be CoNLL-U, with ten tab-separated columns."
        ) from error
    if not done:
        raise InputError(f"{path} holds no sentences. Choose a CoNLL-U file.")
