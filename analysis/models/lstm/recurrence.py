"""The LSTM's arithmetic, intact or with units ablated.

An ablated unit has every weight into it, its bias included, and out of it at zero. So its gates
stand at one half and its candidate, cell and hidden state at zero.
"""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.lstm.architecture import Layer
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.models.lstm.prefixes import Trie

Lesion = Collection[int]  # units, counted from 1 across layers

_WARM_UP_WORDS = 16  # projected in one matrix product
_SOFTMAX_VALUES = 2**23


class State(NamedTuple):
    """Of one layer."""

    hidden: np.ndarray
    cell: np.ndarray


class Inputs(NamedTuple):
    """What reaches a layer's gates from below."""

    table: np.ndarray  # (rows, 4 x width)
    row_of: np.ndarray | None = None  # by node; None where the rows are the nodes


def silenced(network: Network, lesion: Lesion) -> list[np.ndarray]:
    """For each layer, the indices of its ablated units."""
    places = [network.unit_place(unit) for unit in set(lesion)]
    return [
        np.array([within - 1 for at, within in places if at == layer], np.intp)
        for layer in range(1, len(network.layers) + 1)
    ]


def kept_units(network: Network, lesions: Sequence[Lesion]) -> list[np.ndarray]:
    """For each layer, (lesions, width) ones, with zeros for the ablated units."""
    kept = [np.ones((len(lesions), width), np.float32) for width in network.widths]
    for row, lesion in enumerate(lesions):
        for mask, units in zip(kept, silenced(network, lesion), strict=True):
            mask[row, units] = 0
    return kept


def word_inputs(network: Network, trie: Trie) -> Inputs:
    return Inputs(network.embedding[trie.words] @ network.layers[0].from_below, trie.word_of)


def warmed_states(
    network: Network, warm_up: Sequence[str], lesions: Sequence[Lesion], progress: Progress
) -> list[list[State]]:
    """By lesion and layer, the state after reading the warm-up from zero.

    The lesions are read side by side, and the layers below all of them only once.
    """
    kept = kept_units(network, lesions)
    for index, mask in enumerate(kept):
        if not mask.all():
            break
        kept[index] = mask[:1]
    states = [State(np.zeros_like(mask), np.zeros_like(mask)) for mask in kept]
    ids = network.ids(warm_up)
    for start in range(0, len(ids), _WARM_UP_WORDS):
        below = network.embedding[ids[start : start + _WARM_UP_WORDS], None]
        for layer, state, mask in zip(network.layers, states, kept, strict=True):
            progress.check()
            below = _read_on(layer, below, state, mask)
    return [
        [State(hidden[row % len(hidden)], cell[row % len(cell)]) for hidden, cell in states]
        for row in range(len(lesions))
    ]


def _read_on(layer: Layer, below: np.ndarray, state: State, kept: np.ndarray) -> np.ndarray:
    """(words, lesions, width) hidden states; `state` moves on in place."""
    from syntrace.analysis.models.lstm.cell import step

    words, rows, _ = below.shape
    inputs = below.reshape(words * rows, -1) @ layer.from_below
    hidden = np.empty((words, len(kept), layer.width), np.float32)
    each, gates = np.arange(len(kept)), np.empty((1, 4, layer.width), np.float32)
    for word in range(words):
        parents = state.hidden @ layer.from_itself, state.cell.copy(), each
        step(*parents, inputs, word * rows + each % rows, layer.bias, kept, gates, *state)
        hidden[word] = state.hidden
    return hidden


def read_layer(
    layer: Layer,
    trie: Trie,
    inputs: Inputs,
    start: State,
    silent: np.ndarray,
    progress: Progress,
    gates_out: np.ndarray | None = None,
) -> State:
    """(nodes, width) states. `gates_out`, (nodes, 4, width), receives the gates."""
    from syntrace.analysis.models.lstm.cell import step

    hidden, cell = np.empty((2, len(trie.word_of), layer.width), np.float32)
    hidden[0], cell[0] = start
    kept, spare = np.ones((1, layer.width), np.float32), np.empty((1, 4, layer.width), np.float32)
    kept[0, silent] = 0
    row_of = np.arange(len(hidden)) if inputs.row_of is None else inputs.row_of
    for level in trie.levels:
        progress.check()
        nodes = slice(level.first, level.first + len(level.parent_of))
        # Sisters share this product, and most nodes are leaves that never need it.
        parents = hidden[level.parents] @ layer.from_itself, cell[level.parents], level.parent_of
        filled = spare if gates_out is None else gates_out[nodes], hidden[nodes], cell[nodes]
        step(*parents, inputs.table, row_of[nodes], layer.bias, kept, *filled)
    return State(hidden, cell)


def last_hidden(
    network: Network,
    trie: Trie,
    starts: Sequence[State],
    lesion: Lesion,
    progress: Progress,
    intact_inputs: Sequence[Inputs] = (),
) -> np.ndarray:
    """(nodes, width) of the last layer.

    Given the intact network's inputs to each layer, it skips the layers below the lesion.
    """
    silent, last = silenced(network, lesion), len(network.layers) - 1
    lowest = next((index for index, units in enumerate(silent) if len(units)), last)
    first = lowest if intact_inputs else 0
    inputs = intact_inputs[first] if intact_inputs else word_inputs(network, trie)
    for index in range(first, last + 1):
        layer = network.layers[index]
        hidden = read_layer(layer, trie, inputs, starts[index], silent[index], progress).hidden
        if index < last:
            inputs = Inputs(hidden @ network.layers[index + 1].from_below)
    return hidden


def layer_inputs(
    network: Network, trie: Trie, starts: Sequence[State], progress: Progress
) -> list[Inputs]:
    """The intact network's inputs to each layer."""
    inputs, none = [word_inputs(network, trie)], np.empty(0, np.intp)
    for (layer, above), start in zip(pairwise(network.layers), starts, strict=False):
        hidden = read_layer(layer, trie, inputs[-1], start, none, progress).hidden
        inputs.append(Inputs(hidden @ above.from_below))
    return inputs


def log_softmax(network: Network, hidden: np.ndarray) -> np.ndarray:
    """(rows, words) log probabilities of the next word, from the last layer's hidden states."""
    scores = hidden @ network.output_weights.T
    scores += network.output_bias
    scores -= scores.max(axis=1, keepdims=True)
    scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
    return scores


def chosen_log_probabilities(
    network: Network, hidden: np.ndarray, rows: np.ndarray, words: np.ndarray, progress: Progress
) -> np.ndarray:
    """(words,) in nats, of each after its row of `hidden`, with one softmax per distinct row."""
    distinct, row_of = np.unique(rows, return_inverse=True)
    found = np.empty(words.shape, np.float32)
    at_once = max(1, _SOFTMAX_VALUES // len(network.words))
    for start in range(0, len(distinct), at_once):
        progress.check()
        scores = log_softmax(network, hidden[distinct[start : start + at_once]])
        asked = (row_of >= start) & (row_of < start + at_once)
        found[asked] = scores[row_of[asked] - start, words[asked]]
    return found
