"""What the intact model's units, residual stream and attention hold at each word.

A word's value is that at its last piece. Past a sentence's end it is NaN.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.language_model import Unit
from syntrace.analysis.models.units.layout import HEAD, NEURON
from syntrace.analysis.models.units.reader import Reader
from syntrace.analysis.models.units.rows import Rows, in_batches
from syntrace.analysis.models.units.sentences import NO_WORD, Sentence
from syntrace.analysis.models.units.sites import Site
from syntrace.analysis.models.units.stack import Frame, Passed, Stack
from syntrace.analysis.models.words.scores import Words

MOST_VALUES = 250_000_000  # a gigabyte


class Watch:
    def __init__(self, reader: Reader, texts: Sequence[Words], hide_verb: bool) -> None:
        self._reader, self._texts = reader, texts
        self._sentences = reader.speller.sentences(texts, hide_verb)
        self._shape = len(texts), max(map(len, texts), default=0)

    def activity(self, units: Sequence[Unit], progress: Progress) -> np.ndarray:
        """(sentences, longest, units): a neuron's value, or the length of what another writes."""
        in_layer = _by_layer(units)

        def read(stack: Stack, frame: Frame) -> Iterator[tuple[list[int], Tensor]]:
            for passed in islice(stack.walk(frame), max(in_layer, default=0)):
                if chosen := in_layer.get(passed.layer):
                    yield chosen, torch.stack([_held(stack, passed, units[at]) for at in chosen], 1)

        return self._by_word((len(units),), read, progress)

    def stream(self, layers: Sequence[int], progress: Progress) -> np.ndarray:
        """(sentences, longest, layers, width) after each of those layers; 0 is the embedding."""

        def read(stack: Stack, frame: Frame) -> Iterator[tuple[list[int], Tensor]]:
            walk = stack.walk(frame)
            for layer in range(max(layers) + 1):
                stream = next(walk).output if layer else frame.embedded
                if chosen := [at for at, own in enumerate(layers) if own == layer]:
                    yield chosen, stream[:, None]

        return self._by_word((len(layers), self._reader.sites.layout.width), read, progress)

    def attention(self, heads: Sequence[Unit], progress: Progress) -> np.ndarray:
        """(sentences, heads, longest, longest + 1): from a word to all the pieces of each word.

        The last column is to what is no word, such as the start token. Each row sums to 1.
        """
        if others := [unit for unit in heads if unit.kind != HEAD]:
            raise InputError(f"{others[0]} is no head, so it has no attention. Choose a head.")
        (count, longest), in_layer = self._shape, _by_layer(heads)
        found = _blank((count, len(heads), longest, longest + 1))

        def work(stack: Stack) -> None:
            for (rows, path_of), _ in progress.each(self._batches()):
                frame = stack.frame(rows)
                keys = frame.every.keys.cpu().numpy()
                for passed in islice(stack.walk(frame), max(in_layer, default=0)):
                    if not (chosen := in_layer.get(passed.layer)):
                        continue
                    weights = passed.weights.cpu().numpy()[:, [heads[h].index - 1 for h in chosen]]
                    for at, path in path_of.items():
                        words, sources = self._last_rows(at, path)
                        block, place = np.divmod(sources, weights.shape[2])
                        owners = np.zeros((len(rows), longest + 1), np.float32)
                        owners[path, self._sentences[at].owners] = 1  # NO_WORD is the last
                        own = weights[block, :, place] @ owners[keys[block]]
                        own[..., len(self._texts[at]) : NO_WORD] = np.nan
                        found[at][np.ix_(np.array(chosen), words)] = own.swapaxes(0, 1)

        self._reader.run(work, None, progress)
        return found

    def _by_word(
        self,
        shape: tuple[int, ...],
        read: Callable[[Stack, Frame], Iterator[tuple[list[int], Tensor]]],
        progress: Progress,
    ) -> np.ndarray:
        found = _blank((*self._shape, *shape))

        def work(stack: Stack) -> None:
            for (rows, path_of), _ in progress.each(self._batches()):
                lasts = {at: self._last_rows(at, path) for at, path in path_of.items()}
                sentences = np.repeat([*lasts], [len(own) for own, _ in lasts.values()])[:, None]
                words, sources = map(np.concatenate, zip(*lasts.values(), strict=True))
                for columns, values in read(stack, stack.frame(rows)):
                    found[sentences, words[:, None], columns] = values.cpu().numpy()[sources]

        self._reader.run(work, None, progress)
        return found

    def _batches(self) -> list[tuple[Rows, dict[int, list[int]]]]:
        batches = in_batches([[own.pieces] for own in self._sentences], self._reader.masked)
        return [(rows, {at: own[0] for at, own in paths.items()}) for rows, paths in batches]

    def _last_rows(self, at: int, path: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """The words of that sentence that have a value, and the row of each."""
        words, places = _last_pieces(self._sentences[at], len(self._texts[at]))
        return words, np.array(path)[places]


def _last_pieces(sentence: Sentence, words: int) -> tuple[np.ndarray, np.ndarray]:
    """A word that lies within the piece before it, as a second mark may, has that piece."""
    last = np.full(words, -1)
    for place, owner in enumerate(sentence.owners):
        if owner != NO_WORD:
            last[owner:] = place
    return np.flatnonzero(last >= 0), last[last >= 0]


def _held(stack: Stack, passed: Passed, unit: Unit) -> Tensor:
    if unit.kind == NEURON:
        return passed.neurons[:, unit.index - 1]
    site = Site.of(unit)
    return stack.written(site, passed.at(site.part), stack.sites.columns(unit)).norm(dim=1)


def _by_layer(units: Sequence[Unit]) -> dict[int, list[int]]:
    places = defaultdict[int, list[int]](list)
    for at, unit in enumerate(units):
        places[unit.layer].append(at)
    return places


def _blank(shape: tuple[int, ...]) -> np.ndarray:
    if (size := np.prod(shape, dtype=float)) > MOST_VALUES:
        raise InputError(
            f"That would take {4 * size / 1e9:.1f} GB of memory. Choose fewer units or sentences."
        )
    return np.full(shape, np.nan, np.float32)
