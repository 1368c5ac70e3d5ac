"""Edits to an item table. Each returns a new table; columns index `ItemTable.columns`."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import check_size, column_key
from syntrace.analysis.stimuli.guessing import guess_roles, last_word_role, mostly_standard
from syntrace.analysis.stimuli.items import FIXED_COLUMNS, STORED_COLUMNS, Item, ItemTable
from syntrace.analysis.stimuli.marks import has_marks
from syntrace.analysis.stimuli.roles import STANDARD_ROLES, spans, with_span, without_roles

ID, SET, CONDITION, SENTENCE = map(FIXED_COLUMNS.index, ("id", "set", "condition", "sentence"))
FIRST_USER_COLUMN = len(FIXED_COLUMNS)

Changes = Mapping[int, Mapping[int, str]]  # row to column to text


def set_cells(table: ItemTable, changes: Changes) -> ItemTable:
    """Rows past the end are added. A new item gets an id, and a new sentence its first roles."""
    height = max(len(table.items), max(changes, default=-1) + 1)
    check_size("The table", height, len(table.columns))
    items = [*table.items, *[_blank(table)] * (height - len(table.items))]
    ids = fresh_ids(table, (cells.get(ID, "") for cells in changes.values()))
    new_sentences = []
    for row, cells in changes.items():
        before = items[row]
        texts = list(before.cells)
        for column, text in cells.items():
            texts[column] = one_line(text)
        item = replace(
            before.with_sentence(texts[SENTENCE]),
            id=texts[ID] or (next(ids) if before.blank and any(texts) else ""),
            set=texts[SET],
            condition=texts[CONDITION],
            values=tuple(texts[FIRST_USER_COLUMN:]),
        )
        if not item.roles and item.sentence != before.sentence:
            new_sentences.append(row)
        items[row] = item
    return _with_first_roles(replace(table, items=tuple(items)), new_sentences)


def _with_first_roles(table: ItemTable, rows: Sequence[int]) -> ItemTable:
    """Standard roles are guessed only in a study of their shape. Marks speak against that."""
    if not rows:
        return table
    guessed, new = guess_missing_roles(table, rows), set(rows)
    if mostly_standard(
        {} if row in new and has_marks(item.sentence) else item.roles
        for row, item in enumerate(guessed.items)
        if item.sentence
    ):
        return guessed
    return _change_items(table, rows, lambda x: replace(x, roles=last_word_role(x.words)))


def one_line(text: str) -> str:
    return re.sub(r"(?<!\s)\s*?[\t\r\n]\s*", " ", unicodedata.normalize("NFC", text.strip()))


def fresh_ids(table: ItemTable, others: Iterable[str] = ()) -> Iterator[str]:
    """Not bare numbers, which might match some recording's trials by accident."""
    taken = (*(item.id for item in table.items), *others)
    numbers = (
        int(match[1]) for text in taken if (match := re.fullmatch(r"item(\d{1,15})(_.*)?", text))
    )
    yield from (f"item{number}" for number in count(max(numbers, default=0) + 1))


def insert_rows(table: ItemTable, row: int, number: int = 1) -> ItemTable:
    return replace(table, items=table.items[:row] + (_blank(table),) * number + table.items[row:])


def remove_rows(table: ItemTable, rows: Iterable[int]) -> ItemTable:
    gone = set(rows)
    return replace(table, items=tuple(x for row, x in enumerate(table.items) if row not in gone))


def include(table: ItemTable, rows: Iterable[int], included: bool) -> ItemTable:
    changing = (row for row in rows if table.items[row].included != included)
    return _change_items(table, changing, lambda item: replace(item, included=included))


def include_only(table: ItemTable, rows: Collection[int]) -> ItemTable:
    return include(include(table, set(range(len(table.items))) - set(rows), False), rows, True)


def add_columns(table: ItemTable, columns: Mapping[str, Sequence[str] | None]) -> ItemTable:
    """Each name with a cell for every row, or None for an empty column."""
    check_size("The table", len(table.items), len(table.columns) + len(columns))
    names = list(table.user_columns)
    for name in columns:
        names.append(_checked_name(name, names))
    items = (
        replace(item, values=item.values + tuple(c[row] if c else "" for c in columns.values()))
        for row, item in enumerate(table.items)
    )
    return replace(table, items=tuple(items), user_columns=tuple(names)) if columns else table


def rename_column(table: ItemTable, column: int, name: str) -> ItemTable:
    names = list(table.user_columns)
    del names[column - FIRST_USER_COLUMN]
    names.insert(column - FIRST_USER_COLUMN, _checked_name(name, names))
    return replace(table, user_columns=tuple(names))


def remove_columns(table: ItemTable, columns: Collection[int]) -> ItemTable:
    kept = [i for i in range(len(table.user_columns)) if i + FIRST_USER_COLUMN not in columns]
    items = (replace(item, values=tuple(item.values[i] for i in kept)) for item in table.items)
    names = tuple(table.user_columns[i] for i in kept)
    return replace(table, items=tuple(items), user_columns=names)


