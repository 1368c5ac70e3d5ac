"""Words' vectors in a Hugging Face model's layers, from what has been heard up to each word.

A word is the mean of its pieces. Layer 0 is the embedding, and the others are as transformers
gives them: a block's output, after the final normalisation in the last layer of GPT-2's kind.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
import torch

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.machine.devices import Placement
from syntrace.analysis.models.words.batches import PIECES_PER_BATCH, Batch
from syntrace.analysis.models.words.cutting import Cut, following_windows, words_before
from syntrace.analysis.models.words.network import WordNetwork
from syntrace.analysis.models.words.scores import Conventions, Words


class _Stretch(NamedTuple):
    """What the model reads in one go."""

    ids: list[int]
    words: dict[int, slice]  # by row of the result, the word's pieces among `ids`


def network_states(
    network: WordNetwork,
    texts: Sequence[Words],
    points: Sequence[tuple[int, int]],
    layers: Sequence[int],
    conventions: Conventions,
    threads: int,
    progress: Progress,
) -> list[np.ndarray]:
    """For each layer, (points, width). A point is a text and a word of it, both from 0.

    NaN for a word with no pieces of its own. A masked model reads each word's past on its own.
    """

    def read(batch: Batch, rows: np.ndarray, placement: Placement) -> list[np.ndarray]:
        return network.layers(batch, rows, layers, placement, progress)

    found = pooled(network, texts, points, read, conventions, threads, progress)
    return found or [np.full((len(points), 1), np.nan, np.float32) for _ in layers]


def pooled(
    network: WordNetwork,
    texts: Sequence[Words],
    points: Sequence[tuple[int, int]],
    read: Callable[[Batch, np.ndarray, Placement], list[np.ndarray]],
    conventions: Conventions,
    threads: int,
    progress: Progress,
) -> list[np.ndarray]:
    """Likewise of whatever `read` gives at some places of a batch; none if no word has pieces."""
    torch.set_num_threads(threads)
    cuts, room = network.cutter.cut(texts), network.room(conventions.window)
    rows = defaultdict[int, dict[int, int]](dict)
    for row, (text, word) in enumerate(points):
        if _has_own_pieces(cuts[text], word):
            rows[text][word] = row
    found, placement, done = dict[int, np.ndarray](), Placement(), 0
    reading = _one_by_one if network.masked else _in_windows
    for batch, stretches in reading(network, cuts, rows, room, conventions.overlap):
        pieces = {
            row: places[own]
            for stretch, places in batch.places.items()
            for row, own in stretches[stretch].words.items()
        }
        counts = np.array([len(own) for own in pieces.values()])
        for layer, states in enumerate(read(batch, np.concatenate([*pieces.values()]), placement)):
            if layer not in found:
                found[layer] = np.full((len(points), states.shape[1]), np.nan, np.float32)
            sums = np.add.reduceat(states, np.cumsum(counts) - counts)
            found[layer][[*pieces]] = sums / counts[:, None]
        done += len(pieces)
        progress.update(done / len(points))
    return list(found.values())


def _has_own_pieces(cut: Cut, word: int) -> bool:
    """The piece for an unknown word will do, but not one that reaches into the next word."""
    is_shared = word in cut.blank and cut.words[word] not in cut.unknown
    return cut.edges[word + 1] > cut.edges[word] and not is_shared


def _stretch(network: WordNetwork, cut: Cut, first: int, rows: dict[int, int]) -> _Stretch:
    """From word `first` to the last of `rows`."""
    edges, shift = cut.edges, len(network.opening) - cut.edges[first]
    ids = [*network.opening, *cut.ids[edges[first] : edges[max(rows) + 1]], *network.closing]
    return _Stretch(
        ids, {r: slice(edges[w] + shift, edges[w + 1] + shift) for w, r in rows.items()}
    )


def _in_windows(
    network: WordNetwork,
    cuts: Sequence[Cut],
    rows: dict[int, dict[int, int]],
    room: int,
    overlap: float,
) -> Iterator[tuple[Batch, list[_Stretch]]]:
    stretches = [
        _stretch(network, cuts[text], window.first, within)
        for text, own in rows.items()
        for window in following_windows(cuts[text], room, overlap)
        if (within := {word: own[word] for word in window.scored if word in own})
    ]
    return ((batch, stretches) for batch in network.batches([each.ids for each in stretches]))


def _one_by_one(
    network: WordNetwork,
    cuts: Sequence[Cut],
    rows: dict[int, dict[int, int]],
    room: int,
    _: float,
) -> Iterator[tuple[Batch, list[_Stretch]]]:
    """Stretches of one length go together, so that none is padded."""
    waiting = sorted(
        (cuts[text].edges[word + 1] - cuts[text].edges[first], text, first, word)
        for text, own in rows.items()
        for word in own
        for first in [words_before(cuts[text], word, room).start]
    )
    for pieces, alike in groupby(waiting, lambda each: each[0]):
        length = len(network.opening) + pieces + len(network.closing)
        while some := list(islice(alike, max(1, PIECES_PER_BATCH // length))):
            stretches = [
                _stretch(network, cuts[text], first, {word: rows[text][word]})
                for _, text, first, word in some
            ]
            places = dict(enumerate(np.arange(len(some) * length).reshape(-1, length)))
            yield Batch(np.array([each.ids for each in stretches]), places), stretches
