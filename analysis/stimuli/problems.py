"""What is wrong with the items chosen for analysis, cell by cell."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from syntrace.analysis.io.missing_codes import code_fault, doubtful_codes
from syntrace.analysis.io.numerals import plain_numbers, sheet_numbers, to_floats
from syntrace.analysis.stimuli.editing import FIRST_USER_COLUMN, ID, SENTENCE, set_cells
from syntrace.analysis.stimuli.guessing import mostly_standard
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.regions import region_words
from syntrace.analysis.stimuli.roles import STANDARD_ROLES

Problems = dict[tuple[int, int], str]  # row and column to message
_Chosen = list[tuple[int, Item]]


class Doubt(NamedTuple):
    column: int
    code: float
    rows: list[int]


def find_problems(
    table: ItemTable, required_roles: Collection[str] = (), story: Collection[str] = ()
) -> Problems:
    """`story` has the ids of its parts, which need no roles."""
    chosen = list(table.chosen())
    problems = {(row, ID): message for row, message in _id_problems(chosen)}
    sentences = [(row, item) for row, item in chosen if item.id not in story]
    for row, message in _role_problems(table, sentences, required_roles):
        problems[row, SENTENCE] = message
    for name in table.numeric_columns:
        index = table.user_columns.index(name)
        _, faults = sheet_numbers([item.values[index] for _, item in chosen])
        for position, message in faults.items():
            problems[chosen[position][0], FIRST_USER_COLUMN + index] = message
    for doubt in find_doubts(table):
        message = f"{code_fault(doubt.code)} Make it blank or keep it, above the sheet."
        problems |= {(row, doubt.column): message for row in doubt.rows}
    return problems


def find_doubts(table: ItemTable) -> list[Doubt]:
    """The likely missing-value codes that the user has yet to answer for."""
    chosen, doubts = list(table.chosen()), []
    for name in table.numeric_columns:
        index = table.user_columns.index(name)
        numbers = to_floats(sheet_numbers([item.values[index] for _, item in chosen])[0])
        doubts += [
            Doubt(FIRST_USER_COLUMN + index, code, [chosen[at][0] for at in places])
            for code, places in doubtful_codes(numbers, table.real_in(name)).items()
        ]
    return doubts


def blank_code(table: ItemTable, doubt: Doubt) -> ItemTable:
    """In unticked rows too, where it means the same."""
    numbers = to_floats(plain_numbers([item.cells[doubt.column] for item in table.items])[0])
    rows = [*doubt.rows, *(row for row, number in enumerate(numbers) if number == doubt.code)]
    return set_cells(table, {row: {doubt.column: ""} for row in rows})


def _id_problems(chosen: _Chosen) -> Iterator[tuple[int, str]]:
    rows = defaultdict(list)
    for row, item in chosen:
        rows[item.id].append(row)
    for row, item in chosen:
        if not item.id:
            yield row, "This item has no id. Type one, or untick the row."
        elif len(rows[item.id]) > 1:
            other = next(other for other in rows[item.id] if other != row)
            yield row, f"Row {other + 1} has the same id. Change one, or untick its row."


def _role_problems(
    table: ItemTable, chosen: _Chosen, required: Collection[str]
) -> Iterator[tuple[int, str]]:
    sizes = Counter(item.condition for _, item in chosen)
    uses = Counter((item.condition, role) for _, item in chosen for role in item.roles)
    standard = mostly_standard(item.roles for _, item in chosen if item.sentence)
    usual = (role for role in table.role_names if standard or role not in STANDARD_ROLES)
    names = dict.fromkeys((*usual, *sorted(required)))
    expected = {
        # Most of the item's fellows, so that one of a pair is measured against the other.
        condition: [r for r in names if r in required or 2 * uses[condition, r] > max(size - 1, 0)]
        for condition, size in sizes.items()
    }
    for row, item in chosen:
        absent = (role for role in expected[item.condition] if role not in item.roles)
        if missing := [region for region in absent if not region_words(item, region)]:
            needed = any(role in required for role in missing)
            why = "A measure needs it" if needed else "Other items of this condition have it"
            remedy = "Click its word below the table" if item.sentence else "Type the sentence"
            yield row, f"Missing role: {', '.join(missing)}. {why}. {remedy}, or untick the row."
        elif standard and _out_of_order(item):
            order = ", ".join(STANDARD_ROLES)
            yield row, f"The roles should run {order}. Click a word to correct them."


def _out_of_order(item: Item) -> bool:
    positions = [item.roles[role] for role in STANDARD_ROLES if role in item.roles]
    return positions != sorted(positions)
