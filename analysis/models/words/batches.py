"""Sequences of pieces, arranged so that a model reads as few pieces as it can."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.models.lstm.prefixes import shared_length

# Enough to fill the matrix products. Attention over a packed row grows with its square.
_PACKED_PIECES = 384
PIECES_PER_BATCH = 768


@dataclass(frozen=True, eq=False)
class Batch:
    ids: np.ndarray  # (rows, length)
    places: dict[int, np.ndarray]  # by sequence, where its pieces are in the flattened `ids`
    # Only if one row holds several sequences:
    positions: np.ndarray | None = None  # (length,)
    visible: np.ndarray | None = None  # (length, length): which pieces each may attend to


def packed(sequences: Sequence[Sequence[int]]) -> Iterator[Batch]:
    """With no padding, and each beginning that several share only once."""
    ids: list[int] = []
    paths: dict[int, list[int]] = {}
    previous: Sequence[int] = ()
    path: list[int] = []
    for member in sorted(range(len(sequences)), key=lambda member: tuple(sequences[member])):
        sequence = sequences[member]
        shared = shared_length(previous, sequence)
        # A new batch would read the shared part again.
        if paths and len(ids) + len(sequence) - shared > _PACKED_PIECES + shared:
            yield _one_row(ids, paths)
            ids, paths, shared = [], {}, 0
        path = [*path[:shared], *range(len(ids), len(ids) + len(sequence) - shared)]
        ids += sequence[shared:]
        paths[member], previous = path, sequence
    if paths:
        yield _one_row(ids, paths)


def _one_row(ids: list[int], paths: dict[int, list[int]]) -> Batch:
    places = {member: np.array(path) for member, path in paths.items()}
    if len(paths) == 1:
        return Batch(np.array([ids]), places)
    positions, visible = np.empty(len(ids), int), np.zeros((len(ids), len(ids)), bool)
    for path in places.values():
        positions[path] = range(len(path))
        visible[np.ix_(path, path)] = np.tri(len(path), dtype=bool)
    return Batch(np.array([ids]), places, positions, visible)


def padded(sequences: Sequence[Sequence[int]]) -> Iterator[Batch]:
    """By length. For causal models only: they need no mask for what follows a sequence."""
    waiting = sorted(range(len(sequences)), key=lambda member: -len(sequences[member]))
    while waiting:
        length = len(sequences[waiting[0]])
        count = max(1, PIECES_PER_BATCH // length)
        some, waiting = waiting[:count], waiting[count:]
        rows = [
            np.pad(sequences[each], (0, length - len(sequences[each])), "edge") for each in some
        ]
        places = {m: row * length + np.arange(len(sequences[m])) for row, m in enumerate(some)}
        yield Batch(np.array(rows), places)
