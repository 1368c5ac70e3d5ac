"""From the user's choices to a design: which items, factors, places and independent units."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from syntrace.analysis.analyses.surprisal.choices import BY_POSITION, EVERY_REGION, CurveChoices
from syntrace.analysis.analyses.surprisal.units import Units, column_cells, units_of
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.regions import CRITICAL, region_words
from syntrace.analysis.study.state import BaseStudy

MOST_LEVELS, MOST_GROUPS, MOST_POSITIONS = 8, 8, 40
_MOST_SUBSETS = 70  # BLiMP has 67 paradigms
_BASELINES = ("control", "baseline", "unambiguous", "grammatical", "acceptable", "expected")


@dataclass(frozen=True, eq=False)
class Design:
    choices: CurveChoices  # with nothing left to be chosen automatically, but the units
    items: Sequence[Item]
    levels: Mapping[str, Sequence[str]]  # by factor: those that split, then the one compared
    cells: np.ndarray  # (items,) indices into the product of the levels
    units: Units
    places: Sequence[str]
    tested: Sequence[str]  # of the places
    left_out: int  # items that lack the region or a factor's value

    @property
    def compared(self) -> Sequence[str]:
        return list(self.levels.values())[-1]

    @property
    def groups(self) -> list[str]:
        """Each combination of the levels that split; one blank name if none do."""
        return [", ".join(own) for own in product(*list(self.levels.values())[:-1])]

    def words(self, item: Item, place: str) -> range:
        if self.choices.region == BY_POSITION:
            return range(int(place) - 1, int(place)) if int(place) <= len(item.words) else range(0)
        return region_words(item, place)


def factors_among(table: ItemTable, items: Sequence[Item]) -> dict[str, list[str]]:
    """The columns that sort these items into a few kinds, each with its levels."""
    found = {}
    for name in ("condition", *table.user_columns):
        cells = list(filter(None, column_cells(table, items, name)))
        levels = list(dict.fromkeys(cells))
        if 1 < len(levels) <= MOST_LEVELS and (len(levels) < len(cells) or name == "condition"):
            found[name] = levels
    return found


def subsets_of(table: ItemTable) -> list[tuple[str, str]]:
    """Each column and value that several items have, but not all."""
    items, found = table.analysed(), []
    for name in ("condition", *table.user_columns):
        sizes = Counter(filter(None, column_cells(table, items, name)))
        if len(sizes) <= min(_MOST_SUBSETS, sizes.total() / 4):
            found += [(name, value) for value, size in sizes.items() if size < len(items)]
    return found


def candidates(
    study: BaseStudy, choices: CurveChoices, liked: Sequence[str]
) -> tuple[str, list[Item]]:
    """The region, chosen or else the likeliest, and the items that have it."""
    table, items = study.items, [item for item in study.items.analysed() if item.words]
    if choices.only:
        cells = column_cells(table, items, choices.only[0])
        items = [item for item, cell in zip(items, cells, strict=True) if cell == choices.only[1]]
    used = {role for item in items for role in item.roles}
    usual = (role for role in (CRITICAL, *liked, "MV") if role in used)
    region = choices.region or next(usual, BY_POSITION)
    if region == EVERY_REGION:
        items = [item for item in items if item.roles]
    elif region != BY_POSITION:
        items = [item for item in items if region_words(item, region)]
    return region, items


def still_valid(study: BaseStudy, choices: CurveChoices, liked: Sequence[str]) -> CurveChoices:
    """Automatic again wherever an edit has taken away what was chosen."""
    table, usual = study.items, CurveChoices()

    def keeping(name: str, valid: object) -> CurveChoices:
        return choices if valid else choices.model_copy(update={name: getattr(usual, name)})

    column, value = choices.only or ("", "")
    there = column in table.columns and value in column_cells(table, table.analysed(), column)
    choices = keeping("only", there)
    choices = keeping("units", choices.units in table.columns)
    choices = keeping("region", candidates(study, choices, liked)[1])
    factors = factors_among(table, candidates(study, choices, liked)[1])
    choices = keeping("compare", choices.compare in factors)
    return keeping("split", set(choices.split or ()) <= factors.keys())


def design_of(study: BaseStudy, choices: CurveChoices, liked: Sequence[str] = ()) -> Design:
    table, (region, items) = study.items, candidates(study, choices, liked)
    if not items:
        lacking = "" if region in (BY_POSITION, EVERY_REGION) else f' with the region "{region}"'
        raise InputError(f"No ticked sentence{lacking} is left. Choose other items or a region.")
    factors = factors_among(table, items)
    compare = choices.compare or _likely_compared(study, items, factors)
    split = choices.split
    if split is None:
        split = _likely_split(study, items, factors, compare)
    names = [*(name for name in dict.fromkeys(split) if name != compare), *filter(None, [compare])]
    for name in (name for name in names if name not in factors):
        raise InputError(
            f'Among these items, "{name}" is no column with 2 to {MOST_LEVELS} values. '
            "Choose another factor."
        )
    rows = zip(*(column_cells(table, items, name) for name in names), strict=True)
    labels = list(rows) if names else [("All items",)] * len(items)
    kept = [(item, own) for item, own in zip(items, labels, strict=True) if all(own)]
    if not kept:
        raise InputError("No item has a value in each of these factors. Choose other factors.")
    items, labels = [item for item, _ in kept], [own for _, own in kept]
    levels = [list(dict.fromkeys(own)) for own in zip(*labels, strict=True)]
    if prod(map(len, levels[:-1])) > MOST_GROUPS:
        raise InputError(f"That makes more than {MOST_GROUPS} plots. Split by fewer factors.")
    usual = (level for level in levels[-1] if level.casefold() in _BASELINES)
    baseline = choices.baseline if choices.baseline in levels[-1] else next(usual, levels[-1][0])
    levels[-1].sort(key=lambda level: level != baseline)
    numbers = {own: cell for cell, own in enumerate(product(*levels))}
    settled = {
        "region": region,
        "compare": compare,
        "split": tuple(names[:-1]),
        "baseline": baseline,
    }
    choices = choices.model_copy(update=settled)
    return Design(
        choices,
        items,
        dict(zip(names or [""], levels, strict=True)),
        np.array([numbers[own] for own in labels]),
        units_of(study, items, choices.units),
        *_places(table, items, choices),
        len(table.analysed()) - len(items),
    )


def _places(
    table: ItemTable, items: Sequence[Item], choices: CurveChoices
) -> tuple[list[str], list[str]]:
    region = choices.region
    if region == BY_POSITION:
        longest = min(max(len(item.words) for item in items), MOST_POSITIONS)
        return ([str(position + 1) for position in range(longest)],) * 2
    if region == EVERY_REGION:
        own = ItemTable(tuple(items), table.user_columns).role_names
        return list(own), list(own)
    steps = range(-choices.before, choices.after + 1)
    named = {step: f"{region}{step:+}" if step else region for step in steps}
    named = {s: name for s, name in named.items() if any(region_words(x, name) for x in items)}
    return list(named.values()), [name for step, name in named.items() if step >= 0]


def _likely_compared(
    study: BaseStudy, items: Sequence[Item], factors: Mapping[str, list[str]]
) -> str:
    """Best is one that every item has, that varies within sets, and that has few levels."""
    sets = study.sets

    def rank(name: str) -> tuple[bool, bool, bool, int]:
        cells = column_cells(study.items, items, name)
        pairs = {(sets[item.id], cell) for item, cell in zip(items, cells, strict=True)}
        varies = len(pairs) >= 1.5 * len({label for label, _ in pairs})
        return not all(cells), not varies, not varies and name != "condition", len(factors[name])

    texts = (name for name in factors if name not in study.items.numeric_columns)
    return min(texts, key=rank, default="")


def _likely_split(
    study: BaseStudy, items: Sequence[Item], factors: Mapping[str, list[str]], compare: str
) -> tuple[str, ...]:
    """A factor that crosses the compared one evenly was surely meant to."""
    if not compare:
        return ()
    compared = column_cells(study.items, items, compare)
    for name in (n for n in factors if n != compare and n not in study.items.numeric_columns):
        cells = column_cells(study.items, items, name)
        sizes = np.unique(np.column_stack([compared, cells]), axis=0, return_counts=True)[1]
        crossed = all(cells) and len(sizes) == len(factors[name]) * len(factors[compare])
        if crossed and sizes.min() >= max(2, 0.75 * sizes.max()):
            return (name,)
    return ()
