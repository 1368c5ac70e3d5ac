"""The columns that sort items into conditions, alone or crossed."""

from collections.abc import Sequence

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import column_key
from syntrace.analysis.stimuli.items import ItemTable

MOST_LEVELS = 24


def factors_of(table: ItemTable) -> list[str]:
    """The condition and the user's columns, where they hold a few labels that repeat."""
    rows = [item.cells for _, item in table.chosen()]
    found = []
    for name in ("condition", *table.user_columns):
        at = table.columns.index(name)
        labels = [cells[at] for cells in rows if cells[at]]
        if 1 < len(set(labels)) <= min(MOST_LEVELS, len(labels) - (name != "condition")):
            found.append(name)
    return found


def levels_by_id(table: ItemTable, factors: Sequence[str]) -> dict[str, str]:
    """Each analysed item's condition, such as "NPS, ambiguous"; "" if a factor is blank."""
    keys = list(map(column_key, table.columns))
    for name in factors:
        if column_key(name) not in keys:
            raise InputError(f'The stimuli have no column "{name}". Choose the conditions again.')
    columns = [keys.index(column_key(name)) for name in factors]
    labels = {item.id: [item.cells[at] for at in columns] for item in table.analysed()}
    return {name: ", ".join(own) if all(own) else "" for name, own in labels.items()}
