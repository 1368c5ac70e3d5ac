"""Dependency treebanks in CoNLL-U, reduced to what a depth probe needs."""

import lzma
from dataclasses import dataclass
from pathlib import Path

import conllu
from conllu.exceptions import ParseException

from syntrace.analysis.errors import InputError


@dataclass(frozen=True)
class ParsedSentence:
    words: tuple[str, ...]
    depths: tuple[int, ...]  # the root is 0
    punctuation: tuple[bool, ...]


def read_treebank(path: Path) -> list[ParsedSentence]:
    """One entry per syntactic word: ranges (3-4) and empty nodes (8.1) are skipped."""
    opener = lzma.open if path.suffix == ".xz" else open
    sentences: list[ParsedSentence] = []
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            for tokens in conllu.parse_incr(file):
                if words := [token for token in tokens if isinstance(token["id"], int)]:
                    sentences.append(_parsed(words))
    except (OSError, EOFError, lzma.LZMAError) as error:
        raise InputError(f"{path} could not be read ({error}). Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8, as CoNLL-U must be. Save it as UTF-8.") from error
    except (ParseException, ValueError) as error:
        raise InputError(
            f"{path}, sentence {len(sentences) + 1}: {error}. Correct it or remove it; "
            "the file must be CoNLL-U, with ten tab-separated columns."
        ) from error
    if not sentences:
        raise InputError(f"{path} holds no sentences. Choose a CoNLL-U treebank.")
    return sentences


def _parsed(words: list[conllu.Token]) -> ParsedSentence:
    heads = {word["id"]: word.get("head") for word in words}
    if len(heads) < len(words):
        raise ValueError("a word number is repeated; a blank line may be missing")
    return ParsedSentence(
        words=tuple(word["form"] for word in words),
        depths=tuple(_depth(word["id"], heads) for word in words),
        punctuation=tuple(word["upos"] == "PUNCT" for word in words),
    )


def _depth(word: int, heads: dict[int, int | None]) -> int:
    ancestor = word
    for depth in range(len(heads)):
        head = heads[ancestor]
        if head == 0:
            return depth
        if head is None or head not in heads:
            raise ValueError(f"word {ancestor} has no head in the sentence")
        ancestor = head
    raise ValueError(f"the heads above word {word} form a loop")
