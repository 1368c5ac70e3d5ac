"""Sentences with phrase-structure trees: their depths, their files, and a balanced sample."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import write_text
from syntrace.analysis.io.formulas import guard, unguard
from syntrace.analysis.io.text_files import NumberedLine, below_title, filled_lines, read_plain_text

POSITIONS = range(7, 13)  # counted from 0
DEPTHS = range(3, 9)
MAX_WORDS = 500
MAX_NESTING = 100

Point = tuple[int, int]  # a sentence's index, and a word's position in it

_OPENING = re.compile(r'\[_|(^|[|\t;,])[ "]*+\[')  # of a tree, unlike a title's "[draft]"
_PIECES = re.compile(r"\[[^\s\[\]]*|\]|[^\s\[\]]+")


@dataclass(frozen=True)
class Tree:
    label: str
    children: tuple["Tree | str", ...]  # a text is a word

    @property
    def is_part_of_speech(self) -> bool:
        return len(self.children) == 1 and isinstance(self.children[0], str)

    def leaves(self) -> list[str]:
        return [piece for piece in _without_tags(self) if isinstance(piece, str)]

    def __str__(self) -> str:
        return f"[_{self.label} {' '.join(map(str, self.children))} ]"


@dataclass(frozen=True)
class TreeSentence:
    words: tuple[str, ...]  # the tree's leaves, apart from letter case
    tree: Tree

    @cached_property
    def depths(self) -> tuple[int, ...]:
        """Open nodes: the size of a shift-reduce stack just after each word is shifted."""
        return tuple(_open_nodes(self.tree, 0))

    @cached_property
    def brackets(self) -> tuple[int, ...]:
        """The brackets between each word and the next, less those of parts of speech."""
        counts = [0]
        for piece in _without_tags(self.tree):
            if piece is None:
                counts[-1] += 1
            else:
                counts.append(0)
        return tuple(counts[1:])


def _open_nodes(node: Tree | str, waiting: int) -> Iterator[int]:
    if isinstance(node, str):
        yield waiting + 1
    else:
        # Each earlier sister has been reduced to one entry of the stack.
        for sisters, child in enumerate(node.children):
            yield from _open_nodes(child, waiting + sisters)


def _without_tags(node: Tree | str) -> Iterator[str | None]:
    """The words in order, with None for each bracket of a phrase."""
    if isinstance(node, str):
        yield node
    elif node.is_part_of_speech:
        yield from _without_tags(node.children[0])
    else:
        yield None
        for child in node.children:
            yield from _without_tags(child)
        yield None


def read_trees(path: Path) -> list[TreeSentence]:
    lines = filled_lines(read_plain_text(path), path.name)
    lines = [(number, unguard(line)) for number, line in lines]
    return _read_lines(below_title(lines, _OPENING.search), path.name)


def write_trees(path: Path, sentences: Sequence[TreeSentence]) -> None:
    write_text(path, "".join(guard(trees_to_text([each])) for each in sentences))


def trees_to_text(sentences: Sequence[TreeSentence]) -> str:
    """The published four columns: sentence | tree | open nodes | brackets."""
    rows = ((s.words, [s.tree], s.depths, s.brackets) for s in sentences)
    return "".join(" | ".join(" ".join(map(str, cell)) for cell in row) + "\n" for row in rows)


def trees_from_text(text: str, name: str = "The tree file") -> list[TreeSentence]:
    """The last two columns are recomputed from the tree, so they may be missing."""
    return _read_lines(filled_lines(text, name), name)


def _read_lines(lines: Sequence[NumberedLine], name: str) -> list[TreeSentence]:
    sentences = [_read_line(line, f"{name}, line {number}") for number, line in lines]
    if not sentences:
        raise InputError(f"{name} is empty. Choose a file of sentences with their trees.")
    return sentences


def _read_line(line: str, place: str) -> TreeSentence:
    start, stop = line.find("["), line.rfind("]") + 1
    if not 0 <= start < stop:
        raise InputError(
            f"{place}: there is no tree. Write the sentence, a | and its tree, as in: "
            "Ann left | [_S [_Name Ann ] [_V left ] ]"
        )
    # Finding the columns by the tree's brackets serves whatever separator a spreadsheet chose.
    before, bracketed = line[:start].rstrip(" \u00a0"), line[start:stop]
    sentence = re.sub(r"[|,;\t]$", "", before.removesuffix('"').rstrip(" ")).strip()
    if before.endswith('"') or re.match(r'"\S', sentence):
        sentence, bracketed = sentence.replace('""', "\0"), bracketed.replace('""', '"')
        sentence = sentence.replace('"', "").replace("\0", '"')
    tree = _read_tree(bracketed, place)
    leaves = tree.leaves()
    words = sentence.lstrip("|").split() or leaves
    if [word.casefold() for word in words] != [leaf.casefold() for leaf in leaves]:
        raise InputError(
            f'{place}: the sentence is "{" ".join(words)[:200]}", but its tree holds '
            f'"{" ".join(leaves)[:200]}". Give both the same words.'
        )
    return TreeSentence(tuple(words), tree)


def _read_tree(text: str, place: str) -> Tree:
    unbalanced = InputError(
        f"{place}: the brackets do not make one tree. Close each [ with a ], and put the whole "
        "sentence inside the first pair."
    )
    top: list[Tree | str] = []
    stack: list[tuple[str, list[Tree | str]]] = [("", top)]
    words = 0
    for match in _PIECES.finditer(text):
        piece = match[0]
        if top:
            raise unbalanced
        if piece.startswith("["):
            stack.append((piece[1:].removeprefix("_"), []))
        elif piece == "]":
            label, children = stack.pop()
            if not children:
                raise InputError(f"{place}: [_{label} ] is empty. Give it a word or delete it.")
            stack[-1][1].append(Tree(label, tuple(children)))
        else:
            stack[-1][1].append(piece)
            words += 1
        if len(stack) > MAX_NESTING + 1 or words > MAX_WORDS:
            raise InputError(
                f"{place}: the tree is too large. The limits are {MAX_WORDS} words and "
                f"{MAX_NESTING} brackets inside one another. Shorten the sentence or delete it."
            )
    if not top or not isinstance(top[0], Tree):
        raise unbalanced
    return top[0]


def cell_counts(sentences: Sequence[TreeSentence], positions: range, depths: range) -> np.ndarray:
    """(positions, depths): how many words there are in each cell."""
    counts = [len(points) for points in _cells(sentences, positions, depths).values()]
    return np.array(counts, dtype=int).reshape(len(positions), len(depths))


def balanced_sample(sentences: Sequence[TreeSentence], seed: int) -> list[Point]:
    """Words in file order, equally many from every cell.

    Among them, position says nothing about depth.
    """
    cells = _cells(sentences, POSITIONS, DEPTHS)
    if empty := [cell for cell, points in cells.items() if not points]:
        raise InputError(
            f"No word at position {empty[0][0]} (counted from 0) has depth {empty[0][1]}; empty "
            f"cells: {len(empty)} of {len(cells)}. Separating depth from position takes words of "
            f"every depth from {DEPTHS[0]} to {DEPTHS[-1]} at every position from {POSITIONS[0]} "
            f"to {POSITIONS[-1]}. Add longer and more varied sentences."
        )
    size = min(map(len, cells.values()))
    random = np.random.default_rng(seed)
    return sorted(
        points[index]
        for points in cells.values()
        for index in random.choice(len(points), size, replace=False)
    )


def _cells(
    sentences: Sequence[TreeSentence], positions: range, depths: range
) -> dict[tuple[int, int], list[Point]]:
    cells: dict[tuple[int, int], list[Point]] = {cell: [] for cell in product(positions, depths)}
    for index, sentence in enumerate(sentences):
        for position, depth in enumerate(sentence.depths):
            if (position, depth) in cells:
                cells[position, depth].append((index, position))
    return cells
