"""The passes of patching. Both sentences of a pair have the same rows, with other pieces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.language_model import Unit
from syntrace.analysis.models.units.reader import Reader
from syntrace.analysis.models.units.sentences import Form
from syntrace.analysis.models.units.sites import Site
from syntrace.analysis.models.units.stack import Stack
from syntrace.analysis.models.units.terms import Terms, batched_terms


def patched_margins(
    reader: Reader,
    pairs: Sequence[Sequence[Form]],
    units: Sequence[Unit],
    words: int,
    threads: int,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `own`, `flipped` and `patched` of a `Patching`."""
    batches = list(batched_terms(pairs, reader.masked))
    shape = len(units) or 1 + reader.sites.layout.layers, words

    def work(stack: Stack) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        own, flipped = np.empty((2, len(pairs)))
        patched = np.full((*shape, len(pairs)), np.nan)
        unchanged = np.ones(patched.shape, bool)
        for batch, part in progress.each(batches):
            copier = _Copier(stack, batch, words)
            for done, (row, word, output) in enumerate(copier.outputs(units)):
                part.update(done / (shape[0] * words))
                patched[row, word, batch.items] = batch.margins(stack, output)
                unchanged[row, word, batch.items] = False
            own[batch.items] = batch.margins(stack, copier.source)
            flipped[batch.items] = batch.margins(stack, copier.target)
        return own, flipped, np.where(unchanged, flipped, patched)

    return reader.run(work, threads, progress)


@dataclass(frozen=True, eq=False)
class _Copy:
    where: Tensor
    source: Tensor

    def __call__(self, target: Tensor, roles: Tensor | None = None) -> Tensor:
        return torch.where(self.where, self.source, target)


class _Copier:
    """Takes both sentences up the layers together. `source` and `target` are their streams."""

    def __init__(self, stack: Stack, batch: Terms, words: int) -> None:
        targets, sources, owners = zip(*batch.rows.pieces, strict=True)
        self._stack, self._words, self._owners = stack, words, stack.tensor(owners)
        self._from = stack.frame(batch.rows, batch.read, sources)
        self._into = stack.frame(batch.rows, batch.read, targets)
        self.source, self.target = self._from.embedded, self._into.embedded

    def outputs(self, units: Sequence[Unit]) -> Iterator[tuple[int, int, Tensor]]:
        """The row, the word and the last layer's output, for each copy that changes anything."""
        stack, frame = self._stack, self._into
        if not units:
            yield from self._streams(0, frame.every.rows)
        for source, target in zip(stack.walk(self._from), stack.walk(frame), strict=True):
            self.source, self.target = source.output, target.output
            rows = target.attending.rows
            if not units:
                yield from self._streams(target.layer, rows)
            for row, unit in enumerate(units):
                if (site := Site.of(unit)).layer == target.layer:
                    parts = source.at(site.part), target.at(site.part)
                    for word, copy in self._copies(*parts, rows, stack.sites.columns(unit)):
                        yield row, word, stack.resumed(target, frame, {site: copy})

    def _streams(self, layer: int, rows: Tensor) -> Iterator[tuple[int, int, Tensor]]:
        for word, copy in self._copies(self.source, self.target, rows, slice(None)):
            yield layer, word, self._stack.onward(layer, copy(self.target), self._into, {})

    def _copies(
        self, source: Tensor, target: Tensor, rows: Tensor, columns: slice
    ) -> Iterator[tuple[int, _Copy]]:
        chosen = np.zeros(source.shape[1], bool)
        chosen[columns] = True
        for word in range(self._words):
            where = (self._owners[rows] == word)[:, None] & self._stack.tensor(chosen)
            if torch.any(where & (source != target)):
                yield word, _Copy(where, source)
