"""Sentences merged where they begin alike, so that each beginning is read once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

# Bounds the memory of a pass and the wait for Cancel, and still fills the matrix products.
_MOST_NODES = 2048


@dataclass(frozen=True, eq=False)
class Level:
    """The nodes at one word position."""

    first: int
    parents: np.ndarray  # the distinct nodes that they continue
    parent_of: np.ndarray  # for each node, an index into `parents`


@dataclass(frozen=True, eq=False)
class Trie:
    """Node 0 is the state before any word. The others follow level by level."""

    members: np.ndarray  # which of the caller's sentences it holds
    paths: np.ndarray  # (members, longest + 1): the node after that many words; -1 past the end
    ends: np.ndarray  # (members,): the node after the last word
    words: np.ndarray  # the distinct word ids
    word_of: np.ndarray  # (nodes,): an index into `words`
    levels: tuple[Level, ...]


def build_tries(sentences: Sequence[Sequence[int]]) -> list[Trie]:
    groups: list[list[int]] = [[]]
    nodes = 0
    previous: Sequence[int] = ()
    for member in sorted(range(len(sentences)), key=lambda member: tuple(sentences[member])):
        sentence = sentences[member]
        new = len(sentence) - shared_length(previous, sentence)
        if new and groups[-1] and nodes + new > _MOST_NODES:
            groups.append([])
            nodes, new = 0, len(sentence)
        groups[-1].append(member)
        nodes, previous = nodes + new, sentence
    return [_build(group, [sentences[member] for member in group]) for group in groups if group]


def shared_length(one: Sequence[object], other: Sequence[object]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _build(members: list[int], sentences: list[Sequence[int]]) -> Trie:
    lengths = np.array([len(sentence) for sentence in sentences])
    paths = np.full((len(sentences), lengths.max() + 1), -1)
    paths[:, 0] = 0
    node_words, levels = [0], []
    for position in range(lengths.max()):
        going = np.flatnonzero(lengths > position)
        steps = np.column_stack([paths[going, position], [sentences[s][position] for s in going]])
        distinct, node_of = np.unique(steps, axis=0, return_inverse=True)
        paths[going, position + 1] = len(node_words) + node_of.ravel()
        levels.append(Level(len(node_words), *np.unique(distinct[:, 0], return_inverse=True)))
        node_words += distinct[:, 1].tolist()
    words, word_of = np.unique(node_words, return_inverse=True)
    ends = paths[np.arange(len(sentences)), lengths]
    return Trie(np.array(members), paths, ends, words, word_of, tuple(levels))
