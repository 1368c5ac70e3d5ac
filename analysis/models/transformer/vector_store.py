"""A treebank's word vectors for every layer, on disk: gigabytes, in parts so that a run resumes."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import machine_memory
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import cannot_write, digest, replacing
from syntrace.analysis.models.transformer.encoder import Encoder
from syntrace.analysis.models.transformer.treebank import ParsedSentence

_WORDS_PER_PART = 2_000
_LIBRARIES_GB = 0.9  # torch, transformers and a batch's activity

# The words that fit in memory together: how to load their vectors, and where they are among all.
Block = tuple[Callable[[], np.ndarray], slice]


class VectorStore:
    def __init__(self, encoder: Encoder, treebank: Sequence[ParsedSentence], cache: Path) -> None:
        sentences, texts = [s.words for s in treebank], [s.text for s in treebank]
        self._encoder, self._sentences, self._texts = encoder, sentences, texts
        self.key = digest([encoder.fingerprint, sentences, texts])
        self._folder = cache / f"vectors-{self.key}"
        self._edges = np.cumsum([0, *map(len, sentences)])
        firsts = np.unique(self._edges[:-1] // _WORDS_PER_PART, return_index=True)[1].tolist()
        self._parts = [slice(*ends) for ends in pairwise([*firsts, len(sentences)])]

    def groups(self, memory_gb: float) -> list[range]:
        """Runs of parts, each of which fits in the budget beside the model, for one layer."""
        per_part = 2 * _WORDS_PER_PART * self._encoder.width / 1e9
        taken = _LIBRARIES_GB + self._encoder.bytes / 1e9
        if (least := taken + per_part * self._encoder.layers) > memory_gb:
            raise InputError(
                f"This model needs about {least + 0.05:.1f} GB to train probes, and the memory "
                f"budget is {memory_gb:g} GB. Raise it, or choose a smaller model."
            )
        room = max(least, min(memory_gb, 0.9 * machine_memory() / 1e9))
        size, count = int((room - taken) / per_part), len(self._parts)
        return [range(first, min(first + size, count)) for first in range(0, count, size)]

    def words_of(self, parts: range) -> slice:
        first, last = self._parts[parts[0]], self._parts[parts[-1]]
        return slice(self._edges[first.start], self._edges[last.stop])

    def fill(self, progress: Progress) -> None:
        missing = [part for part in range(len(self._parts)) if not self._file(part).exists()]
        self._check_disk(len(missing))
        for part, bar in progress.each(missing):
            some, words = self._parts[part], self.words_of(range(part, part + 1))
            edges = self._edges[some.start :] - words.start
            shape = (self._encoder.layers, words.stop - words.start, self._encoder.width)
            stored = np.empty(shape, np.float16)
            for at, vectors in self._encoder.encode(self._sentences[some], bar, self._texts[some]):
                stored[:, edges[at] : edges[at + 1]] = vectors
            with replacing(self._file(part)) as temporary:
                np.save(temporary, stored)

    def read(self, layer: int, parts: range) -> np.ndarray:
        """(words, width) in half precision."""
        words, done = self.words_of(parts), 0
        vectors = np.empty((words.stop - words.start, self._encoder.width), np.float16)
        for part in parts:
            stored = np.load(self._file(part), mmap_mode="r")[layer]
            vectors[done : done + len(stored)] = stored
            done += len(stored)
        return vectors

    def sentences(self, progress: Progress) -> Iterator[tuple[int, np.ndarray]]:
        """As `Encoder.encode` yields them, but in order."""
        for part, _ in progress.each(range(len(self._parts))):
            some, stored = self._parts[part], np.load(self._file(part))
            edges = self._edges[some.start : some.stop + 1] - self._edges[some.start]
            for index, (start, stop) in enumerate(pairwise(edges), some.start):
                yield index, stored[:, start:stop].astype(np.float32)

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _file(self, part: int) -> Path:
        return self._folder / f"{part}.npy"

    def _check_disk(self, parts: int) -> None:
        needed = 2 * parts * _WORDS_PER_PART * self._encoder.layers * self._encoder.width
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise cannot_write(self._folder, error) from error
        if needed > (free := shutil.disk_usage(self._folder).free):
            raise InputError(
                f"The word vectors need {needed / 1e9:.1f} GB in {self._folder.parent} while the "
                f"probes train, and {free / 1e9:.1f} GB are free. Free some, or use a smaller "
                "treebank."
            )
