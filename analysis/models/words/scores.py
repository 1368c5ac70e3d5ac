"""What a model says of a text's words, whichever kind of model it is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np

from syntrace.analysis.core.progress import Progress

Words = tuple[str, ...]
Kind = Literal["causal", "masked", "lstm"]


class Conventions(NamedTuple):
    boundary: bool  # whether a word's probability includes that of its ending there
    window: int | None  # the most pieces read at once; None for as many as the model allows
    overlap: float  # the share of a later window that is context


class Procedure(NamedTuple):
    """What was really done, which may be less than the conventions ask for."""

    kind: Kind
    start: bool  # whether anything stood before a first word
    boundary: bool = False
    window: int = 0  # in pieces, if the text needed more than one; otherwise 0
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Scores:
    """In nats, and NaN where undefined."""

    surprisal: np.ndarray  # (words,)
    entropies: np.ndarray  # (words + 1,): before each word, and after the last
    unknown: Words
    procedure: Procedure


class Expected(NamedTuple):
    word: str
    probability: float


class Scorer(Protocol):
    """Threads may share one."""

    def score(
        self, texts: Sequence[Words], conventions: Conventions, threads: int, progress: Progress
    ) -> Iterator[tuple[int, Scores]]:
        """Each text's index with its scores, as soon as they are complete."""

    def expected(
        self,
        words: Words,
        heard: int,
        top: int,
        conventions: Conventions,
        threads: int,
        progress: Progress,
    ) -> list[Expected]:
        """The likeliest whole words after the first `heard` words, the likeliest first."""


def is_wordlike(text: str) -> bool:
    """Not punctuation alone, nor part of a character."""
    return any(map(str.isalnum, text)) and "\ufffd" not in text and text.split() == [text]
