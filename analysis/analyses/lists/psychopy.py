"""Lists as PsychoPy's conditions files.

PsychoPy makes a variable of each heading. It runs a cell in brackets as Python, and turns text that
looks like a number, a truth value or a missing value into one.
"""

import ast
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from syntrace.analysis.analyses.lists.making import Lists
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.files import cannot_write, unused
from syntrace.analysis.io.formulas import guard
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.recordings.pairing import trimmed
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.regions import region_words

Cell = str | float
_FIRST = (
    "list_number",
    "trial_number",
    "item_id",
    "item_set",
    "condition",
    "is_filler",
    "sentence",
)
_MISSING = re.compile(
    r"#?N/A|#N/A N/A|#NA|<NA>|NA|n/a|NULL|null|None|-?1\.#(IND|QNAN)"
)  # to pandas
_WHOLE_NUMBER = re.compile(r"0|[1-9][0-9]{0,14}")
_ID_START = "id_"


def write_lists(lists: Lists, table: ItemTable, folder: Path, progress: Progress) -> list[str]:
    """A file for each list, in a new folder inside this one. Returns what the user should know."""
    ids, notes = _safe_ids([item.id for item in table.analysed()])
    columns = _item_columns(table)
    cells = {
        item.id: [_as_text(item.sentence), *(own[at] for _, own in columns)]
        for at, item in enumerate(table.analysed())
    }
    header = [*_FIRST, *_variable_names([name for name, _ in columns])]
    files: dict[Cell, list[list[Cell]]] = {}
    for number, trial, name, item_set, condition, filler, _ in lists.rows:
        labels = (_as_text(str(item_set)), _as_text(str(condition)))
        row = [number, trial, ids[str(name)], *labels, filler, *cells[str(name)]]
        files.setdefault(number, []).append([*row[:3], *map(_as_whole_number, row[3:])])
    texts = [
        (name, own) for row in cells.values() for name, own in zip(header[6:], row, strict=True)
    ]
    if changed := {n: t for n, t in texts if isinstance(t, str) and _is_misread(t)}:
        examples = listed((f"“{text[:20]}” in {name}" for name, text in changed.items()), 3)
        notes.append(f"PsychoPy will take some text for a number or a blank: {examples}.")
    suffix = ".csv" if all(map(_suits_csv, files.values())) else ".xlsx"
    target = unused(folder / "lists")
    try:
        target.mkdir(parents=True)
    except OSError as error:
        raise cannot_write(target, error) from None
    for (number, rows), _ in progress.each(list(files.items())):
        write_table(target / f"list_{number}{suffix}", header, rows)
    names = " to ".join(dict.fromkeys(f"list_{number}{suffix}" for number in (1, len(files))))
    return [f"Saved {names} in {target}. In PsychoPy, set the loop's type to sequential.", *notes]


def _suits_csv(rows: Sequence[Sequence[Cell]]) -> bool:
    """Text like a formula would need an apostrophe, which participants would see. And with
    pandas 3, PsychoPy stops at a column that has numbers among its text.
    """
    for column in zip(*rows, strict=True):
        texts = [str(cell) for cell in column if cell not in ("", "NA")]
        mixed = len(set(map(_is_converted, texts))) > 1 or any(map(_is_misread, texts))
        if mixed or any(guard(text) != text for text in texts):
            return False
    return True


def _as_whole_number(cell: Cell) -> Cell:
    """From a workbook's text, PsychoPy would make the answer 1 into 1.0."""
    return int(cell) if isinstance(cell, str) and _WHOLE_NUMBER.fullmatch(cell) else cell


def _safe_ids(ids: Sequence[str]) -> tuple[dict[str, Cell], list[str]]:
    """Each id as it is written, so that it comes back in the log as something that joins."""
    if all(map(_WHOLE_NUMBER.fullmatch, ids)):
        return {name: int(name) for name in ids}, []
    risky = [n for n in ids if _is_converted(n) or _as_text(n) != n or "\\n" in n]
    if not risky:
        return {name: name for name in ids}, []
    if lost := [n for n in ids if "\\n" in n or trimmed(_ID_START + n, (1, 0)) != n]:
        raise InputError(f'PsychoPy would change the id "{lost[0]}". Use letters, digits and _.')
    return {name: _ID_START + name for name in ids}, [
        f"PsychoPy would change an id such as {risky[0]}, so each starts with {_ID_START}. When "
        "you add the recordings, choose the part of item_id that follows it."
    ]


def _item_columns(table: ItemTable) -> list[tuple[str, list[Cell]]]:
    """For the analysed items: where each region is, counted from 1, and the user's own columns."""
    items = table.analysed()
    columns: list[tuple[str, list[Cell]]] = []
    for role in (name for name in table.role_names if name != "END"):
        places = [region_words(item, role) for item in items]
        columns.append((f"{role} position", [own.start + 1 if own else "" for own in places]))
        if any(len(own) > 1 for own in places):
            columns.append((f"{role} end position", [own.stop or "" for own in places]))
    for at, name in enumerate(table.user_columns):
        texts = [item.values[at] for item in items]
        columns.append((name, [text if _is_list(text) else _as_text(text) for text in texts]))
    return columns


def _variable_names(names: Sequence[str]) -> list[str]:
    """With "item_" first, none is a name that Python or PsychoPy's own script uses."""
    taken = list(_FIRST)
    for name in names:
        letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        stem = "item_" + (re.sub(r"\W+", "_", letters).strip("_") or "column")
        candidates = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        taken.append(next(each for each in candidates if each not in taken))
    return taken[len(_FIRST) :]


def _as_text(text: str) -> str:
    """A space after the last bracket, which nobody sees, keeps it from being run."""
    return f"{text} " if text[:1] + text[-1:] in ("[]", "()") else text


def _is_list(text: str) -> bool:
    """Of plain values, such as a position or the allowed keys, which is meant as one."""
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return len(text) < 1000 and text[:1] == "[" and isinstance(ast.literal_eval(text), list)
    return False


def _is_converted(text: str) -> bool:
    with suppress(ValueError):
        float(text.replace(",", "."))  # as PsychoPy tries, which takes "1_2" for 12
        return True
    return bool(_MISSING.fullmatch(text)) or text.lower() in ("true", "false")


def _is_misread(text: str) -> bool:
    """A plain number is meant as one, and NA as a blank."""
    plain = re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?|NA|True|False", text)
    return _is_converted(text) and not plain
