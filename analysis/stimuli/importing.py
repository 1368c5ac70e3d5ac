"""Items from a table that was laid out for some other purpose."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.numerals import is_number, plain_numbers
from syntrace.analysis.io.prose import word_count
from syntrace.analysis.io.running_numbers import is_named_as_counter
from syntrace.analysis.io.tables import Table, column_key
from syntrace.analysis.stimuli.editing import free_names, fresh_ids, one_line
from syntrace.analysis.stimuli.filters import RowFilter, filtered, plain_columns
from syntrace.analysis.stimuli.guessing import guess_roles, last_word_role, mostly_standard
from syntrace.analysis.stimuli.item_sets import set_key
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.marks import has_marks, with_marks_taken
from syntrace.analysis.stimuli.regions import CRITICAL
from syntrace.analysis.stimuli.roles import STANDARD_ROLES, Roles, role_name, without_roles
from syntrace.analysis.stimuli.versions import Version, suggest_position, suggest_versions

_ID_CANDIDATES = 8  # ids come from the first few columns
_SET_NAME = re.compile(
    r"(?:(?:item|sentence|sent|stimulus|stim|minimal)?(set|pair|triplet|quadruplet|quartet|family)"
    r"|(item))(?:id|no|nr|num|number|index)?"
)
_MOST_LISTS = 8
_FACTORS = ("version", "file condition")  # the columns that an import of versions adds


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
    guess: bool | None = None  # the standard roles; None, in a study that has their shape
    first_of_each_id: bool = False
    # For a table with no header, each column's name among the items; None until it is chosen.
    names: Mapping[str, str | None] = field(default_factory=dict)
    versions: tuple[Version, ...] = ()  # with no `sentence`: each row is a set, or part of one
    from_zero: bool = False  # how the versions' positions count
    marks: bool = False  # whether *word* and [several words] mark regions


def suggest_choices(table: Table, id_column: str = "") -> ImportChoices:
    def named(*keys: str) -> str:
        return next((n for key in keys for n in table.columns if column_key(n) == key), "")

    prose = [name for name in table.columns if holds_sentences(table.texts(name))]
    sentence = named("sentence", "sentences") or next(iter(prose), "")
    # Ids that are known already belong to one sentence each.
    if versions := () if id_column else suggest_versions(table, prose):
        table, sentence = _with_sentences(table, versions), ""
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
    position = sentence and suggest_position(table, sentence)
    texts = [
        text for each in versions or [Version(sentence)] for text in _texts(table, each.column)
    ]
    return ImportChoices(
        sentence,
        ids,
        "" if ids == (item,) else item,
        condition,
        positions=(RolePosition(CRITICAL, position),) if position else (),
        versions=versions,
        marks=4 * sum(map(has_marks, texts)) > len(texts),  # fillers have none
    )


def holds_sentences(texts: Sequence[str]) -> bool:
    sample = list(islice(filter(None, texts), 200))
    return 2 * sum(word_count(text) >= 3 for text in sample) > len(sample)


def build_items(
    table: Table, choices: ImportChoices, beside: ItemTable | None = None
) -> tuple[ItemTable, list[str]]:
    """The items, and warnings. Numbered ids avoid those of the table `beside` them."""
    listlike = choices.set and _holds_lists(table.texts(choices.set))
    table, warnings = filtered(table, choices.filters), []
    versions = choices.versions if not choices.sentence else ()
    if versions:
        _check_versions(versions)
        warnings += _blank_versions(table, versions)
        table = _with_sentences(table, versions)
    if choices.ids:
        parts = zip(*(_texts(table, name) for name in choices.ids), strict=True)
        ids = ["_".join(own) if all(own) else "" for own in parts]
    else:
        ids = list(islice(fresh_ids(beside or ItemTable()), len(table.rows)))
    own = _own_columns(table, choices, versions)
    columns, unread = plain_columns(table, own)
    fixed = zip(ids, _texts(table, choices.set), _texts(table, choices.condition), strict=True)
    rows = [
        Item(*cells, values=tuple(column[row] for column in columns))
        for row, cells in enumerate(fixed)
    ]
    worded = [
        _worded(table, rows, choices, version, warnings)
        for version in versions or [Version(choices.sentence)]
    ]
    warnings += unread
    if listlike:
        warnings.append(
            f'"{choices.set}" has few labels with many rows each, as lists or blocks have. A set '
            "is the versions of one item. If these are not, leave the sets blank."
        )
    items, seen = list[Item](), set[str]()
    for row_id, *alike in zip(ids, *worded, strict=True):
        if not (choices.first_of_each_id and row_id and row_id in seen):
            items += _as_versions(alike, versions, bool(choices.condition)) if versions else alike
        seen.add(row_id)
    names = _new_names(own, choices.names)
    if versions:
        names = [*free_names(_FACTORS[: 2 if choices.condition else 1], names), *names]
    else:
        warnings += _blank_sentences(table, _texts(table, choices.sentence))
    return ItemTable(tuple(_with_guesses(items, choices)), tuple(names)), warnings


def _texts(table: Table, column: str) -> list[str]:
    return list(map(one_line, table.texts(column))) if column else [""] * len(table.rows)


def _own_columns(table: Table, choices: ImportChoices, versions: Sequence[Version]) -> list[str]:
    used = {choices.sentence, choices.set, choices.condition}
    used.update(name for each in versions for name in (each.column, each.position))
    # The parts of a joined id stay as columns too.
    if len(choices.ids) == 1 and not (versions and choices.set):
        used.update(choices.ids)
    places = {table.find(name) for name in used if name}
    return [name for at, name in enumerate(table.columns) if at not in places]


def _worded(
    table: Table, rows: list[Item], choices: ImportChoices, version: Version, warnings: list[str]
) -> list[Item]:
    """Each row with this version's sentence and roles."""
    sentences, positions = _texts(table, version.column), choices.positions
    if version.position:
        positions += (RolePosition(CRITICAL, version.position, int(choices.from_zero)),)
    roles, faults = _positioned_roles(table, positions, sentences)
    warnings += faults
    items = [
        replace(item, sentence=sentence, roles=own)
        for item, sentence, own in zip(rows, sentences, roles, strict=True)
    ]
    return list(map(with_marks_taken, items)) if choices.marks else items


