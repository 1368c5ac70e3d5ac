"""Sequences of pieces as rows, in which what several of them share is read only once."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

ROWS_PER_BATCH = 1024
_QUERIES = 32  # rows that attend together; neighbours see nearly the same few rows

# Models put huge values at a text's first piece, and masked ones at its last. A mean across these
# roles would spread those to every word, and wreck the model whatever the unit does for the words.
FIRST, WITHIN, LAST = ROLES = range(3)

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

    def roles(self) -> np.ndarray:
        return roles_of(np.array(self.positions), np.array([*map(len, self._paths)]), self._masked)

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


def roles_of(positions: np.ndarray, lengths: np.ndarray | int, masked: bool) -> np.ndarray:
    """Of pieces at those positions in sequences of those lengths."""
    return np.select([positions == 0, masked & (positions == lengths - 1)], [FIRST, LAST], WITHIN)


def means_by_role(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """(roles, width) from such sums and (roles,) counts. An absent role gets the mean of all."""
    overall = sums.sum(axis=0) / max(counts.sum(), 1)
    return np.where(counts[:, None] > 0, sums / counts.clip(1)[:, None], overall)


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
