"""What is wrong with the items chosen for analysis, cell by cell."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from syntrace.analysis.numerals import plain_numbers
from syntrace.analysis.stimuli.editing import FIRST_USER_COLUMN, ID, SENTENCE
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.roles import STANDARD_ROLES

Problems = dict[tuple[int, int], str]  # row and column to message
_Chosen = list[tuple[int, Item]]


def find_problems(table: ItemTable, required_roles: Collection[str] = ()) -> Problems:
    chosen = list(table.chosen())
    problems = {(row, ID): message for row, message in _id_problems(chosen)}
    for row, message in _role_problems(table, chosen, required_roles):
        problems[row, SENTENCE] = message
    for name in table.numeric_columns:
        index = table.user_columns.index(name)
        _, faults = plain_numbers([item.values[index] for _, item in chosen])
        for position, message in faults.items():
            problems[chosen[position][0], FIRST_USER_COLUMN + index] = message
    return problems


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
    names = dict.fromkeys((*table.role_names, *sorted(required)))
    expected = {
        # Most of the item's fellows, so that one of a pair is measured against the other.
        condition: [r for r in names if r in required or 2 * uses[condition, r] > max(size - 1, 0)]
        for condition, size in sizes.items()
    }
    for row, item in chosen:
        if missing := [role for role in expected[item.condition] if role not in item.roles]:
            why = (
                "A measure needs it"
                if any(role in required for role in missing)
                else "Other items of this condition have it"
            )
            remedy = "Click its word below the table" if item.sentence else "Type the sentence"
            yield row, f"Missing role: {', '.join(missing)}. {why}. {remedy}, or untick the row."
        elif _out_of_order(item):
            yield (
                row,
                f"The roles should run {', '.join(STANDARD_ROLES)}. Click a word to correct them.",
            )


def _out_of_order(item: Item) -> bool:
    positions = [item.roles[role] for role in STANDARD_ROLES if role in item.roles]
    return positions != sorted(positions)