def _as_versions(items: Sequence[Item], versions: Sequence[Version], crossed: bool) -> list[Item]:
    """One row's. The condition crosses the file's own with the version, and each is a column."""
    return [
        replace(
            item,
            id=item.id and f"{item.id}_{version.name}",
            set=item.set or item.id,
            condition=f"{item.condition} {version.name}".strip(),
            values=(version.name, *([item.condition] if crossed else []), *item.values),
        )
        for item, version in zip(items, versions, strict=True)
        if item.sentence
    ]


def _with_guesses(items: list[Item], choices: ImportChoices) -> list[Item]:
    given = {role_name(position.role) for position in choices.positions}

    def filled(item: Item, more: Roles) -> Item:
        # A position that the file lacks must show as missing, not pass as a guess.
        return replace(item, roles={**without_roles(more, given), **item.roles})

    if choices.guess is False:
        return items
    standard = not given.isdisjoint(set(STANDARD_ROLES) - {"END"})
    if choices.guess or standard or not any(item.roles for item in items):
        guessed = [filled(item, guess_roles(item.words, item.roles)) for item in items]
        if choices.guess or standard or mostly_standard(x.roles for x in guessed if x.sentence):
            return guessed
    return [filled(item, last_word_role(item.words)) for item in items]


def _check_versions(versions: Sequence[Version]) -> None:
    for names in ([each.column for each in versions], [each.name for each in versions]):
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(f'Two versions are "{twice[0]}". Change one, or remove it.')


def _with_sentences(table: Table, versions: Sequence[Version]) -> Table:
    texts = zip(*(table.texts(each.column) for each in versions), strict=True)
    return table.only([row for row, own in enumerate(texts) if any(own)])


def _blank_versions(table: Table, versions: Sequence[Version]) -> list[str]:
    texts = zip(*(table.texts(each.column) for each in versions), strict=True)
    lines = [line for line, own in zip(table.lines, texts, strict=True) if not all(own)]
    return [
        f"Blank sentences give no item. Rows that have one: {len(lines):,}, first on line {line}."
        for line in lines[:1]
    ]


def _blank_sentences(table: Table, sentences: list[str]) -> list[str]:
    """Such as a note or a row of means below the table."""
    if all(sentences) or not any(sentences):
        return []
    return [
        f"Rows with no sentence: {sentences.count(''):,}, first on line "
        f"{table.lines[sentences.index('')]}. If they are not items, remove them."
    ]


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
            elif sentences[row] or text:
                lacking.append(row)
        warnings += [
            f'{table.place(row, position.column)}: "{texts[row][:60]}" gives no word of the '
            f"sentence. Rows left without {name}: {len(lacking):,}."
            for row in lacking[:1]
        ]
    return roles, warnings