def free_names(wanted: Iterable[str], user_columns: Iterable[str] = ()) -> list[str]:
    """The wanted column names, with a number after any that is taken."""
    taken, names = set(map(column_key, (*STORED_COLUMNS, *user_columns))), []
    for stem in wanted:
        candidates = (stem if number == 1 else f"{stem} {number}" for number in count(1))
        names.append(next(name for name in candidates if column_key(name) not in taken))
        taken.add(column_key(names[-1]))
    return names


def append(table: ItemTable, other: ItemTable) -> ItemTable:
    """`other`'s rows below the table's, with columns of the same name lined up."""
    known = set(map(column_key, table.user_columns))
    table = add_columns(table, {n: None for n in other.user_columns if column_key(n) not in known})
    check_size("The table", len(table.items) + len(other.items), len(table.columns))
    sources = {column_key(name): index for index, name in enumerate(other.user_columns)}
    picks = [sources.get(column_key(name)) for name in table.user_columns]
    added = (
        replace(item, values=tuple("" if i is None else item.values[i] for i in picks))
        for item in other.items
    )
    return replace(table, items=(*table.items, *added))


def fill_in(table: ItemTable, other: ItemTable) -> tuple[ItemTable, list[int]]:
    """As `append`, but a row with a present id fills that item in. Also where each row went."""
    whole = append(table, other)
    items, rows = list(whole.items[: len(table.items)]), []
    waiting = {item.id: row for row, item in enumerate(items) if item.id}
    for new in whole.items[len(table.items) :]:
        rows.append(row := waiting.pop(new.id, len(items)))
        if row == len(items):
            items.append(new)
            continue
        old = items[row]
        items[row] = replace(
            new if new.sentence else old,
            set=new.set or old.set,
            condition=new.condition or old.condition,
            included=old.included and new.included,
            values=tuple(a or b for a, b in zip(new.values, old.values, strict=True)),
        )
    return replace(whole, items=tuple(items)), rows


def rows_like(table: ItemTable, row: int) -> list[int]:
    """Items with the same roles at the same positions; without roles, as many words."""

    def layout(item: Item) -> object:
        return {name: i for name, i in item.roles.items() if name != "END"} or len(item.words)

    wanted = layout(table.items[row])
    return [other for other, item in enumerate(table.items) if layout(item) == wanted]


def set_role(
    table: ItemTable, rows: Iterable[int], word: int, role: str, length: int = 1
) -> ItemTable:
    """Give it to `length` words from this index (-1 for the last) of every item long enough."""
    exclusive = set(STANDARD_ROLES) - {"END"}

    def change(item: Item) -> Item:
        index = word if word >= 0 else len(item.words) - 1
        if not 0 <= index <= len(item.words) - length:
            return item
        kept = {n: i for n, i in item.roles.items() if i != index or not {n, role} <= exclusive}
        return replace(item, roles=with_span(kept, role, index, index + length - 1))

    return _change_items(table, rows, change)


def remove_roles(table: ItemTable, rows: Iterable[int], roles: Collection[str]) -> ItemTable:
    return _change_items(table, rows, lambda x: replace(x, roles=without_roles(x.roles, roles)))


def write_sets(table: ItemTable, labels: Mapping[str, str]) -> ItemTable:
    """Give the analysed items with these ids these sets."""
    rows = (row for row, item in table.chosen() if item.id in labels)
    return _change_items(table, rows, lambda x: replace(x, set=labels[x.id]))


def guess_missing_roles(table: ItemTable, rows: Iterable[int]) -> ItemTable:
    return _change_items(table, rows, lambda x: replace(x, roles=guess_roles(x.words, x.roles)))


def remark_on_edit(before: ItemTable, after: ItemTable) -> str:
    """What an edit may have done that its author did not mean."""
    for old, new in zip(before.items, after.items, strict=False):
        if old.sentence != new.sentence and new.sentence and old.roles:
            kept = old.with_sentence(new.sentence).roles
            if not kept and "V1" in new.roles:
                return "The sentence is new, so its roles were guessed again. Check them below."
            lost = [role for role in spans(old.roles) if role not in new.roles]
            if lost and not has_marks(new.sentence):
                return f"The edit left no word for {', '.join(lost)}. Click a word below to set it."
    return ""


def _change_items(
    table: ItemTable, rows: Iterable[int], change: Callable[[Item], Item]
) -> ItemTable:
    items = list(table.items)
    for row in rows:
        items[row] = change(items[row])
    return replace(table, items=tuple(items))


def _blank(table: ItemTable) -> Item:
    return Item(values=("",) * len(table.user_columns))


def _checked_name(name: str, user_columns: Iterable[str]) -> str:
    name = " ".join(name.split())
    if not name:
        raise InputError("A column needs a name. Type one.")
    if free_names([name], user_columns) != [name]:
        raise InputError(f'The column name "{name}" is taken. Choose another.')
    return name
