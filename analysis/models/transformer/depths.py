"""Depths and distances word by word. Each prefix is encoded on its own, as a listener meets it."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.memo import Memo
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import single_threaded_blas
from syntrace.analysis.models.transformer.depth_table import Words
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.analysis.models.transformer.model_files import model_stamps
from syntrace.analysis.models.transformer.probes import (
    AS_WRITTEN,
    Probes,
    predict_depths,
    shipped_probes,
)
from syntrace.analysis.stimuli.words import as_written, split_words

if TYPE_CHECKING:
    from syntrace.analysis.models.transformer.encoder import Encoder

DEFAULT_MODEL = "google-bert/bert-large-cased"
DEPTH_COLUMNS = ("id", "layer", "heard", "position", "word", "depth")
_REMEMBERED_PREFIXES = 100_000
_REMEMBERED_BYTES = 200e6  # of distances
_PROBED_TOGETHER = 32  # prefixes; one alone would read all the probes for a few words


class DepthReader:
    """An encoder with the probes that were made for it."""

    def __init__(self, encoder: "Encoder", probes: Probes, name: str) -> None:
        if encoder.fingerprint != probes.card.fingerprint:
            message = (
                f"These probes were made for {probes.card.model}, and {name} has other weights or "
                f"another tokenizer. Use {probes.card.model}, or train probes for this model."
            )
            if encoder.fingerprint.startswith(AS_WRITTEN) and not probes.reads_as_written:
                message += " Its probes from an earlier Syntrace must be trained again too."
            raise InputError(message)
        self.encoder, self.probes = encoder, probes
        self._known: dict[Words, np.ndarray] = {}
        self._distances: dict[Words, np.ndarray] = {}
        self._distance_bytes = 0

    def depths(self, prefixes: Sequence[Words], progress: Progress) -> list[np.ndarray]:
        """(layers, words) for each prefix. One that was seen before is not encoded again."""
        found = {prefix: self._known.get(prefix) for prefix in prefixes}
        depths = {prefix: values for prefix, values in found.items() if values is not None}
        new = [prefix for prefix in found if prefix not in depths]
        depths |= {prefix: values for prefix, _, values in self._read(new, progress)}
        return [depths[prefix] for prefix in prefixes]

    def distances(
        self, prefixes: Sequence[Words], progress: Progress
    ) -> Iterator[tuple[Words, np.ndarray]]:
        """Each distinct prefix and its (layers, words, words) distances, in any order.

        Its depths are remembered too, so whoever needs both asks for these first.
        """
        maps = self.probes.for_arcs().maps
        found = {prefix: self._distances.get(prefix) for prefix in prefixes}
        yield from ((prefix, values) for prefix, values in found.items() if values is not None)
        new = [prefix for prefix, values in found.items() if values is None]
        for prefix, vectors, _ in self._read(new, progress):
            with single_threaded_blas():
                values = maps.predict(vectors)
            if self._distance_bytes > _REMEMBERED_BYTES:
                self._distances, self._distance_bytes = {}, 0
            self._distances[prefix] = values
            self._distance_bytes += values.nbytes
            yield prefix, values

    def _read(
        self, prefixes: Sequence[Words], progress: Progress
    ) -> Iterator[tuple[Words, np.ndarray, np.ndarray]]:
        """Each with its (layers, words, width) vectors and its (layers, words) depths."""
        if len(self._known) > _REMEMBERED_PREFIXES:
            self._known = {}
        split = [split_words(prefix) for prefix in prefixes]
        texts = [as_written(prefix) for prefix in prefixes]
        encoded = self.encoder.encode([tokens for tokens, _ in split], progress, texts)
        while some := {
            prefixes[i]: v[:, split[i][1]] for i, v in islice(encoded, _PROBED_TOGETHER)
        }:
            with single_threaded_blas():  # or its idle threads would spin against torch's
                probed = predict_depths(self.probes.maps, np.hstack([*some.values()]))
            edges = np.cumsum([*map(len, some)])
            for prefix, depths in zip(some, np.split(probed, edges[:-1], axis=1), strict=True):
                self._known[prefix] = depths
                yield prefix, some[prefix], depths

    def unfold(self, sentences: dict[str, Words], progress: Progress) -> dict[str, np.ndarray]:
        """(layers, words heard, position) per id; NaN for words that are still to come."""
        for name, words in sentences.items():
            self.encoder.check_length(words, name)
        prefixes = [words[: n + 1] for words in sentences.values() for n in range(len(words))]
        progress.update(0, "BERT is reading")
        depths = iter(self.depths(prefixes, progress))
        unfolded = {}
        for name, words in sentences.items():
            unfolded[name] = np.full((self.encoder.layers, len(words), len(words)), np.nan)
            for heard in range(len(words)):
                unfolded[name][:, heard, : heard + 1] = next(depths)
        return unfolded


def depth_rows(name: str, words: Words, unfolded: np.ndarray) -> Iterator[tuple[str | float, ...]]:
    """Rows for DEPTH_COLUMNS; words count from 1."""
    for layer, by_prefix in enumerate(unfolded.tolist()):
        for heard, depths in enumerate(by_prefix, 1):
            for position in range(heard):
                yield name, layer, heard, position + 1, words[position], depths[position]


def probes_for(model: str) -> Probes:
    """The shipped probes of a model named with or without its publisher."""
    for name, probes in shipped_probes().items():
        if model in (name, name.partition("/")[2]):
            return probes
    raise InputError(
        f"Syntrace has no probes for {model}. Use {' or '.join(shipped_probes())}, or train "
        "some with `syntrace probe-train` and name them with --probes."
    )


_readers = Memo[DepthReader]()


def open_reader(probes: Probes, folder: Path | None, progress: Progress) -> DepthReader:
    """Load the probes' model from a folder, or else the cache or the hub. The last one is kept."""
    place = folder or fetch_model(probes.card.model, progress)

    def load() -> DepthReader:
        progress.update(1, f"Loading {probes.card.model}")
        from syntrace.analysis.models.transformer.encoder import Encoder

        return DepthReader(Encoder(place), probes, str(folder or probes.card.model))

    digests = probes.digest, probes.distances.digest if probes.distances else ""
    return _readers.get((model_stamps(place), digests), load, progress)
