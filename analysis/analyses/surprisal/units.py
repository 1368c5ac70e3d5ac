"""The independent units of a test: sets, or larger families of sets that share their words."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, span
from syntrace.analysis.stimuli.item_sets import set_key
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.resemblance import resembling
from syntrace.analysis.study.state import BaseStudy

_MOST = 0.8


class Units(NamedTuple):
    of: Mapping[str, str]  # by item id
    name: str  # such as '24 values of "item"'
    why: str = ""  # a sentence, if they are not simply the sets

    @property
    def statement(self) -> str:
        return f"The independent units are the {self.name}{self.why}."


def column_cells(table: ItemTable, items: Sequence[Item], column: str) -> list[str]:
    if column not in table.columns:
        raise InputError(f'The stimuli have no column "{column}". Choose another.')
    index = table.columns.index(column)
    return [item.cells[index].strip() for item in items]


def units_of(study: BaseStudy, items: Sequence[Item], column: str = "") -> Units:
    """By a column's values if one is named. Otherwise sets, joined where they share most words."""
    every = study.sets
    sets = {item.id: every[item.id] for item in items}
    count = len(set(sets.values()))
    sizes = span(Counter(sets.values()).values())
    name = (
        f"{counted(count, 'set')} of {sizes} items"
        if count < len(items)
        else counted(count, "item")
    )
    plain = Units(sets, name)
    if column:
        return plain if column == "set" else _by_column(study.items, items, column, sets)
    if not (study.propose_sets and (families := _families(items, sets))):
        return plain
    why = f", since the {plain.name} share most of their words within these"
    columns = (_by_column(study.items, items, name, sets) for name in study.items.user_columns)
    fitting = [units for units in columns if _explains(units.of, sets, families)]
    if fitting:
        return max(fitting, key=lambda units: len(set(units.of.values())))._replace(why=why)
    joined = _joined(sets, families)
    return Units(joined, f"{counted(len(set(joined.values())), 'group')} of sets", why)


def _by_column(
    table: ItemTable, items: Sequence[Item], column: str, sets: Mapping[str, str]
) -> Units:
    cells = zip(items, column_cells(table, items, column), strict=True)
    labels = {item.id: f"value {set_key(text)}" if text else sets[item.id] for item, text in cells}
    return Units(labels, f"{counted(len(set(labels.values())), 'value')} of “{column}”")


def _families(items: Sequence[Item], sets: Mapping[str, str]) -> list[list[str]]:
    """The ids of each group of resembling sentences that spans several sets."""
    numbers, groups = resembling(frozenset(item.sentence for item in items)), defaultdict(list)
    for item in items:
        if item.sentence in numbers:
            groups[numbers[item.sentence]].append(item.id)
    return [
        ids for ids in groups.values() if len({*map(sets.get, ids)}) > 1 and len(ids) < len(sets)
    ]


def _explains(
    labels: Mapping[str, str], sets: Mapping[str, str], families: list[list[str]]
) -> bool:
    """Whether each label holds whole sets, and the labels are much the same as the families."""
    pairs = {(sets[name], label) for name, label in labels.items()}
    if len(pairs) > len(set(sets.values())):
        return False
    sizes = Counter(labels.values())
    inside = [ids for ids in families if len({*map(labels.get, ids)}) == 1]
    alike = sum(2 * len(ids) >= sizes[labels[ids[0]]] for ids in inside)
    return alike >= _MOST * len(families)


def _joined(sets: Mapping[str, str], families: list[list[str]]) -> dict[str, str]:
    from scipy.cluster.hierarchy import DisjointSet

    joined = DisjointSet(sets.values())
    for first, *others in families:
        for other in others:
            joined.merge(sets[first], sets[other])
    return {name: joined[own] for name, own in sets.items()}
