"""The SQLite files in which a study keeps what a model has read."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path


@contextmanager
def opened_cache(file: Path, table: str) -> Iterator[sqlite3.Connection]:
    """One transaction. `table` is its name and columns in SQL. A damaged file is deleted."""
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(file)) as store, store:
            store.execute("PRAGMA trusted_schema = OFF")
            store.execute(f"CREATE TABLE IF NOT EXISTS {table}")
            yield store
    except sqlite3.DatabaseError as error:
        if not isinstance(error, sqlite3.OperationalError):  # damaged, not merely busy
            file.unlink(missing_ok=True)
        raise
