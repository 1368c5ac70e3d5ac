"""The table of sentences that a command is given."""

from pathlib import Path

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import read_table


def read_sentences(path: Path) -> dict[str, tuple[str, ...]]:
    """Each one's words, by id."""
    table = read_table(path)
    texts = table.texts("sentence")
    sentences = {i: tuple(t.split()) for i, t in zip(table.ids("id"), texts, strict=True)}
    if not sentences:
        raise InputError(f"{path} has a header but no sentences. Add some.")
    if "" in texts:
        place = table.place(texts.index(""), "sentence")
        raise InputError(f"{place}: the sentence is blank. Fill it in or delete the row.")
    return sentences
