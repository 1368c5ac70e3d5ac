"""Items from a table that was laid out for some other purpose."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.numerals import is_number, plain_numbers
from syntrace.analysis.io.prose import word_count
from syntrace.analysis.io.running_numbers import is_named_as_counter
from syntrace.analysis.io.tables import Table, column_key
from syntrace.analysis.stimuli.editing import free_names, fresh_ids, one_line
from syntrace.analysis.stimuli.filters import RowFilter, filtered, plain_columns
from syntrace.analysis.stimuli.guessing import guess_roles
from syntrace.analysis.stimuli.item_sets import set_key
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.roles import role_name

_ID_CANDIDATES = 8  # ids come from the first few columns
_SET_NAME = re.compile(
    r"(?:(?:item|sentence|sent|stimulus|stim|minimal)?(set|pair|triplet|quadruplet|quartet|family)"
    r"|(item))(?:id|no|nr|num|number|index)?"
)
_MOST_LISTS = 8


@dataclass(frozen=True)
class RolePosition:
    """The role's word is number `column + offset`, counted from 1."""

    role: str
    column: str
    offset: int = 0


@dataclass(frozen=True)
class ImportChoices:
    """Column names; an empty one means that the table has no such column."""

    sentence: str = ""
    ids: tuple[str, ...] = ()  # joined by "_"; with none, items are numbered
    set: str = ""
    condition: str = ""
    filters: tuple[RowFilter, ...] = ()
    positions: tuple[RolePosition, ...] = ()
    guess: bool = True  # the roles that `positions` leave open
    first_of_each_id: bool = False
    # For a table with no header, each column's name among the items; None until it is chosen.
    names: Mapping[str, str | None] = field(default_factory=dict)


def suggest_choices(table: Table, id_column: str = "") -> ImportChoices:
    def named(*keys: str) -> str:
        return next((n for key in keys for n in table.columns if column_key(n) == key), "")

    prose = [name for name in table.columns if holds_sentences(table.texts(name))]
    sentence = named("sentence", "sentences") or next(iter(prose), "")
    labels = [
        name
        for name in table.columns[:_ID_CANDIDATES]
        if name != sentence
        and not is_named_as_counter(name, table.texts(name))
        and not _holds_fractions(table.texts(name))
        and not any(holds_sentences([text]) for text in table.texts(name)[:200])
    ]
    item, condition = _set_column(table), named("condition", "cond")
    options = [
        *((name,) for name in labels if name != condition),
        *((labels[0], name) for name in labels[1:]),
    ]
    ids = next((option for option in options if _identifies(table, option)), ())
    if given := named(column_key(id_column), "id"):
        ids = (given,)
    elif not ids and item and condition:
        ids = (item, condition)
    return ImportChoices(sentence, ids, "" if ids == (item,) else item, condition)


def holds_sentences(texts: Sequence[str]) -> bool:
    sample = list(islice(filter(None, texts), 200))
    return 2 * sum(word_count(text) >= 3 for text in sample) > len(sample)


