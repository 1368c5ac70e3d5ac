"""The scores of texts that a model has read, so that an edit scores only what it changed."""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from syntrace.analysis.io.files import digest
from syntrace.analysis.models.cache_files import opened_cache
from syntrace.analysis.models.words.scores import Conventions, Procedure, Scores, Words

REVISION = 1  # raise it when a text's scores change
_TABLE = "texts (words TEXT PRIMARY KEY, numbers, facts)"
_FACTS = TypeAdapter(tuple[Words, Procedure])


class ScoreCache:
    """Only ever a saving of time: with a damaged file or a read-only folder, the model reads."""

    def __init__(self, folder: Path, model: str, conventions: Conventions) -> None:
        """`model` is a digest of all that decides its numbers."""
        self._file = folder / f"words-{digest([REVISION, model, conventions])}.sqlite"

    def read(self, texts: Sequence[Words]) -> dict[Words, Scores]:
        found: dict[Words, Scores] = {}
        with suppress(sqlite3.Error, OSError), opened_cache(self._file, _TABLE) as store:
            for words in texts:
                query = "SELECT numbers, facts FROM texts WHERE words = ?"
                for numbers, facts in store.execute(query, [digest(words)]):
                    with suppress(ValueError, TypeError):
                        values = np.frombuffer(numbers, "<f8").reshape(2 * len(words) + 1)
                        surprisal, entropies = np.split(values, [len(words)])
                        found[words] = Scores(surprisal, entropies, *_FACTS.validate_json(facts))
        return found

    def write(self, scored: Mapping[Words, Scores]) -> None:
        rows = [
            (
                digest(words),
                np.concatenate([own.surprisal, own.entropies]).astype("<f8").tobytes(),
                _FACTS.dump_json((own.unknown, own.procedure)),
            )
            for words, own in scored.items()
        ]
        with suppress(sqlite3.Error, OSError), opened_cache(self._file, _TABLE) as store:
            store.executemany("INSERT OR REPLACE INTO texts VALUES (?, ?, ?)", rows)
