"""Sequences of pieces as rows, in which what several of them share is read only once."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

ROWS_PER_BATCH = 1024
_QUERIES = 32  # rows that attend together; neighbours see nearly the same few rows

Pieces = tuple[Any, ...]  # ids, or anything else that says whether two rows are the same


class Neighbourhoods(NamedTuple):
    """Attention in small blocks, since its cost over a whole batch would grow with the square."""

    queries: np.ndarray  # (blocks, queries) places among the rows that attend; the last repeats
    keys: np.ndarray  # (blocks, keys) rows
    visible: np.ndarray  # (blocks, queries, keys)


class Rows:
    """A causal model's sequences share their beginnings. A masked one's share only if equal."""

    def __init__(self, masked: bool) -> None:
        self._masked = masked
        self.pieces: list[Any] = []
        self.positions: list[int] = []
        self._paths: list[list[int]] = []  # for each row, those of a sequence that has it
        self._row_of: dict[tuple[Any, Any], int] = {}

    def __len__(self) -> int:
        return len(self.pieces)

    def add(self, sequence: Pieces) -> list[int]:
        """Gives the row of each of its pieces."""
        path: list[int] = []
        for position, piece in enumerate(sequence):
            before = path[-1] if path else sequence if self._masked else None
            path.append(self._row_of.setdefault((before, piece), len(self)))
            if path[-1] == len(self):
                self.pieces.append(piece)
                self.positions.append(position)
                self._paths.append(path)
        return path

    def seen_by(self, row: int) -> list[int]:
        return self._paths[row][: None if self._masked else self.positions[row] + 1]

    def neighbourhoods(self, attending: Sequence[int]) -> Neighbourhoods:
        blocks = -(-len(attending) // _QUERIES)
        queries = np.arange(blocks * _QUERIES).clip(max=len(attending) - 1).reshape(blocks, -1)
        seen = [[self.seen_by(attending[at]) for at in block] for block in queries.tolist()]
        unions = [np.unique(np.concatenate(block)) for block in seen]
        keys = np.zeros((blocks, max(map(len, unions))), int)
        visible = np.zeros((*queries.shape, keys.shape[1]), bool)
        for block, (union, own) in enumerate(zip(unions, seen, strict=True)):
            keys[block, : len(union)] = union
            whose = np.repeat(range(_QUERIES), [*map(len, own)])
            visible[block, whose, np.searchsorted(union, np.concatenate(own))] = True
        return Neighbourhoods(queries, keys, visible)


def in_batches(
    members: Sequence[Sequence[Pieces]], masked: bool
) -> Iterator[tuple[Rows, dict[int, list[list[int]]]]]:
    """With the rows of each member's sequences. A member is never split between batches."""
    rows, paths = Rows(masked), dict[int, list[list[int]]]()
    for member in sorted(range(len(members)), key=lambda at: list(members[at])):
        if len(rows) >= ROWS_PER_BATCH:
            yield rows, paths
            rows, paths = Rows(masked), {}
        paths[member] = [rows.add(sequence) for sequence in members[member]]
    if paths:
        yield rows, paths