def build_items(
    table: Table, choices: ImportChoices, beside: ItemTable | None = None
) -> tuple[ItemTable, list[str]]:
    """The items, and warnings. Numbered ids avoid those of the table `beside` them."""
    listlike = choices.set and _holds_lists(table.texts(choices.set))
    table = filtered(table, choices.filters)

    def texts(column: str) -> list[str]:
        return list(map(one_line, table.texts(column))) if column else [""] * len(table.rows)

    sentences = texts(choices.sentence)
    roles, warnings = _positioned_roles(table, choices.positions, sentences)
    if choices.ids:
        ids = ["_".join(p) if all(p) else "" for p in zip(*map(texts, choices.ids), strict=True)]
    else:
        ids = list(islice(fresh_ids(beside or ItemTable()), len(table.rows)))
    used = {choices.sentence, choices.set, choices.condition}
    if len(choices.ids) == 1:  # the parts of a joined id stay as columns too
        used.update(choices.ids)
    own = [name for name in table.columns if name not in used]
    columns, unread = plain_columns(table, own)
    warnings += unread
    if listlike:
        warnings.append(
            f'"{choices.set}" has few labels with many rows each, as lists or blocks have. A set '
            "is the versions of one item. If these are not, leave the sets blank."
        )
    if any(sentences) and not all(sentences):  # such as a note or a row of means below the table
        warnings.append(
            f"Rows with no sentence: {sentences.count(''):,}, first on line "
            f"{table.lines[sentences.index('')]}. If they are not items, remove them."
        )

    items, seen = [], set()
    fixed = zip(ids, texts(choices.set), texts(choices.condition), sentences, strict=True)
    for row, (item_id, item_set, condition, sentence) in enumerate(fixed):
        if choices.first_of_each_id and item_id and item_id in seen:
            continue
        seen.add(item_id)
        found = roles[row]
        if choices.guess:
            found = guess_roles(sentence.split(), found)
            # A position that the file lacks must show as missing, not pass as a guess.
            for position in choices.positions:
                if (role := role_name(position.role)) not in roles[row]:
                    found.pop(role, None)
        values = tuple(cells[row] for cells in columns)
        items.append(Item(item_id, item_set, condition, sentence, found, True, values))
    return ItemTable(tuple(items), tuple(_new_names(own, choices.names))), warnings


def _new_names(columns: Sequence[str], chosen: Mapping[str, str | None]) -> list[str]:
    names: list[str] = []
    for column in columns:
        if (name := chosen.get(column, column)) is None:
            raise InputError(f'These rows have no header. Choose where "{column}" goes.')
        if name in names:
            raise InputError(f'Two columns go to "{name}". Choose another place for one.')
        names.append(name)
    return free_names(names)


def _set_column(table: Table) -> str:
    """One that is named as sets are, unless its labels are those of lists or of single rows."""
    ranked = []
    for name in table.columns:
        if match := _SET_NAME.fullmatch(re.sub(r"[\W_]", "", column_key(name))):
            labels = [*filter(None, table.texts(name))]
            repeated = len(set(labels)) < len(labels)
            if (repeated or column_key(name) == "set") and not _holds_lists(labels):
                ranked.append((not repeated, bool(match[2]), name))
    return min(ranked, key=lambda ranks: ranks[:2])[2] if ranked else ""


def _holds_lists(texts: Sequence[str]) -> bool:
    labels = [set_key(text) for text in texts if text]
    count = len(set(labels))
    return 1 < count <= _MOST_LISTS and len(labels) > count * max(count, _MOST_LISTS)


def _holds_fractions(texts: Sequence[str]) -> bool:
    return any(is_number(text) and not text.isdigit() for text in texts[:100])


def _identifies(table: Table, columns: Sequence[str]) -> bool:
    keys = list(zip(*map(table.texts, columns), strict=True))
    return all(map(all, keys)) and len(set(keys)) == len(keys)


def _positioned_roles(
    table: Table, positions: Sequence[RolePosition], sentences: Sequence[str]
) -> tuple[list[dict[str, int]], list[str]]:
    roles: list[dict[str, int]] = [{} for _ in sentences]
    warnings = []
    names = [role_name(position.role) for position in positions]
    for name, position in zip(names, positions, strict=True):
        if names.count(name) > 1:
            raise InputError(f"The role {name} has two positions. Remove one.")
        texts, lacking = table.texts(position.column), []
        for row, text in enumerate(plain_numbers(texts)[0]):
            number = float(text or "nan") + position.offset
            if number.is_integer() and 1 <= number <= len(sentences[row].split()):
                roles[row][name] = int(number) - 1
            else:
                lacking.append(row)
        warnings += [
            f'{table.place(row, position.column)}: "{texts[row][:60]}" gives no word of the '
            f"sentence. Rows left without {name}: {len(lacking):,}."
            for row in lacking[:1]
        ]
    return roles, warnings
