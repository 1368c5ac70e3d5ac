"""Dependency treebanks, reduced to what the probes need."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import conllu
from pydantic import BaseModel

from syntrace.analysis.io.conllu_files import read_conllu
from syntrace.analysis.stimuli.words import is_clitic


@dataclass(frozen=True)
class ParsedSentence:
    words: tuple[str, ...]
    depths: tuple[int, ...]  # the root is 0
    punctuation: tuple[bool, ...]
    function_words: tuple[tuple[str, bool], ...] = ()  # ADP or AUX, and whether it heads a word
    text: str = field(default="", compare=False)  # the words, with only the spaces that they had
    heads: tuple[int, ...] = ()  # each word's head, as a place among the words; -1 for the root


class Scheme(BaseModel, frozen=True):
    """How a treebank hangs function words. In Universal Dependencies they head nothing."""

    prepositions_head: bool = False
    auxiliaries_head: bool = False


def read_treebank(path: Path) -> list[ParsedSentence]:
    return list(read_conllu(path, _parsed))


def scheme_of(treebank: Sequence[ParsedSentence]) -> Scheme:
    uses = Counter(use for sentence in treebank for use in sentence.function_words)
    prepositions, auxiliaries = (uses[tag, True] > uses[tag, False] for tag in ("ADP", "AUX"))
    return Scheme(prepositions_head=prepositions, auxiliaries_head=auxiliaries)


def _parsed(words: list[conllu.Token]) -> ParsedSentence:
    heads = {word["id"]: word.get("head") for word in words}
    if len(heads) < len(words):
        raise ValueError("a word number is repeated; a blank line may be missing")
    depths = tuple(_depth(word["id"], heads) for word in words)
    places = {number: place for place, number in enumerate(heads)} | {0: -1}
    return ParsedSentence(
        words=tuple(word["form"] for word in words),
        depths=depths,
        punctuation=tuple(word["upos"] == "PUNCT" for word in words),
        function_words=tuple(
            (word["upos"], word["id"] in heads.values())
            for word in words
            if word["upos"] in ("ADP", "AUX")
        ),
        text=_text(words),
        heads=tuple(places[head] for head in heads.values()),
    )


def _text(words: list[conllu.Token]) -> str:
    text, spaced = "", False
    for word in words:
        # The parts of a contraction have no SpaceAfter of their own.
        text += f" {word['form']}" if spaced and not is_clitic(word["form"]) else word["form"]
        spaced = (word.get("misc") or {}).get("SpaceAfter") != "No"
    return text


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
