"""The subset of the items in which the conditions' means are closest."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.analyses.balance.state import BalanceStudy, Picked, SubsetSettings
from syntrace.analysis.analyses.balance.table import (
    MOST_MEASURES,
    Numbers,
    arrays_of,
    check_comparable,
)
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed, span
from syntrace.analysis.io.files import digest
from syntrace.analysis.stats.subsets import best_by_swapping, best_of_all, can_try_all
from syntrace.analysis.stimuli.design import Design, Kind, Versions, odd_kinds
from syntrace.analysis.stimuli.editing import include
from syntrace.analysis.stimuli.items import ItemTable


@dataclass(frozen=True)
class Subset:
    left_out: frozenset[str]  # the ids to untick
    methods: str

    def changes(self, study: BalanceStudy) -> dict[str, object]:
        """To the study that it was picked from."""
        rows = [row for row, item in study.items.chosen() if item.id in self.left_out]
        items = include(study.items, rows, False)
        # A pick from the result of a pick is a second step, and the methods keep both.
        earlier = study.picked if study.picked and study.picked.ids == ticks(study.items) else None
        methods = f"{earlier.methods} {self.methods}" if earlier else self.methods
        return {"items": items, "picked": Picked(methods=methods, ids=ticks(items))}


def ticks(table: ItemTable) -> str:
    return digest(sorted(item.id for item in table.analysed()))


def unit_of(design: Design) -> str:
    """What the size of a subset counts."""
    if not design.in_sets:
        return "items of each condition"
    kinds = design.kinds(design.sets)
    return "sets" if len(kinds) - len(odd_kinds(kinds)) == 1 else "sets of each kind"


def best_subset(
    design: Design, numbers: Numbers, settings: SubsetSettings, progress: Progress
) -> Subset:
    """With the least sum of squared differences between conditions, in the pool's SDs."""
    check_comparable(design, len(numbers))
    pool, unit = _pool(design, numbers), unit_of(design)
    most = min(map(len, pool.values()))
    if not (size := settings.size) or size > most:
        raise InputError(
            f"There are {span(map(len, pool.values()))} {unit} with a value on every measure. "
            f"Say how many to keep, up to {most:,}."
        )
    groups = _contributions(design, pool, _standardised(design, numbers))
    if can_try_all(groups, size):
        chosen, search = best_of_all(groups, size), "of all possible subsets"
    else:
        chosen = best_by_swapping(groups, size, np.random.default_rng(settings.seed), progress)
        search = f"that a search by swaps found (seed {settings.seed})"
    kept = {
        item.id
        for sets, own in zip(pool.values(), chosen, strict=True)
        for at in own
        for item in sets[at]
    }
    unfit = len(design.conditions) - sum(len(own) for sets in pool.values() for own in sets)
    methods = (
        f"Of {len(design.conditions):,} experimental items, {len(kept):,} were kept ({size:,} "
        f"{unit}) to match the conditions' means on {listed(numbers, MOST_MEASURES)}. This subset "
        f"had the smallest sum of squared standardised differences {search}."
    )
    if unfit:
        methods += f" A blank value or an irregular set ruled out {counted(unfit, 'item')}."
    return Subset(frozenset(design.conditions.keys() - kept), methods)


def _pool(design: Design, numbers: Numbers) -> dict[Kind, list[Versions]]:
    """What can be picked, by kind: whole sets, or else single items."""
    singles = [(item,) for versions in design.sets for item in versions]
    kinds = design.kinds(design.sets if design.in_sets else singles)
    odd, filled = odd_kinds(kinds), set(design.conditions)
    for own in numbers.values():
        filled &= {name for name, value in own.items() if np.isfinite(value)}
    return {
        kind: [versions for versions in sets if all(item.id in filled for item in versions)]
        for kind, sets in kinds.items()
        if kind not in odd
    }


def _standardised(design: Design, numbers: Numbers) -> dict[str, np.ndarray]:
    """By id, (measures,) in the root mean square of the conditions' SDs."""
    (values, conditions), columns = arrays_of(design, numbers), []
    for own in values.values():
        known = [own[rows][np.isfinite(own[rows])] for rows in conditions.values()]
        unit = np.sqrt(np.mean([each.var(ddof=1) for each in known if len(each) > 1]))
        varies = unit > 1e-9 * np.nanmax(np.abs(own))  # or no choice can change its means
        columns.append((own - np.nanmean(own)) / unit if varies else np.zeros(len(own)))
    return dict(zip(design.conditions, np.transpose(columns), strict=True))


def _contributions(
    design: Design, pool: Mapping[Kind, Sequence[Versions]], scores: Mapping[str, np.ndarray]
) -> list[np.ndarray]:
    """For each kind, (sets, conditions × measures): what a set adds to how far each condition's
    mean lies from the mean of all conditions.
    """
    shares = Counter(name for kind in pool for name in kind)
    places, groups = {name: at for at, name in enumerate(shares)}, []
    for sets in pool.values():
        parts = np.zeros((len(sets), len(places), len(scores[sets[0][0].id])))
        for row, item in ((row, item) for row, versions in enumerate(sets) for item in versions):
            name = design.conditions[item.id]
            parts[row, places[name]] += scores[item.id] / shares[name]
        groups.append((parts - parts.mean(axis=1, keepdims=True)).reshape(len(sets), -1))
    return groups
