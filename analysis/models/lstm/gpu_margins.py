"""Agreement margins under many lesions side by side, in torch: the shape of work that suits a GPU.

It follows the same tries as `recurrence`, and an ablated unit means the same.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.models.lstm.prefixes import Trie
from syntrace.analysis.models.lstm.recurrence import Lesion, kept_units

_State = tuple[Tensor, Tensor]  # hidden and cell, each (lesions, nodes, width)


class _Layer(NamedTuple):
    w_ih: Tensor
    w_hh: Tensor
    bias: Tensor
    kept: Tensor  # (lesions, 1, width), 0 for an ablated unit

    def step(self, below: Tensor, state: _State, parents: Tensor, parent_of: Tensor) -> _State:
        hidden, cell = (part[:, parents] for part in state)
        summed = functional.linear(hidden, self.w_hh, self.bias)[:, parent_of]
        summed += functional.linear(below, self.w_ih)
        admit, forget, candidate, emit = summed.chunk(4, dim=2)
        cell = forget.sigmoid() * cell[:, parent_of] + admit.sigmoid() * candidate.tanh()
        cell *= self.kept
        return emit.sigmoid() * cell.tanh(), cell


class Reading:
    """The network under each of some lesions, after the warm-up."""

    def __init__(
        self,
        network: Network,
        warm_up: Sequence[str],
        lesions: Sequence[Lesion],
        device: torch.device,
        progress: Progress,
    ) -> None:
        self._network, self._device, self._progress = network, device, progress
        self._layers = [
            _Layer(*map(self._moved, (layer.w_ih, layer.w_hh, layer.bias, kept[:, None])))
            for layer, kept in zip(network.layers, kept_units(network, lesions), strict=True)
        ]
        self._warmed = [(0 * layer.kept, 0 * layer.kept) for layer in self._layers]
        only = self._moved(np.zeros(1, np.int64))
        for word in self._moved(network.embedding[network.ids(warm_up), None]):
            self._warmed = self._read(word, self._warmed, only, only)

    def margins(self, trie: Trie, contrasts: np.ndarray) -> np.ndarray:
        """(lesions, members): each one's last hidden state times its row of `contrasts`."""
        words = self._moved(self._network.embedding[trie.words[trie.word_of]])
        states, first = self._warmed, 0
        tops = [states[-1][0]]
        for level in trie.levels:
            parents, parent_of = self._moved(level.parents - first), self._moved(level.parent_of)
            first = level.first
            states = self._read(words[first : first + len(parent_of)], states, parents, parent_of)
            tops.append(states[-1][0])
        last = torch.cat(tops, dim=1)[:, self._moved(trie.ends)]
        return (last * self._moved(contrasts)).sum(dim=2).cpu().numpy()

    def _read(
        self, below: Tensor, states: list[_State], parents: Tensor, parent_of: Tensor
    ) -> list[_State]:
        self._progress.check()
        after = []
        for layer, state in zip(self._layers, states, strict=True):
            after.append(layer.step(below, state, parents, parent_of))
            below = after[-1][0]
        return after

    def _moved(self, array: np.ndarray) -> Tensor:
        return torch.tensor(array).to(self._device)
