"""The depths of prefixes that a study has read, so that an edit encodes only what it changed."""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import numpy as np

from syntrace.analysis.models.cache_files import opened_cache
from syntrace.analysis.models.transformer.depth_table import Words
from syntrace.analysis.models.transformer.probes import Probes

_REVISION = 1  # raise it when the depths of a prefix change


class PrefixCache:
    """Only ever a saving of time: with a damaged file or a read-only folder, BERT reads again."""

    def __init__(self, folder: Path, probes: Probes, edition: str = "") -> None:
        self._file = folder / f"depths-{_REVISION}-{probes.digest}{edition}.sqlite"
        self._layers = len(probes.maps)

    def read(self, prefixes: Sequence[Words]) -> dict[Words, np.ndarray]:
        found: dict[Words, np.ndarray] = {}
        with suppress(sqlite3.Error, OSError), self._open() as store:
            for words in prefixes:
                query = "SELECT depths FROM prefixes WHERE words = ?"
                for (stored,) in store.execute(query, [" ".join(words)]):
                    if isinstance(stored, bytes) and len(stored) == 4 * self._layers * len(words):
                        found[words] = np.frombuffer(stored, "<f4").reshape(self._layers, -1)
        return found

    def write(self, depths: Mapping[Words, np.ndarray]) -> None:
        rows = [(" ".join(words), d.astype("<f4").tobytes()) for words, d in depths.items()]
        with suppress(sqlite3.Error, OSError), self._open() as store:
            store.executemany("INSERT OR REPLACE INTO prefixes VALUES (?, ?)", rows)

    def _open(self) -> AbstractContextManager[sqlite3.Connection]:
        return opened_cache(self._file, "prefixes (words TEXT PRIMARY KEY, depths)")
