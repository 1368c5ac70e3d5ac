"""The tree that the distance probes give the words heard so far, and how a new word changes it."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.depth_table import Words
from syntrace.analysis.models.transformer.depths import DepthReader
from syntrace.analysis.models.transformer.trees import Arc, spanning_trees

MOST_WORDS = 60  # of a sentence that is followed word by word
TOO_LONG = f"Arcs are drawn for sentences of up to {MOST_WORDS} words. Choose a shorter one."
_READ_ALOUD = "#%&@"  # Unicode calls them punctuation, and treebanks do not

# Against the tree of one word earlier. An added arc joins two words that had both been heard.
State = Literal["kept", "to the new word", "added", "revised"]


def is_punctuation(word: str) -> bool:
    return all(unicodedata.category(c)[0] == "P" and c not in _READ_ALOUD for c in word)


@dataclass(frozen=True, eq=False)
class Parse:
    words: Words
    distances: np.ndarray  # (words, words) as predicted, in arcs

    @classmethod
    def of(cls, words: Words, distances: np.ndarray, layers: Sequence[int]) -> "Parse":
        """From (layers, words, words) distances, which are averaged over those layers."""
        return cls(words, distances[list(layers)].mean(axis=0, dtype=float))

    @cached_property
    def arcs(self) -> set[Arc]:
        [arcs] = spanning_trees(self.distances[None], [*map(is_punctuation, self.words)])
        return {(first, second) for first, second in arcs.tolist()}


@dataclass(frozen=True, eq=False)
class Growth:
    """A sentence's tree after each of its words."""

    parses: Sequence[Parse]

    @classmethod
    def of(cls, words: Words, distances: Sequence[np.ndarray], layers: Sequence[int]) -> "Growth":
        return cls([Parse.of(words[:n], own, layers) for n, own in enumerate(distances, 1)])

    @property
    def words(self) -> Words:
        return self.parses[-1].words

    def changes(self, heard: int) -> Iterator[tuple[Arc, State]]:
        """The arcs once so many words have been heard, and those that the last word removed."""
        now = self.parses[heard - 1].arcs
        before = self.parses[heard - 2].arcs if heard > 1 else set()
        for arc in sorted(now | before):
            if arc in before:
                yield arc, "kept" if arc in now else "revised"
            else:
                yield arc, "to the new word" if arc[1] == heard - 1 else "added"


def unfold_distances(reader: DepthReader, words: Words, progress: Progress) -> list[np.ndarray]:
    """(layers, words heard, words heard) after each word."""
    if len(words) > MOST_WORDS:
        raise InputError(TOO_LONG)
    reader.encoder.check_length(words, "The sentence")
    prefixes = [words[: count + 1] for count in range(len(words))]
    progress.update(0, "BERT is reading")
    found = dict(reader.distances(prefixes, progress))
    return [found[prefix] for prefix in prefixes]
