"""A transformer's pass, a layer at a time, so that it can be taken up again from any layer.

It calls the model's own modules. `Reader` compares it with the model's real pass before any use.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.units.rows import Rows
from syntrace.analysis.models.units.sites import Part, Site, Sites
from syntrace.analysis.models.words.fast_layers import linear

_PIECES = 2048  # a block of logits that stays in the processor's cache

Changes = Mapping[Site, Callable[[Tensor, Tensor], Tensor]]  # of a site's values and their roles


class Attending(NamedTuple):
    rows: Tensor  # those that a layer carries on
    roles: Tensor
    queries: Tensor  # as in `Neighbourhoods`
    keys: Tensor
    hidden: Tensor  # (blocks, 1, queries, keys): minus infinity where a key is out of sight


class Frame(NamedTuple):
    """A batch, ready for any number of passes."""

    embedded: Tensor  # (rows, width)
    turns: tuple[Tensor, ...]  # cosines and sines (rows, 1, turned), if positions are rotary
    every: Attending
    last: Attending  # nothing follows the last layer, so it needs only the rows that are read


class Passed(NamedTuple):
    """One layer's work. Each tensor has the rows that it carries on."""

    layer: int
    attending: Attending
    given: Tensor
    weights: Tensor  # (blocks, heads, queries, keys) of attention
    heads: Tensor
    middle: Tensor  # the stream between its blocks
    neurons: Tensor
    output: Tensor

    def at(self, part: Part) -> Tensor:
        return self.heads if part == "heads" else self.neurons


