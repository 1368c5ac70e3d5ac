"""A model's last step, from states to logits, taken apart so that it can be done in small parts.

All the logits of a story's window can take gigabytes, and only a few numbers of each row matter.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.words.fast_layers import FastLinear, linear

_ROWS, _PIECES = 512, 2048  # a block of logits that stays in the processor's cache
_WHOLE_ROWS = 64
_NEGLIGIBLE = -80.0  # below the largest logit; float32 would underflow, slowly


class Summary(NamedTuple):
    """In nats."""

    chosen: np.ndarray  # (choices,) log probabilities
    entropy: np.ndarray  # (rows,)
    masses: np.ndarray  # (rows, groups): the log of each group's summed probability


class _Reached(Exception):
    """Stops a model where it would compute its logits."""


class Head:
    def __init__(self, model: Any) -> None:
        self._model, self._layer = model, model.get_output_embeddings()
        trial = {"input_ids": torch.tensor([[1, 2, 3]]), "attention_mask": torch.ones(1, 3).long()}
        whole = model(**trial).logits[0]
        self.pieces: int = whole.shape[1]
        states = self.states(trial)
        if self._layer is not None and torch.equal(states, whole):  # it never used that layer
            self._layer = None
        # Some models scale or cap what the layer gives.
        is_linear = type(self._layer) in (torch.nn.Linear, FastLinear)
        self._is_plain = is_linear and torch.equal(self._layer(states), whole)
        if not torch.allclose(self.logits(states), whole, rtol=1e-4, atol=1e-4):
            self._layer = None

    def states(self, inputs: dict[str, Tensor]) -> Tensor:
        """(pieces, width), for `logits`. With no layer to stop at, they are the logits."""
        if self._layer is None:
            return self._model(**inputs).logits.flatten(0, 1)

        def stop(_: object, given: tuple[Tensor]) -> None:
            raise _Reached(given[0])

        try:
            with self._layer.register_forward_pre_hook(stop):
                return self._model(**inputs).logits.flatten(0, 1)
        except _Reached as reached:
            return reached.args[0].flatten(0, -2)

    def logits(self, states: Tensor) -> Tensor:
        """(rows, pieces)."""
        if self._layer is None:
            return states
        if self._is_plain:
            return self._layer(states)
        # The model reads one piece, and ends in its own way with these states in place of that.
        one = torch.ones(1, 1).long().to(states.device)
        with self._layer.register_forward_pre_hook(lambda *_: (states[None],)):
            return self._model(input_ids=one, attention_mask=one).logits[0]

    def summarise(
        self, states: Tensor, choices: np.ndarray, groups: np.ndarray, progress: Progress
    ) -> Summary:
        """`choices` is (choices, 2): a row and a piece. `groups` is (pieces, groups): 0 or 1."""
        counting = np.column_stack([np.ones(self.pieces), groups]).astype(np.float32)
        members = torch.from_numpy(counting).to(states.device)
        chosen, sums = np.empty(len(choices)), []
        step = _ROWS if self._is_plain else _WHOLE_ROWS
        for top in range(0, len(states), step):
            blocks = []
            for left, logits in self._blocks(states[top : top + step]):
                progress.check()
                within = choices - [top, left]
                inside = ((within >= 0) & (within < logits.shape)).all(axis=1)
                rows, pieces = torch.from_numpy(within[inside]).to(states.device).T
                chosen[inside] = logits[rows, pieces].cpu().numpy()
                blocks.append(_sums(logits, members[left : left + logits.shape[1]]))
            sums.append(_joined(torch.stack(blocks).cpu().double().numpy()))
        normaliser, entropy, masses = map(np.concatenate, zip(*sums, strict=True))
        return Summary(chosen - normaliser[choices[:, 0]], entropy, masses)

    def _blocks(self, states: Tensor) -> Iterator[tuple[int, Tensor]]:
        if not self._is_plain:
            yield 0, self.logits(states)
            return
        weight, bias = self._layer.weight, self._layer.bias
        for left in range(0, self.pieces, _PIECES):
            some = slice(left, left + _PIECES)
            yield left, linear(states, weight[some], None if bias is None else bias[some])


def _sums(logits: Tensor, members: Tensor) -> Tensor:
    """(rows, 2 + groups): the largest logit; from it, the sums of x e^x and each group's e^x."""
    largest = logits.amax(1, keepdim=True).clamp_min(torch.finfo(logits.dtype).min)
    weights = logits.sub_(largest).clamp_min_(_NEGLIGIBLE).exp()
    return torch.cat([largest, logits.mul_(weights).sum(1, keepdim=True), weights @ members], 1)


def _joined(blocks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The log normaliser, the entropy and the groups' log masses, from (blocks, rows, sums)."""
    largest = blocks[..., 0].max(axis=0)
    below = blocks[..., 0] - largest
    scale = np.exp(below)
    masses = (scale[..., None] * blocks[..., 2:]).sum(axis=0)
    total = masses[:, 0]
    mean = (scale * (blocks[..., 1] + below * blocks[..., 2])).sum(axis=0) / total
    shares = np.maximum(masses[:, 1:] / total[:, None], np.finfo(float).tiny)
    return largest + np.log(total), np.log(total) - mean, np.log(shares)
