"""Batches of minimal pairs, and the log probabilities of pieces whose sums are their forms'."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from syntrace.analysis.models.units.rows import Rows, in_batches
from syntrace.analysis.models.units.sentences import Form
from syntrace.analysis.models.units.stack import Stack


@dataclass(frozen=True, eq=False)
class Terms:
    rows: Rows
    items: np.ndarray  # the places of its pairs among all
    read: list[int]  # the rows whose output is needed
    # For each term:
    place: np.ndarray  # in `read`
    piece: np.ndarray
    item: np.ndarray  # in `items`
    side: np.ndarray  # 0 for the correct form and 1 for the wrong one
    # The places in `read` whose normalisers do not cancel in a margin, as a shared context's does.
    uncancelled: np.ndarray
    shares: np.ndarray  # (rows,) how many forms' first pieces are predicted from each

    def values(self, stack: Stack, output: Tensor, whole: bool = False) -> Tensor:
        """(terms,) from the last layer at the rows read. Unless `whole`, only margins are right."""
        states, place = stack.ending(output), stack.tensor(self.place)
        values = stack.logits(states[place], stack.tensor(self.piece))
        if not len(needed := stack.tensor(range(len(self.read)) if whole else self.uncancelled)):
            return values
        normalisers = values.new_zeros(len(self.read))
        return values - normalisers.index_add(0, needed, stack.normalisers(states[needed]))[place]

    def sums(self, stack: Stack, output: Tensor, whole: bool = False) -> np.ndarray:
        """(items, 2) of each form's `values`."""
        values = self.values(stack, output, whole).cpu().numpy()
        return np.bincount(2 * self.item + self.side, values, 2 * len(self.items)).reshape(-1, 2)

    def margins(self, stack: Stack, output: Tensor) -> np.ndarray:
        correct, wrong = self.sums(stack, output).T
        return correct - wrong


def batched_terms(pairs: Sequence[Sequence[Form]], masked: bool) -> Iterator[Terms]:
    sequences = [[asked.sentence.pieces for form in pair for asked in form] for pair in pairs]
    for rows, paths_of in in_batches(sequences, masked):
        found, balance, shares = [], Counter[tuple[int, int]](), np.zeros(len(rows))
        for item, (member, own) in enumerate(paths_of.items()):
            paths = iter(own)
            for side, form in enumerate(pairs[member]):
                for nth, question in enumerate(form):
                    row = next(paths)[question.place]
                    found.append((row, question.piece, item, side))
                    balance[item, row] += 1 - 2 * side
                    if not nth:
                        shares[rows.seen_by(row)] += 1
        at, pieces, items, sides = np.array(found).T.copy()
        read, place = np.unique(at, return_inverse=True)
        left = np.flatnonzero(np.isin(read, [row for (_, row), n in balance.items() if n]))
        members = np.array([*paths_of])
        yield Terms(rows, members, read.tolist(), place, pieces, items, sides, left, shares)