class Stack:
    def __init__(self, model: Any, sites: Sites, progress: Progress) -> None:
        """`model` must be this thread's alone. `sites` may be those of another copy."""
        self.sites, self.depth, self._progress = sites, sites.layout.layers, progress
        self._model, self._family = model, sites.family
        self._layers = model.get_submodule(self._family.layers)
        self._output = model.get_output_embeddings()
        self.device = self._output.weight.device

    def tensor(self, values: np.ndarray | Sequence[int]) -> Tensor:
        array = values if isinstance(values, np.ndarray) else np.array(values, int)
        return torch.from_numpy(array).to(self.device)

    def frame(
        self, rows: Rows, read: Sequence[int] | None = None, ids: Sequence[int] | None = None
    ) -> Frame:
        """By default all rows are read, and their pieces are the ids."""
        positions = self.tensor(rows.positions)[None]
        embedded = self._embed(self.tensor(rows.pieces if ids is None else ids)[None], positions)
        turns: tuple[Tensor, ...] = ()
        if self._family.rotary:
            turns = self._model.get_submodule(self._family.rotary)(embedded, positions)
        every = self._attending(rows, range(len(rows)))
        last = every if read is None else self._attending(rows, read)
        return Frame(embedded[0], tuple(own[0, :, None] for own in turns), every, last)

    def walk(self, frame: Frame) -> Iterator[Passed]:
        """The intact model's layers in turn."""
        stream = frame.embedded
        for layer in range(1, self.depth + 1):
            passed = self.through(layer, stream, frame, {})
            stream = passed.output
            yield passed

    def resumed(self, passed: Passed, frame: Frame, changes: Changes) -> Tensor:
        """The last layer's output with changes to that intact layer or later ones."""
        if Site(passed.layer, "heads") in changes:
            passed = self._after_heads(*passed[:5], changes)
        elif Site(passed.layer, "neurons") in changes:
            passed = self._after_neurons(passed, changes)
        return self.onward(passed.layer, passed.output, frame, changes)

    def onward(self, layer: int, stream: Tensor, frame: Frame, changes: Changes) -> Tensor:
        """The last layer's output, from that layer's. Layer 0 is the embedding."""
        for later in range(layer + 1, self.depth + 1):
            stream = self.through(later, stream, frame, changes).output
        return stream

    def through(self, layer: int, stream: Tensor, frame: Frame, changes: Changes) -> Passed:
        self._progress.check()
        family, attending = self._family, frame.last if layer == self.depth else frame.every
        normed = stream if family.masked else self._part(layer, family.attention_norm)(stream)
        attention = self._part(layer, family.attention)
        queries, keys, values = self._queries_keys_values(attention, normed, frame)
        if attending is not frame.every:
            queries, stream = queries[attending.rows], stream[attending.rows]
        queries = _in_blocks(queries, attending.queries)
        keys, values = _in_blocks(keys, attending.keys), _in_blocks(values, attending.keys)
        if (sharing := queries.shape[1] // keys.shape[1]) > 1:  # grouped-query attention
            keys, values = keys.repeat_interleave(sharing, 1), values.repeat_interleave(sharing, 1)
        weights = (queries @ keys.mT * attention.scaling + attending.hidden).softmax(-1)
        heads = (weights @ values).transpose(1, 2).flatten(2).flatten(0, 1)[: len(stream)]
        return self._after_heads(layer, attending, stream, weights, heads, changes)

    def ending(self, stream: Tensor) -> Tensor:
        """What the output embeddings are given, from the last layer's output."""
        ending = self._model.get_submodule(self._family.ending)
        if hasattr(ending, "decoder"):  # RoBERTa has no module that stops short of them
            return ending.layer_norm(functional.gelu(ending.dense(stream)))
        return ending(stream)

    def logits(self, states: Tensor, pieces: Tensor) -> Tensor:
        """(rows,) of one piece for each of the `ending`'s rows."""
        found = (states * self._output.weight[pieces]).sum(1, dtype=torch.float64)
        return found if self._output.bias is None else found + self._output.bias[pieces]

    def normalisers(self, states: Tensor) -> Tensor:
        """(rows,) what a logit exceeds its log probability by."""
        weight, bias, sums = self._output.weight, self._output.bias, []
        for left in range(0, len(weight), _PIECES):
            self._progress.check()
            some = slice(left, left + _PIECES)
            logits = linear(states, weight[some], None if bias is None else bias[some])
            sums.append(logits.logsumexp(1))
        return torch.stack(sums).double().logsumexp(0)

    def written(self, site: Site, values: Tensor, columns: slice) -> Tensor:
        """(rows, width) what those of a site's values add to the residual stream."""
        family = self._family
        path = family.from_heads if site.part == "heads" else family.from_neurons
        projection = self._part(site.layer, path)
        # GPT-2's Conv1D keeps its weights the other way round.
        weight = projection.weight if hasattr(projection, "nf") else projection.weight.T
        return values[:, columns] @ weight[columns]

    def _part(self, layer: int, path: str) -> Any:
        return self._layers[layer - 1].get_submodule(path)

    def _attending(self, rows: Rows, which: Sequence[int]) -> Attending:
        near = rows.neighbourhoods(which)
        hidden = np.where(near.visible, np.float32(0), np.float32("-inf"))[:, None]
        parts = np.array(which), rows.roles()[list(which)], near.queries, near.keys, hidden
        return Attending(*map(self.tensor, parts))

    def _embed(self, ids: Tensor, positions: Tensor) -> Tensor:
        embeddings = self._model.get_submodule(self._family.embeddings)
        if self._family.masked:
            # RoBERTa counts positions from after its padding piece.
            positions = positions + getattr(embeddings, "padding_idx", -1) + 1
            return embeddings(ids, token_type_ids=torch.zeros_like(ids), position_ids=positions)
        if self._family.rotary:
            return embeddings(ids)
        return embeddings(ids) + self._model.base_model.wpe(positions)

    def _queries_keys_values(self, attention: Any, normed: Tensor, frame: Frame) -> list[Tensor]:
        """Each (rows, heads, a head's width)."""
        heads = self.sites.layout.heads
        parts = [getattr(attention, name)(normed) for name in self._family.queries]
        if self._family.by_head:
            parts = list(parts[0].unflatten(1, (heads, -1)).chunk(3, 2))
        else:
            whole = parts if len(parts) == 3 else parts[0].chunk(3, 1)
            parts = [own.unflatten(1, (-1, self.sites.widths["heads"] // heads)) for own in whole]
        if hasattr(attention, "q_norm"):
            parts[:2] = attention.q_norm(parts[0]), attention.k_norm(parts[1])
        if frame.turns:
            parts[:2] = (_turned(own, *frame.turns) for own in parts[:2])
        return parts

    def _after_heads(
        self,
        layer: int,
        attending: Attending,
        given: Tensor,
        weights: Tensor,
        heads: Tensor,
        changes: Changes,
    ) -> Passed:
        family = self._family
        if change := changes.get(Site(layer, "heads")):
            heads = change(heads, attending.roles)
        middle = given + self._part(layer, family.from_heads)(heads)
        if family.masked:
            normed = middle = self._part(layer, family.attention_norm)(middle)
        else:
            side_by_side = getattr(self._layers[layer - 1], "use_parallel_residual", False)
            normed = self._part(layer, family.neuron_norm)(given if side_by_side else middle)
        neurons = self._part(layer, family.activation)(self._part(layer, family.to_neurons)(normed))
        if family.gated:
            neurons = neurons * self._part(layer, family.gated)(normed)
        unfinished = Passed(layer, attending, given, weights, heads, middle, neurons, middle)
        return self._after_neurons(unfinished, changes)

    def _after_neurons(self, passed: Passed, changes: Changes) -> Passed:
        family, layer, neurons = self._family, passed.layer, passed.neurons
        if change := changes.get(Site(layer, "neurons")):
            neurons = change(neurons, passed.attending.roles)
        output = passed.middle + self._part(layer, family.from_neurons)(neurons)
        if family.masked:
            output = self._part(layer, family.neuron_norm)(output)
        return passed._replace(neurons=neurons, output=output)


def _in_blocks(values: Tensor, blocks: Tensor) -> Tensor:
    """(blocks, heads, rows of a block, a head's width)."""
    return values.index_select(0, blocks.flatten()).unflatten(0, blocks.shape).transpose(1, 2)


def _turned(values: Tensor, cosines: Tensor, sines: Tensor) -> Tensor:
    """Rotary positions. GPT-NeoX turns only the first part of each head."""
    turning, rest = values[..., : cosines.shape[-1]], values[..., cosines.shape[-1] :]
    first, second = turning.chunk(2, -1)
    return torch.cat([turning * cosines + torch.cat([-second, first], -1) * sines, rest], -1)
